# shellcheck shell=bash
# shellcheck disable=SC2154 # the harness sets skipping
# Flame graphs, call graphs and diffs.

job 'perf.folded to flame graph' perf.folded
peer inferno-flamegraph inferno-flamegraph 'inferno-flamegraph perf.folded'
peer flamegraph.pl flamegraph.pl 'flamegraph.pl perf.folded'
ours direct 2 'prof-emit-flame perf.folded'
ours 'from a pipe' - 'cat perf.folded | prof-emit-flame'
ours piped - 'prof-decode perf.folded | prof-emit-flame'

job 'two large pprof files to diff' allocs.pb.gz
[ -n "$skipping" ] || prof-filter --ignore 'regalloc' allocs.pb.gz | prof-emit-pprof -o "$OUT/new.pb.gz"
large="allocs.pb.gz $OUT/new.pb.gz"
peer 'pprof -diff_base -top' pprof "pprof -symbolize=none -top -diff_base $large"
ours direct 15 "prof-diff $large"

job 'two small pprof files to diff' pprof-parts
parts='pprof-parts/00.pb.gz pprof-parts/01.pb.gz'
peer 'pprof -diff_base -top' pprof "pprof -symbolize=none -top -diff_base $parts"
ours direct - "prof-diff $parts"

job 'callgrind.out to dot' callgrind.out
peer gprof2dot gprof2dot 'gprof2dot -f callgrind callgrind.out'
ours direct 50 'prof-emit-dot callgrind.out'
ours piped - 'prof-decode callgrind.out | prof-emit-dot'
ours 'piped, --no-sites' - 'prof-decode --no-sites callgrind.out | prof-emit-dot'

job 'allocs.pb.gz to dot' allocs.pb.gz
peer 'pprof -dot' pprof 'pprof -symbolize=none -dot allocs.pb.gz'
ours direct - 'prof-emit-dot allocs.pb.gz'

job 'a million threads to top (target: 400 MiB)'
[ -n "$skipping" ] || awk -v OFS='\t' 'BEGIN {
	for (id = 1; id <= 1000000; id++) {
		print "enter", id, "1/" id "/worker", "-", "-", "f" id % 50
		print "leave", id + 5, "1/" id "/worker", 5, "time:ns", "f" id % 50
	}
}' >"$OUT/threads.prof"
ours direct - "prof-topcall $OUT/threads.prof"
