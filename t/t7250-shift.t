#!/bin/sh
test_description='prof-shift moves times'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-surgery.sh"

test_expect_success '--by moves each time, and the stop of a mark' '
	stream >in <<-\EOF &&
	meta|-|-|-|-|clock|name=unix;base:=50
	enter|1000|1/1/|-|-|f
	mark|1500.5|1/1/|-|-|BufferFlush|nonstop:=1;stop:=1600;n:=1
	leave|3000|1/1/|2000|time:ns|f
	sample|-|-|1|n:count|g
	EOF
	gives prof-shift --by -2us in <<-\EOF
	meta|-|-|-|-|clock|name=unix;base:=50
	enter|-1000|1/1/|-|-|f
	mark|-499.5|1/1/|-|-|BufferFlush|nonstop:=1;stop:=-400;n:=1
	leave|1000|1/1/|2000|time:ns|f
	sample|-|-|1|n:count|g
	EOF
'

test_expect_success '--to-zero finds the earliest time anywhere, and keeps the moment in the base' '
	stream >epoch <<-\EOF &&
	mark|1700000000000000007|1/1/|-|-|b
	mark|1700000000000000003|1/2/|-|-|a
	EOF
	gives prof-shift --to-zero epoch <<-\EOF &&
	meta|-|-|-|-|clock|name=unix;base:=1700000000000000003
	mark|4|1/1/|-|-|b
	mark|0|1/2/|-|-|a
	EOF
	cp output zero &&
	prof-merge --timeline epoch zero >both &&
	test "$(grep -c "^mark.1700000000000000007" both)" = 2
'

test_expect_success '--align goes by the span that starts first, and moves nothing earlier' '
	stream >one <<-\EOF &&
	enter|50|1/1/|-|-|sync
	leave|60|1/1/|10|time:ns|sync
	enter|10|1/2/|-|-|sync
	leave|70|1/2/|60|time:ns|sync
	EOF
	stream >two <<-\EOF &&
	enter|990|1/1/|-|-|sync
	leave|1000|1/1/|10|time:ns|sync
	EOF
	prof-shift --align ^sync one two >out &&
	awk "\$1 == \"leave\" { print \$2 }" out >actual &&
	printf "%s\n" 990 1000 1000 >expect && test_cmp expect actual &&
	grep "shift.*by:=930" out &&
	prof-decode one two | prof-shift --align ^sync --to-zero --by 1ns >out &&
	awk "\$1 == \"leave\" { print \$2 }" out >actual &&
	printf "%s\n" 51 61 61 >expect && test_cmp expect actual
'

test_expect_success 'input that cannot answer is refused' '
	echo "a;b 1" >folded &&
	fails_with "nothing in the input has a time" prof-shift --by 1s folded &&
	fails_with "nothing in the input has a time" prof-shift --to-zero folded &&
	fails_with "no span that --align names ends in" prof-shift --align sync one epoch &&
	fails_with "there is only one" prof-shift --strict --align sync one &&
	fails_with "needs messages" prof-shift --causal one &&
	fails_with "does not fit" prof-shift --by 8000000000s epoch &&
	prof-shift --to-zero "$NO_RECORDS" >out && grep "^#prof-stream" out &&
	test_expect_code 2 prof-shift one &&
	test_expect_code 2 prof-shift --by 3 one
'

test_expect_success 'what no constant shift can mend is named' '
	stream >round <<-\EOF &&
	mark|10|1/1/|-|-|m|flow=t:1;flow.role=start
	mark|5|2/1/|-|-|m|flow=t:1;flow.role=end
	mark|20|2/1/|-|-|m|flow=t:2;flow.role=start
	mark|23|1/1/|-|-|m|flow=t:2;flow.role=end
	EOF
	fails_with "no constant shift.* process . to process . and back take 2 ns less" \
		prof-shift --causal round &&
	sed "s,2/1/,1/2/," round >within &&
	fails_with "within process 1 takes 5 ns less" prof-shift --causal within
'

early_in() {
	prof-stat --format json "$1" >stat.json &&
		python3 -c 'import json; print(json.load(open("stat.json"))["messages"]["early"])'
}

test_expect_success '--causal finds the least shifts for planted skews, or that there are none' '
	solved=0 refused=0 &&
	for seed in $(seq 40); do
		python3 "$ROOT/t/tools/skewed-trace.py" $seed && early_in skewed >actual &&
		test_cmp early actual &&
		if grep -q impossible least; then
			fails_with "no constant shift" prof-shift --causal skewed && refused=$((refused + 1))
		else
			prof-shift --causal --sort-memory 4KiB <skewed >out &&
			awk "\$6 == \"shift\" { print \$3, \$7 }" out >actual &&
			test_cmp least actual && test "$(early_in out)" = 0 && solved=$((solved + 1))
		fi || { echo "seed $seed" && return 1; }
	done &&
	test $solved -ge 20 && test $refused -ge 3
'

test_expect_success SHARED 'a recording whose rank 0 is 27 ms off, by the times that otf2-print shows' '
	test "$(early_in "$CASES/questions/eztrace")" = 19 &&
	prof-shift --causal "$CASES/questions/eztrace" >out && test "$(early_in out)" = 0 &&
	awk "\$6 == \"shift\" { print \$3, \$7 }" out >actual &&
	printf "%s\n" "0// by:=30887766" "1// by:=3498261" "3// by:=3667786" >expect &&
	test_cmp expect actual &&
	prof-topcall --format tsv "$CASES/questions/eztrace" >expect &&
	prof-topcall --format tsv out >actual && test_cmp expect actual
'

test_expect_success 'the events of a CPU profile, whose times cannot move, are dropped' '
	cat >v8.json <<-\EOF &&
	[{"ph": "P", "name": "Profile", "id": "1", "pid": 1, "tid": 1, "ts": 0, "args": {"data": {"startTime": 0}}},
	 {"ph": "P", "name": "ProfileChunk", "id": "1", "pid": 1, "tid": 1, "ts": 50, "args": {"data": {
	  "cpuProfile": {"samples": [2], "nodes": [{"id": 1, "callFrame": {"functionName": "(root)"}},
	   {"id": 2, "parent": 1, "callFrame": {"functionName": "main"}}]}, "timeDeltas": [10], "endTime": 45}}}]
	EOF
	prof-shift --by 1ms v8.json >direct && prof-decode v8.json | prof-shift --by 1ms >piped &&
	test_cmp direct piped && grep "^sample.1010000" direct && ! grep ph=P direct
'

test_done
