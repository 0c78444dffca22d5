#!/bin/sh
test_description='prof-topcall ranks samples, arcs and spans'
. "$(dirname "$0")/lib.sh"

# top_is ARGUMENT...: the TSV rows equal standard input.
top_is() {
	stream >expect &&
		prof-topcall --format tsv "$@" >top 2>err &&
		sed 1d top >actual &&
		test_cmp expect actual
}

stream >samples <<'EOF'
sample|-|1/1/old|1|cpu:ms|main|+bytes:bytes=7;kind=x|m.c,3,app
sample|-|1/1/new|5000000|cpu:ns|main;f;f;g|kind=y|m.c,4,app;f.c,8,lib;f.c,8,lib;f.c,20,lib
sample|-|1/2/other|3|cpu:ms|main;g|kind=y|m.c,5,app;f.c,20,lib
sample|-|1/2/other|1|cpu:ms|-
EOF
stream >spans <<'EOF'
enter|0|1/1/a|-|-|main|+ops:count=100
enter|0|1/2/b|-|-|f
enter|10|1/1/a|-|-|f
enter|20|1/1/a|-|-|f|+ops:count=110
leave|30|1/1/a|10|time:ns|f|+ops:count=150
leave|50|1/1/a|40|time:ns|f
leave|7|1/2/b|7|time:ns|f
leave|100|1/1/a|100|time:ns|main|+ops:count=200
EOF

test_expect_success 'recursion counts once, units are converted, and ties sort by name' '
	top_is samples <<-\EOF &&
	8|8|-|g
	1|1|-|(no stack)
	1|9|-|main
	0|5|-|f
	EOF
	test "$(head -n 1 top)" = "self${TAB}total${TAB}calls${TAB}name" &&
	top_is -n 2 --sort total samples <<-\EOF
	1|9|-|main
	8|8|-|g
	EOF
'
test_expect_success 'people get units, shares and the total' '
	cat >expect <<-\EOF &&
	Total cpu: 10.0 ms

	   self  self%    total  total%  name
	8.00 ms  80.0%  8.00 ms   80.0%  g
	EOF
	prof-topcall -n 1 samples >actual &&
	test_cmp expect actual
'
test_expect_success 'metrics never mix' '
	echo "7|7|-|main" | top_is --metric bytes samples &&
	fails_with "no metric .cycles. in the input, which has: cpu, bytes" prof-topcall -m cycles samples &&
	cat spans samples >both && prof-topcall both 2>err >/dev/null &&
	grep "only the metric time is counted.*cpu" err &&
	echo "sample|-|-|1|cpu:bytes|main" | stream | cat samples - >clash &&
	fails_with "clash:5: .*cannot be added" prof-topcall clash
'
test_expect_success '--by line, file, module, thread and attr' '
	top_is -n 0 --by line samples <<-\EOF &&
	8|8|-|f.c:20
	1|1|-|(no stack)
	1|1|-|m.c:3
	0|5|-|f.c:8
	0|5|-|m.c:4
	0|3|-|m.c:5
	EOF
	printf "%s\n" "8|8|-|f.c" "1|1|-|(no stack)" "1|9|-|m.c" | top_is --by file samples &&
	printf "%s\n" "8|8|-|lib" "1|1|-|(no stack)" "1|9|-|app" | top_is --by module samples &&
	printf "%s\n" "6|6|-|1/1/new" "4|4|-|1/2/other" | top_is --by thread samples &&
	printf "%s\n" "8|8|-|y" "1|1|-|(none)" "1|1|-|x" | top_is --by attr:kind samples
'
test_expect_success '--callers and --callees' '
	printf "%s\n" "5|5|-|f|g" "3|3|-|main|g" | top_is --callers "^g" samples &&
	printf "%s\n" "0|5|-|f|main" "3|3|-|g|main" | top_is --callees main samples &&
	printf "%s\n" "30|40|1|main|f" "10|10|1|f|f" | top_is --callers f spans &&
	top_is --callers nobody samples </dev/null && grep "matches nothing" err
'
test_expect_success '--tree shows the heaviest branches, and --bottom-up their callers' '
	top_is --tree samples <<-\EOF &&
	1|9|-|main|0
	0|5|-|f|1
	0|5|-|f|2
	5|5|-|g|3
	3|3|-|g|1
	1|1|-|(no stack)|0
	EOF
	printf "%s\n" "1|9|-|main|0" "0|5|-|f|1" | top_is --tree -n 2 samples &&
	top_is --bottom-up -n 5 samples <<-\EOF &&
	8|8|-|g|0
	-|5|-|f|1
	-|5|-|f|2
	-|5|-|main|3
	-|3|-|main|1
	EOF
	printf "%s\n" "60|100|1|main|0" "30|40|1|f|1" "10|10|1|f|2" "7|7|1|f|0" | top_is --tree spans
'
test_expect_success 'spans have calls, and running counters are metrics' '
	printf "%s\n" "60|100|1|main" "47|47|3|f" | top_is spans &&
	printf "%s\n" "47|47|3|f" "60|100|1|main" | top_is --sort calls spans &&
	printf "%s\n" "60|100|1|main" "40|40|1|f" | top_is --metric ops spans
'
test_expect_success 'broken nesting is repaired, and each kind is reported once' '
	stream >broken <<-\EOF &&
	leave|0|1/1/|-|-|lost
	leave|0|1/1/|-|-|lost
	enter|0|1/1/|-|-|outer
	enter|10|1/1/|-|-|inner
	leave|30|1/1/|-|-|outer
	enter|40|1/1/|-|-|early
	mark|45|1/1/|-|-|tick
	enter|5|1/1/|-|-|late
	mark|6|1/1/|-|-|tick
	#prof-stream 1:
	leave|99|1/1/|-|-|late
	EOF
	printf "%s\n" "20|20|1|inner" "10|30|1|outer" "5|5|1|early" "1|1|1|late" | top_is broken &&
	test_line_count = 4 err && grep "dropped (3 times)" err &&
	fails_with "strict" prof-topcall --strict broken >out && test_must_be_empty out
'
test_expect_success '--latency is exact at the ends and within 0.8% between' '
	awk "BEGIN { for (i = 1; i <= 1000; i++) { printf \"enter\t%d\t1/1/\t-\t-\tf\n\", t
		printf \"leave\t%d\t1/1/\t-\t-\tf\n\", t += 1000 * i } }" >ramp &&
	prof-topcall --latency --format tsv ramp >top &&
	awk "NR == 2 { ok = \$3 == 1000 && \$5 == 1000 && \$6 == 500500 && \$9 == 1000000 &&
		(\$7 / 500000 - 1) ^ 2 < 0.008 ^ 2 && (\$8 / 990000 - 1) ^ 2 < 0.008 ^ 2 } END { exit !ok }" top &&
	fails_with "needs spans" prof-topcall --latency samples
'
test_expect_success '--imbalance counts a thread without the function as zero' '
	printf "%s\n" "60|100|1|main|0|30|60|1/1/a" "47|47|3|f|7|23.5|40|1/1/a" | top_is --imbalance spans &&
	echo "60|100|1|main|0|50|100|1/1/a" | top_is --imbalance --sort total -n 1 spans
'

stream >arcs <<'EOF'
sample|-|-|10|Ir:count|main|graph:=true
sample|-|-|30|Ir:count|a|graph:=true
sample|-|-|40|Ir:count|b|graph:=true
sample|-|-|20|Ir:count|leaf|graph:=true
arc|-|-|90|Ir:count|main;a|calls:=1
arc|-|-|200|Ir:count|a;b|calls:=5
arc|-|-|150|Ir:count|b;a|calls:=4
arc|-|-|20|Ir:count|b;leaf|calls:=7
arc|-|-|15|Ir:count|leaf;leaf|calls:=3
EOF
test_expect_success 'a cycle of arcs counts as a unit' '
	printf "%s\n" "40|90|5|b" "30|90|5|a" "20|20|10|leaf" "10|100|-|main" | top_is arcs &&
	test_must_be_empty err
'
test_expect_success 'a total from arcs is capped, and stacks add to arcs' '
	grep -v "${TAB}b${TAB}" arcs >less &&
	echo "10|60|-|main" | top_is -n 1 --sort total less && test_must_be_empty err &&
	echo "sample|-|-|5|Ir:count|main;leaf" | stream | cat arcs - >mixed &&
	echo "10|105|-|main" | top_is -n 1 --sort total mixed
'

printf 'sample\t-\t-\t2\tn:count\t%s\n' '=1+"a",<b>|*c*\x09\xff\x1b]]>' >odd
test_expect_success 'names stay text in every format, by independent parsers' '
	for format in json yaml csv markdown text; do prof-topcall --format $format odd >odd.$format || return 1; done &&
	/usr/bin/python3 - <<-\EOF &&
	import csv, json, yaml
	report = json.load(open("odd.json"))
	assert report == yaml.safe_load(open("odd.yaml"))
	name = "=1+\"a\",<b>|*c*\t\\xff\x1b]]>"
	assert report == {"metric": "n", "unit": "count", "total": 2,
	                  "rows": [{"self": 2, "total": 2, "calls": None, "name": name}]}
	plain = name.replace("\t", "\\x09").replace("\x1b", "\\x1b")
	assert list(csv.reader(open("odd.csv")))[1] == ["2", "2", "", chr(39) + plain]
	assert open("odd.text").read().endswith(plain + "\n")
	EOF
	lowdown odd.markdown >odd.html &&
	grep -F "&#60;b&#62;|*c*" odd.html && test "$(grep -c "<td" odd.html)" = 5
'
test_expect_success 'an empty profile is an empty table' '
	top_is "$NO_RECORDS" </dev/null &&
	top_is --tree --by thread "$NO_RECORDS" </dev/null &&
	prof-topcall --format json "$NO_RECORDS" >actual &&
	test "$(jq -c "[.total, .rows]" actual)" = "[0,[]]"
'
test_expect_success 'a grouping that no record has is an error that names those there are' '
	echo "a;b 3" >plain &&
	for by in line file module thread attr:kind; do
		fails_with "no record can be grouped by $by; the input has: function$" prof-topcall --by $by plain &&
		fails_with "grouped by $by" prof-topcall --tree --by $by plain &&
		fails_with "grouped by $by" prof-emit-dot --by $by plain || return 1
	done &&
	fails_with "attr:knid; the input has: function, line, file, module, thread, process, attr:kind$" \
		prof-topcall --by attr:knid samples &&
	stream >spans <<-\EOF &&
	enter|1|1/1|-|-|f|cat=io
	leave|3|1/1|-|-|f|cat=io
	EOF
	fails_with "by file; the input has: function, thread, process, attr:cat$" prof-topcall --by file spans
'
test_expect_success 'Markdown has the name first, units, and long names short but distinct' '
	long=$(printf "std::pair<int, std::vector<%s>>, " $(seq 20)) &&
	for last in char long "long, 1" "long, 2"; do
		echo "sample|-|-|259080000|cpu:ns|ns::Table<$long $last>::insert($long)"
	done | stream >templates &&
	prof-topcall --format markdown templates | sed "s/\\\\//g; s/&lt;/</g; s/&gt;/>/g" >actual &&
	grep "^Total cpu: 1.04 s" actual && grep "^| ns::Table<…>::insert(…) ‹char› | 259 ms | 25.0% |" actual &&
	test "$(grep ^..ns actual | cut -d "|" -f 2 | sort -u | wc -l)" = 4
'
test_expect_success 'on a terminal rows fit its width, and elsewhere names stay whole' '
	script -qec "stty cols 70; NO_COLOR=1 prof-topcall templates" /dev/null >actual &&
	test "$(LC_ALL=C.UTF-8 wc -L <actual)" -le 70 && test "$(grep insert actual | sort -u | wc -l)" = 4 &&
	prof-topcall templates | grep -F "$long char>"
'
test_expect_success 'thousands of threads that come and go, some with deep stacks, keep their own spans' '
	awk -v OFS="$TAB" "function put(kind, time, id, name) { print kind, time, 1 \"/\" id, \"-\", \"-\", name }
	BEGIN {
		for (id = 1; id <= 9000; id++) {
			for (level = 0; level < (id % 3 ? 1 : 20); level++)
				put(\"enter\", id + level, id, \"f\" level % 3)
			if (id % 3) put(\"leave\", id + 2, id, \"f0\")
			if (id % 3 == 1 && id > 6000) { put(\"enter\", 0, id - 6000, \"g\"); put(\"leave\", 1, id - 6000, \"g\") }
		}
		for (id = 3; id <= 9000; id += 3)
			for (level = 20; level--;) put(\"leave\", id + 39 - level, id, \"f\" level % 3)
	}" >crowd &&
	prof-topcall --strict --format tsv crowd | sed 1d >actual &&
	printf "%s\n" "54000|129000|27000|f0" "39000|111000|21000|f1" "36000|105000|18000|f2" "1000|1000|1000|g" |
		stream | test_cmp - actual
'
test_done
