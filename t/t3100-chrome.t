#!/bin/sh
test_description='Chrome traces become nested spans, marks and metas'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-chrome.sh"

test_corpus chrome

test_expect_success 'an E may have another name than its B, and its own members start with end.' '
	trace >in.json <<-\EOF &&
	{"name":"a;b","cat":"io","ph":"B","ts":5,"pid":7,"tid":8,"args":{ "path" : "x y;z" }}
	{"name":"inner","ph":"B","ts":6.0005,"pid":7,"tid":"8"}
	{"name":"other","ph":"E","ts":"7","pid":"7","tid":8,"args":{"n":1}}
	{"name":"a;b","cat":"io","ph":"E","ts":9e0,"pid":7,"tid":8}
	{"name":"thread_name","ph":"M","pid":7,"tid":8,"args":{"name":"named last"}}
	EOF
	decodes_to 1-7 in.json <<-\EOF &&
	enter|5000|7/8/named last|-|-|a\x3bb|cat=io;args:={"path":"x y\x3bz"}
	enter|6000.5|7/8/named last|-|-|inner
	leave|7000|7/8/named last|999.5|time:ns|inner|end.args:={"n":1};end.name=other
	leave|9000|7/8/named last|4000|time:ns|a\x3bb|cat=io;args:={"path":"x y\x3bz"}
	EOF
	test_must_be_empty stderr
'

test_expect_success 'times beyond a double, escapes in keys and names, and missing ids' '
	trace >in.json <<-\EOF &&
	{"n\u0061me":"caf\u00e9 \ud83d\ude00","ph":"X","ts":1695835542514261.001,"dur":0.002,"pid":1}
	{"ph":"i","ts":-0.5}
	EOF
	decodes_to 1-4,6 in.json <<-\EOF
	enter|1695835542514261001|1//|-|café 😀
	leave|1695835542514261003|1//|2|café 😀
	mark|-500|//|-|(unnamed)
	EOF
'

test_expect_success 'an array of other objects is no trace' '
	echo "[{\"op\":\"call\"},{\"op\":\"return\"}]" >other.json &&
	fails_with "not a known" prof-topcall other.json &&
	echo "[{}]" | prof-decode --strict >decoded &&
	grep "name=chrome$" decoded
'

test_expect_success 'X without dur and clang totals are marks' '
	trace >in.json <<-\EOF &&
	{"name":"open","ph":"X","ts":1,"pid":1,"tid":1}
	{"name":"Total Source","ph":"X","ts":0,"dur":9,"pid":1,"tid":2,"args":{"count":1,"avg ms":0}}
	{"name":"Total cost","ph":"X","ts":0,"dur":9,"pid":1,"tid":3}
	EOF
	decodes_to 1,6,7 in.json <<-\EOF
	mark|open|ph=X
	mark|Total Source|ph=X;dur:=9;args:={"count":1,"avg ms":0}
	enter|Total cost|ph=X
	leave|Total cost|ph=X
	EOF
'

test_expect_success 'a span that crosses an end takes a lane, and its children with it' '
	trace >in.json <<-\EOF &&
	{"name":"a","ph":"X","ts":0,"dur":10,"pid":1,"tid":1}
	{"name":"b","ph":"X","ts":5,"dur":15,"pid":1,"tid":1}
	{"name":"in-b","ph":"X","ts":12,"dur":2,"pid":1,"tid":1}
	{"name":"c","ph":"X","ts":30,"dur":1,"pid":1,"tid":1}
	EOF
	decodes_to 1-3,6 in.json <<-\EOF &&
	enter|0|1/1/|a
	enter|5000|1/1~1/|b
	leave|10000|1/1/|a
	enter|12000|1/1~1/|in-b
	leave|14000|1/1~1/|in-b
	leave|20000|1/1~1/|b
	enter|30000|1/1/|c
	leave|31000|1/1/|c
	EOF
	test_must_be_empty stderr &&
	prof-stat in.json >stat &&
	grep "with 1 extra lane$" stat &&
	survives in.json
'

test_expect_success 'an overshoot within the rounding is clipped, in a finer trace it is not' '
	trace >in.json <<-\EOF &&
	{"name":"parent","ph":"X","ts":0,"dur":10,"pid":1,"tid":1}
	{"name":"child","ph":"X","ts":5,"dur":6,"pid":1,"tid":1}
	{"name":"next","ph":"X","ts":9,"dur":11,"pid":1,"tid":1}
	EOF
	folded in.json >actual &&
	printf "%s\n" "next 11000" "parent 5000" "parent;child 4000" >expect &&
	test_cmp expect actual &&
	survives in.json &&
	sed "s/\"dur\":11/&.001/" in.json >fine.json &&
	folded fine.json >actual &&
	printf "%s\n" "child 6000" "next 11001" "parent 10000" >expect &&
	test_cmp expect actual
'

test_expect_success 'a clipped span gets its end back, unless it was moved' '
	prof-decode in.json >decoded &&
	grep "^leave${TAB}9000$TAB.*child.*clipped_from:=11000" decoded &&
	sed "s/^leave${TAB}9000\(.*child\)/leave${TAB}6000\1/" decoded | prof-emit-chrome >moved.json &&
	grep "child.*\"dur\":1," moved.json
'

test_expect_success 'of two spans that clipping makes equal, the longer is the outer one' '
	trace >in.json <<-\EOF &&
	{"name":"early","ph":"X","ts":4,"dur":1}
	{"name":"parent","ph":"X","ts":3,"dur":6}
	{"name":"short","ph":"X","ts":7,"dur":2}
	{"name":"long","ph":"X","ts":7,"dur":3}
	EOF
	folded in.json >actual &&
	grep -x "parent;long;short 2000" actual
'

test_expect_success 'an E without a B survives at the very start or end of a pair' '
	trace >in.json <<-\EOF &&
	{"name":"x","ph":"X","ts":0,"dur":1}
	{"name":"before","ph":"E","ts":5}
	{"name":"b","ph":"B","ts":5}
	{"name":"b","ph":"E","ts":9}
	{"name":"after","ph":"E","ts":9}
	EOF
	survives in.json
'

test_expect_success 'B and E that cross an X lose no time' '
	trace >in.json <<-\EOF &&
	{"name":"x","ph":"X","ts":0,"dur":10,"pid":1,"tid":1}
	{"name":"x","ph":"E","ts":2,"pid":1,"tid":1}
	{"name":"b","ph":"B","ts":5,"pid":1,"tid":1}
	{"ph":"E","ts":20,"pid":1,"tid":1}
	EOF
	folds_to in.json "b 15000" "x 10000" &&
	prof-stat in.json >stat &&
	grep -x "unmatched   1 end" stat
'

test_expect_success 'an E that names a span closes that one' '
	edges "B frame 0" "E tick 4" "B tick 4" "E frame 100" >in.json &&
	folds_to in.json "frame 100000" &&
	survives in.json &&
	edges "B main 0" "B a 1" "B b 2" "E a 5" "E b 5" "E main 9" >in.json &&
	folds_to in.json "main 5000" "main;a 1000" "main;a;b 3000" &&
	survives in.json &&
	edges "B a 0" "B b 1" "E a 9" "E b 20" >in.json &&
	folds_to in.json "a 9000" "b 19000"
'

test_expect_success 'pairs that are written when they end need no repair' '
	edges "B child 0" "E child 4" "B parent 0" "E parent 9" >in.json &&
	folds_to in.json "parent 5000" "parent;child 4000"
'

test_expect_success 'an E that is missing, or one too many, costs no other span its time' '
	edges "B main 0" "B a 1" "B thrown 2" "E a 5" "B c 6" "E c 7" "E main 9" >in.json &&
	folded in.json >actual 2>stderr &&
	printf "%s\n" "main 4000" "main;a 1000" "main;a;thrown 3000" "main;c 1000" >expect &&
	test_cmp expect actual &&
	grep "one around it ended" stderr &&
	edges "B main 0" "E stray 4" "B read 5" "E failed 6" "E main 100" >in.json &&
	folded in.json >actual 2>stderr &&
	printf "%s\n" "main 99000" "main;read 1000" >expect &&
	test_cmp expect actual &&
	grep "names no open span" stderr
'

test_expect_success 'an E is matched with a B that is many blocks before it' '
	{
		echo "B outer 0" && echo "B inner 1" &&
		seq 2 40000 | sed "s/.*/B f &\nE f &/" &&
		echo "E outer 50000" && echo "E inner 60000"
	} | edges >in.json &&
	folds_to in.json "inner 59999000" "outer 50000000"
'

test_expect_success 'neighbours that overlap by a tick do not call each other, and prof-stat counts the clips' '
	trace >in.json <<-\EOF &&
	{"name":"k1","ph":"X","ts":10,"dur":2}
	{"name":"k2","ph":"X","ts":11,"dur":2}
	{"name":"k3","ph":"X","ts":12,"dur":2}
	EOF
	folds_to in.json "k1 1000" "k2 1000" "k3 2000" &&
	survives in.json &&
	prof-stat --strict in.json >direct &&
	prof-stat --strict <survivor.prof >piped &&
	test_cmp direct piped &&
	grep -x "clipped     2 spans, by 2.00 us" direct
'

test_expect_success 'random overlaps: every span is kept whole, and every lane nests' '
	awk "BEGIN { srand(1); for (i = 0; i < 20000; i++)
		printf \"{\\\"name\\\":\\\"s%d\\\",\\\"ph\\\":\\\"X\\\",\\\"ts\\\":%d0.001,\\\"dur\\\":%d0}\\n\",
			i, 1 + rand() * 50000, 1 + rand() * rand() * 4000 }" | trace >in.json &&
	survives in.json &&
	grep -q "~100/" survivor.prof &&
	prof-topcall --strict <survivor.prof >top &&
	prof-calls <survivor.prof >calls &&
	awk -F"\t" "\$1 == \"sample\" { n++; bad += \$4 < 0 } END { exit bad || n != 20000 }" calls
'

test_expect_success 'time that runs backwards is sorted, unless --file-order' '
	trace >in.json <<-\EOF &&
	{"name":"late","ph":"B","ts":50}
	{"ph":"E","ts":60}
	{"name":"early","ph":"B","ts":10}
	{"ph":"E","ts":70}
	EOF
	decodes_to 1,2,6 in.json <<-\EOF &&
	enter|10000|early
	enter|50000|late
	leave|60000|late
	leave|70000|early
	EOF
	grep "time ran backwards" stderr &&
	decodes_to 1,2,6 --file-order in.json <<-\EOF
	enter|50000|late
	leave|60000|late
	enter|10000|early
	leave|70000|early
	EOF
'

test_expect_success '--file-order passes an event on while the pipe is still open' '
	mkfifo seen &&
	{
		echo "[{\"name\":\"first\",\"ph\":\"B\",\"ts\":1}" &&
		timeout 20 cat seen >answer
	} | prof-decode --file-order | { grep -m1 "^enter" >seen && cat >/dev/null; } &&
	grep first answer
'

test_expect_success 'tts and tdur give cpu_time' '
	trace >in.json <<-\EOF &&
	{"name":"outer","ph":"B","ts":0,"tts":100}
	{"name":"whole","ph":"X","ts":1,"dur":10,"tts":101,"tdur":4}
	{"name":"length only","ph":"X","ts":20,"dur":10,"tdur":2}
	{"name":"outer","ph":"E","ts":50,"tts":120}
	EOF
	folded --metric cpu_time in.json >actual &&
	printf "%s\n" "outer 14000" "outer;length only 2000" "outer;whole 4000" >expect &&
	test_cmp expect actual &&
	survives in.json
'

test_expect_success '--async nests by id, on lanes of their own' '
	trace >in.json <<-\EOF &&
	{"name":"task","ph":"X","ts":0,"dur":100,"pid":1,"tid":1}
	{"name":"get","cat":"net","ph":"b","id":1,"ts":10,"pid":1,"tid":1}
	{"name":"get","cat":"net","ph":"b","id":2,"ts":20,"pid":1,"tid":1}
	{"name":"get","cat":"net","ph":"e","id":2,"ts":30,"pid":1,"tid":2,"args":{"status":200}}
	{"name":"dns","cat":"net","ph":"b","id":1,"ts":22,"pid":1,"tid":1}
	{"name":"dns","cat":"net","ph":"e","id":1,"ts":25,"pid":1,"tid":1}
	{"name":"get","cat":"net","ph":"e","id":1,"ts":40,"pid":1,"tid":1}
	{"name":"old","ph":"S","id":1,"ts":50,"pid":1,"tid":1}
	{"name":"old","ph":"F","id":1,"ts":51,"pid":1,"tid":1}
	{"name":"lone","ph":"b","id":3,"ts":60,"pid":1,"tid":1}
	{"name":"lone","ph":"e","id":3,"ts":61,"pid":2,"tid":1}
	EOF
	prof-decode --async in.json >async.prof &&
	awk -F"\t" "\$1 == \"leave\" || \$1 == \"mark\" { print \$3, \$6, \$4 }" async.prof | LC_ALL=C sort >actual &&
	cat >expect <<-\EOF &&
	1/1/ lone -
	1/1/ task 100000
	1/1~1/ dns 3000
	1/1~1/ get 30000
	1/1~1/ old 1000
	1/1~2/ get 10000
	2/1/ lone -
	EOF
	test_cmp expect actual &&
	survives in.json --async &&
	folded in.json >actual &&
	echo "task 100000" >expect &&
	test_cmp expect actual
'

# On the mixed thread, an X that starts with a B is written back as a pair.
test_expect_success 'known call trees come back, in whichever style they were written' '
	python3 "$ROOT/t/tools/chrome-trees.py" 3000 &&
	LC_ALL=C sort trees.folded >expect &&
	folded --strict trees.json >actual &&
	test_cmp expect actual &&
	prof-emit-chrome trees.json >direct.json &&
	prof-decode trees.json | prof-emit-chrome >piped.json &&
	test_cmp direct.json piped.json &&
	events trees.json | grep -v mixed >events.before &&
	events direct.json | grep -v mixed >events.after &&
	test_cmp events.before events.after &&
	folded --strict direct.json >actual &&
	test_cmp expect actual
'

test_expect_success 'the records are the same for any budget, threads or packing' '
	prof-decode trees.json >expect &&
	test "$(grep -c "^leave" expect)" = 15000 &&
	for options in "-j1" "-j5" "--sort-memory 0" "--sort-memory 700KiB"
	do
		prof-decode $options trees.json >actual &&
		same_stream expect actual || return 1
	done &&
	gzip -1 <trees.json | prof-decode >actual &&
	same_stream expect actual
'

test_expect_success 'spilling goes to TMPDIR' '
	fails_with no-such-place env TMPDIR=no-such-place prof-topcall --sort-memory 0 trees.json
'

test_expect_success 'an event larger than a block, and events beyond the probe' '
	python3 - >in.json <<-\EOF &&
	import json
	events = [{"name": "f", "ph": "X", "ts": n, "dur": 1, "args": {"s": "x" * 900000 * n}} for n in range(4)]
	print(json.dumps({"first": "y" * 400000, "traceEvents": events}))
	EOF
	survives in.json &&
	survives in.json --file-order &&
	survives in.json --sort-memory 0
'

test_done
