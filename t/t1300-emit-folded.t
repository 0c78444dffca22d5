#!/bin/sh
test_description='prof-emit-folded sums stacks, and estimates them from arcs'
. "$(dirname "$0")/lib.sh"

test_expect_success 'equal stacks are summed and sorted' '
	stream >in <<-\EOF &&
	sample|-|1/1/one|1.5|n:count|main;b|-|m.c,1;
	sample|-|1/2/two|2|n:count|main;b|-|m.c,2;
	sample|-|1/1/one|4|n:count|main
	sample|-|1/1/one|5|n:count|main;a\x3bz\x0a
	sample|-|1/1/one|6|n:count|-
	sample|-|1/1/one|0|n:count|idle
	EOF
	printf "%s\n" "(no stack) 6" "main 4" "main;a:z\\x0a 5" "main;b 3.5" >expect &&
	prof-emit-folded in >actual 2>err &&
	test_cmp expect actual && test_must_be_empty err &&
	prof-emit-folded --per-thread in >actual &&
	grep -x "one;main;b 1.5" actual && grep -x "two;main;b 2" actual
'
test_expect_success 'a name is respelled in silence, unless it then equals another' '
	printf "sample\t-\t-\t1\tn:count\t%s\n" "a\\x3bz" "a:z" >clash &&
	fails_with "two names became one" prof-emit-folded --strict clash
'
test_expect_success 'the order is that of an independent sort' '
	awk "BEGIN { srand(1); for (i = 0; i < 20000; i++) { s = \"r\"
		for (d = int(rand() * 9); d; d--) s = s \";\" substr(\"abc\", 1 + int(rand() * 3), 1)
		printf \"sample\t-\t-\t1\tn:count\t%s\n\", s } }" >random &&
	cut -f 6 random | LC_ALL=C sort | uniq -c | awk "{ print \$2, \$1 }" >expect &&
	prof-emit-folded random >actual &&
	test_cmp expect actual
'
test_expect_success 'a callee is shared among its callers as the arcs say' '
	stream >arcs <<-\EOF &&
	sample|-|-|10|Ir:count|main|graph:=true
	sample|-|-|100|Ir:count|shared|graph:=true
	arc|-|-|30|Ir:count|main;a
	arc|-|-|70|Ir:count|main;b
	arc|-|-|30|Ir:count|a;shared
	arc|-|-|70|Ir:count|b;shared
	EOF
	printf "(estimated);main%s\n" " 10" ";a;shared 30" ";b;shared 70" >expect &&
	prof-emit-folded arcs >actual 2>err &&
	test_cmp expect actual && test_must_be_empty err
'
test_expect_success '--per-thread estimates each thread from its own calls' '
	stream >threads <<-\EOF &&
	sample|-|1/1/one|30|Ir:count|shared|graph:=true
	arc|-|1/1/one|30|Ir:count|a;shared
	sample|-|1/2/two|70|Ir:count|shared|graph:=true
	arc|-|1/2/two|70|Ir:count|b;shared
	EOF
	printf "%s\n" "one;(estimated);a;shared 30" "two;(estimated);b;shared 70" >expect &&
	prof-emit-folded --strict --per-thread threads >actual &&
	test_cmp expect actual
'
test_expect_success 'a dense graph with cycles gives few stacks and exact self costs' '
	awk "BEGIN { srand(2); OFS = \"\t\"; for (i = 0; i < 300; i++) {
		print \"sample\", \"-\", \"-\", int(rand() * 1e6 - 1e4) \".25\", \"Ir:count\", \"f\" i, \"graph:=true\"
		for (k = 0; k < 20; k++)
			print \"arc\", \"-\", \"-\", int(rand() * 1e6), \"Ir:count\", \"f\" i \";f\" int(rand() * 300) } }" >dense &&
	prof-emit-folded dense >dense.folded &&
	test_line_count -le 60000 dense.folded &&
	prof-topcall -n 0 --format tsv dense | cut -f 1,4 >expect &&
	prof-topcall -n 0 --format tsv dense.folded | grep -v "(estimated)" | cut -f 1,4 >actual &&
	test_line_count = 301 actual &&
	test_cmp expect actual
'
test_expect_success 'very many instructions are estimated by line' '
	awk "BEGIN { for (i = 1; i <= 210000; i++)
		printf \"sample\t-\t-\t1\tIr:count\tf\tgraph:=true\tf.c,%d,app,%d\n\", i % 3 + 1, i }" >many &&
	prof-emit-pprof many -o many.pb.gz 2>err && grep "summed by line" err &&
	prof-decode many.pb.gz | grep ^sample | cut -f 4 >actual &&
	printf "70000\n70000\n70000\n" | test_cmp - actual
'
test_expect_success 'spans and samples of one stack add up, whichever comes first' '
	stream >spans <<-\EOF &&
	enter|0|1/1/|-|-|main
	enter|1|1/1/|-|-|z
	leave|3|1/1/|-|-|z
	enter|3|1/1/|-|-|a
	leave|7|1/1/|-|-|a
	leave|8|1/1/|-|-|main
	EOF
	stream >samples <<-\EOF &&
	sample|-|-|10|time:ns|main;z
	sample|-|-|20|time:ns|main;m;n
	sample|-|-|40|time:ns
	EOF
	printf "%s\n" "(no stack) 40" "main 2" "main;a 4" "main;m;n 20" "main;z 12" >expect &&
	prof-emit-folded spans samples >actual && test_cmp expect actual &&
	prof-emit-folded samples spans >actual && test_cmp expect actual
'
test_done
