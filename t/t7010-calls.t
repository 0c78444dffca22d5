#!/bin/sh
test_description='prof-calls turns spans into samples'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-surgery.sh"

test_expect_success 'a call has its stack, start, self cost, total and depth' '
	stream >in <<-\EOF &&
	enter|10|1/1/t|-|-|main|+ops:count=100;cat=x|m.c,1
	enter|12|1/1/t|-|-|work|+ops:count=110
	mark|13|1/1/t|-|-|tick
	leave|17|1/1/t|5|time:ns|work|+ops:count=140;end.ret:=3
	leave|30|1/1/t|20|time:ns|main|+ops:count=145;cat=x|m.c,1
	sample|-|-|7|cpu:ns|other
	EOF
	gives prof-calls in <<-\EOF
	sample|12|1/1/t|5|time:ns|main;work|+ops:count=30;total:=5;depth:=2;total.ops:=30;end.ret:=3|m.c,1;
	sample|10|1/1/t|15|time:ns|main|+ops:count=15;total:=20;depth:=1;total.ops:=45;cat=x|m.c,1
	sample|-|-|7|cpu:ns|other
	EOF
'

keeps_costs() {
	self_costs trace >costs && costs_are prof-calls trace <costs
}

test_expect_success 'the calls of random traces have the costs of their spans' '
	for_seeds 10 keeps_costs
'

reads_any_subset() {
	awk -v seed="$seed" 'BEGIN { srand(seed) } rand() < 0.7' trace >subset &&
		for program in prof-calls prof-flatten prof-merge 'prof-cut --start +100ns --for 300ns' \
			'prof-filter --ignore a --hide b' 'prof-filter --min-duration 20ns'; do
			$program subset >out 2>err &&
				grep -q 'time:ns' out &&
				! grep -E "$TAB-[0-9.]+${TAB}time:ns|total:=-" out || return 1
		done
}

test_expect_success 'any subset of the lines is read, and gives no negative time' '
	for_seeds 10 reads_any_subset
'

test_done
