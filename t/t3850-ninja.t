#!/bin/sh
test_description='the log of ninja: commands, job slots, and several builds'
. "$(dirname "$0")/lib.sh"
have ninja NINJA

# log: a log from lines of "START END OUTPUT HASH".
log() {
	echo "# ninja log v5" && awk -v OFS='\t' '{ print $1, $2, 0, $3, $4 }'
}

# spans FILE: "END TID DURATION NAME ATTRS" for each, in milliseconds.
spans() {
	prof-decode "$1" >stream.out &&
		awk -F'\t' '$1 == "leave" { split($3, id, "/"); print $2 / 1e6, id[2], $4 / 1e6, $6, $7 }' stream.out
}

test_corpus ninja

test_expect_success 'a command counts once, and holds no other' '
	log >one <<-\EOF &&
	2 5 short.o a1
	5 5 stamp a2
	5 8 /build/gen.h a3
	5 8 gen.h a3
	5 8 twin.o a4
	0 10 long.o a5
	EOF
	spans one >actual 2>said &&
	cat >expect <<-\EOF &&
	10 1 10 long.o age:=0
	5 2 3 short.o age:=0
	5 2 0 stamp age:=0
	8 2 3 gen.h age:=0;output=/build/gen.h
	8 3 3 twin.o age:=0
	EOF
	test_cmp expect actual && test_must_be_empty said &&
	grep "^leave.*1/3/job 3" stream.out
'
test_expect_success 'each output counts with its last build, and builds lie end to end' '
	log >several <<-\EOF &&
	0 10 a.o a
	0 20 b.o b
	20 25 app c
	0 7 a.o a
	7 9 app c
	0 30 app d
	EOF
	spans several >actual 2>said &&
	printf "%s\n" "20 1 20 b.o age:=2" "27 1 7 a.o age:=1" "57 1 30 app age:=0" >expect &&
	test_cmp expect actual && grep "note: several: holds several builds" said && ! grep rewritten said
'
test_expect_success 'a rewritten part is one build, whatever follows it' '
	printf "%s\n" "9 12 app 1" "0 4 a.o 2" "4 9 b.o 3" "0 3 c.o 4" "9 12 app.map 1" "3 5 d.o 5" >lines &&
	log <lines >rewritten &&
	spans rewritten >actual 2>said &&
	test "$(grep -c age:=0 actual)" = 5 && grep -x "12 1 3 app age:=0;output=app.map" actual &&
	grep "has rewritten it" said && ! grep several said &&
	{ cat lines && echo "0 6 a.o 2"; } | log >again &&
	spans again >actual && test "$(grep age:=0 actual)" = "18 1 6 a.o age:=0" &&
	{ cat lines && seq 20 | awk "{ print 0, \$1, \"new\" \$1, \$1 }"; } | log >grown &&
	spans grown >actual && test "$(grep -c "new.* age:=0" actual) $(grep -c age:=1 actual)" = "20 5"
'
test_expect_success NINJA 'a real build, a small one after it, and the log rewritten' '
	cat >build.ninja <<-\EOF &&
	rule make
	  command = sleep $time && touch $out
	build slow: make
	  time = 0.3
	build quick more: make
	  time = 0.01
	build all: make slow quick
	  time = 0
	EOF
	ninja -j2 && rm quick && ninja -j2 &&
	prof-emit-folded .ninja_log >expect &&
	test "$(cut -d" " -f1 expect | xargs)" = "all more slow" &&
	test "$(sed -n "s/^slow //p" expect)" -ge 300000000 &&
	prof-filter --attr age=0 .ninja_log | prof-emit-folded >actual &&
	grep -v slow expect | test_cmp - actual &&
	ninja -t recompact && prof-emit-folded .ninja_log >actual && test_cmp expect actual
'
test_expect_success 'CRLF, no heading, and the commands of version 4' '
	spans one >expect &&
	sed "s/\$/\r/" one >crlf && grep -v "^#" one >bare && sed "s/v5/v4/; s/a[1-5]\$/cc -o &/" one >old &&
	for file in crlf bare; do
		spans $file >actual && test_cmp expect actual || return 1
	done &&
	prof-emit-folded one >expect && prof-emit-folded --strict old >actual && test_cmp expect actual &&
	sed s/v5/v3/ one >older && fails_with "older:1: the log is of version 3" prof-topcall older
'
test_expect_success 'damage is named, and a cut hash makes no second command' '
	{ head -n 2 one && printf "3${TAB}4${TAB}15" && tail -n 2 one; } >crashed &&
	spans crashed >actual 2>said && test_line_count -eq 2 actual &&
	grep "warning: crashed: line 3: not START, END" said &&
	head -n 5 one | head -c -2 >cut &&
	spans cut >actual 2>said && test_line_count -eq 3 actual && grep "may be cut" said &&
	echo 5 4 back a | log >backwards && fails_with "backwards:2: not START" prof-topcall backwards
'
test_done
