#!/bin/sh
test_description='folded stacks as input'
. "$(dirname "$0")/lib.sh"

test_corpus folded

test_expect_success 'names keep their spaces and backslashes; counts may be fractions or negative' '
	cat >in <<-\EOF &&
	main;f(int, char) [clone .1] 3
	main;C:\x64\app 1.25
	main;worker 7 -2
	EOF
	cat >expect <<-\EOF &&
	3|samples:count|main;f(int, char) [clone .1]
	1.25|samples:count|main;C:\x5cx64\app
	-2|samples:count|main;worker 7
	EOF
	samples 4- in >actual &&
	test_cmp expect actual
'
test_expect_success 'blank frames are unknown, and a count alone has no stack' '
	printf "%s\n" "a;;b 1" "a;  2" "a;b; 3" " 4" "(no stack) 5" >in &&
	printf "%s|samples:count|%s\n" 1 "a;[unknown];b" 2 "a;[unknown]" 3 "a;b" 4 - 5 - >expect &&
	samples 4- in >actual &&
	test_cmp expect actual
'
test_expect_success 'a comment that ends in a number is no stack, but a Ruby name is' '
	printf "%s\n" "# duration: 23" "#<Class:A>#run;b 2" "#note" >in &&
	echo "2|samples:count|#<Class:A>#run;b" >expect &&
	samples 4- in >actual &&
	test_cmp expect actual &&
	grep "^meta.*comment.text=duration: 23" samples.prof
'
test_expect_success 'frames shared with the line before end where that line had them end' '
	name=a-name-of-sixteen &&
	printf "%s\n" "$name;$name;x 1" "$name;$name$name;x 1" "$name;$name 1" "$name;$name;x;y 1" >in &&
	samples 4- in >actual &&
	sed "s/\(.*\) 1/1|samples:count|\1/" in >expect &&
	test_cmp expect actual
'
test_expect_success 'two counts on every line are before and after' '
	printf "%s\n" "main;a 1 2" "main 3 4" >two &&
	printf "%s\n" "2|after:count|main;a|+before:count=1" "4|after:count|main|+before:count=3" >expect &&
	samples 4- two >actual &&
	test_cmp expect actual
'
test_expect_success 'one line with one count, however late, makes the numbers part of the names' '
	awk "BEGIN { for (i = 0; i < 30000; i++) print \"main;worker 7 1\"; print \"main 5\" }" >in &&
	printf "%s\n" "main 5" "main;worker 7 30000" >expect &&
	prof-emit-folded <in >actual &&
	test_cmp expect actual
'
test_expect_success '--folded-counts overrules the guess' '
	prof-emit-folded --folded-counts 1 two >actual &&
	printf "%s\n" "main;a 1 2" "main 3 4" >expect &&
	test_cmp expect actual &&
	fails_with "in:30001: line has one count" prof-topcall --folded-counts 2 in
'
test_expect_success 'a BOM, CRLF, tabs and blank lines change nothing' '
	printf "\357\273\277\r\nmain;a\t3 \r\n\r\n  main;b  4\r\n" >in &&
	printf "%s\n" "main;a 3" "main;b 4" >expect &&
	prof-emit-folded --strict in >actual &&
	test_cmp expect actual
'
test_expect_success 'a bad line is named, in any block and with any number of threads' '
	awk "BEGIN { for (i = 0; i < 90000; i++) print \"main;f\" i, 1; print \"main;cut\" }" >in &&
	fails_with "^prof-topcall: in:90001: line does not end in a count" prof-topcall -j1 in &&
	fails_with "^prof-topcall: in:90001: line does not end in a count" prof-topcall -j4 in &&
	echo "main 99999999999999999999" >in &&
	fails_with "in:1: count does not fit" prof-topcall in
'
test_expect_success 'a last line without newline is read, with a warning' '
	printf "main 12" >in &&
	prof-emit-folded in >actual 2>err &&
	echo "main 12" >expect &&
	test_cmp expect actual &&
	grep "no newline" err &&
	test_expect_code 1 prof-emit-folded --strict in
'
test_expect_success 'a first line that is longer than the probe is recognised' '
	awk "BEGIN { for (i = 0; i < 200000; i++) printf \"frame%d;\", i; print \"leaf 2\" }" >in &&
	prof-emit-folded <in >actual &&
	test_cmp in actual
'
# reads_as METRIC LINE...: in silence, given the file and piped, with this metric as the default.
reads_as() {
	metric=$1 && shift &&
		printf '%s\n' "$@" >in &&
		prof-decode --strict in >samples.prof &&
		prof-emit-folded --strict --metric "$metric" <samples.prof >piped &&
		prof-emit-folded --strict in >actual &&
		test_cmp actual piped
}
test_expect_success 'a number that ends a name is not taken for a second count' '
	reads_as samples "main;Thread 1 5" "main;Thread 2 7" && test_cmp in actual &&
	reads_as samples "Thread 1 5" "Thread 1;step 2 7" && test_cmp in actual &&
	reads_as samples "a;frame 07 5" "b;tile 3 7" && test_cmp in actual
'
test_expect_success 'a diff is told by a stack that vanished, or a leaf that also calls' '
	reads_as after "main;a 3 0" "main;a 4 1" "main;b 1 2" &&
	printf "%s\n" "main;a 1" "main;b 2" >expect && test_cmp expect actual &&
	reads_as after "main 3 4" "main;a 1 2" "main 3 4" "main;a 1 2" &&
	printf "%s\n" "main 8" "main;a 4" >expect && test_cmp expect actual
'
test_expect_success 'where the counts cannot be told, the message names the option' '
	printf "%s\n" "main;a 1 2" "main;b 3 4" >in &&
	prof-emit-folded in >actual 2>err &&
	grep -e "warning.*--folded-counts" err &&
	printf "%s\n" "main;a 2" "main;b 4" >expect && test_cmp expect actual &&
	prof-emit-folded --strict --folded-counts 2 in >actual && test_cmp expect actual &&
	printf "%s\n" "main 9 1" "main;a 1 2" "main;a 3 4" >in &&
	fails_with "in:1: .*--folded-counts" prof-topcall in
'
test_expect_success 'files that cat has joined add up, though each has a BOM' '
	printf "\357\273\277main;a 3\n" >in &&
	cat in in | prof-emit-folded --strict >actual &&
	echo "main;a 6" >expect &&
	test_cmp expect actual
'
test_done
