#!/bin/sh
test_description='speedscope files as input'
. "$(dirname "$0")/lib.sh"

# file_of PROFILE...: a file with these profiles, and its frames last.
file_of() {
	(IFS=, && echo "{\"profiles\": [$*], \"shared\": {\"frames\": [{\"name\": \"a\", \"file\": \"a.py\", \"line\": 3,
		\"col\": null}, {\"name\": \"b\"}, {\"name\": \"\", \"file\": \"c.py\", \"line\": 9}]}}")
}

# events 'O FRAME AT'...
events() {
	printf '%s\n' "$@" | awk '{ printf "%s{\"at\": %s, \"frame\": %s, \"type\": \"%s\"}", (NR > 1 ? "," : ""), $3, $2, $1 }'
}

records() {
	prof-decode "$1" >decoded &&
		grep -v -e '^#' -e '^meta' decoded | tr '\t' '|'
}

test_corpus speedscope

test_expect_success 'each sampled profile is a thread, in its own unit, whenever that is given' '
	file_of "{\"samples\": [[0, 1], [], [2]], \"weights\": [0.0033333333333, 1e-3, 2], \"startValue\": 1, \"unit\": \"seconds\", \"name\": \"one\"}" \
		"{\"unit\": \"bytes\", \"weights\": [9007199254740993], \"samples\": [[1]]}" >in &&
	cat >expect <<-\EOF &&
	sample|1000000000|1/1/one|3333333.3333|time:ns|a;b|-|a.py,3;
	sample|1003333333|1/1/one|1000000|time:ns|-
	sample|1004333333|1/1/one|2000000000|time:ns|(anonymous c.py:9)|-|c.py,9
	sample|-|1/2/|9007199254740993|bytes:bytes|b
	EOF
	records in >actual &&
	test_cmp expect actual
'
test_expect_success 'events in time are spans' '
	file_of "{\"events\": [$(events "O 0 1" "O 1 1.5" "C 1 2.00000004" "C 0 4")], \"unit\": \"milliseconds\", \"name\": \"t\"}" >in &&
	cat >expect <<-\EOF &&
	enter|1000000|1/1/t|-|-|a|-|a.py,3
	enter|1500000|1/1/t|-|-|b
	leave|2000000|1/1/t|500000|time:ns|b
	leave|4000000|1/1/t|3000000|time:ns|a|-|a.py,3
	EOF
	records in >actual &&
	test_cmp expect actual
'
test_expect_success 'events in another unit are samples, and open frames end with their profile' '
	file_of "{\"events\": [$(events "O 0 1" "O 1 3" "C 1 7")], \"unit\": \"none\", \"endValue\": 15}" >in &&
	printf "%s\n" "a 10" "a;b 4" >expect &&
	prof-emit-folded in >actual 2>err &&
	test_cmp expect actual &&
	grep "never closed" err
'
test_expect_success 'numbers in quotes and NaN are read, and two files in one input are refused' '
	file_of "{\"events\": [$(events "O 0 \"1\"" "C \"0\" \"2.5\"")], \"startValue\": \"0\", \"endValue\": Infinity,
		\"unit\": \"milliseconds\", \"name\": \"c:\\p${TAB}q\"}" >in &&
	echo "a 1500000" >expect &&
	prof-emit-folded --strict in >actual &&
	test_cmp expect actual &&
	cat in in >two &&
	fails_with "two: byte [0-9]*: a second JSON document" prof-topcall two &&
	file_of "{\"samples\": [[0], [0]], \"weights\": [\"3\", NaN]}" >in &&
	echo "a 3" >expect &&
	prof-emit-folded in >actual 2>err &&
	test_cmp expect actual &&
	grep "NaN counts as 0" err
'
test_expect_success 'many samples go through TMPDIR' '
	list() { yes "$1" | head -n 300000 | paste -sd,; } &&
	file_of "{\"samples\": [$(list "[0,1],[0]")], \"weights\": [$(list 0.125,10)]}" >in &&
	printf "%s\n" "a 3000000" "a;b 37500" >expect &&
	prof-emit-folded in >actual &&
	test_cmp expect actual &&
	fails_with absent env TMPDIR=absent prof-topcall in
'
test_expect_success 'a damaged file is refused with its place and cause' '
	while IFS="|" read -r profile cause; do
		file_of "{$profile}" >in &&
		fails_with "^prof-topcall: in: byte [0-9]*: .*$cause" prof-topcall in || return 1
	done <<-EOF
	"samples": [[3]], "weights": [1]|there is no frame 3
	"samples": [[-1]], "weights": [1]|there is no frame -1
	"samples": [[0]], "weights": []|1 samples but 0 weights
	"samples": [[0]], "weights": [1e30]|1e30 is out of range
	"events": [$(events "O 0 1" "C 1 2")]|.b. is closed, but
	"events": [$(events "O 0 2" "C 0 1")]|earlier than the one before
	"events": [$(events "X 0 2")]|needs a type
	EOF
'
test_expect_success SHARED 'no Chrome trace is taken for speedscope, a CPU profile or an LNT report' '
	echo "{\"tests\": [], \"nodes\": [], \"samples\": [1], \"shared\": {\"frames\": []}, \"traceEvents\": []}" >in &&
	for file in in "$CORPUS"/chrome/*; do
		prof-decode "$file" 2>err | grep "^meta.*${TAB}format$TAB" >format &&
		grep "name=chrome$" format || return 1
	done
'
test_done
