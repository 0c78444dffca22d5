#!/bin/sh
test_description='V8 CPU profiles as input'
. "$(dirname "$0")/lib.sh"

nodes='"nodes": [
	{"id": 1, "callFrame": {"functionName": "(root)", "url": "", "lineNumber": -1}, "children": [2]},
	{"id": 9, "parent": 2, "callFrame": {"functionName": "", "url": "b.js", "lineNumber": 6}, "hitCount": 3},
	{"callFrame": {"functionName": "main", "url": "a.js", "lineNumber": 0, "columnNumber": 4}, "id": 2, "hitCount": 1}]'

test_corpus cpuprofile

test_expect_success 'a sample lasts until the next, and the last until the end' '
	echo "{$nodes, \"startTime\": 1777139239400418.2, \"endTime\": 1777139239400518.2,
		\"samples\": [2, 9, 1], \"timeDeltas\": [10, 20, 30]}" >in &&
	cat >expect <<-\EOF &&
	1777139239400428200|20000|main
	1777139239400448200|30000|main;(anonymous b.js:7)
	1777139239400478200|40000|(root)
	EOF
	samples 2,4,6 --strict in >actual &&
	test_cmp expect actual &&
	grep -F "time:ns${TAB}main$TAB+samples:count=1${TAB}a.js,1,,,1,,5" samples.prof
'
test_expect_success "members may come in any order, and in the inspector's wrapper" '
	echo "{\"profile\": {\"timeDeltas\": [10, 20, 30], \"samples\": [2, 9, 1],
		\"endTime\": 1777139239400518.2, $nodes, \"startTime\": 1777139239400418.2}}" >in &&
	samples 2,4,6 --strict in >actual &&
	test_cmp expect actual
'
test_expect_success 'a negative delta puts its sample earlier, and no duration is negative' '
	echo "{$nodes, \"startTime\": 0, \"endTime\": 1, \"samples\": [2, 2, 9], \"timeDeltas\": [1, 10, -3]}" >in &&
	printf "%s\n" "1000|7000|main" "8000|3000|main;(anonymous b.js:7)" "11000|0|main" >expect &&
	samples 2,4,6 --strict in >actual &&
	test_cmp expect actual
'
test_expect_success 'without samples, hit counts share the duration' '
	echo "{$nodes, \"startTime\": 0, \"endTime\": 8}" >in &&
	printf "%s\n" "-|6000|main;(anonymous b.js:7)" "-|2000|main" >expect &&
	samples 2,4,6 --strict in >actual &&
	test_cmp expect actual
'
head='"head": {"children": [{"children": [], "functionName": "a", "id": 2}, {"id": 3, "functionName": "b",
	"children": [{"id": 4, "url": "c.js", "lineNumber": 5}]}], "id": 1, "functionName": "(root)"}'
test_expect_success 'nested nodes without times share a duration in seconds, to the nanosecond' '
	echo "{$head, \"startTime\": 7.5, \"endTime\": 8.5, \"samples\": [2, 4, 3]}" >in &&
	printf "%s\n" "-|333333333|a" "-|333333333|b;(anonymous c.js:5)" "-|333333334|b" >expect &&
	samples 2,4,6 --strict in >actual &&
	test_cmp expect actual
'
test_expect_success "one timestamp too many is DevTools' end, or else the start" '
	for stamps in "10, 12, 20, 25" "1, 10, 12, 20"; do
		echo "{$head, \"samples\": [2, 2, 3], \"timestamps\": [$stamps]}" >in &&
		samples 2,4,6 --strict in | xargs || return 1
	done >actual &&
	printf "%s\n" "10000|2000|a 12000|8000|a 20000|5000|b" "10000|2000|a 12000|8000|a 20000|0|b" >expect &&
	test_cmp expect actual
'
test_expect_success SHARED 'both layouts of one recording give the same times' '
	samples 2,4,6 --strict "$CORPUS/cpuprofile/chrome65-small.cpuprofile" | cut -d"|" -f1 >expect &&
	samples 2,4,6 --strict "$CORPUS/cpuprofile/head-tree-timestamps.cpuprofile" | cut -d"|" -f1 >actual &&
	test_line_count -eq 29 actual &&
	test_cmp expect actual
'
test_expect_success SHARED 'the time of a real profile is what jq adds up' '
	file=$CORPUS/cpuprofile/node.cpuprofile.gz &&
	zcat "$file" | jq "(reduce (.nodes[] | select(.callFrame.functionName == \"traverseObject\")) as \$n ({}; .[\$n.id | tostring] = true)) as \$ids |
		.timeDeltas as \$deltas | [.samples | to_entries[] | select(\$ids[.value | tostring]) | \$deltas[.key + 1]] | add * 1000" >expect &&
	prof-topcall -n 1 --format tsv "$file" | sed 1d | cut -f1 >actual &&
	test_cmp expect actual
'
# by_line FILE: the time and samples of each leaf's line.
by_line() {
	prof-decode --strict "$1" >samples.prof &&
		awk -F'\t' '$1 == "sample" { sub(/.*;/, "", $8); split($8, site, ","); sub(/.*=/, "", $7)
			time[site[2]] += $4; count[site[2]] += $7 }
			END { for (line in time) print line, time[line], count[line] }' samples.prof | sort -n
}

test_expect_success 'positionTicks put samples on lines, with or without times' '
	ticks="\"nodes\": [{\"id\": 2, \"callFrame\": {\"functionName\": \"work\", \"url\": \"a.js\", \"lineNumber\": 0},
		\"positionTicks\": [{\"line\": 4, \"ticks\": 3}, {\"line\": 5, \"ticks\": 1}], \"hitCount\": 4}],
		\"startTime\": 0, \"endTime\": 4000" &&
	printf "%s\n" "4 3000000 3" "5 1000000 1" >expect &&
	for rest in "" ", \"samples\": [2,2,2,2]" ", \"samples\": [2,2,2,2], \"timeDeltas\": [0,1000,1000,1000]"; do
		echo "{$ticks$rest}" >in &&
		by_line in >actual &&
		test_cmp expect actual &&
		prof-annotate in >direct &&
		prof-annotate <samples.prof >piped &&
		test_cmp direct piped &&
		grep "3.00 ms  *4$" direct || return 1
	done
'
test_expect_success SHARED "each line of a real profile has its share of a function's samples" '
	file=$CORPUS/cpuprofile/node.cpuprofile.gz &&
	zcat "$file" | jq -r "[.nodes[] | select(.callFrame.functionName == \"traverseObject\") | .positionTicks[]?] |
		group_by(.line)[] | [.[0].line, (map(.ticks) | add)] | @tsv" >ticks &&
	prof-decode "$file" >all &&
	awk -F"\t" "/^#/ || \$6 ~ /;traverseObject$/" all >one &&
	by_line one >lines &&
	awk "NR == FNR { got[\$1] = \$3; next } { n++; miss = got[\$1] - \$2; bad += miss * miss > 100 }
		END { exit bad || n < 5 }" lines ticks
'
test_expect_success 'loosely written JSON gives the same samples, and two profiles in one input are refused' '
	echo "{$nodes, \"startTime\": 0, \"endTime\": 9, \"samples\": [2, 9], \"timeDeltas\": [1, 2]}" >in &&
	printf "%s\n" "1000|2000|main" "3000|6000|main;(anonymous c:\\js\\b.js:7)" >expect &&
	sed "s/b.js/c:\\\\js\\\\&/; s/\"startTime\": 0/\"x\": [NaN, \"$TAB\"], \"startTime\": \"0\"/; s/\[1, 2]/[\"1\", 2]/" in >loose &&
	samples 2,4,6 --strict loose >actual &&
	test_cmp expect actual &&
	cat in in >two &&
	fails_with "two: byte [0-9]*: a second JSON document" prof-topcall two
'
test_expect_success 'a tree 100,000 deep is read' '
	awk "BEGIN { printf \"{\\\"head\\\":\"; for (i = 1; i <= 100000; i++) printf \"{\\\"functionName\\\":\\\"f\\\",\\\"id\\\":%d,\\\"children\\\":[\", i
		for (i = 1; i <= 100000; i++) printf \"]}\"; print \",\\\"samples\\\":[100000]}\" }" >in &&
	prof-emit-folded in >folded &&
	test $(tr -cd f <folded | wc -c) = 100000
'
test_expect_success 'a million samples go through TMPDIR, however late one of them is' '
	list() { yes "$1" | head -n "$2" | paste -sd,; } &&
	echo "{\"samples\": [$(list 2,9 500000), 1], \"timeDeltas\": [$(list 1,3 500000), -999999], $nodes}" >in &&
	prof-topcall --format tsv in >top &&
	awk -F"\t" "NR > 1 { s += \$1 } END { printf \"%.0f\n\", s }" top >actual &&
	echo 1999999000 >expect &&
	test_cmp expect actual &&
	fails_with "absent" env TMPDIR=absent prof-topcall in
'
test_expect_success 'a damaged profile is refused with its place and cause' '
	while IFS="|" read -r rest cause; do
		echo "{$nodes, $rest" >in &&
		fails_with "^prof-topcall: in: byte [0-9]*: .*$cause" prof-topcall in || return 1
	done <<-\EOF
	"samples": [5], "timeDeltas": [1]}|unknown node 5
	"samples": [5]}|unknown node 5
	"samples": [2, 2], "timeDeltas": [1]}|1 times for 2 samples
	"nodes": [{"id": 5, "parent": 6}], "samples": [5]}|unknown parent 6
	"nodes": [{"id": 5, "children": [5]}], "samples": [5]}|form a cycle
	"samples": ["a"]}|number
	"samples": [2,|ends
	EOF
'
test_expect_success 'heap profiles and heap snapshots are not taken for CPU profiles' '
	echo "{\"head\": {\"callFrame\": {}, \"selfSize\": 0, \"id\": 1, \"children\": []}, \"samples\": []}" >in &&
	test "$(probes in | head -n 1)" = heapprofile &&
	echo "{\"snapshot\": {}, \"nodes\": [1, 2]}" >in &&
	fails_with "in: byte 0: .*\(known\|heap\)" prof-topcall in
'
test_expect_success 'ids may be of any size, in any order and any spelling' '
	for id in 2 5000 123456789012345678 1234567890123456789 -7; do
		cat >in <<-EOF &&
		{"nodes": [{"id":1, "callFrame": {"functionName": "main"}, "children": [$id,3]},
		 {"id": $id , "callFrame": {"functionName": "f"}}, {"id":3e0,"callFrame": {"functionName": "g"}}],
		 "samples": [$id,3.0,$id]}
		EOF
		prof-emit-folded in >actual &&
		printf "%s\n" "main;f 2" "main;g 1" >expect && test_cmp expect actual || return 1
	done &&
	sed s/3.0/03/ in >padded && fails_with "03. is not a value" prof-topcall padded
'
test_done
