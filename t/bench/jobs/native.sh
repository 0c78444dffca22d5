# shellcheck shell=bash disable=SC2016 # the harness expands $OUT
# perf.data, read directly.

job 'perf.data to top' perf.data
peer 'perf report --children' perf 'perf report -f -i perf.data --stdio --children -g none'
peer 'perf report, self only' perf 'perf report -f -i perf.data --stdio --no-children -g none'
ours direct 12 'prof-topcall -n 0 perf.data'
ours 'from a pipe' - 'cat perf.data | prof-topcall -n 0'
ours piped - 'prof-decode perf.data | prof-topcall -n 0'

job 'perf.data to folded' perf.data
peer 'perf report -g folded' perf \
	'perf report -f -i perf.data --stdio --no-children -s comm -g folded,0,caller,count'
peer 'perf script | inferno' inferno-collapse-perf \
	'perf script -f -i perf.data --no-inline | inferno-collapse-perf'
ours direct 5 'prof-emit-folded perf.data'
ours piped - 'prof-decode perf.data | prof-emit-folded'

# recorded_job TITLE GRAPH COMMAND...: a job on $OUT/fresh.data, which is a recording of the command.
recorded_job() {
	job "$1"
	# shellcheck disable=SC2154 # the harness's
	[ -z "$skipping" ] || return 0
	local graph=$2
	shift 2
	c++ -O2 -g -fno-omit-frame-pointer -pthread -o "$OUT/shapes" "$SHAPES" &&
		perf record -q --no-bpf-event -e cpu-clock -F 4000 --call-graph "$graph" \
			-o "$OUT/fresh.data" -- "$@" && return 0
	echo '  skipped: perf could not record'
	skipping=t
}

SHAPES=$BENCH/../data/native/shapes.cc

recorded_job 'a DWARF recording of a compiler to folded' dwarf c++ -O2 -g -S -o /dev/null "$SHAPES"
peer 'perf script' perf 'perf script -i "$OUT/fresh.data" --no-inline'
ours direct 5 'prof-emit-folded "$OUT/fresh.data"'
ours piped - 'prof-decode "$OUT/fresh.data" | prof-emit-folded'

recorded_job 'a C++ recording with lines and inlined frames' fp "$OUT/shapes" 400
peer 'perf script -F +srcline' perf 'perf script -i "$OUT/fresh.data" -F +srcline --inline'
ours direct 10 'prof-decode --lines "$OUT/fresh.data"'
ours piped - 'prof-decode "$OUT/fresh.data" | prof-symbolize --lines'
