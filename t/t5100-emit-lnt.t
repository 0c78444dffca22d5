#!/bin/sh
test_description='prof-emit-lnt'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-lnt.sh"

test_expect_success SHARED 'V1 and YAML give back the model, direct and piped' '
	for file in "$CASES"/lnt/v1-*.lntprof; do
		prof-emit-lnt --strict --format v1 "$file" >direct &&
		prof-decode "$file" | prof-emit-lnt --format v1 >piped &&
		cmp direct piped &&
		same_model pickle direct json "$CASES/lnt/v1.expected.json" || return 1
	done &&
	test "$(od -An -tx1 -N2 direct)" = " 78 9c" &&
	prof-emit-lnt --format yaml direct >model.yaml &&
	same_model yaml model.yaml json "$CASES/lnt/v1.expected.json"
'
test_expect_success SHARED 'a real profile survives every encoding, to float precision' '
	original=$CORPUS/lnt/fib2-v1.lntprof &&
	prof-emit-lnt --format yaml "$original" | prof-emit-lnt --format v1 >v1 &&
	same_model pickle v1 pickle "$original" &&
	prof-emit-lnt v1 | prof-emit-lnt --format v1 >from-v2 &&
	same_model pickle from-v2 pickle "$original" 1e-6
'
test_expect_success SHARED,LNT "LNT's classes load what they would have written" '
	for file in "$CASES/lnt/v1-proto4.lntprof" "$CASES/lnt/v2.lntprof" "$CORPUS"/lnt/*.lntprof; do
		for format in v1 v2; do
			prof-decode "$file" | prof-emit-lnt --format $format >out &&
			same_model lnt out lnt "$file" 1e-6 || return 1
		done
	done
'
test_expect_success 'sections of many pieces come out the same for any number of threads' '
	v1_of "{\"counters\": {\"c\": 40000, \"é\": 2**40}, \"disassembly-format\": \"marked-up-disassembly\", \"functions\":
		{\"f%d\" % f: {\"counters\": {\"c\": 2.5, \"é\": 0.25}, \"data\":
		[[{\"c\": 0.1}, 2**63 + 1000 * f + i, \"<insn:mov> %020d\" % (i * f)] for i in range(1000)]} for f in range(40)}}" >large &&
	prof-emit-lnt -j1 large >large.v2 &&
	prof-emit-lnt -j3 large >three &&
	cmp large.v2 three &&
	prof-emit-lnt --format v1 large.v2 >back &&
	same_model pickle back pickle large 1e-6
'
test_expect_success LNT 'LNT loads them too' '
	same_model lnt large.v2 lnt large 1e-6
'
test_expect_success 'rows keep their order and their repeats; V2 sorts them and says so' '
	rows() {
		v1_of "{\"counters\": {\"c\": 10}, \"functions\": {\"f\": {\"counters\": {\"c\": 100}, \"data\": [$1]}}}"
	} &&
	a="[{\"c\": 10}, 100, \"a\"]" b="[{\"c\": 20}, 90, \"b\"]" c="[{\"c\": 30}, 0, \"\"]" &&
	rows "$a, $b, $b, $c" >in &&
	prof-decode in | prof-emit-lnt --strict --format v1 >out &&
	same_model pickle out pickle in &&
	prof-emit-lnt in 2>err | prof-emit-lnt --format v1 >out &&
	grep "a function was sorted" err &&
	rows "$c, $b, $b, $a" >sorted &&
	same_model pickle out pickle sorted
'
test_expect_success 'any profile becomes self cost, and profiles add up' '
	stream >in <<-\EOF &&
	#prof-stream 1
	sample|-|1/1|30|cpu:ms|main;f;inlined|+n:count=1|;,,gone,0x20;,,gone,0x20,,i
	sample|-|1/2|10|cpu:ms|f|-|,,gone,0x10
	sample|-|-|40|cpu:ms|main
	sample|-|-|0.02|cpu:s|-
	arc|-|-|99|cpu:ms|main;f
	EOF
	cat >expect <<-\EOF &&
	counters:
	  "cpu": 200
	  "n": 2
	disassembly-format: "raw"
	functions:
	  "f":
	    counters: {"cpu": 40.0, "n": 100.0}
	    data:
	    - [{"cpu": 25.0}, 0x10, ""]
	    - [{"cpu": 75.0, "n": 100.0}, 0x20, ""]
	  "main":
	    counters: {"cpu": 40.0}
	    data: []
	EOF
	prof-emit-lnt --format yaml in in >actual 2>err &&
	test_cmp expect actual &&
	grep "no instruction text for gone: not found" err &&
	test_line_count = 1 err
'
test_expect_success '--min-share keeps a function that is large in any counter, and every total' '
	prof-emit-lnt --min-share 40% in >out &&
	printf "%s\n" "60|cpu:count|-" "10|cpu:count|f|asm=|,,,0x10" "30|cpu:count|f|+n:count=1;asm=|,,,0x20" >expect &&
	samples 4- out >actual &&
	test_cmp expect actual
'
test_expect_success 'names stay strings that LNT can read' '
	stream >in <<-\EOF &&
	#prof-stream 1
	sample|-|-|1|1:count|null|asm=a\x0ab\x00\x7f\xc2\x85|,,,0x1
	sample|-|-|999999|1:count|bad\xff: #"
	sample|-|-|9000000|1:count|-
	EOF
	model() {
		v1_of "{\"counters\": {\"1\": 10**7}, \"functions\": {\"bad\\\\xff: #\\\"\": {\"counters\": {\"1\": 9.99999}},
			\"null\": {\"counters\": {\"1\": 1e-5}, \"data\": [[{\"1\": 100}, 1, \"a$1b\\0\\x7f\\x85\"]]}}}"
	} &&
	model "\\n" >expect &&
	prof-emit-lnt --format yaml in >out 2>err &&
	grep "are spelled" err &&
	same_model yaml out pickle expect &&
	prof-emit-lnt --format v1 in >out &&
	same_model pickle out pickle expect &&
	model "\\\\x0a" >expect &&
	prof-emit-lnt in | prof-emit-lnt --format v1 >out &&
	same_model pickle out pickle expect 1e-6
'
test_expect_success 'V2 rounds a total and says so; negative cost is refused' '
	echo "f 2.75" | prof-emit-lnt >out 2>err &&
	grep "one was rounded" err &&
	echo "3|samples:count|f" >expect &&
	samples 4- out >actual &&
	test_cmp expect actual &&
	printf "f 5\ng -2\n" >in &&
	fails_with "cannot hold the negative cost of .g." prof-emit-lnt in -o never &&
	test ! -e never
'
test_expect_success 'an empty stream is an empty profile' '
	for format in v2 v1 yaml; do
		prof-emit-lnt --format $format "$NO_RECORDS" >out &&
		prof-decode out >decoded &&
		grep name=lnt decoded &&
		! grep ^sample decoded || return 1
	done
'
test_done
