# shellcheck shell=bash disable=SC2016 # the harness expands $OUT and $BENCH
# Reading and writing Chrome traces.

for trace in chrome-be.json chrome-py.json chrome-x.json; do
	job "$trace to top" $trace
	peer 'Node, JSON.parse' node "node \$BENCH/peers/chrome-top.js $trace"
	ours direct 10 "prof-topcall $trace"
	ours piped 8 "prof-decode $trace | prof-topcall"

	job "$trace written back" $trace
	peer 'Node, JSON.parse and stringify' node \
		"node -e 'fs.writeFileSync(1, JSON.stringify(JSON.parse(fs.readFileSync(0))))' <$trace"
	ours direct - "prof-emit-chrome $trace"
	ours piped - "prof-decode $trace | prof-emit-chrome"
done

for trace in chrome-be.json chrome-py.json chrome-x.json otf2; do
	job "$trace for Perfetto" $trace
	peer 'as Chrome JSON' prof-emit-chrome "prof-emit-chrome $trace"
	ours direct 1 "prof-emit-perfetto $trace"

	job "$trace for Perfetto, piped" $trace
	peer 'as Chrome JSON' prof-emit-chrome "prof-decode $trace | prof-emit-chrome"
	ours piped 1 "prof-decode $trace | prof-emit-perfetto"
done

# Node cannot hold the larger one. Ten times the events should take about ten times as long.
for megabytes in 400 4000; do
	job "$megabytes MB of unsorted X events to top"
	# shellcheck disable=SC2154 # the harness's
	[ -n "$skipping" ] || make-trace $((megabytes * 1000)) 8 >"$OUT/unsorted.json"
	ours direct - 'prof-topcall $OUT/unsorted.json'
	ours piped - 'prof-decode $OUT/unsorted.json | prof-topcall'
	rm -f "$OUT/unsorted.json"
done
