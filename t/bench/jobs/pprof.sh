# shellcheck shell=bash disable=SC2016 # the harness expands $OUT and $BENCH
# Reading and writing pprof, and reading TensorFlow.

job 'allocs.pb.gz to top' allocs.pb.gz
peer 'pprof -top' pprof 'pprof -top allocs.pb.gz'
ours direct 25 'prof-topcall allocs.pb.gz'
ours piped 8 'prof-decode allocs.pb.gz | prof-topcall'

job 'allocs.pb.gz to top, with a text tool between' allocs.pb.gz
peer 'pprof -top -ignore' pprof 'pprof -top -ignore=bgsweep allocs.pb.gz'
ours grep 2.5 'prof-decode allocs.pb.gz | grep -v bgsweep | prof-topcall'
ours mawk - 'prof-decode allocs.pb.gz | mawk "!/bgsweep/" | prof-topcall'
ours gawk - 'prof-decode allocs.pb.gz | gawk "!/bgsweep/" | prof-topcall'
ours 'grep, --no-sites' - 'prof-decode --no-sites allocs.pb.gz | grep -v bgsweep | prof-topcall'
ours 'prof-filter' - 'prof-filter --ignore bgsweep allocs.pb.gz | prof-topcall'

job 'allocs.pb.gz to pprof' allocs.pb.gz
peer 'pprof -proto' pprof 'pprof -proto -output $OUT/theirs.pb.gz allocs.pb.gz'
ours direct 2 'prof-emit-pprof -o $OUT/ours.pb.gz allocs.pb.gz'
ours piped - 'prof-decode allocs.pb.gz | prof-emit-pprof'
# shellcheck disable=SC2154 # the harness's
if [ -z "$skipping" ] && [ -e "$OUT/theirs.pb.gz" ]; then
	printf '  our file is %d%% of the size of theirs (target: at most 115%%)\n' \
		$((100 * $(wc -c <"$OUT/ours.pb.gz") / $(wc -c <"$OUT/theirs.pb.gz")))
fi

job 'a tiny pprof file to top'
peer 'pprof -top' pprof 'pprof -top $BENCH/../data/examples/cpu.pb.gz'
ours direct 2 'prof-topcall $BENCH/../data/examples/cpu.pb.gz'

# Ten times the runs should take ten times as long.
for runs in 100000 1000000; do
	job "$runs TensorFlow node runs to pprof"
	[ -n "$skipping" ] || perl "$BENCH/tools/tensorflow-runs.pl" "$runs" >"$OUT/run_meta"
	peer 'protoc --decode_raw' protoc 'protoc --decode_raw <$OUT/run_meta'
	ours direct - 'prof-emit-pprof --split $OUT/devices $OUT/run_meta'
	ours piped - 'prof-decode $OUT/run_meta | prof-emit-pprof --split $OUT/devices'
done
