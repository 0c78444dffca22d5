#!/bin/sh
test_description='callgrind, cachegrind and Xdebug as input'
. "$(dirname "$0")/lib.sh"

# decodes: the text up to "--" gives the samples and arcs after it, less their time.
decodes() {
	cat >case &&
		sed '/^--$/,$d' case >in &&
		sed '1,/^--$/d' case | stream >expect &&
		prof-decode "$@" in >decoded &&
		grep -v -e '^meta' -e '^#' decoded | cut -f1,3- >actual &&
		test_cmp expect actual
}

test_corpus callgrind

test_expect_success 'compressed names and positions, calls, jumps and inlined files' '
	decodes <<-\EOF &&
	# callgrind format
	version: 1
	creator: callgrind-3.19.0
	pid: 7
	cmd: ./app -x
	thread: 2
	positions: instr line
	events: Ir Dr
	summary: 21 3

	ob=(1) /bin/app
	fl=(1) app.c
	fn=(1) main
	0x1000 10 4 1
	jfi=(2) app.h
	jcnd=1/2 +9 +9
	* *
	fi=(2)
	+4 -7 0x2
	cob=(2) /lib/libc.so
	cfi=(3) ???
	cfn=(2) puts
	calls=3 +16 0
	* * 15 2
	+1 +1 0 2
	fe=(1)

	ob=(2)
	fl=(3)
	fn=(2)
	0x1014 0 15

	totals: 21 3
	--
	sample|7/2/|4|Ir:count|main|graph:=true;+Dr:count=1|app.c,10,/bin/app,0x1000,,d
	sample|7/2/|2|Ir:count|main|graph:=true|app.h,3,/bin/app,0x1004,,,,,app.c
	arc|7/2/|15|Ir:count|main;puts|calls:=3;+Dr:count=2|app.h,3,/bin/app,0x1004,,,,,app.c;,,/lib/libc.so,0x1014
	sample|7/2/|0|Ir:count|main|graph:=true;+Dr:count=2|app.h,4,/bin/app,0x1005,,,,,app.c
	sample|7/2/|15|Ir:count|puts|graph:=true|,,/lib/libc.so,0x1014
	EOF
	grep "^meta.*process.name=./app -x" decoded &&
	cp in whole
'
test_expect_success 'levels of recursion are dropped from names, and callers kept' '
	printf "events: n\n" >in &&
	printf "fn=%s\n1 1\n" "f" "f'\''2" "f'\''12'\''g'\''h" "<method '\''read'\''>" "???" >>in &&
	prof-topcall --format tsv in | cut -f1,4 >actual &&
	printf "%s\t%s\n" self name 2 f 1 "<method '\''read'\''>" 1 "[unknown]" 1 "f'\''g'\''h" >expect &&
	test_cmp expect actual
'
test_expect_success 'chains of numbers, as --compress-mangled writes them, are spelled out' '
	tr @ "\047" <<-\EOF | decodes --no-sites
	events: n
	fn=(0) main
	fn=(1) f
	fn=(2) (1)@(0)
	1 2
	cfn=(3) (1)@2@(0)
	calls=1 1
	1 3
	fn=(3)
	1 3
	fn=(4) (anonymous namespace)::g
	1 4
	--
	sample|-|2|n:count|f@main|graph:=true
	arc|-|3|n:count|f@main;f@main|calls:=1
	sample|-|3|n:count|f@main|graph:=true
	sample|-|4|n:count|(anonymous namespace)::g|graph:=true
	EOF
'
test_expect_success 'runs that Xdebug appended to one file add up, each with its own numbers' '
	for name in f g; do
		printf "\n==== NEW PROFILING FILE ====\nversion: 1\ncreator: xdebug 3.3.1\n" &&
		printf "events: Time_(10ns)\nfn=(1) %s\n1 2\nfn=(2) {main}\n1 1\nsummary: 3\n" $name
	done >in &&
	prof-topcall --strict --format tsv in | cut -f1,4 >actual &&
	printf "%s\t%s\n" self name 20 f 20 g 20 "{main}" >expect &&
	test_cmp expect actual &&
	head -n -1 in >cut &&
	fails_with "the summary is missing" prof-topcall --strict cut
'
test_expect_success 'units in event names and long names are honoured' '
	decodes --no-sites <<-\EOF &&
	events: Time_(10ns) Memory_(bytes) cpu(ms) sys wall
	event: sys : sysTime (elapsed us)
	event: wall : Nanoseconds
	fn=f
	1 3 -8 1.5 2 4
	--
	sample|-|30|Time:ns|f|graph:=true;+Memory:bytes=-8;+cpu:ms=1.5;+sys:us=2;+wall:ns=4
	EOF
	decodes --no-sites <<-\EOF
	version: 1
	creator: xdebug 2.9.8 (PHP 7.4.3)
	events: Time Memory
	fn={main}
	summary: 3 8
	1 3 8
	--
	sample|-|3|Time:us|{main}|graph:=true;+Memory:bytes=8
	EOF
'
test_expect_success 'cachegrind: a dot is zero, and the summary ends the file' '
	decodes <<-\EOF &&
	desc: I1 cache: 32768 B
	cmd: ./app
	events: Ir Dr
	fl=a.c
	fn=f
	3 . 2
	summary: 0 2
	--
	sample|-|0|Ir:count|f|graph:=true;+Dr:count=2|a.c,3,,,,b
	EOF
	head -n 6 in >cut &&
	fails_with "cut:6: the file is cut short" prof-topcall cut &&
	grep -v ^desc cut >no-cache &&
	fails_with "no-cache:5: the file is cut short" prof-topcall no-cache
'
test_expect_success 'parts share their names and may change events and thread' '
	decodes --no-sites <<-\EOF
	pid: 7
	thread: 1
	events: a
	fn=(1) f
	1 2
	totals: 2
	part: 2
	thread: 2
	events: b a
	fn=(1)
	1 5 6
	totals: 5 6
	--
	sample|7/1/|2|a:count|f|graph:=true
	sample|7/2/|5|b:count|f|graph:=true;+a:count=6
	EOF
'
test_expect_success 'a BOM, CRLF, tabs, blank lines and a missing last newline change nothing' '
	prof-decode whole >expect &&
	{ printf "\357\273\277\r\n" && sed "/^[+*0]/s/ /\t /g; s/\$/ \r\n\r/" whole; } >in &&
	prof-decode --strict in >actual &&
	same_stream expect actual &&
	head -c -1 whole >in &&
	prof-decode --strict in >actual &&
	same_stream expect actual
'
test_expect_success 'a file cut anywhere after its creator fails, with a line number' '
	size=$(($(wc -c <whole) - 6)) &&
	for bytes in $(seq 55 7 $size); do
		head -c $bytes whole >cut &&
		fails_with "^prof-topcall: cut:[0-9]*: the file is cut short" prof-topcall cut || return 1
	done
'
test_expect_success 'corrupt lines are named' '
	while IFS="|" read -r edit message; do
		sed "$edit" whole >in &&
		fails_with "^prof-topcall: in:$message" prof-topcall in || return 1
	done <<-\EOF
	14s/4 1/4 1 1/|14: line has more costs than there are events
	14s/4 1/4x/|14: cost is not a number: 4x
	14s/4 1/18446744073709551615/|14: cost does not fit
	14s/10 4 1/ten/|14: position is not a number: ten
	14s/ 10 4 1//|14: line has too few positions
	13s/ main//|13: function (1) was never named
	13s/fn/fun/|13: line is not callgrind.s: fun=
	22d|22: a call has no "cfn=" line
	24s/.*/fn=(1)/|24: a call lacks its cost line
	8d|10: the header lacks its "events:" line
	2s/1/2/|2: callgrind version 2 is not known
	EOF
'
test_expect_success 'costs that do not add up to the total are reported' '
	sed 14d whole >in &&
	fails_with "do not add up" prof-topcall --strict in
'

have valgrind VALGRIND
test_expect_success VALGRIND 'fresh recordings agree with callgrind_annotate' '
	cc -O1 -g -pthread -o subject "$DATA/text/subject.c" &&
	for options in "--dump-instr=yes --collect-jumps=yes" "--compress-strings=no --compress-pos=no"; do
		valgrind -q --tool=callgrind --callgrind-out-file=fresh $options ./subject &&
		callgrind_annotate --auto=no --show-percs=no fresh >report &&
		awk "/:work / { gsub(/,/, \"\"); print \$1 }" report >expect &&
		prof-topcall --format tsv fresh >top &&
		awk -F"\t" "\$4 == \"work\" { print \$1 }" top >actual &&
		test -s actual &&
		test_cmp expect actual || return 1
	done
'
# The root of a recording is charged with the last block before the exit, and no line is.
test_expect_success VALGRIND 'a recording with --cache-sim is clean, and no total exceeds the whole' '
	valgrind -q --tool=callgrind --cache-sim=yes --callgrind-out-file=fresh ls / >/dev/null &&
	sed -n "s/^totals: \([0-9]*\).*/\1/p" fresh >expect &&
	prof-topcall --strict --sort total -n 1 --format tsv fresh >top &&
	sed 1d top | cut -f2 >actual &&
	test_cmp expect actual &&
	prof-decode --strict fresh | prof-topcall --strict --sort total -n 1 --format tsv >piped &&
	test_cmp top piped &&
	prof-emit-pprof --strict fresh -o fresh.pb.gz 2>err &&
	test_must_be_empty err
'
test_expect_success 'the levels of a mutual recursion count once, also after a pipe and a merge' '
	tr "|@" "\n\047" >in <<-\EOF &&
	events: n|fn=main|cfn=a|calls=1 1|1 110|cfn=b|calls=1 1|1 110
	fn=a|1 100|cfn=b|calls=1 1|1 10|cfn=(1) b@2|calls=1 1|1 10|fn=a@2|1 10
	fn=b|1 100|cfn=a|calls=1 1|1 10|cfn=a@2|calls=1 1|1 10|fn=(1)|1 10
	EOF
	printf "%s\t%s\n" total name 120 a 120 b 220 main >expect &&
	prof-decode in >decoded &&
	prof-merge in >merged &&
	prof-emit-callgrind in >written &&
	prof-emit-callgrind --per-thread in >held &&
	for file in in decoded merged written held; do
		prof-topcall --strict --metric n --format tsv $file | cut -f2,4 >actual &&
		test_cmp expect actual || return 1
	done
'
test_expect_success 'files that cat has joined share nothing, and a cut one among them fails' '
	printf "%s\n" "events: Ir" "fn=other" "3 9" >plain &&
	for pair in "whole whole" "whole plain" "plain whole"; do
		prof-decode $pair | grep -v -e ^meta -e ^# | sed "s/;@input=[^$TAB]*//" >expect &&
		test_line_count -ge 6 expect &&
		cat $pair | prof-decode --strict | grep -v -e ^meta -e ^# >actual &&
		test_cmp expect actual || return 1
	done &&
	{ head -n 14 whole && cat whole; } >in &&
	fails_with "in:15: the file is cut short" prof-topcall in
'
test_expect_success SHARED 'a cut shows in the files of early Xdebug and of Python too' '
	for file in xdebug-memory.out.gz python-lsprof.out.gz; do
		gzip -dc "$CORPUS/callgrind/$file" >full &&
		prof-decode --strict full >decoded &&
		awk "NR > 400 && /^fn=/ { exit } 1" full >cut &&
		prof-decode cut >decoded &&
		grep "^meta.*kind=truncated" decoded || return 1
	done
'
test_done
