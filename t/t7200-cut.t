#!/bin/sh
test_description='prof-cut keeps a window of time'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-surgery.sh"

test_expect_success 'setup' '
	stream >in <<-\EOF
	meta|-|1//|-|-|process|name=app
	enter|1010|1/1/main|-|-|main|+ops:count=0;cat=top
	enter|1020|1/1/main|-|-|load|+ops:count=5
	mark|1030|1/1/main|-|-|tick
	leave|1040|1/1/main|20|time:ns|load|+ops:count=9
	leave|1100|1/1/main|90|time:ns|main|+ops:count=20;cat=top
	enter|1000|1/2/early|-|-|wait
	leave|1090|1/2/early|90|time:ns|wait
	sample|1050|1/2/early|3|cpu:ns|wait
	EOF
'

test_expect_success 'spans are clipped with their parents' '
	gives prof-cut --start 1025ns --end 1050ns in <<-\EOF
	meta|-|1//|-|-|process|name=app
	enter|1025|1/1/main|-|-|main|+ops:count=5;cat=top
	enter|1025|1/1/main|-|-|load|+ops:count=5
	mark|1030|1/1/main|-|-|tick
	leave|1040|1/1/main|15|time:ns|load|+ops:count=9
	leave|1050|1/1/main|25|time:ns|main|+ops:count=9;cat=top
	enter|1025|1/2/early|-|-|wait
	leave|1050|1/2/early|25|time:ns|wait
	EOF
'

test_expect_success '+ counts from the least time, not the first, in a pipe too' '
	cp output absolute &&
	prof-cut --start +25ns --for 0.025us <in >relative &&
	test_cmp absolute relative &&
	prof-cut --start 1025ns --end +50ns in >mixed &&
	test_cmp absolute mixed &&
	echo "time:ns wait 5" | costs_are prof-cut --for 5ns in
'

test_expect_success '--during cuts every thread' '
	costs_are prof-cut --during ^load in <<-\EOF &&
	ops:count main;load 4
	time:ns main;load 20
	time:ns wait 20
	EOF
	costs_are prof-cut --during load --start +30ns in <<-\EOF
	ops:count main;load 4
	time:ns main;load 10
	time:ns wait 10
	EOF
'

test_expect_success 'samples that run ahead of the spans do not disturb them' '
	stream >ahead <<-\EOF &&
	enter|0|1/1/|-|-|a
	sample|50|1/1/|1|cpu:ns|x
	sample|99|1/1/|1|cpu:ns|y
	enter|20|1/1/|-|-|b
	leave|55|1/1/|35|time:ns|b
	leave|99|1/1/|99|time:ns|a
	EOF
	costs_are prof-cut --start 40ns --end 60ns ahead <<-\EOF
	cpu:ns x 1
	time:ns a 5
	time:ns a;b 15
	EOF
'

test_expect_success 'negative times' '
	printf "sample|%s|-|1|n:count|at%s\n" -5 -5 -2 -2 | stream >negative &&
	echo "n:count at-2 1" | costs_are prof-cut --start -3ns negative
'

test_expect_success 'every field of a record outlasts the wait' '
	stream >fields <<-\EOF &&
	mark|-9223372036854775807.5|1/1/a|-|-|first|k=v
	sample|9000000000000000000|-|-|-|a;b|+n:count=-1.25|a.c,1;b.c,2
	sample|3|1/2/b|4|n:count|-
	sample|2.000000001|1/2/b|4|n:count|a|graph:=true
	arc|1|1/1/a|5|n:count|a;b|calls:=7
	arc|1|1/1/a|5|n:count|a;b
	EOF
	gives prof-cut --start +0 fields <fields
'

test_expect_success 'input without times is an error, and an empty window is reported' '
	echo "sample|-|-|1|n:count|a" | stream >untimed &&
	fails_with "untimed:1: this sample has no time" prof-cut --start +1s -o out untimed &&
	prof-cut --start 4s in >out 2>err &&
	grep "runs from 1000ns to 1100ns" err
'

test_expect_success 'misuse' '
	test_expect_code 2 prof-cut in &&
	test_expect_code 2 prof-cut --start 5 in &&
	test_expect_code 2 prof-cut --start 2s --end 1s in &&
	test_expect_code 2 prof-cut --end 2s --for 1s in
'

windows_add_up() {
	prof-cut --end +$((seed * 20))ns trace >first &&
		prof-cut --start +$((seed * 20))ns --for 150ns trace >second &&
		prof-cut --start +$((seed * 20 + 150))ns trace >third &&
		self_costs trace >expect &&
		self_costs first second third >actual &&
		test_cmp expect actual &&
		test "$(cat first second third | grep -c ^mark)" = "$(grep -c ^mark trace)"
}

test_expect_success 'adjacent windows add up to the whole, stack by stack' '
	for_seeds 15 windows_add_up
'

during_keeps_its_spans() {
	self_costs trace | grep -E '^time:ns (.*;)?c[; ]' >expect &&
		prof-cut --during c trace >out &&
		self_costs out | grep -E '^time:ns (.*;)?c[; ]' >actual &&
		test_cmp expect actual
}

test_expect_success '--during keeps all the time of its spans' '
	for_seeds 10 during_keeps_its_spans
'

test_expect_success 'what waits in TMPDIR comes back whole' '
	awk "BEGIN { for (i = 0; i < 80000; i++) print \"sample\t\" i \"\t-\t1\tn:count\tf\" i }" >big &&
	sed 1,10d big | gives prof-cut --start +10ns big &&
	fails_with "absent.*TMPDIR" env TMPDIR=absent prof-cut --start +10ns -o out big
'

test_expect_success 'a mark right at the start stays inside its spans' '
	gives prof-cut --start 1030ns --end 1031ns in <<-\EOF
	meta|-|1//|-|-|process|name=app
	enter|1030|1/1/main|-|-|main|+ops:count=5;cat=top
	enter|1030|1/1/main|-|-|load|+ops:count=5
	mark|1030|1/1/main|-|-|tick
	leave|1031|1/1/main|1|time:ns|load|+ops:count=5
	leave|1031|1/1/main|1|time:ns|main|+ops:count=5;cat=top
	enter|1030|1/2/early|-|-|wait
	leave|1031|1/2/early|1|time:ns|wait
	EOF
'
test_expect_success 'a decoder that is told the window gives what its stream gives' '
	prof-decode "$DATA/examples/perf.script" >whole &&
	grep "^sample" whole | cut -f 2 >moments &&
	start=$(sed -n 3p moments)ns && end=$(sed -n 9p moments)ns &&
	for window in "--start $start --end $end" "--start $end" "--end $start" "--end 1ns"; do
		prof-cut $window whole >expect 2>expect.err &&
		prof-cut $window "$DATA/examples/perf.script" >actual 2>actual.err &&
		test_cmp expect actual && test_cmp expect.err actual.err || return 1
	done
'

as_begins_and_ends() {
	awk -F'\t' 'BEGIN { print "["; ph["enter"] = "B"; ph["leave"] = "E"; ph["mark"] = "i" }
		$1 in ph {
			split($3, id, "/")
			printf "{\"ph\":\"%s\",\"ts\":%d,\"tts\":%d,\"pid\":%d,\"tid\":%d,\"name\":\"%s\"},\n",
				ph[$1], $2, NR, id[1], id[2], $6
		}'
}
test_expect_success 'so does a Chrome trace, whole or with spans left open' '
	for seed in 1 2 3 4 5 6; do
		perl "$ROOT/t/tools/random-trace.pl" $seed | as_begins_and_ends >whole.json &&
		head -n -40 whole.json >open.json || return 1
		for trace in whole.json open.json; do
			prof-decode $trace >whole 2>/dev/null || return 1
			for window in "--end +1us" "--start +40us --for 90us" "--start 100us --end 300us"; do
				prof-cut $window whole >expect 2>expect.err &&
				prof-cut $window $trace >actual 2>actual.err &&
				grep -q "^leave" actual && test_cmp expect actual &&
				test_cmp expect.err actual.err || return 1
			done
		done
	done
'

test_expect_success '--slowest goes by whole outermost calls, and ranks what lies in them' '
	stream >calls <<-\EOF &&
	enter|0|1/1/|-|-|get
	enter|1|1/1/|-|-|get|cat=inner
	sample|2|1/1/|1|cpu:ns|get
	leave|29|1/1/|28|time:ns|get|cat=inner;end.ok:=1
	leave|30|1/1/|30|time:ns|get
	enter|25|1/2/|-|-|get
	leave|35|1/2/|10|time:ns|get
	enter|50|1/2/|-|-|get
	leave|70|1/2/|20|time:ns|get
	EOF
	gives prof-cut --during get --slowest 2 calls <<-\EOF &&
	enter|0|1/1/|-|-|get|slowest:=1
	enter|1|1/1/|-|-|get|cat=inner;slowest:=1
	sample|2|1/1/|1|cpu:ns|get|slowest:=1
	leave|29|1/1/|28|time:ns|get|cat=inner;slowest:=1;end.ok:=1
	leave|30|1/1/|30|time:ns|get|slowest:=1
	enter|25|1/2/|-|-|get
	leave|30|1/2/|5|time:ns|get
	enter|50|1/2/|-|-|get|slowest:=2
	leave|70|1/2/|20|time:ns|get|slowest:=2
	EOF
	prof-cut --during get --slowest 2 --start +1ns --end 69ns calls >out 2>err &&
	grep "found only 1" err && test "$(grep slowest out | cut -f 2 | paste -sd " ")" = "25 35" &&
	test_expect_code 2 prof-cut --during get --slowest 0 calls &&
	test_expect_code 2 prof-cut --end 1s --slowest 1 calls
'

test_expect_success 'the slow calls less the rest are the plant, among threads that overlap' '
	awk -v OFS="\t" "BEGIN {
		for (i = 0; i < 40; i++) {
			thread = \"1/\" i % 4 \"/\"; t = 100 * int(i / 4) + i % 4; slow = i % 17 == 5 ? 60 : 0
			print \"enter\", t, thread, \"-\", \"-\", \"serve\"
			print \"enter\", t + 20, thread, \"-\", \"-\", \"lock\"
			print \"leave\", t + 25 + slow, thread, \"-\", \"-\", \"lock\"
			print \"leave\", t + 30 + slow, thread, \"-\", \"-\", \"serve\"
		}
	}" >server &&
	prof-cut --during serve --slowest 3 server | prof-filter --attr slowest=. -o slow.prof &&
	prof-filter --show-from serve server | prof-diff --format stream slow.prof - |
		prof-merge --scale 1/37 -o rest.prof &&
	prof-merge --scale 1/3 slow.prof | prof-diff --format stream rest.prof - | prof-emit-folded >actual &&
	echo "serve;lock 60" >expect && test_cmp expect actual
'
test_done
