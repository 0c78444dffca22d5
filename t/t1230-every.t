#!/bin/sh
test_description='prof-topcall --every shares cost out between intervals'
. "$(dirname "$0")/lib.sh"
TRACE=$DATA/examples/trace.json

# says ARGUMENT...: prof-topcall gives the rows on standard input.
says() {
	{ echo 'self|total|calls|name|start' && cat; } | stream >expect &&
		prof-topcall --format tsv "$@" >actual &&
		test_cmp expect actual
}

# adds_up DURATION ARGUMENT...: each function's rows sum to its row of the whole run.
adds_up() {
	every=$1 && shift &&
		prof-topcall -n 0 --format tsv "$@" | sed 1d | sort >expect &&
		prof-topcall -n 0 --format tsv --every "$every" "$@" >rows &&
		awk -F'\t' 'NR > 1 { s[$4] += $1; t[$4] += $2; c[$4] = $3 == "-" ? "-" : c[$4] + $3 }
			END { for (f in s) printf "%.0f\t%.0f\t%s\t%s\n", s[f], t[f], c[f], f }' rows | sort >actual &&
		test -s expect && test_cmp expect actual
}

on_terminal() {
	NO_COLOR=1 script -qec "$*" /dev/null </dev/null | tr -d '\r'
}

stream >spans <<'EOF'
enter|105|1/1/|-|-|main|+cpu:ns=0
enter|110|1/1/|-|-|work|+cpu:ns=2
leave|135|1/1/|-|-|work|+cpu:ns=52
leave|140|1/1/|-|-|main|+cpu:ns=54
mark|100|1/2/|-|-|earliest
enter|160|1/2/|-|-|work
leave|170|1/2/|-|-|work
EOF

test_expect_success 'intervals count from the least time, and a call counts where it began' '
	says --every 10ns spans <<-EOF
	5|5|1|main|0
	10|10|1|work|10
	0|10|0|main|10
	10|10|0|work|20
	0|10|0|main|20
	5|10|0|main|30
	5|5|0|work|30
	10|10|1|work|60
	EOF
'
test_expect_success 'a counter is spread over the time that a call has to itself' '
	says --every 10ns -m cpu --sort total spans <<-EOF
	2|2|1|main|0
	0|20|0|main|10
	20|20|1|work|10
	0|20|0|main|20
	20|20|0|work|20
	2|12|0|main|30
	10|10|0|work|30
	EOF
'
test_expect_success 'what was within a span without the counter is not the next one'\''s' '
	stream >gaps <<-EOF &&
	enter|0|1/1/|-|-|main|+cpu:ns=0
	enter|0|1/1/|-|-|bare
	enter|0|1/1/|-|-|inner|+cpu:ns=0
	leave|4|1/1/|-|-|inner|+cpu:ns=7
	leave|5|1/1/|-|-|bare
	enter|5|1/1/|-|-|next|+cpu:ns=7
	leave|15|1/1/|-|-|next|+cpu:ns=9
	leave|15|1/1/|-|-|main|+cpu:ns=9
	EOF
	says --every 10ns -m cpu gaps <<-EOF
	7|7|1|inner|0
	1|1|1|next|0
	0|8|1|main|0
	1|1|0|next|10
	0|1|0|main|10
	EOF
'
test_expect_success 'a sample of time on the clock is shared out, and one of processor time is not' '
	for metric in time off-cpu wait critical; do
		printf "sample|%s|1/1/|%s|$metric:ns|%s\n" 0 2 a 5 17.5 b 7 -4 c | stream >$metric &&
		says --every 10ns $metric <<-EOF || return 1
		5|5|-|b|0
		-4|-4|-|c|0
		2|2|-|a|0
		10|10|-|b|10
		2.5|2.5|-|b|20
		EOF
	done &&
	sed s/wait/cpu/ wait >cpu && echo "17.5|17.5|-|b|0" | says --every 10ns -n 1 cpu &&
	echo "sample|0|-|1000000000000|wait:ns|f" | stream | fails_with "limit of" prof-topcall --every 1ns
'
test_expect_success 'the limit holds for each interval, and shares are of the interval' '
	prof-topcall --every 20ns -n 1 spans >actual &&
	cat >expect <<-EOF &&
	Total time: 45 ns

	start   self   self%  total  total%  calls  name
	 0 ns  10 ns   66.7%  10 ns   66.7%      1  work
	20 ns  15 ns   75.0%  15 ns   75.0%      0  work
	60 ns  10 ns  100.0%  10 ns  100.0%      1  work
	EOF
	test_cmp expect actual
'
test_expect_success 'a terminal gets those rows, and then a strip for each function' '
	prof-topcall --every 10ns spans >plain &&
	on_terminal prof-topcall --every 10ns spans >shown &&
	head -n "$(wc -l <plain)" shown | test_cmp plain - &&
	grep -x "The whole run, with a bar for every 10 ns" shown &&
	grep -x "35 ns .* 2   ██▄  █    work" shown &&
	grep -x "10 ns .* 1  █  █       main" shown &&
	on_terminal prof-topcall --every 1ns --sort total spans >shown &&
	grep "every 3 ns" shown && grep " 1   ▃███████████▃            main" shown &&
	on_terminal prof-topcall --every 10ns --format tsv spans >shown && ! grep "whole run" shown
'
test_expect_success 'random traces give what a count of nanoseconds does' '
	for seed in 1 2 3 4; do
		perl "$ROOT/t/tools/random-trace.pl" $seed |
		awk -F"\t" -v OFS="\t" "/^(enter|leave)/ { \$8 = \$6 < \"c\" ? \"x.c\" : \"y.c\" } 1" >random &&
		for view in "time function" "time thread" "time attr:cat" "time file" "cpu function" "cpu thread"; do
			python3 "$ROOT/t/tools/by-ticks.py" every $((seed * seed * 7)) $view <random >expect &&
			prof-topcall -n 0 --format tsv --every $((seed * seed * 7))ns -m ${view% *} --by ${view#* } random >rows &&
			sed 1d rows | LC_ALL=C sort >actual &&
			test_cmp expect actual || return 1
		done &&
		adds_up $((seed * 9))ns -m ops random || return 1
	done
'
test_expect_success 'real recordings add up, also in a counter and by an attr of the leave' '
	adds_up 70ms "$TRACE" && adds_up 70ms -m cpu_time "$TRACE" && adds_up 70ms --by process "$TRACE" &&
	adds_up 3ms "$DATA/examples/perf.script" &&
	sed "/^leave.135/s/\$/;end.status=slow/" spans >ended && adds_up 10ns --by attr:end.status ended
'
test_expect_success 'an interval is what prof-cut keeps of it' '
	for input in "$TRACE" "$DATA/examples/perf.script"; do
		prof-cut --start +400ms --for 200ms "$input" | prof-topcall -n 0 --by name --format tsv | sed 1d | cut -f1,2,4 >expect &&
		prof-topcall -n 0 --by name --format tsv --every 200ms "$input" | grep "${TAB}400000000\$" | cut -f1,2,4 >actual &&
		test -s expect && test_cmp expect actual || return 1
	done
'
test_expect_success 'inputs are moved to one clock' '
	for base in 1000 1020; do
		printf "%s\n" "meta|-|-|-|-|clock|name=unix;base:=$base" "sample|1|1/1/|3|n:count|f$base" | stream >$base
	done &&
	says --every 10ns 1020 1000 <<-EOF
	3|3|-|f1000|0
	3|3|-|f1020|20
	EOF
'
test_expect_success 'a table that is written in parts is whole in every format' '
	printf "enter|0|1/1/|-|-|f\nleave|30000|1/1/|-|-|f\n" | stream >long &&
	for format in text tsv csv markdown yaml; do
		prof-topcall --every 1ns --format $format long >table &&
		test "$(grep -cw f table)" = 30000 && test "$(grep -c "self.*total\|^rows" table)" = 1 || return 1
	done &&
	prof-topcall --every 1ns -o table.json long &&
	jq -e ".total == 30000 and ([.rows[].start] == [range(30000)])" table.json
'
test_expect_success SHARED 'three ranks, by quarters' '
	says --every 25us -n 2 "$CASES/questions/three-ranks" <<-EOF
	25000|25000|1|slow|0
	20000|20000|1|quick|0
	25000|25000|0|MPI_Barrier|25000
	25000|25000|0|MPI_Recv|25000
	35000|35000|1|MPI_Barrier|50000
	13000|13000|1|post|50000
	55000|55000|1|MPI_Barrier|75000
	20000|20000|0|post|75000
	EOF
'
test_expect_success 'what cannot be shared out is refused' '
	fails_with "cpu.pb.gz: .*has no time.*record a trace" prof-topcall --every 1s "$DATA/examples/cpu.pb.gz" &&
	fails_with "has no time" prof-topcall --every 1s "$TRACE" "$DATA/examples/callgrind.out" &&
	echo "arc|1|-|3|n:count|a;b" | stream | fails_with "call graph" prof-topcall --every 1s &&
	fails_with "lasts 2.82 s.*limit of 1000000 intervals" prof-topcall --every 1us "$TRACE" &&
	test_expect_code 2 prof-topcall --every 0 spans &&
	test_expect_code 2 prof-topcall --every 1s --tree spans
'
test_done
