#!/bin/sh
test_description='the CPU profile inside a DevTools trace'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-chrome.sh"

trace >in.json <<\EOF
{"name":"ProfileChunk","ph":"P","id":"0x1","pid":1,"tid":9,"ts":300,"args":{"data":{"timeDeltas":[30,-10,40],"cpuProfile":{"samples":[2,3,2]}}}}
{"name":"Profile","ph":"P","id":"0x1","pid":1,"tid":1,"ts":100,"args":{"data":{"startTime":100}}}
{"name":"ProfileChunk","ph":"P","id":"0x1","pid":1,"tid":9,"ts":200,"args":{"data":{"cpuProfile":{"nodes":[{"id":1,"callFrame":{"functionName":"(root)"}},{"id":2,"parent":1,"callFrame":{"functionName":"main"}},{"id":3,"parent":2,"callFrame":{"functionName":"work"}}],"samples":[3]},"timeDeltas":[5]}}}
{"name":"RunTask","ph":"X","pid":1,"tid":1,"ts":100,"dur":500}
EOF

test_expect_success 'samples are on the profiled thread, in time order, after the spans' '
	prof-decode --strict in.json >decoded &&
	sed "/^#/d" decoded | tail -n 4 | cut -f1-6 >actual &&
	stream >expect <<-\EOF &&
	sample|105000|1/1/|20000|cpu:ns|main;work
	sample|125000|1/1/|10000|cpu:ns|main;work
	sample|135000|1/1/|30000|cpu:ns|main
	sample|165000|1/1/|0|cpu:ns|main
	EOF
	test_cmp expect actual &&
	folded in.json >actual &&
	echo "RunTask 500000" >expect &&
	test_cmp expect actual
'

test_expect_success 'it is written back as its events, or without them as a flame chart' '
	survives in.json &&
	grep "^sample" decoded | prof-emit-chrome >chart.json &&
	folded chart.json >actual &&
	printf "%s\n" "main 30000" "main;work 30000" >expect &&
	test_cmp expect actual
'

test_expect_success 'a profile that lacks its start or a node is a warning, and the spans stay' '
	grep -v startTime in.json >headless.json &&
	prof-decode headless.json >decoded 2>stderr &&
	grep "lacks its start" stderr &&
	grep "^leave.*RunTask" decoded &&
	sed "s/\[2,3,2\]/[7,3,2]/" in.json >unknown.json &&
	prof-decode unknown.json >decoded 2>stderr &&
	grep "no known stack" stderr &&
	test "$(grep -c "^sample" decoded)" = 3
'

cat >listed.json <<\EOF
{"traceEvents":[{"name":"js","ph":"X","pid":1,"tid":"2","ts":"1","dur":0}],
"samples":[{"ts":"10","pid":1,"tid":"2","sf":2},{"ts":11,"pid":1,"tid":3,"sf":"top"},
{"ts":"14","pid":1,"tid":2,"sf":"top"},{"ts":"15","pid":1,"tid":2,"sf":2},{"ts":31,"pid":1,"tid":3,"sf":2}],
"stackFrames":{"2":{"name":"work","parent":"top"},"top":{"name":"main"}}}
EOF

test_expect_success 'samples and stackFrames are a profile too, and are written back once' '
	folded --strict listed.json >actual &&
	printf "%s\n" "main 21000" "main;work 4000" >expect &&
	test_cmp expect actual &&
	survives listed.json
'

test_expect_success 'a listed sample counts as many as its weight' '
	sed "s/\"ts\":11,/&\"weight\":\"5\",/" listed.json >weighted.json &&
	folded --metric samples weighted.json >actual &&
	printf "%s\n" "main 6" "main;work 3" >expect &&
	test_cmp expect actual
'

test_expect_success 'a filter that changes listed samples does not leave the old list' '
	for filter in "prof-filter --focus work" "prof-rename -e s/main/top/"; do
		$filter listed.json >edited && prof-emit-chrome edited >out.json &&
		! grep stackFrames out.json && grep work out.json || return 1
	done
'

test_expect_success 'a listed sample without a time or a known stack is a warning' '
	sed "s/\"ts\":11,//; s/\"sf\":\"top\"},{\"ts\":\"15/\"sf\":9},{\"ts\":\"15/" listed.json >damaged.json &&
	folded damaged.json >actual 2>stderr &&
	echo "main;work 4000" >expect &&
	test_cmp expect actual &&
	grep "no time or no known stack (2 times)" stderr
'

for file in devtools-116 devtools-65; do
	test_expect_success SHARED "$file: self times agree with a separate reading" '
		gzip -dc "$CORPUS/chrome/$file.json.gz" >devtools.json &&
		python3 - >expect <<-\EOF &&
		import collections, json
		trace = json.load(open("devtools.json"))
		names, samples, end = {}, [], None
		for event in sorted(trace if isinstance(trace, list) else trace["traceEvents"], key=lambda e: e["ts"]):
		    if "Profile" in event["name"] and "data" in event["args"]:
		        data = event["args"]["data"]
		        data = {**data, **data.get("cpuProfile", {})}
		        time, end = data["startTime"] if "startTime" in data else time, data.get("endTime", end)
		        names.update((n["id"], n["callFrame"]["functionName"]) for n in data.get("nodes", []))
		        for node, delta in zip(data.get("samples", []), data.get("timeDeltas", [])):
		            time += delta
		            samples.append((time, names[node]))
		samples.sort(key=lambda sample: sample[0])
		costs = collections.Counter()
		for (time, name), (until, _) in zip(samples, samples[1:] + [(end or samples[-1][0], None)]):
		    costs[name] += 1000 * (until - time)
		for name, cost in sorted(costs.items()):
		    if name and cost:
		        print(name, cost)
		EOF
		prof-topcall -n 0 --format tsv --metric cpu devtools.json >top &&
		awk -F"\t" "NR > 1 && \$1 && \$4 !~ /^.anonymous/ { print \$4, \$1 }" top | LC_ALL=C sort >actual &&
		test -s expect &&
		test_cmp expect actual
	'
done

test_done
