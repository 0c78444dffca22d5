#!/bin/sh
test_description='prof-emit-callgrind, judged by callgrind_annotate'
. "$(dirname "$0")/lib.sh"

have callgrind_annotate ANNOTATE

# agrees FILE [METRIC [EVENT]]: callgrind_annotate shows what prof-topcall does, direct or piped.
agrees() {
	prof-emit-callgrind "$1" >out.cg &&
		prof-decode "$1" >decoded &&
		prof-emit-callgrind <decoded >piped.cg &&
		test_cmp out.cg piped.cg &&
		prof-topcall -n 0 --format tsv ${2:+--metric "$2"} "$1" >top.tsv &&
		prof-topcall -n 0 --by name --format tsv ${2:+--metric "$2"} "$1" >names.tsv &&
		event=${3:-${2:-$(sed -n 's/^events: \([^ ]*\).*/\1/p' out.cg)}} &&
		perl "$ROOT/t/tools/check-callgrind.pl" out.cg "$event" names.tsv top.tsv
}

test_expect_success 'positions, objects, compression, the root and recursion' '
	stream >small <<-\EOF &&
	sample|-|-|5|cpu:ns|main;f;f|+n:count=1|m.c,3,/app,0x10;f.c,8,/lib,0x20,7;f.c,9,/lib,0x24,7
	sample|-|-|2|cpu:ns|main|-|m.c,4,/app,0x14
	EOF
	prof-emit-callgrind small | grep -v -e "^creator" -e "^\$" >actual &&
	tr "|" "\n" >expect <<-EOF &&
	# callgrind format|version: 1|desc: Call counts: not measured|positions: instr line
	event: cpu : cpu (ns)|event: n : n (count)|events: cpu n|summary: 7 1
	ob=(1) ???|fl=(1) ???|fn=(1) (root)
	# not a call|cob=(2) /app|cfi=(2) m.c|cfn=(2) main|calls=1 0x0 0|0x0 0 7 1
	ob=(2)|fl=(2)|fn=(2)
	cob=(3) /lib|cfi=(3) f.c|cfn=(3) f|calls=1 0x0 7|0x10 3 5 1|0x14 4 2
	ob=(3)|fl=(3)|fn=(3)|cfn=(4) f'\''2|calls=1 0x0 7|0x20 8 5 1
	fn=(4)|0x24 9 5 1|totals: 7 1
	EOF
	test_cmp expect actual
'
test_expect_success ANNOTATE 'stacks: recursion, cut stacks and cost without a stack' '
	printf "%s\n" "main;f;g;f;g;f 5" "f 10" "main;g 3" "main 1" " 4" "(root);main 2" >in.folded &&
	sed \$d in.folded >plain.folded &&
	agrees plain.folded &&
	prof-topcall --format tsv in.folded >expect &&
	prof-emit-callgrind in.folded >out.cg &&
	prof-topcall --format tsv out.cg >actual &&
	cut -f1,4 expect | sort >expect.self &&
	cut -f1,4 actual | sort >actual.self &&
	test_cmp expect.self actual.self
'
test_expect_success ANNOTATE 'spans: costs, and true call counts' '
	stream >spans <<-\EOF &&
	enter|0|1/1/a|-|-|main
	enter|10|1/1/a|-|-|f
	enter|15|1/1/a|-|-|f
	leave|18|1/1/a|-|-|f
	leave|30|1/1/a|-|-|f
	enter|40|1/1/a|-|-|f
	leave|45|1/1/a|-|-|f
	leave|100|1/1/a|-|-|main
	EOF
	agrees spans &&
	prof-topcall --format tsv out.cg >actual &&
	grep "^25.25.3.f\$" actual
'
test_expect_success ANNOTATE 'arcs: cycles, inlined files and an uncalled start; they read back alike' '
	tr "|" "\n" >graph <<-\EOF &&
	events: n|fl=m.c|fn=main|1 1|cfn=a|calls=1 1|2 30
	fn=a|3 10|cfn=b|calls=4 1|4 45|cfn=a|calls=2 1|5 6|fi=inline.h|6 5
	fl=m.c|fn=b|7 22|cfn=a|calls=3 1|8 23
	fl=other.c|fn=start|1 2
	EOF
	agrees graph &&
	prof-topcall -n 0 --format tsv out.cg >actual &&
	test_cmp top.tsv actual
'
test_expect_success ANNOTATE 'stacks and arcs together' '
	printf "%s\n" "main;a;a 3" "b 4" | prof-decode >mixed &&
	prof-decode graph | sed "s/n:count/samples:count/" >>mixed &&
	agrees mixed
'
while read -r file metric event; do
	test_expect_success SHARED,ANNOTATE "$file $metric" 'agrees "$CORPUS/$file" $metric $event' </dev/null
done <<-\EOF
	callgrind/jruby.out
	callgrind/python-lsprof.out.gz
	callgrind/valgrind-3.21-rust.out D1mr
	callgrind/valgrind-3.3-cxx.out.gz
	callgrind/xdebug-memory.out.gz
	perf-script/firefox.txt.gz cycles:uppp cycles_uppp
	perf-script/inlined-frames.txt.gz
	folded/py-spy.folded.gz
	pprof/go-heap.pb.gz inuse_objects
	pprof/node-wall.pb
	pprof/go-unnamed-metric.pb.gz
EOF

# comes_back FILE: the self and total costs are those of the stacks, however often it is rewritten.
comes_back() {
	prof-topcall -n 0 --format tsv "$1" >stacks.tsv &&
		cut -f1,2,4 stacks.tsv >expect &&
		test_line_count -gt 2 expect &&
		prof-emit-callgrind "$1" >once.cg &&
		prof-decode once.cg >decoded &&
		prof-emit-callgrind <decoded >twice.cg &&
		for file in once.cg decoded twice.cg; do
			prof-topcall -n 0 --format tsv "$file" | cut -f1,2,4 >actual &&
				test_cmp expect actual || return 1
		done
}
test_expect_success ANNOTATE 'totals survive the round trip under any recursion' '
	for seed in $(seq 20); do
		awk "BEGIN { srand($seed); for (i = 0; i < 4 * $seed; i++) { s = \"\"
			for (d = 1 + int(rand() * 9); d; d--) s = s \";\" substr(\"abcdef\", 1 + int(rand() * 6), 1)
			print substr(s, 2), 1 + int(rand() * 100) } }" >random &&
		comes_back random &&
		perl "$ROOT/t/tools/check-callgrind.pl" once.cg samples stacks.tsv &&
		perl "$ROOT/t/tools/check-callgrind.pl" twice.cg samples stacks.tsv || return 1
	done
'
test_expect_success SHARED 'so they do for real profiles' '
	comes_back "$CASES/faults/mutual-recursion.folded" &&
	grep "^110.120.a\$" actual &&
	comes_back "$CORPUS/folded/py-spy-deep.folded.gz" &&
	comes_back "$CORPUS/perf-script/firefox.txt.gz" &&
	comes_back "$CORPUS/pprof/go-cpu-labels.pb.gz"
'
test_expect_success 'events have names that KCachegrind takes whole, and the metrics come back' '
	echo "sample|-|-|5|cpu-clock:ns|f|+cpu/clock.u:count=2;+cpu_clock:count=3" | stream >in &&
	prof-emit-callgrind in >out.cg &&
	grep "^events: cpu_clock cpu_clock_u cpu_clock_2\$" out.cg &&
	grep "^event: cpu_clock : cpu-clock (ns)\$" out.cg &&
	prof-decode out.cg >decoded &&
	grep "5.cpu-clock:ns.f.graph:=true;+cpu/clock.u:count=2;+cpu_clock:count=3" decoded
'
test_expect_success 'odd names stay one line of text, and come back' '
	printf "sample\t-\t-\t1\tmy metric:km/h\t%s\n" "(1) x" "\\x20lead" "a\\x0afn=b" "go'\''2" "???" >odd &&
	prof-emit-callgrind odd >out.cg &&
	test "$(grep -c "^fn=" out.cg)" = 6 &&
	grep "^events: my_metric\$" out.cg &&
	prof-topcall --format tsv -m "my metric:km/h" odd >expect &&
	prof-topcall --format tsv -m "my metric:km/h" out.cg >actual &&
	test_cmp expect actual
'
test_expect_success 'fractions are carried, so that small costs do not vanish' '
	awk "BEGIN { for (i = 0; i < 100; i++) print \"a 0.303\nr;b\" i, 0.6 }" >in &&
	prof-emit-callgrind in >out.cg 2>err &&
	grep "no fractions" err &&
	grep "^totals: 90\$" out.cg &&
	prof-topcall -n 1 --format tsv out.cg >actual &&
	grep "^30.30.-.a\$" actual
'
test_expect_success 'negative costs get an event of their own' '
	printf "%s\n" "main;a 5" "main;b -3" >in &&
	prof-emit-callgrind in >out.cg 2>err &&
	grep "no negative cost" err &&
	grep "^events: samples_plus samples_minus\$" out.cg &&
	grep "^totals: 5 3\$" out.cg &&
	test_expect_code 1 prof-emit-callgrind --strict in
'
test_expect_success ANNOTATE '--per-thread: true values, also for a thread that never ran' '
	stream >threads <<-\EOF &&
	meta|-|1/12/idle|-|-|thread
	sample|-|1/11/b|5|cpu:ns|main;f|+n:count=1
	sample|-|1/9/a|3|cpu:ns|main;g|+n:count=1
	sample|-|1/9/renamed|4|cpu:ns|main;f|+n:count=1
	EOF
	prof-emit-callgrind --per-thread threads >out.cg &&
	grep "^events: cpu n thread_9 thread_11 thread_12\$" out.cg &&
	grep "^totals: 12 3 7 5 0\$" out.cg &&
	grep "^sample.*1/9/" threads | prof-topcall --format tsv >top.tsv &&
	perl "$ROOT/t/tools/check-callgrind.pl" out.cg thread_9 top.tsv &&
	prof-emit-callgrind --per-thread --metric n threads >out.cg &&
	grep "^totals: 3 2 1 0\$" out.cg
'
test_expect_success '--per-thread: beyond 200 events the cheapest threads share one' '
	awk "BEGIN { for (i = 1; i <= 10000; i++) printf \"sample\t-\t1/%d/\t%d\tn:count\tmain\n\", i, i }" >in &&
	prof-emit-callgrind --per-thread in >out.cg 2>err &&
	grep "9802 threads share" err &&
	awk "/^events:/ { print NF - 1, \$3, \$NF } /^totals:/ { print \$2, \$3, \$NF }" out.cg >actual &&
	printf "%s\n" "200 thread_9803 thread_other" "50005000 9803 48044503" >expect &&
	test_cmp expect actual
'
test_expect_success 'a stack 5000 deep in one function' '
	awk "BEGIN { for (i = 1; i < 5000; i++) printf \"f;\"; print \"f 3\" }" >in &&
	prof-emit-callgrind in >out.cg &&
	grep "f.5000\$" out.cg
'
test_expect_success 'an empty stream gives a valid file, and too large a sum none' '
	prof-emit-callgrind "$NO_RECORDS" >out.cg &&
	grep "^totals: 0\$" out.cg &&
	prof-topcall --strict out.cg &&
	printf "%s 9223372036854775807\n" a b >in &&
	fails_with "does not fit in 64 bits" prof-emit-callgrind in
'
test_done
