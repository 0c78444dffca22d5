#!/bin/sh
test_description='what fuzzing has found stays fixed; some of it shows only under the sanitizers'
. "$(dirname "$0")/lib.sh"

test_expect_success 'an LNT profile without counters is a valid stream' '
	cat >none.yaml <<-\EOF &&
	counters: {}
	functions:
	  f: {data: [[{}, 16, nop]]}
	EOF
	prof-decode --from lnt none.yaml >out &&
	prof-decode out | grep "^sample${TAB}-${TAB}-${TAB}0${TAB}samples:count${TAB}f${TAB}"
'
test_expect_success 'a span left open, with no attrs at all, is written to Chrome' '
	cat >open.json <<-\EOF &&
	{"shared": {"frames": [{"name": "f"}]}, "profiles": [{"type": "evented", "unit": "seconds",
	 "startValue": 0, "endValue": 2, "events": [{"type": "O", "at": 0, "frame": 0}]}]}
	EOF
	prof-emit-chrome open.json >out.json &&
	prof-topcall --format tsv out.json | grep "^2000000000${TAB}"
'
test_expect_success 'rules that multiply the length of a name are refused' '
	echo "main 1" >in &&
	for _ in 1 2 3 4 5 6; do
		printf -- "- {rename: ., to: x%01000d}\n" 0 || return 1
	done >rules.yaml &&
	fails_with "in:.* makes a name longer than 16 MiB" timeout 20 prof-rename --rules rules.yaml in
'
test_expect_success 'an operator whose last attr is its category has no hints' '
	printf "%s|1/1/|-|-|op|ph=X;cat=cpu_op\n" "enter|0" "leave|5" | stream >bare &&
	fails_with "no thread depends on another" prof-critical bare
'
test_expect_success 'profiles without a call, or without a stack, are empty' '
	printf "{0" >none.pstats && test "$(total_of none.pstats)" = 0 &&
	printf "%s\n" heap_v2/1 "  t*: 1: 8 [0: 0]" "  t*: 1: 8 [0: 0]" MAPPED_LIBRARIES: >bare.heap &&
	first_is "(no stack)" prof-topcall bare.heap
'

test_done
