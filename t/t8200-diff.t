#!/bin/sh
test_description='prof-diff compares two profiles'
. "$(dirname "$0")/lib.sh"

test_expect_success 'changes are shares of each function, largest first' '
	printf "sample|-|1/1/a|%s|cpu:ms|main;%s\n" 10 grew 40 shrank 4 gone 10 same | stream >base &&
	printf "sample|-|1/1/a|%s|cpu:ms|main;%s\n" 20 grew 10 shrank 6 came 10 same | stream >new &&
	prof-diff --format tsv base new >actual &&
	stream >expect <<-EOF &&
	self_base|self_new|self_change|self_percent|total_base|total_new|total_change|total_percent|status|name
	40|10|-30|-75|40|10|-30|-75|-|shrank
	10|20|10|100|10|20|10|100|-|grew
	0|6|6|-|0|6|6|-|new|came
	4|0|-4|-100|4|0|-4|-100|gone|gone
	0|0|0|-|64|46|-18|-28.125|-|main
	10|10|0|0|10|10|0|0|-|same
	EOF
	test_cmp expect actual
'

test_expect_success 'people get units, signs and the whole change' '
	prof-diff base new >text &&
	grep -F "cpu: 64.0 ms → 46.0 ms (-18.0 ms, -28.1%)" text &&
	grep "+10.0 ms  *+100.*% .* grew" text
'

test_expect_success '-n and --sort choose the rows' '
	prof-diff -n 2 --sort total --format tsv base new >top &&
	test "$(cut -f10 top | xargs)" = "name shrank main"
'

test_expect_success '--by chooses what a row is' '
	prof-diff --by thread --format tsv base new >threads &&
	test "$(sed 1d threads | cut -f1-3 | xargs)" = "64 46 -18"
'

test_expect_success 'the new side is read in the unit of the base' '
	printf "sample|-|-|20000|cpu:us|main;grew\n" | stream >micro &&
	prof-diff --format json base - <micro >json &&
	test "$(jq -c "[.unit, .base, .new, .change]" json)" = "[\"ms\",64,20,-44]"
'

test_expect_success '--normalize takes out the length of the run' '
	awk -F"\t" -v OFS="\t" "{ \$4 *= 3; print }" base >longer &&
	prof-diff --normalize --format tsv base longer >same &&
	test "$(sed 1d same | cut -f3,7 | sort -u | xargs)" = "0 0" &&
	prof-diff --normalize --format stream base longer >nothing &&
	! grep ^sample nothing
'

test_expect_success 'growth from below zero is positive' '
	printf "sample|-|-|%s|live:bytes|f\n" -100 | stream >freed &&
	printf "sample|-|-|%s|live:bytes|f\n" -50 | stream >less &&
	prof-diff --format tsv freed less >rows &&
	test "$(sed 1d rows | cut -f3,4 | xargs)" = "50 50" &&
	fails_with "total above zero" prof-diff --normalize freed less
'

test_expect_success '--format stream gives a signed sample for each stack that changed' '
	prof-diff --format stream base new >signed &&
	grep -v "^#" signed >actual &&
	printf "sample|-|-|%s|cpu:ms|main;%s\n" 6 came -4 gone 10 grew -30 shrank | stream >expect &&
	test_cmp expect actual
'

test_expect_success 'stacks compare with a call graph' '
	printf "sample|-|-|%s|Ir:count|main;%s\n" 35 parse 60 "parse;copy" | stream >stacks &&
	prof-diff --format tsv "$DATA/reports/calls.prof" stacks >mixed &&
	test "$(grep parse mixed | cut -f1-3,5-7 | xargs)" = "30 35 5 70 95 25"
'

test_expect_success 'an empty side, or one without the metric, is a failure' '
	echo "#prof-stream 1:" >empty &&
	sed s/cpu:/wall:/ new >wall &&
	fails_with "empty: no samples" prof-diff base empty &&
	fails_with "empty: no samples" prof-diff empty new &&
	fails_with "wall: .*cpu" prof-diff base wall &&
	test_expect_code 1 prof-diff --format stream base wall >failed &&
	grep ^error failed &&
	prof-diff --new-metric wall --format tsv base wall >renamed &&
	prof-diff --format tsv base new >expect &&
	test_cmp expect renamed
'

test_expect_success 'the metric is the default of the base, wherever the new side has it' '
	printf "sample|-|-|7|wall:ms|main;grew|+cpu:ms=15\n" | stream >both &&
	prof-diff --format tsv base both >rows &&
	test "$(grep grew rows | cut -f1,2 | xargs)" = "10 15"
'

test_expect_success 'a change past 64 bits is an error' '
	printf "sample|-|-|%s|n:count|f\n" -9000000000000000000 | stream >low &&
	printf "sample|-|-|%s|n:count|f\n" 9000000000000000000 | stream >high &&
	fails_with "64 bits" prof-diff low high
'

test_expect_success 'it takes exactly two files' '
	test_expect_code 2 prof-diff base &&
	test_expect_code 2 prof-diff base new new
'

test_expect_success 'names stay text in CSV' '
	prof-diff --format csv "$DATA/reports/names.prof" "$DATA/reports/names.prof" >names.csv &&
	python3 -c "import csv; [print(r[\"name\"]) for r in csv.DictReader(open(\"names.csv\"))]" >cells &&
	grep -Fx "'\''=SUM(A1)" cells &&
	grep -Fx "a&amp; & \"b\" '\''c'\''" cells &&
	grep -Fx "bad\\xff\\xc0byte\\x01" cells
'

test_expect_success 'names stay text in Markdown' '
	prof-diff --format markdown "$DATA/reports/names.prof" "$DATA/reports/names.prof" >names.md &&
	lowdown --out-no-smarty --html-no-skiphtml --html-no-escapehtml names.md >names.html &&
	python3 - >names <<-\EOF &&
	import xml.etree.ElementTree as tree
	rows = tree.fromstring("<r>" + open("names.html").read() + "</r>").findall(".//tbody/tr")
	print(*sorted(row[0].text.strip() for row in rows), sep="\n")
	EOF
	test_cmp "$DATA/reports/names.txt" names
'

test_expect_success 'a new profile that lacks the metric says which it has' '
	echo "sample|-|-|1|cpu:ns|f" | stream >one &&
	echo "sample|-|-|1|cpu-clock:ns|f|+samples:count=1" | stream >other &&
	fails_with "other: no metric .cpu. in the input, which has: cpu-clock, samples" prof-diff one other
'

test_expect_success 'a base without cost keeps its metric, but one side must have some' '
	echo "sample|-|-|0|inuse:bytes|f|+alloc:bytes=9" | stream >tight &&
	echo "sample|-|-|5|inuse:bytes|f|+alloc:bytes=9" | stream >leaky &&
	prof-diff --format json tight leaky >json &&
	test "$(jq -c "[.base, .new]" json)" = "[0,5]" &&
	fails_with "neither profile .*inuse.*--metric" prof-diff tight tight &&
	fails_with "tight: .*not above zero" prof-gate --exact --base tight --new leaky
'

test_expect_success 'a grouping that no record has is a failure' '
	echo "main;f 1" >folded &&
	fails_with "no record can be grouped by" prof-diff --by line folded folded &&
	fails_with "no record can be grouped by" prof-gate --by thread --exact --base folded --new folded
'

test_expect_success '--through filters each side, of any format, in all comparisons' '
	printf "%s\n" "main;work 10" "main;nap 50" >old.folded &&
	printf "%s\n" "main;work 10" "main;nap 90" | prof-emit-pprof >new.pb.gz &&
	prof-diff --through "grep -v nap | prof-rename" old.folded new.pb.gz >actual &&
	grep "10 → 10 (no change)" actual &&
	test_expect_code 3 prof-gate --exact --base old.folded --new new.pb.gz &&
	prof-gate --exact --through "prof-filter --ignore nap" --base old.folded --new new.pb.gz &&
	prof-emit-flame --through "grep -v nap" --base old.folded new.pb.gz >actual.svg &&
	grep -q work actual.svg && ! grep -q nap actual.svg
'
test_expect_success '--through gives a warning once, and fails with its command' '
	printf "main;work 10" >unended.folded &&
	prof-diff --through cat old.folded unended.folded 2>stderr &&
	test_line_count = 1 stderr && ! grep times stderr &&
	fails_with "old.folded after --through: the command ended with status 7" \
		prof-diff --through "cat; exit 7" old.folded new.pb.gz &&
	fails_with "old.folded after --through:3: unknown kind" \
		prof-diff --through "sed 3s/^/x/" old.folded new.pb.gz
'
test_expect_success 'calls can be compared, where there are some' '
	printf "%s\n" "enter|0|1/1/|-|-|f" "leave|9|1/1/|9|-|f" | stream >once &&
	printf "%s\n" "enter|0|1/1/|-|-|f" "leave|4|1/1/|4|-|f" "enter|4|1/1/|-|-|f" "leave|9|1/1/|5|-|f" | stream >twice &&
	prof-diff --sort calls --format markdown once twice >actual &&
	grep -x "| f | 1 | 2 | +1 | +100.0% |" actual &&
	fails_with "samples count no calls" prof-diff --sort calls old.folded old.folded
'
test_done
