#!/bin/sh
test_description='prof-flatten lays calls out in equal cells'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-surgery.sh"

have jq JQ

test_expect_success 'leaves get cells, parents span them, and marks follow' '
	stream >in <<-\EOF &&
	enter|5|1/1/|-|-|a|ph=X;cat=x;+cpu_time:ns=3;+ops:count=1
	enter|9|1/1/|-|-|b
	leave|9|1/1/|0|time:ns|b
	mark|500|1/1/|-|-|m|ph=i;tts:=4
	enter|7|1/1/|-|-|c
	leave|900|1/1/|893|time:ns|c
	leave|999|1/1/|994|time:ns|a|ph=X;cat=x;+cpu_time:ns=9;+ops:count=4
	EOF
	gives prof-flatten in <<-\EOF &&
	enter|0|1/1/|-|-|a|+ops:count=1;cat=x
	enter|0|1/1/|-|-|b
	leave|90000|1/1/|90000|time:ns|b
	mark|90000|1/1/|-|-|m|ph=i
	enter|100000|1/1/|-|-|c
	leave|190000|1/1/|90000|time:ns|c
	leave|190000|1/1/|190000|time:ns|a|+ops:count=4;cat=x
	EOF
	costs_are prof-flatten --width 10ns --padding 3ns in <<-\EOF
	ops:count a 3
	time:ns a 3
	time:ns a;b 7
	time:ns a;c 7
	EOF
'

test_expect_success 'a stray leave is dropped, and an open span stays open across inputs' '
	stream >in <<-\EOF &&
	leave|1|1/1/|-|-|a
	enter|2|1/1/|-|-|a
	EOF
	gives prof-flatten in in 2>err <<-\EOF &&
	enter|0|1/1/|-|-|a|@input=in
	enter|0|1/1/|-|-|a|@input=in (2)
	EOF
	grep "dropped (2 times)" err &&
	test_line_count = 1 err
'

test_expect_success 'a padding as wide as the cell is misuse, and input without spans is reported' '
	test_expect_code 2 prof-flatten -w 1us -p 1us in &&
	echo "sample|-|-|1|n:count|a" | stream >samples &&
	fails_with "no spans" prof-flatten --strict -o out samples
'

# Each thread with its phases and times, in order.
layout() {
	jq -c '(.traceEvents? // .) | map(select(.ph != "M")) | group_by([.pid, .tid])[] |
		[.[0].pid, .[0].tid, map(.ph + (.ts | tostring))]' "$1"
}

flattens_to() {
	layout "$1" >expect && shift &&
		prof-flatten "$@" >flat &&
		prof-emit-chrome flat >flat.json &&
		layout flat.json >actual &&
		test -s expect &&
		test_cmp expect actual
}

test_expect_success SHARED,JQ 'the results of panopticon, where those are right' '
	dir=$CASES/flatten &&
	flattens_to "$dir/nested.expected.json" "$dir/nested.json" &&
	! grep -q tts flat.json &&
	flattens_to "$dir/threads.expected.json" "$dir/threads.json" &&
	flattens_to "$dir/backwards.expected.json" --file-order "$dir/backwards.json"
'

test_expect_success SHARED,JQ 'processes that share a tid stay apart' '
	flattens_to "$CASES/flatten/shared-tid.per-process.json" "$CASES/flatten/shared-tid.json"
'

test_expect_success SHARED,JQ 'a cut trace loses only its unmatched end' '
	jq ".[1:]" "$CASES/flatten/truncated.expected.json" >corrected.json &&
	flattens_to corrected.json "$CASES/flatten/truncated.json"
'

test_expect_success SHARED,JQ 'X events get cells, and point events move with the spans' '
	echo "B0 i0 s0 B0 E90 C90 E90 B100 f100 E190" |
	jq -R "split(\" \") | map({ph: .[:1], ts: (.[1:] | tonumber), pid: 1, tid: 1})" >corrected.json &&
	flattens_to corrected.json "$CASES/flatten/other-phases.json" &&
	grep -q thread_name flat.json
'

test_expect_success SHARED 'an OTF2 trace keeps every call' '
	trace=$CORPUS/otf2/mpi-ping-pong &&
	prof-flatten "$trace" >flat &&
	self_costs flat >costs &&
	prof-calls "$trace" | grep ^sample | cut -f3,6 >expect &&
	prof-calls flat | grep ^sample | cut -f3,6 >actual &&
	test -s expect &&
	test_cmp expect actual
'

test_done
