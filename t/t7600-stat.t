#!/bin/sh
test_description='prof-stat describes an input'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-surgery.sh"

have jq JQ

# holds ARGUMENT...: jq finds this true. With -e it would also pass an empty file.
holds() {
	test "$(jq "$@")" = true
}

test_expect_success 'setup' '
	stream >in <<-\EOF
	meta|-|-|-|-|format|name=chrome
	meta|-|-|-|-|metric|name=idle;unit=bytes
	meta|-|-|-|-|warning|kind=truncated;count:=1;file=t.json;text=cut short
	enter|1000|1/1/main|-|-|main
	enter|1500|1/1~1/main|-|-|lane
	leave|1600|1/1~1/main|100|time:ns|lane
	mark|3000|1/1/main|-|-|tick
	sample|900|2/5/|1.5|cpu:ms|main;[libc.so.6];f
	sample|-|2/6/|500|cpu:us|main
	EOF
'

test_expect_success 'the report for people' '
	gives prof-stat in <<-\EOF
	format      chrome
	metrics     time: 2.10 us (default)
	            cpu: 2.00 ms
	            idle: 0
	time        2.10 us, from 900ns to 3000ns
	records     2 sample, 2 enter, 1 leave, 1 mark, 3 meta
	threads     3 in 2 processes, with 1 extra lane
	functions   4
	depth       3 at most, 1.5 on average
	unresolved  16.7% of frames (1 of 6)
	repairs     a span still open at the end was closed at its thread'\''s last time
	            t.json: cut short
	EOF
'

test_expect_success JQ 'the report for programs' '
	prof-stat --format json in >stat.json &&
	holds "
		.formats == [\"chrome\"] and .time == {start: 900, \"end\": 3000} and
		[.metrics[] | [.name, .unit, .total, .default]] == [[\"time\", \"ns\", 2100, true],
			[\"cpu\", \"ms\", 2, false], [\"idle\", \"bytes\", 0, false]] and
		.records == {sample: 2, arc: 0, enter: 2, leave: 1, mark: 1, meta: 3} and
		[.processes, .threads, .functions, .depth.max, .frames.unresolved] == [2, 3, 4, 3, 1] and
		[.repairs[] | [.kind, .count]] == [[\"repaired\", 1], [\"truncated\", 1]]" stat.json
'

test_expect_success JQ 'empty input, and names that are not text' '
	prof-stat --format json <"$NO_RECORDS" >stat.json &&
	holds ".formats == [\"stream\"] and .time == null and .metrics == []" stat.json &&
	printf "%s\n" "sample|-|-|1|\"\\xff\\x1b:count|f" | stream >odd &&
	prof-stat --format json odd >stat.json &&
	holds ".metrics[0].total == 1" stat.json &&
	prof-stat odd >text &&
	! grep "$(printf "\033")" text
'

test_expect_success 'arcs are not added to the total, and need no repair' '
	stream >graph <<-\EOF &&
	sample|-|-|3|Ir:count|b|graph:=true
	arc|-|-|9|Ir:count|a;b|calls:=1
	EOF
	prof-stat graph >text &&
	grep "Ir: 3 " text &&
	prof-stat --strict graph
'

test_expect_success 'the default metric is the one that reports take' '
	echo "sample|-|-|0|inuse:bytes|f|+allocated:bytes=7" | stream >idle &&
	prof-stat idle >text &&
	grep "allocated: 7 B (default)" text
'

test_expect_success '--strict fails on a repair' '
	fails_with "strict forbids" prof-stat --strict in
'

test_expect_success SHARED,JQ 'totals are the expected ones in every format, direct and piped' '
	awk -F"\t" "\$3 == \"*\" && \$6 == 0 && !seen[substr(\$1, 1, index(\$1, \"/\"))]++ {
		print \$1, \$2, \$4 }" "$CORPUS/expected.tsv" >rows &&
	test_line_count -ge 8 rows &&
	while read -r file metric total; do
		prof-stat --format json "$CORPUS/$file" >direct.json &&
		prof-decode "$CORPUS/$file" | prof-stat --format json >piped.json &&
		test_cmp direct.json piped.json &&
		holds --arg name "$metric" ".metrics[] | select(.name == \$name).total == $total" direct.json ||
		return 1
	done <rows
'

test_expect_success 'what decoders passed over is summed by kind' '
	printf "meta|-|-|-|-|unread|kind=%s;count:=%s\n" battery 2 logs 1 battery 3 | stream >unread &&
	prof-stat --strict unread >actual &&
	grep "^unread  *battery: 5\$" actual &&
	prof-stat --format json unread >stat.json &&
	holds "[.unread[] | [.kind, .count]] == [[\"battery\", 5], [\"logs\", 1]]" stat.json
'

test_done
