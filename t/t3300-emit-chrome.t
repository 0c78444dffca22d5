#!/bin/sh
test_description='prof-emit-chrome writes traces back, and draws everything else'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-chrome.sh"

# emits FILTER: the stream in `in` gives a trace of which jq's FILTER makes standard input.
emits() {
	cat >expect &&
		prof-emit-chrome in >out.json 2>stderr &&
		jq -c ".traceEvents[] | $1" out.json >actual &&
		test_cmp expect actual
}

for file in $(test_have_prereq SHARED && ls "$CORPUS/chrome"); do
	test_expect_success "$file keeps its events, size and values" '
		survives "$CORPUS/chrome/$file" &&
		test "$(wc -c <piped.json)" -le $(($(gzip -dcf "$CORPUS/chrome/$file" | wc -c) * 11 / 10)) &&
		folded "$CORPUS/chrome/$file" >expect &&
		folded piped.json >actual &&
		test_cmp expect actual &&
		matches_expected "chrome/$file" piped.json
	'
done

test_expect_success 'odd events are written as they came' '
	trace >odd.json <<-\EOF &&
	{}
	{"ph":"E","ts":0,"name":"before","cat":"c"}
	{"ph":"B","ts":1,"cat":"c"}
	{"ph":"E","ts":2}
	{"ph":"B","ts":3,"name":"","id":"0x1","+odd;key=:":[1, 2]}
	{"ph":"E","ts":4,"name":7,"cat":"other","cname":"good","tts":5}
	{"ph":"B","ts":5,"name":"never closed","args":null}
	{"ph":"i","name":"no time","pid":"","tid":""}
	{"ph":"X","ts":-0.001,"dur":0.000000000001,"name":"-","tts":3,"pid":"a/b","tid":"007"}
	{"ph":7,"ts":6,"name":"\\x41 \u0000\n\"","cat":"\\x41;"}
	{"ph":"M","name":"warning","pid":1,"args":{}}
	EOF
	survives odd.json
'

test_expect_success 'any bytes and any attrs give valid JSON' '
	stream >in <<-\EOF &&
	enter|1|1/2/t\xff|-|-|a\xff\x01"\|args:={"k":"\xfe"};broken:={;n:=3
	leave|2|1/2/t\xff|-|-|a\xff\x01"\|end.code:=0
	mark|3|-|-|-|m|args:=7;k=v
	EOF
	emits "[.ph, .name, .args]" <<-\EOF &&
	["M","thread_name",{"name":"t\\xff"}]
	["B","a\\xff\u0001\"\\",{"broken":"{","n":3,"k":"\\xfe"}]
	["E","a\\xff\u0001\"\\",{"code":0}]
	["i","m",{"k":"v","args":7}]
	EOF
	events out.json
'

test_expect_success 'times, names and ids come from the columns' '
	stream >in <<-\EOF &&
	meta|-|5//|-|-|process|name=server
	enter|1000|5/6~1/w|-|-|renamed|ph=X
	leave|3500|5/6~1/w|99|time:ns|renamed|ph=X
	enter|1000|5/6~1/w|-|-|pair
	leave|2000|5/6~1/w|-|-|pair
	EOF
	emits "[.ph, .name, .ts, .dur, .pid, .tid, .args.name]" <<-\EOF
	["M","process_name",null,null,5,null,"server"]
	["M","thread_name",null,null,5,6,"w"]
	["X","renamed",1,2.5,5,6,null]
	["M","thread_name",null,null,5,2000000001,"w (lane 6~1)"]
	["B","pair",1,null,5,2000000001,null]
	["E","pair",2,null,5,2000000001,null]
	EOF
'

test_expect_success 'a leave out of order closes what it does in the stream, and an open span stays open' '
	printf "%s|%s000|1/1/|-|-|%s\n" enter 1 main enter 2 a enter 3 b leave 4 a leave 5 b | stream >in &&
	emits "[.ph, .name, .ts]" <<-\EOF &&
	["B","main",1]
	["B","a",2]
	["B","b",3]
	["E","b",4]
	["E","a",4]
	EOF
	test_line_count = 2 stderr
'

# as_parts FILE...: one stream, in which they are the parts of one input.
as_parts() {
	for part; do
		echo "meta|-|-|-|-|input|name=all;part=$part" | stream | cat - "$part" >"$part.part" &&
			prof-decode "$part.part" || return 1
	done
}
test_expect_success 'parts that overlap on a thread keep their time, and those that follow share it' '
	printf "%s|%s000|1/1/w|-|-|%s\n" enter 1 a leave 5 a | stream >pair &&
	printf "%s|%s000|1/1/w|-|-|%s|ph=X\n" enter 2 x leave 4 x | stream >whole &&
	printf "%s|%s000|1/1/w|-|-|%s\n" enter 5 open enter 6 b leave 7 b | stream >open &&
	echo "sample|9000|1/1/w|3|time:us|s" | stream >sampled &&
	as_parts pair whole open sampled >in &&
	emits "[.ph, .args.name // .name, .tid]" <<-\EOF &&
	["M","w",1]
	["B","a",1]
	["E","a",1]
	["M","w (input 2, thread 1)",2000000001]
	["X","x",2000000001]
	["B","open",1]
	["B","b",1]
	["E","b",1]
	["M","w (samples of 1)",2000000002]
	["B","s",2000000002]
	["E","s",2000000002]
	EOF
	prof-emit-chrome open open sampled sampled >twice.json &&
	folded twice.json >actual &&
	printf "%s\n" "open 2000" "open;b 2000" "s 6000" >expect &&
	test_cmp expect actual
'

test_expect_success 'samples beside spans, or beside another metric, are not counted again when read' '
	stream >in <<-\EOF &&
	enter|1000|1/1/w|-|-|work
	leave|5000|1/1/w|-|-|work
	sample|1000|1/1/w|3000|sched:ns|w
	sample|4000|1/2/idle|3000|sched:ns|idle
	EOF
	prof-emit-chrome in >once.json && prof-emit-chrome once.json >again.json &&
	echo "work 4000" >expect &&
	for trace in once.json again.json; do
		folded $trace >actual && test_cmp expect actual &&
			test "$(jq -r ".traceEvents[] | select(.cat == \"prof.samples\") | .ph" $trace |
				sort | paste -sd "")" = BBEE || return 1
	done &&
	printf "sample|1000|1/1/w|4000|%s|work\n" cpu-clock:ns task-clock:ns | stream |
		prof-emit-chrome >two.json && folded two.json >actual && test_cmp expect actual
'

test_expect_success 'the outer of two equal spans comes first, however much they hold' '
	{
		printf "enter|0|1/1/|-|-|%s|ph=X\n" outer inner &&
		seq 20000 | sed "s/.*/mark|&|1\/1\/|-|-|tick/" &&
		printf "leave|30000|1/1/|-|-|%s|ph=X\n" inner outer
	} | stream >in &&
	emits "select(.ph == \"X\") | .name" <<-\EOF
	"outer"
	"inner"
	EOF
'

test_expect_success 'and wherever in a long span they start' '
	{
		echo "enter|0|1/1/|-|-|all|ph=X" &&
		awk "BEGIN { for (i = 1; i <= 10000; i++) {
			print \"enter|\" i \"0|1/1/|-|-|outer|ph=X\\nmark|\" i \"0|1/1/|-|-|tick\"
			print \"enter|\" i \"0|1/1/|-|-|inner|ph=X\"
			print \"leave|\" i \"5|1/1/|-|-|inner|ph=X\\nleave|\" i \"5|1/1/|-|-|outer|ph=X\" } }" &&
		echo "leave|200000|1/1/|-|-|all|ph=X"
	} | stream | prof-emit-chrome >out.json &&
	folded out.json >actual &&
	printf "%s\n" "all 150000" "all;outer;inner 50000" >expect &&
	test_cmp expect actual
'

test_expect_success 'samples that measure time become spans of exactly that width' '
	stream >in <<-\EOF &&
	sample|1000|1/1/|10|cpu:us|main;a
	sample|1500|1/2/|10|cpu:us|other
	sample|11200|1/1/|10|cpu:us|main;a
	sample|20900|1/1/|10|cpu:us|main;b
	sample|90000|1/1/|10|cpu:us|main
	sample|95000|1/1/|7|faults:count|main
	sample|-|1/1/|10|cpu:us|main
	EOF
	emits "select(.tid == 1) | [.ph, .name, .ts]" <<-\EOF &&
	["B","main",1]
	["B","a",1]
	["E","a",21]
	["B","b",21]
	["E","b",31]
	["E","main",31]
	["B","main",90]
	["E","main",100]
	EOF
	grep "without a time" stderr &&
	jq -c "[.traceEvents[] | select(.tid > 2) | .ts // .args.name]" out.json >actual &&
	echo "[\"(faults of 1)\",95,1095]" | test_cmp - actual &&
	prof-emit-chrome --metric faults in >out.json &&
	test "$(jq -c "[.traceEvents[].ts]" out.json)" = "[95,1095]"
'

test_expect_success 'other samples last until the next, but not across a pause' '
	printf "sample|%s000|1/1/|500|cycles:count|%s\n" 10 a 20 a 31 b 900 b | stream >in &&
	emits "[.ph, .name, .ts]" <<-\EOF &&
	["B","a",10]
	["E","a",31]
	["B","b",31]
	["E","b",42]
	["B","b",900]
	["E","b",911]
	EOF
	test_must_be_empty stderr
'

test_expect_success 'an input without times is refused, also beside another' '
	echo "main;f 3" >untimed &&
	fails_with "untimed.*: nothing in this input has a time" prof-emit-chrome -o none.json in untimed &&
	test ! -e none.json
'

test_expect_success 'a member that a later input gives anew is kept under another name' '
	for rank in 0 1 2; do
		echo "{\"traceEvents\":[],\"unit\":\"ms\",\"rank\":$rank}" >rank-$rank.json || return 1
	done &&
	prof-emit-chrome --strict rank-?.json >out.json &&
	jq -c . out.json >actual &&
	echo "{\"traceEvents\":[],\"unit\":\"ms\",\"rank\":0,\"rank #2\":1,\"rank #3\":2}" | test_cmp - actual
'

test_expect_success 'ids that viewers cannot hold become numbers, and then names' '
	printf "mark|1|%s|-|-|m\n" 1/4294967295/ 1/4294967296/named 1/4294967297/ 1/0/ 1/-1/ 1/text/ 1// \
		gpu/7/ 5000000000/7/ 1/2000000001/ 0/0/ /0/ | stream >in &&
	emits "[.pid, .tid, .args.name // empty]" <<-\EOF
	[1,4294967295]
	[1,2000000001,"named"]
	[1,2000000001]
	[1,2000000002,"4294967297"]
	[1,2000000002]
	[1,2000000003,"0"]
	[1,2000000003]
	[1,2000000004,"-1"]
	[1,2000000004]
	[1,2000000005,"text"]
	[1,2000000005]
	[1,2000000006]
	[2000000001,7,"gpu"]
	[2000000001,7]
	[2000000002,7,"5000000000"]
	[2000000002,7]
	[1,2000000007,"2000000001"]
	[1,2000000007]
	[0,0]
	[null,2000000008,"0"]
	[null,2000000008]
	EOF
'

test_expect_success SHARED 'B/E and X keep their nesting when a cut gives them the same times' '
	for case in x-around-b.json:3us b-around-x.json:13us; do
		prof-cut --start "${case#*:}" --for 2us "$CASES/faults/${case%:*}" >in &&
		emits "[.ph, .name]" <<-\EOF &&
		["B","outer"]
		["B","inner"]
		["E","inner"]
		["E","outer"]
		EOF
		folded out.json >actual && echo "outer;inner 2000" | test_cmp - actual || return 1
	done
'

test_expect_success 'no trace has both an X and a pair without length' '
	printf "%s|%s000|1/1/|-|-|%s|%s\n" enter 1 empty - leave 1 empty end.k=v | stream >pair &&
	printf "%s|%s000|1/2/|-|-|x|ph=X\n" enter 1 leave 2 | stream >whole &&
	as_parts whole pair >in &&
	emits "[.ph, .name, .dur, .args]" <<-\EOF &&
	["X","x",1,null]
	["X","empty",0,{"end.k":"v"}]
	EOF
	as_parts pair whole >in &&
	emits "[.ph, .name]" <<-\EOF
	["B","empty"]
	["E","empty"]
	["B","x"]
	["E","x"]
	EOF
'

test_expect_success 'times that start below 0 move up by a round amount' '
	printf "%s|%s|1/1/|-|-|f\n" enter -600000000 leave 1000 | stream >in &&
	emits .ts <<-\EOF &&
	9400000
	10000001
	EOF
	test_must_be_empty stderr &&
	printf "mark|%s|1/1/|-|-|f\n" 5 -5 | stream >in &&
	fails_with "before time 0" prof-emit-chrome --strict -o out.json in
'

test_expect_success 'a long X comes before a short one that starts with it' '
	{
		printf "enter|0|1/1/|-|-|%s|ph=X\n" outer middle inner &&
		printf "leave|%s|1/1/|-|-|%s|ph=X\n" 1 inner 2 middle &&
		seq 3 20000 | sed "s/.*/mark|&|1\/1\/|-|-|tick/" &&
		echo "leave|30000|1/1/|-|-|outer|ph=X"
	} | stream >in &&
	emits "select(.ph == \"X\") | .name" <<-\EOF
	"outer"
	"middle"
	"inner"
	EOF
'

test_expect_success 'a span then has its amount in args' '
	printf "sample|%s000|1/1/|%s|cycles:count|%s\n" 1 1 m 2 20 "m;a;b" 3 300 "m;a" 4 4000 "m;c" | stream >in &&
	emits "select(.ph == \"E\") | [.name, .args]" <<-\EOF
	["b",{"total cycles":20}]
	["a",{"total cycles":320}]
	["c",{"total cycles":4000}]
	["m",{"total cycles":4321}]
	EOF
'

test_expect_success 'a sample without a stack is a gap, and does not choose the metric' '
	stream >in <<-\EOF &&
	sample|0|1/1/|5|time:us|-
	sample|1000|1/1/|5|cpu:us|main
	EOF
	emits "[.ph, .name, .ts]" <<-\EOF &&
	["B","main",1]
	["E","main",6]
	EOF
	test_must_be_empty stderr
'

test_expect_success 'samples get a track of their own on a thread that has spans' '
	stream >in <<-\EOF &&
	enter|0|1/1/|-|-|span
	sample|1000|1/1/|5000|cpu:ns|sampled
	leave|2000|1/1/|-|-|span
	EOF
	emits "select(.ph == \"B\") | [.name, .tid]" <<-\EOF
	["span",1]
	["sampled",2000000001]
	EOF
'

test_expect_success 'the nth send of a channel and its nth receive share an arrow' '
	stream >in <<-\EOF &&
	mark|5000|1/1/|-|-|MpiRecv|comm=W;tag:=2;peer=0/0
	mark|6000|1/1/|-|-|MpiIrecv|comm=W;tag:=1;peer=0/0
	mark|7000|1/7/|-|-|MpiRecv|comm=W;tag:=1;peer=0/0
	mark|1000|0/0/|-|-|MpiSend|comm=W;tag:=1;peer=1/1
	mark|2000|0/0/|-|-|MpiIsend|comm=W;tag:=1;peer=1/1
	mark|3000|0/0/|-|-|MpiSend|comm=W;tag:=2;peer=1/1
	mark|4000|0/0/|-|-|MpiSend|comm=W;tag:=2
	EOF
	prof-emit-chrome in >out.json &&
	jq -c "[.traceEvents[] | select(.id)] | group_by(.id) | map(sort_by(.ts) | map(.ph, .ts)) | sort[]" \
		out.json >actual &&
	printf "[\"s\",%s,\"f\",%s]\n" 1 6 2 7 3 5 >expect &&
	test_cmp expect actual
'

test_expect_success 'readings become counter tracks' '
	stream >in <<-\EOF &&
	mark|1000|0/3/|98.5|power:W|Metric|scope=node01;+misses:count=21
	enter|2000|0/3/|-|-|f|+cycles:count=100
	leave|3000|0/3/|-|-|f|+cycles:count=150
	EOF
	emits "select(.ph == \"C\") | [.name, .id, .ts, .args]" <<-\EOF
	["power of node01","3",1,{"W":98.5}]
	["misses of node01","3",1,{"count":21}]
	["cycles","3",2,{"count":100}]
	["cycles","3",3,{"count":150}]
	EOF
'

test_expect_success SHARED 'every message of an MPI run is an arrow forwards in time' '
	prof-decode "$CORPUS/otf2/mpi-ping-pong-papi" >in &&
	prof-emit-chrome --strict in >out.json &&
	jq "[.traceEvents[] | select(.cat == \"mpi\")] | group_by(.id) | map(sort_by(.ts)) |
		map(select(map(.ph) == [\"s\", \"f\"] and .[0].pid != .[1].pid)) | length" out.json >actual &&
	grep -c "${TAB}MpiSend$TAB" in >expect &&
	test_cmp expect actual &&
	grep -q "\"name\":\"PAPI_TOT_CYC\",\"ph\":\"C\"" out.json &&
	folded in >expect &&
	folded out.json >actual &&
	test_cmp expect actual
'

test_done
