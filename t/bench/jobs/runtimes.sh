# shellcheck shell=bash disable=SC2016,SC2154 # the harness expands $OUT and $BENCH, and sets skipping
# Java's recordings and heap profiles, and made-up files of the other runtimes' formats.

job 'javac.jfr to top' javac.jfr
peer 'jfr view hot-methods' "${JFR_VIEWER:-}" '$JFR_VIEWER view hot-methods javac.jfr'
ours direct 40 'prof-topcall javac.jfr'
ours 'piped, --event samples' - 'prof-decode --event samples javac.jfr | prof-topcall'
ours piped - 'prof-decode javac.jfr | prof-topcall'

job 'javac.jfr to folded' javac.jfr
peer jfrconv jfrconv 'jfrconv -o collapsed javac.jfr $OUT/collapsed'
ours direct 4 'prof-emit-folded javac.jfr'
ours 'piped, --event samples' - 'prof-decode --event samples javac.jfr | prof-emit-folded'

job "javac.jfr's allocations to folded" javac.jfr
peer jfrconv jfrconv 'jfrconv --alloc --total -o collapsed javac.jfr $OUT/collapsed'
ours direct 2 'prof-emit-folded -m alloc_space javac.jfr >$OUT/collapsed'
rm -f "$OUT/collapsed"

job 'heaptrack.zst to top' heaptrack.zst
peer heaptrack_print heaptrack_print 'heaptrack_print heaptrack.zst'
ours direct 3 'prof-topcall heaptrack.zst'
ours piped - 'prof-decode heaptrack.zst | prof-topcall'

# made_up FORMAT SHAPE SAMPLES OUR_PROGRAM PEER...: the peer is given the file.
made_up() {
	job "$1 of $3 samples to ${4#prof-}"
	[ -n "$skipping" ] || python3 -B "$BENCH/generate-runtimes.py" "$2" "$3" "$OUT" "$1"
	peer "$5" "$5" "${*:5} $OUT/$1"
	ours direct 2 "$4 $OUT/$1"
	ours piped - "prof-decode $OUT/$1 | $4"
	rm -f "$OUT/$1"
}

made_up pstats names 20000 prof-topcall python3 \
	"-c 'import pstats, sys; pstats.Stats(sys.argv[1]).sort_stats(\"time\").print_stats(20)'"
made_up firefox plain 1000000 prof-topcall node '$BENCH/peers/json-profile-top.js'
made_up gecko plain 1000000 prof-topcall node '$BENCH/peers/json-profile-top.js'
made_up dhat plain 300000 prof-topcall node '$BENCH/peers/json-profile-top.js'
made_up heapprofile plain 300000 prof-topcall node '$BENCH/peers/json-profile-top.js'
made_up massif plain 20000 prof-topcall ms_print
made_up heap-text plain 100000 prof-topcall pprof -top -symbolize=none
made_up goroutine plain 100000 prof-topcall pprof -top -symbolize=none
made_up bpftrace plain 100000 prof-emit-folded stackcollapse-bpftrace.pl
made_up bcc plain 100000 prof-emit-folded stackcollapse.pl
made_up dtrace plain 100000 prof-emit-folded stackcollapse.pl
made_up jstack plain 100000 prof-emit-folded stackcollapse-jstack.pl
made_up gdb plain 100000 prof-emit-folded stackcollapse-gdb.pl
