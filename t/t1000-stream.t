#!/bin/sh
test_description='the stream is read and written as prof-stream(5) says'
. "$(dirname "$0")/lib.sh"

HEADER='#prof-stream 2: kind time thread value metric stack attrs sites'
BOUND='#prof-bound: opens and closes'
{ echo "$HEADER" && echo "$BOUND" && stream <<'EOF' && echo "$BOUND"; } >all.prof
meta|-|-|-|-|comment|text=hello
sample|1332241833000|412/415/nginx/a|250000|cycles:u:count|main;serve|+samples:count=1;k=v;k=w|m.c,12,/bin/app,0x1139,10,io,3,_Z4mainv;
sample|-|-|-0.25|cycles:u:count|-
sample|-|-|3|Ir:count|f|graph:=true
arc|-|-|9|Ir:count|main;f|calls:=2;+Dr:count=1
enter|-5000.5|a/b~1/|-|-|load|+cpu:ns=4;cat=io;args:={"path":"a.txt"}
mark|6100|a/b~1/|-|-|MpiSend|receiver:=1
leave|9000|a/b~1/|14000.5|time:ns|load|+cpu:ns=9;cat=io;args:={"path":"a.txt"};end.x=1
sample|-|-|1|x\x3by:|a\x3bb;\x2d;C:\dir\x5cx;\xff\x09;é|\x2bk\x3d\x3a=\x3b|a\x2cb;;;;
EOF

test_expect_success 'every kind of record comes back as it was' '
	prof-decode all.prof >actual 2>err &&
	test_cmp all.prof actual &&
	test_must_be_empty err
'
test_expect_success 'a BOM, CRLF, blank lines, comments and a missing header change nothing' '
	{ printf "\357\273\277# note\r\n\r\n" && sed "1d; s/\$/\r\n \r/" all.prof; } >odd &&
	prof-decode odd >actual &&
	test_cmp all.prof actual
'
test_expect_success 'gzip and zstd are unpacked, from a pipe and in several members' '
	{ head -n 3 all.prof | gzip && tail -n +4 all.prof | gzip; } >two.gz &&
	{ head -n 3 all.prof | zstd && tail -n +4 all.prof | zstd; } >two.zst &&
	for packed in two.gz two.zst; do
		prof-decode $packed >actual && test_cmp all.prof actual &&
		cat $packed | prof-decode >actual && test_cmp all.prof actual || return 1
	done
'
test_expect_success 'lines whose names were seen before are read as the first was' '
	for time in 1 2 3; do
		for tail in "+a:ns=$time" "+a:ns=$time;k=v" "+a:ns=1;+b:ns=$time.5;k=v" "+b:ns=$time" \
			"+a:ns=1;@input=x" "+a:ns=1;k=v|f.c,$time" k=v; do
			echo "enter|$time|1/1/|-|-|f|$tail" && echo "leave|$time|1/1/|0|time:ns|f|$tail" || return 1
		done
	done | stream >expect &&
	prof-decode <expect | grep -v "^#" >actual && test_cmp expect actual &&
	sed "s/+a:ns=1;+b:ns=\([0-9.]*\);k=v/+a:ns=1;k=v;;+b:ns=\1;/" expect | prof-decode | grep -v "^#" >actual &&
	test_cmp expect actual
'
test_expect_success 'each input keeps a header of its own' '
	cat all.prof all.prof >expect &&
	prof-decode all.prof - <all.prof >tagged && grep -q "@input=input 2" tagged &&
	sed -E "s/@input=[^;$TAB]*;//; s/(;|$TAB)@input=[^;$TAB]*\$//; s/@input=[^;$TAB]*/-/" tagged >actual &&
	test_cmp expect actual &&
	prof-decode expect >actual && test_cmp expect actual
'
test_expect_success 'other spellings are read, and written in ours' '
	stream >in <<-\EOF &&
	sample|-|7| +007.50 |-|\x61;b\x3B|a=1;;+n:count=2;b=2|m.c,,,16;
	EOF
	{ echo "$HEADER" && echo "$BOUND" && stream <<-\EOF && echo "$BOUND"; } >expect &&
	sample|-|7//|7.5|samples:count|a;b\x3b|+n:count=2;a=1;b=2|m.c,,,0x10;
	EOF
	prof-decode in >actual &&
	test_cmp expect actual
'
test_expect_success 'a header alone is a stream without records' '
	printf "%s\n" "$HEADER" "$BOUND" "$BOUND" >expect &&
	prof-decode "$NO_RECORDS" >actual && test_cmp expect actual &&
	prof-decode --strict expect >actual && test_cmp expect actual
'
test_expect_success '--no-sites leaves out column 8' '
	cut -f 1-7 all.prof >expect &&
	prof-decode --no-sites all.prof >actual &&
	test_cmp expect actual
'
test_expect_success '--metric chooses column 4 and loses nothing' '
	stream >in <<-\EOF &&
	sample|-|-|5|a:count|f
	sample|-|-|1|a:count|g|+b:count=2;+c:count=3
	EOF
	stream >expect <<-\EOF &&
	sample|-|-|-|-|f|+a:count=5
	sample|-|-|3|c:count|g|+a:count=1;+b:count=2
	EOF
	prof-decode --metric c in >chosen &&
	sed "/^#/d" chosen >actual && test_cmp expect actual &&
	prof-topcall --format tsv chosen >top && grep "^3${TAB}3${TAB}-${TAB}g" top &&
	test_line_count = 2 top &&
	fails_with "no metric .d. in the input, which has: a, b, c" prof-decode --metric d in
'

while IFS=@ read -r line cause; do
	printf '%s\n\n%s\n' "$HEADER" "$line" | stream >bad
	test_expect_success "a malformed line: $cause" "fails_with \"^prof-decode: bad:3: .*$cause\" prof-decode bad"
done <<'EOF'
sample|-|-|many|cpu:ns|main@value is not a number
sample|-|-|9223372036854775808|cpu:ns|main@does not fit
sample|1e+18|-|1|cpu:ns|main@time has an exponent
sample|soon|-|1|cpu:ns|main@time is not
sample|-|-|-|-|main@has no value
sample|-|-|1|cpu:ns|main|+n:count@has no value
sample|-|-|1|cpu:ns|main|-|m.c,x@bad line
sample|-|-|1|cpu:ns|main|-|-|more@more than 8 columns
sample - - 1 cpu:ns main@separated by tabs
simple|-|-|1|cpu:ns|main@unknown kind of record .simple.
enter|-|1/1/|-|-|f@has no time
leave|1|1/1/|-|-|f;g@needs one name
arc|-|-|1|Ir:count|f@a caller and a callee
arc|-|-|1|Ir:count|f;g|calls:=-1@not a count
#prof-stream 3: more@version 3
EOF

test_expect_success 'the line number is right far into a file, on any number of threads' '
	yes "sample|-|-|1|cpu:ns|main;work" | head -n 100000 | stream >long &&
	echo "sample|-|-|9223372036854775807|cpu:ns|main;work" | stream >>long &&
	for jobs in 1 4; do
		fails_with "long:100001: a sum does not fit" prof-topcall -j $jobs long || return 1
	done
'
test_expect_success 'a line may be longer than a block, but not than the limit' '
	{ printf "sample\t-\t-\t1\tn:count\t" && head -c 3000000 /dev/zero | tr "\0" a && echo; } >wide &&
	prof-decode wide >actual && sed "/^#/d" actual | cmp - wide &&
	{ echo "$HEADER" && head -c 140000000 /dev/zero; } | gzip -1 >endless.gz &&
	fails_with "endless.gz:2: .*limit of 128 MiB" prof-decode endless.gz
'
test_expect_success 'what awk and head do to a stream is reported, and --strict refuses it' '
	printf "sample\t-\t-\t1.5e+09\tn:count\ta;b\t-\tm.c\nsample\t-\t-\t1\tn:count\tc" >in &&
	prof-decode in >out 2>err &&
	grep "^sample${TAB}-${TAB}-${TAB}1500000000${TAB}n:count${TAB}a;b$" out &&
	grep exponent err && grep "sites column" err && grep "no newline" err &&
	test_line_count = 3 err &&
	fails_with "exponent.*--strict" prof-topcall --strict out
'
test_expect_success 'a file or module is a ditto where it repeats, except in the leaf' '
	stream >full <<-\EOF &&
	sample|-|-|1|n:count|a;b;c;d;e;f|-|x.c,1,m;x.c,2,m,0x2;y\x2c.c,3,m;y\x2c.c;,,n;,,n
	sample|-|-|2|n:count|a;b;c|-|\x2d,1;\x2d,2;\x2d,3
	sample|-|-|4|n:count|a;b;c|-|z.c,1,m;z.c,2,m,0x2;z.c,3,m
	EOF
	stream >short <<-\EOF &&
	sample|-|-|1|n:count|a;b;c;d;e;f|-|x.c,1,m;-,2,-,0x2;y\x2c.c,3,-;-;,,n;,,n
	sample|-|-|2|n:count|a;b;c|-|\x2d,1;-,2;\x2d,3
	sample|-|-|4|n:count|a;b;c|-|z.c,1,m;-,2,-,0x2;z.c,3,m
	EOF
	prof-decode full | grep ^sample | test_cmp short - &&
	prof-decode --full-sites short | grep ^sample | test_cmp full -
'
test_expect_success 'the same ditto after another frame means another file, in reports too' '
	cat short short >twice && cat full full >twice.full &&
	for by in function line; do
		prof-topcall --format tsv --by $by twice.full >expect &&
		prof-topcall --format tsv --by $by twice >actual && test_cmp expect actual || return 1
	done &&
	prof-topcall --format tsv twice | grep -c "${TAB}b (.*)$" | grep -x 3
'
test_expect_success 'a ditto with no frame before it is not taken for a file' '
	echo "sample|-|-|1|n:count|b;c|-|-,2;x.c,3" | stream >rootless &&
	fails_with "sites column.*--strict" prof-topcall --strict rootless &&
	prof-decode rootless 2>err | grep "${TAB}b;c$" && grep "sites column" err
'
test_expect_success 'records flow on while a pipe stays open' '
	mkfifo live seen &&
	{ prof-decode <live >seen & } &&
	exec 8>live 9<seen &&
	head -n 3 all.prof >&8 &&
	timeout 20 head -n 3 <&9 >actual &&
	exec 8>&- 9<&- && wait &&
	head -n 3 all.prof | test_cmp - actual
'
test_done
