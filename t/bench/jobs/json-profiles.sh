# shellcheck shell=bash disable=SC2016,SC2154 # the harness expands $BENCH and $OUT, and sets $skipping
# V8 CPU profiles and speedscope files, made from the samples of perf.folded.
for name in perf.cpuprofile perf.speedscope.json; do
	job "$name to top" perf.folded
	if [ -z "$skipping" ] && [ ! -e "$OUT/$name" ]; then
		python3 "$BENCH/tools/json-profiles.py" perf.folded "$OUT"
	fi
	peer 'Node, JSON.parse' node "node \$BENCH/peers/json-profile-top.js \$OUT/$name"
	ours direct 2 "prof-topcall \$OUT/$name"
	ours piped - "prof-decode \$OUT/$name | prof-topcall"
done
