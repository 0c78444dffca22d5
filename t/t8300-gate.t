#!/bin/sh
test_description='prof-gate tells a regression from noise'
. "$(dirname "$0")/lib.sh"

# Real perf recordings of t/bench/gate/subject.c, less kernel frames; in the new ones `target` does 20% more work.
RUNS=$DATA/examples/runs

# scaled PREFIX PATTERN FACTOR...: five more runs of the base build, each with the matching stacks times its factor.
scaled() {
	prefix=$1 pattern=$2 run=1 && shift 2 &&
		for factor; do
			awk -v pattern="$pattern" -v factor="$factor" \
				'$0 ~ pattern { $NF = $NF * factor } 1' "$DATA/reports/same-$run.folded" >"$prefix-$run" &&
				run=$((run + 1)) || return 1
		done
}

# costs PREFIX METRIC STACK COST...: a run of one stack for each cost.
costs() {
	prefix=$1 metric=$2 stack=$3 run=0 && shift 3 &&
		for cost; do
			run=$((run + 1)) &&
				printf 'sample\t-\t-\t%s\t%s\t%s\n' "$cost" "$metric" "$stack" >>"$prefix-$run" || return 1
		done
}

# gate STATUS ARGUMENT...: it exits so; `flagged` has the checks that did not pass.
gate() {
	status=$1 && shift &&
		test_expect_code "$status" prof-gate --format tsv "$@" >table &&
		test_line_count -gt 1 table &&
		awk -F'\t' 'NR > 1 && $1 != "pass" { print $1, $2, $9 }' table >flagged &&
		cat flagged
}

test_expect_success 'one slower function is found, and only it' '
	gate 3 --base "$RUNS"/base-* --new "$RUNS"/new-* &&
	test "$(cut -d" " -f1,3 flagged | uniq)" = "regression target"
'

test_expect_success 'a gain passes, and so does a slowdown within the limit' '
	gate 0 --base "$RUNS"/new-* --new "$RUNS"/base-* &&
	gate 0 --fail-over 30% --base "$RUNS"/base-* --new "$RUNS"/new-* &&
	gate 0 --min-share 20% --base "$RUNS"/base-* --new "$RUNS"/new-*
'

test_expect_success 'other runs of the same build pass' '
	gate 0 --base "$RUNS"/base-* --new "$DATA"/reports/same-* &&
	gate 0 --base "$DATA"/reports/same-* --new "$RUNS"/base-*
'

test_expect_success 'a machine that is slower in some runs raises no alarm' '
	scaled busy . 1.12 1 1.1 1.1 1.08 &&
	gate 0 --base "$RUNS"/base-* --new busy-* &&
	scaled spike . 1 1 1.9 1 1 &&
	gate 0 --base "$RUNS"/base-* --new spike-*
'

test_expect_success 'nor does it hide a slower function' '
	gate 3 --base busy-* --new "$RUNS"/new-* &&
	test "$(cut -d" " -f1,3 flagged | uniq)" = "regression target"
'

test_expect_success 'a slowdown of everything is caught' '
	scaled slow . 1.15 1.15 1.15 1.15 1.15 &&
	gate 3 --base spike-* --new slow-* &&
	grep -x "regression total (whole program)" flagged &&
	grep -x "regression self target" flagged
'

test_expect_success 'when most functions get faster, the rest are not blamed' '
	scaled fast "multiply|chase|divide" 0.5 0.5 0.5 0.5 0.5 &&
	gate 0 --base "$RUNS"/base-* --new fast-*
'

test_expect_success 'a costly new function is a regression' '
	scaled added . 1 1 1 1 1 &&
	for run in added-*; do echo "extra 160" >>$run || return 1; done &&
	gate 3 --base "$RUNS"/base-* --new added-* &&
	test "$(cat flagged)" = "regression self extra"
'

test_expect_success 'the noise column is the margin of a t test at 0.8%' '
	costs a cpu:ms f 96 100 104 && costs b cpu:ms f 116 120 124 &&
	gate 0 --base b-* --new b-* &&
	: "t(0.992, 4) = 4.010; the standard error is 4 * sqrt(2/3), which is 2.722% of 120" &&
	sed -n 2p table | cut -f7 | grep "^10\.91" &&
	costs flat cpu:ms f 119.999 120 120.001 &&
	gate 0 --base flat-* --new a-* &&
	: "one side has all the noise: t(0.992, 2) = 7.810 times 4 / sqrt(3), of 120" &&
	sed -n 2p table | cut -f7 | grep "^15\.03" &&
	gate 3 --base a-* --new b-* &&
	test "$(sed -n 2p table | cut -f3-6 | xargs)" = "100 120 20 20"
'

test_expect_success 'two runs a side show a doubling, but a tenth is undecided' '
	costs pair cpu:ms f 950 1051 && costs tenth cpu:ms f 1050 1151 && costs double cpu:ms f 1950 2151 &&
	gate 4 --base pair-* --new tenth-* &&
	gate 3 --base pair-* --new double-*
'

test_expect_success 'one run a side is too little' '
	test_expect_code 4 prof-gate --base "$RUNS/base-1.folded" --new "$RUNS/new-1.folded" >text &&
	grep "^TOO LITTLE DATA.* 5 usually do" text
'

test_expect_success 'noisy runs are too little, and the number that it asks for does' '
	costs wild cpu:ms f 80 100 120 && costs worse cpu:ms f 100 120 140 &&
	test_expect_code 4 prof-gate --base wild-* --new worse-* >text &&
	needed=$(sed -n "s/.*about \([0-9]*\) runs a side would do.*/\1/p" text) &&
	test "$needed" -gt 3 && test "$needed" -lt 50 &&
	costs more-wild cpu:ms f $(seq $needed | awk "{ print 80 + \$1 % 3 * 20 }") &&
	costs more-worse cpu:ms f $(seq $needed | awk "{ print 100 + \$1 % 3 * 20 }") &&
	gate 3 --base more-wild-* --new more-worse-*
'

test_expect_success 'runs too noisy to show anything do not pass' '
	gate 4 --base wild-* --new wild-*
'

test_expect_success 'exact counts are compared directly, to the last one' '
	costs old Ir:count "main;f" 1000000000000 && costs limit Ir:count "main;f" 1050000000000 &&
	costs over Ir:count "main;f" 1050000000001 &&
	gate 0 --base old-1 --new limit-1 &&
	gate 3 --base old-1 --new over-1 &&
	gate 3 --exact --base a-2 --new b-2 &&
	gate 4 --base a-2 --new b-2
'

test_expect_success 'a call graph is judged by self and total' '
	sed "s/	30	/	33	/; s/	70	/	73	/" "$DATA/reports/calls.prof" >calls &&
	gate 3 --base "$DATA/reports/calls.prof" --new calls &&
	test "$(cat flagged)" = "regression self parse" &&
	gate 3 --fail-over 4 --base "$DATA/reports/calls.prof" --new calls &&
	grep -x "regression total parse" flagged
'

test_expect_success 'rules set budgets; the first that fits counts' '
	printf "functions:\n- {name: target, fail-over: 30%%}\n- {match: ., fail-over: 15%%}\n" >loose.yaml &&
	gate 0 --rules loose.yaml --base "$RUNS"/base-* --new "$RUNS"/new-* &&
	printf "functions:\n- {match: ^tar, ignore: true}\n" >ignore.yaml &&
	gate 0 --rules ignore.yaml --base "$RUNS"/base-* --new "$RUNS"/new-* &&
	printf "min-share: 50%%\nfunctions:\n- {name: target, fail-over: 10%%}\n" >named.yaml &&
	gate 3 --rules named.yaml --base "$RUNS"/base-* --new "$RUNS"/new-*
'

test_expect_success 'options override the file' '
	printf "\357\273\277fail-over: 30 %%\r\n" >windows.yaml &&
	gate 0 --rules windows.yaml --base "$RUNS"/base-* --new "$RUNS"/new-* &&
	gate 3 --fail-over 5% --rules windows.yaml --base "$RUNS"/base-* --new "$RUNS"/new-*
'

test_expect_success 'absolute limits need no base' '
	costs two cpu:us "main;f" 30000 30100 29900 && costs two cpu:us "main;g" 70000 70000 70000 &&
	printf "max-total: 0.1s\nfunctions:\n- {name: f, max-self: 29ms}\n" >max.yaml &&
	printf -- "- {name: g, max-total: 71%%}\n- {name: main, max-self: 0, max-total: 90ms}\n" >>max.yaml &&
	gate 3 --rules max.yaml --new two-* &&
	test "$(xargs <flagged)" = "regression max-self f regression max-total main" &&
	printf "functions:\n- {name: f, max-self: 29.99ms}\n" >close.yaml &&
	gate 4 --rules close.yaml --new two-*
'

test_expect_success 'the rules in the manual are valid' '
	sed -n "/^fail-over:/,/ignore: true/p" "$ROOT/man/prof-gate.1.md" >manual.yaml &&
	costs header cpu:ms parse_header 121 &&
	gate 3 --rules manual.yaml --new header-1 &&
	test "$(cat flagged)" = "regression max-self parse_header"
'

test_expect_success 'a rule that applies to nothing is reported' '
	printf "functions:\n- {name: typo, fail-over: 1%%}\n" >typo.yaml &&
	prof-gate --rules typo.yaml --base two-* --new two-* 2>stderr &&
	grep "typo.yaml:2: this rule applies to no function" stderr &&
	fails_with "applies to no function" prof-gate --strict --rules typo.yaml --base two-* --new two-* &&
	fails_with "no absolute limit applies" prof-gate --rules windows.yaml --new two-*
'

test_expect_success 'a rule that only misses its function is a failure' '
	costs cxx cpu:ms "main;ns::parse(int)" 10 && costs cxx cpu:ms "main;render" 10 &&
	for name in parse ns::parse Render; do
		echo "functions: [{name: \"$name\", max-self: 1ms}]" >miss.yaml &&
		fails_with "miss.yaml:1: this rule checks nothing: no function has that name, but one is" \
			prof-gate --rules miss.yaml --exact --base cxx-1 --new cxx-1 || return 1
	done &&
	printf "functions:\n- {match: ^r, fail-over: 9%%}\n- {name: render, max-self: 1ms}\n" >late.yaml &&
	fails_with "late.yaml:3: .*an earlier one takes .render" prof-gate --rules late.yaml --exact --base cxx-1 --new cxx-1
'

test_expect_success 'a fail-over that limits no check is reported' '
	printf "max-total: 1s\nmin-share: 60%%\nfunctions:\n- {match: render, fail-over: 1%%}\n" >small.yaml &&
	prof-gate --rules small.yaml --exact --base cxx-1 --new cxx-1 2>stderr &&
	grep "small.yaml:4: .*below min-share" stderr &&
	prof-gate --rules small.yaml --new cxx-1 2>stderr &&
	grep "small.yaml:4: .*there is no --base" stderr
'

test_expect_success 'a file counts once, however often it is named' '
	ln -s worse-1 link &&
	test_expect_code 4 prof-gate --base wild-* ./wild-* wild-* --new worse-* worse-* link >text &&
	grep "3 base and 3 new runs" text &&
	test_expect_code 4 prof-gate --base wild-1 wild-1 wild-1 --new b-* >text &&
	grep "one run shows no spread" text
'

test_expect_success 'one file repeated on each side is compared directly, and says so' '
	test_expect_code 3 prof-gate --base a-1 a-1 a-1 --new b-1 b-1 b-1 2>stderr &&
	grep "no noise was measured" stderr &&
	fails_with "no noise was measured" prof-gate --strict --base a-1 a-1 --new a-2 a-2
'

test_expect_success 'a base that takes in the new runs is refused' '
	fails_with "new-5.folded: is both a base run and a new one" prof-gate --base "$RUNS"/* --new "$RUNS"/new-*
'

while IFS='|' read -r rules message; do
	test_expect_success "bad rules: $message" '
		printf "$rules\n" >bad.yaml &&
		fails_with "bad.yaml:$message" prof-gate --rules bad.yaml --base two-* --new two-*
	'
done <<'EOF'
fail-over: 0.05|1: fail-over must be a percentage
\nfail_over: 5%%|2: .*fail_over
max-total: 100|1: "100" is no limit for the metric cpu:us
max-total: 3MiB|1: "3MiB" is no limit
functions:\n- fail-over: 5%%|2: a rule needs either name or match
functions:\n- match: (|2: .*parenthesis
functions:\n- {name: f, ignore: maybe}|2: ignore must be true or false
# nothing|1: the file holds no rules
functions: f|1: functions must be a list
EOF

test_expect_success 'a run that is empty or lacks the metric is a failure' '
	echo "#prof-stream 1:" >empty &&
	fails_with "empty: no samples" prof-gate --base a-* --new b-1 empty &&
	fails_with "old-1: .*cpu" prof-gate --base a-* --new b-1 old-1 &&
	costs zero cpu:ms f 0 &&
	fails_with "zero-1: .*not above zero" prof-gate --base a-* --new b-1 zero-1
'

test_expect_success 'a missing side is misuse' '
	test_expect_code 2 prof-gate --base a-1 &&
	test_expect_code 2 prof-gate --new a-1 &&
	test_expect_code 2 prof-gate a-1 --base a-2 --new a-3
'

test_expect_success 'the report is written on a regression too, and the log says why' '
	test_expect_code 3 prof-gate --format markdown -o report.md \
		--base "$RUNS"/base-* --new "$RUNS"/new-* 2>stderr &&
	grep "REGRESSION: 1 of" stderr &&
	grep "^| target | regression |" report.md
'

test_expect_success 'JUnit XML counts its cases, and names stay text' '
	awk -F"\t" -v OFS="\t" "{ \$4 *= 2; print }" "$DATA/reports/names.prof" >twice &&
	test_expect_code 3 prof-gate --exact --format junit --base "$DATA/reports/names.prof" --new twice >junit.xml &&
	python3 - >names <<-\EOF &&
	import xml.etree.ElementTree as tree
	suite = tree.parse("junit.xml").find("testsuite")
	assert suite.get("failures") == str(len(suite.findall("*/failure"))) == "8"
	assert suite.get("tests") == str(8 + len(suite.findall("*/skipped"))) == "9"
	print(*sorted(case.get("name") for case in suite[1:]), sep="\n")
	EOF
	test_cmp "$DATA/reports/names.txt" names
'

test_expect_success 'JSON says how many runs would do' '
	runs=$DATA/examples/runs &&
	test_expect_code 4 prof-gate --format json --base "$runs/base-1.folded" --new "$runs/new-1.folded" >out &&
	grep "\"runs_needed\": 5," out &&
	test_expect_code 3 prof-gate --format json --base "$runs"/base-* --new "$runs"/new-* >out &&
	grep "\"regressions\": 1," out &&
	! grep runs_needed out
'

test_expect_success 'one slower function is one finding, with its callers under it' '
	path=$(seq -f "f%g" -s ";" 12) &&
	printf "%s\n" "$path;slow 100" "$path;spread;a 50" "f1;steady 500" >before.folded &&
	printf "%s\n" "$path;slow 300" "$path;spread;a 50" "f1;steady 500" >after.folded &&
	set -- --exact --base before.folded --new after.folded &&
	test_expect_code 3 prof-gate --format markdown "$@" >comment.md &&
	cat >expect <<-\EOF &&
	| name | verdict | check | base | new | change |
	| (whole program) | regression | total | 650 | 850 | +30.8% |
	| slow | regression | self | 100 | 300 | +200.0% |
	| &nbsp;&nbsp;also slows f12, f11, f10 and 9 more |  |  |  |  |  |
	EOF
	grep "^| [^-]" comment.md | sed "s/\\\\//g" | test_cmp expect - && grep "from 1 finding" comment.md &&
	test_expect_code 3 prof-gate --format junit "$@" >junit.xml &&
	test "$(grep -c "<failure" junit.xml) $(grep -c "<skipped.*slow" junit.xml)" = "2 12" &&
	test_expect_code 3 prof-gate --format tsv "$@" >all.tsv &&
	test "$(cut -f 10 all.tsv | grep -c -x slow)" = 12
'
test_expect_success 'growth that is spread over small callees is a finding where they meet' '
	{ echo "main;steady 5000" && seq -f "main;outer;inner;tiny%g 10" 50; } >before.folded &&
	{ echo "main;steady 5000" && seq -f "main;outer;inner;tiny%g 20" 50; } >after.folded &&
	test_expect_code 3 prof-gate --exact --format tsv --base before.folded --new after.folded >all.tsv &&
	grep ^regression all.tsv | cut -f 9,10 | LC_ALL=C sort >actual &&
	printf "%s\n" "(whole program)|-" "inner|-" "main|inner" "outer|inner" | stream | test_cmp - actual
'
test_expect_success '--normalize judges shares' '
	for i in 1 2 3 4 5; do
		printf "%s\n" "a $((1000 + i))" "b $((3000 - i))" >short$i &&
		printf "%s\n" "a $((2000 - 2 * i))" "b $((6000 + i))" >long$i &&
		printf "%s\n" "a $((3000 + i))" "b $((6000 + i))" >skewed$i || return 1
	done &&
	test_expect_code 3 prof-gate --base short? --new long? &&
	prof-gate --normalize --base short? --new long? | grep "^PASS.*normalized" &&
	test_expect_code 3 prof-gate --normalize --format tsv --base short? --new skewed? >all.tsv &&
	test "$(grep ^regression all.tsv | cut -f 9)" = a
'
test_done
