#!/bin/sh
test_description='LNT profiles as input'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-lnt.sh"

test_corpus lnt

cat >mix.expect <<\EOF
992000000|cycles:count|-|+branch-misses:count=300
1000000000|cycles:count|mix|asm=\x09push %rbp|,,,0x401000
0|cycles:count|mix|asm=\x09nop|,,,0x401001
4000000000|cycles:count|mix|+branch-misses:count=100;asm=\x09cmpb $'\',(%rdi)|,,,0x401002
500000000|cycles:count|ns::café(int, char)
1000000000|cycles:count|ns::café(int, char)|asm=\x09nop|,,,0xffffffff81000010
500000000|cycles:count|ns::café(int, char)|asm=\x09ret|,,,0xffffffff81000011
8000000|cycles:count|stub
EOF

test_expect_success SHARED 'every encoding of one profile gives the same samples' '
	sort mix.expect >expect &&
	for file in "$CASES"/lnt/*.lntprof; do
		samples 4- --strict "$file" | sort >actual &&
		test_cmp expect actual || return 1
	done &&
	samples 4- "$CASES/lnt/v2.lntprof" >actual &&
	test_cmp mix.expect actual
'
test_expect_success SHARED 'a report has a process for each test with a profile' '
	cat mix.expect mix.expect >expect &&
	samples 4- "$CASES/lnt/report.json" >actual &&
	test_cmp expect actual &&
	printf "%s\n" 1/1/suite/one 2/1/suite/two >expect &&
	grep ^sample samples.prof | cut -f3 | uniq >actual &&
	test_cmp expect actual
'
test_expect_success 'all protocols and zlib levels are read, with any characters and long lists' '
	model="{\"counters\": {\"c\": 3000}, \"functions\": {\"é€\\U0001f600\\\\u\\n\": {\"counters\": {\"c\": 100},
		\"data\": [({\"c\": 100 / 3000}, 2**64 - 3000 + i, \"t\" * (i % 300)) for i in range(3000)]}}}" &&
	v1_of "$model" >p4 &&
	samples 4- --strict p4 >expect &&
	test $(grep -c "^1|c:count|é€😀\\\\u\\\\x0a|asm=t*|,,,0xfffffffffffff" expect) = 3000 &&
	for protocol_and_level in "0 1" "1 9" "2 0" "3 3" "5 6"; do
		v1_of "$model" $protocol_and_level >in &&
		samples 4- in >actual &&
		test_cmp expect actual || return 1
	done
'
test_expect_success 'fractions are kept, and rounding leaves no rest' '
	v1_of "{\"counters\": {\"cpu-clock\": 10, \"a\": 2.5}, \"functions\": {\"f\": {\"counters\":
		{\"cpu-clock\": 100, \"a\": 10}, \"data\": [[{\"cpu-clock\": 100 / 3}, i, \"\"] for i in (1, 2, 3)]}}}" >in &&
	cat >expect <<-\EOF &&
	0|cpu-clock:ns|-|+a:count=2.25
	0|cpu-clock:ns|f|+a:count=0.25
	3.333333334|cpu-clock:ns|f|asm=|,,,0x1
	3.333333333|cpu-clock:ns|f|asm=|,,,0x2
	3.333333333|cpu-clock:ns|f|asm=|,,,0x3
	EOF
	samples 4- --strict in >actual &&
	test_cmp expect actual
'
test_expect_success 'a function above 100 means absolute values, and --lnt-values overrides that' '
	v1_of "{\"counters\": {\"c\": 1000}, \"functions\": {\"f\": {\"counters\": {\"c\": 200}, \"data\": [[{\"c\": 50}, 1, \"x\"]]}}}" >in &&
	samples 4- in 2>err | cut -d"|" -f1 | xargs >actual &&
	grep "read as absolute" err &&
	samples 4- --strict --lnt-values absolute in | cut -d"|" -f1 | xargs >>actual &&
	samples 4- --lnt-values percent in 2>err | cut -d"|" -f1 | xargs >>actual &&
	grep "more than 100%" err &&
	printf "%s\n" "800 150 50" "800 150 50" "-1000 1000 1000" >expect &&
	test_cmp expect actual
'
test_expect_success 'a share of a counter without a total is reported' '
	v1_of "{\"counters\": {\"c\": 8}, \"functions\": {\"\": {\"counters\": {\"c\": 100, \"d\": 5}}}}" >in &&
	echo "8|c:count|(anonymous)" >expect &&
	samples 4- in >actual 2>err &&
	test_cmp expect actual &&
	grep "totals lack" err
'
test_expect_success 'a pickle that names a class is refused, and nothing is run' '
	v1_of "collections.OrderedDict()" 2 >in &&
	fails_with "^prof-topcall: in: unpacked pickle, byte 2: opcode GLOBAL " prof-topcall in &&
	v1_of "collections.OrderedDict()" >in &&
	fails_with "opcode STACK_GLOBAL " prof-topcall in &&
	v1_of "b\"cos\\nmkdir\\n(Vran\\ntR.\"" >in &&
	fails_with "byte 0: opcode GLOBAL " prof-topcall in &&
	test ! -e ran
'
test_expect_success 'a pickle that refers to itself is refused, wherever it does' '
	for protocol in 0 4; do
		v1_of "(lambda d: d.update(functions=d) or d)({\"counters\": {}})" $protocol >in &&
		fails_with "a dict refers to itself" prof-topcall in &&
		v1_of "(lambda l: l.append([l]) or {\"counters\": {}, \"other\": l})([])" $protocol >in &&
		fails_with "a list refers to itself" prof-topcall in || return 1
	done
'
test_expect_success 'shared containers are read, unless they multiply beyond all measure' '
	shared() {
		v1_of "(lambda f: {\"counters\": {\"c\": 1}, \"functions\": {str(i): f for i in range($1)}})({\"data\": [[{}, 1, \"x\"]] * $1})"
	} &&
	shared 10 >in &&
	samples 4- in >actual &&
	test_line_count = 101 actual &&
	shared 5000 >in &&
	fails_with "repeats its data" prof-topcall in
'
test_expect_success 'a damaged pickle is refused with its cause' '
	while IFS="|" read -r value cause; do
		v1_of "$value" >in &&
		fails_with "$cause" prof-topcall in || return 1
	done <<-\EOF
	b"}X\xff\xff\xff\x7fab"|byte 1: a value runs past the end
	b"\x80\x04\x95\xff\xff\xff\xff\x00\x00\x00\x00}."|a frame runs past the end
	b"}r\xff\xff\xff\xff."|memo index is out of range
	b"}h\x07."|used before it is stored
	b"}(Nu."|a key without a value
	b"a."|lacks its operands
	b"}"|STOP opcode is missing
	b"\x80\x06}."|protocol 6 is unknown
	[1]|an LNT profile must be a dict
	{}|has no counters
	{"counters": {"c": "1"}}|counter .c. is not a number
	{"counters": {"c": 2**63}}|total of .c. is out of range
	{"counters": {}, "functions": {"f": {"counters": {"c": float("nan")}}}}|function .f.: .*not a finite
	{"counters": {}, "functions": {"f": {"data": [[{}, 1]]}}}|function .f., row 1: it must hold
	{"counters": {}, "functions": {"f": {"data": [[{}, 2**64, ""]]}}}|not a 64-bit integer
	EOF
'
test_expect_success 'V1 that is cut, changed or followed by more is refused' '
	head -c 200 p4 >in &&
	fails_with "in: byte 200: zlib data is cut short" prof-topcall in &&
	{ head -c -4 p4 && printf 1234; } >in &&
	fails_with "zlib data is damaged" prof-topcall in &&
	cat p4 p4 >in &&
	fails_with "byte $(wc -c <p4): other data follows" prof-topcall in
'

# v2_with SECTION=BYTES...: the V2 file of one function with one row, with some sections replaced.
v2_with() {
	$PYTHON -c '
import bz2, sys
parts = [b"raw\n", b"\1c\n", b"\1\0\x08", b"\x80\x80\xa0\x92\4", b"\7", b"\0\0", b"nop\n",
	b"\1f\n\1\0\0\0\1\0\x80\x80\xa0\x92\4"]
for change in sys.argv[1:]:
	parts[int(change[0]) - 1] = eval("b\"" + change[2:] + "\"")
parts[3:7] = map(bz2.compress, parts[3:7])
def number(n): return bytes([n]) if n < 128 else bytes([n & 127 | 128, n >> 7])
table = b"".join(number(len(b"".join(parts[:i]))) + number(len(p)) + b"\n" * (i == 6) for i, p in enumerate(parts))
sys.stdout.buffer.write(b"\2" + table + b"".join(parts))' "$@"
}

test_expect_success 'in V2, text offset 0 is the first string' '
	v2_with >v2 &&
	printf "%s\n" "4|c:count|-" "2|c:count|f" "2|c:count|f|asm=nop|,,,0x7" >expect &&
	samples 4- v2 >actual &&
	test_cmp expect actual
'
test_expect_success 'in V2, a length, offset or index that lies is refused' '
	while IFS="|" read -r change cause; do
		v2_with "$change" >in &&
		fails_with "$cause" prof-topcall in || return 1
	done <<-\EOF &&
	2=\xff\xff\xff\xff\x0fc\n|byte [0-9]*: counter names section: a value is cut short
	3=\1\5\x08|totals section: .*out of range
	8=\xff\xff\xff\xff\x0f|functions section: a value is cut short
	8=\1f\n\xff\xff\xff\xff\x0f\0\0\0\0|rows run past the end of their section
	8=\1f\n\1\0\x7f\0\0|rows run past the end of their section
	8=\2f\n\1\0\0\0\0g\n\1\0\0\0\0|rows run past the end of their section
	6=\x7f\0|function .f., row 1: it lies outside the text pool section
	4=\x80|row 1: it lies outside the row counters section
	EOF
	head -c -3 v2 >in &&
	fails_with "functions section: it runs past the end of the file" prof-topcall in &&
	LC_ALL=C sed "s/1AY&SY/1AY\&SZ/" v2 >in &&
	fails_with "bzip2 data is damaged" prof-topcall in
'
test_expect_success 'both report formats are read, whatever the order of their members' '
	text=$(base64 -w0 v2) &&
	echo "{\"tests\": [{\"profile\": [\"$text\", \"$text\"], \"name\": \"a\"}, {\"name\": \"b\", \"profile\": null}]}" >2.json &&
	echo "{\"Tests\": [{\"Data\": [\"x\"], \"Name\": \"a.hash\"}, {\"Data\": [\"$text\"], \"Name\": \"a.profile\"}]}" >1.json &&
	prof-decode 2.json 1.json >samples.prof &&
	printf "%s\n" 1/1/a 1/2/a 1/1/a >expect &&
	grep ^sample samples.prof | cut -f3 | uniq >actual &&
	test_cmp expect actual
'
test_expect_success 'a report with a bad profile, or none, is refused' '
	echo "{\"tests\": [{\"name\": \"a\", \"profile\": \"AB?D\"}]}" >in &&
	fails_with "profile of test .a., byte 2: not base64" prof-topcall in &&
	echo "{\"tests\": [{\"name\": \"a\", \"profile\": \"QUJD\"}]}" >in &&
	fails_with "neither an LNT V1 nor a V2" prof-topcall in &&
	echo "{\"tests\": [{\"name\": \"a\"}]}" >in &&
	fails_with "no test in this LNT report has a profile" prof-topcall in
'
test_expect_success 'YAML is read as people type it' '
	sed "s/$/\r/" >in <<-\EOF &&
	# edited
	---
	functions:
	  f:
	    data:
	      - [16, {c: 25%}, nop]
	      - - {}
	        - 0x11
	        - mov a, b
	    counters:
	      c: 50
	  g:
	counters: {c: 1e3}
	EOF
	cat >expect <<-\EOF &&
	500|c:count|-
	375|c:count|f
	125|c:count|f|asm=nop|,,,0x10
	0|c:count|f|asm=mov a, b|,,,0x11
	0|c:count|g
	EOF
	samples 4- in >actual &&
	test_cmp expect actual
'
test_expect_success 'a mistake in YAML is named with its line' '
	while IFS="|" read -r line cause; do
		printf "counters: {c: 1}\nfunctions:\n  %s\n" "$line" >in &&
		fails_with "^prof-topcall: in:3: .*$cause" prof-topcall in || return 1
	done <<-\EOF
	f: {rows: []}|unknown key .rows.
	f: {data: [], data: []}|repeated key .data.
	{f: {}, f: {}}|repeated function .f.
	f: {counters: {c: many}}|.many. is not a number
	f: {data: [[{}, 1, mov a, b]]}|needs quotes
	f: {data: [[{}, 1]]}|a row must be
	f: {data: [[{}, here, nop]]}|.here. is not an address
	f: *g|aliases
	f: ]|did not find expected
	EOF
'
test_expect_success 'folded stacks that begin like zlib or YAML stay folded' '
	for line in "x^y;b 1" "hb 1" "functions: 1" "counters:a;b 1"; do
		echo "$line" | prof-decode >samples.prof &&
		grep name=folded samples.prof || return 1
	done
'
test_expect_success SHARED 'a second profile after the first is an error in every encoding' '
	for format in v1 v2; do
		prof-emit-lnt --format $format -o one "$CORPUS/lnt/fib2-v2.lntprof" &&
		cat one one >two &&
		fails_with "two: byte $(wc -c <one): other data follows" prof-topcall two || return 1
	done &&
	prof-emit-lnt --format yaml -o one "$CORPUS/lnt/fib2-v2.lntprof" &&
	cat one one >two &&
	fails_with "repeated key" prof-topcall two &&
	cat "$CORPUS/lnt/report-base64.json" "$CORPUS/lnt/report-base64.json" >two &&
	fails_with "two: byte 274[0-9]: " prof-topcall two
'
test_expect_success 'the counter of one kind of core is not the default' '
	printf "counters: {cpu_atom/instructions/: 1, cpu_core/instructions/: 8, instructions: 9}\n" >in &&
	prof-topcall --from lnt in >actual &&
	grep -x "Total instructions: 9" actual
'
test_done
