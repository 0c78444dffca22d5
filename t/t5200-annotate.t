#!/bin/sh
test_description='prof-annotate, on profiles that hold all it needs, and on source files'
. "$(dirname "$0")/lib.sh"

awk -v OFS='\t' 'BEGIN {
	cost[3] = 1; cost[10] = 600; cost[11] = 397; cost[19] = 2
	print "#prof-stream 1"
	for (i = 1; i <= 20; i++)
		print "sample", "-", "-", cost[i] + 0, "cpu:ms", "hot", \
			"asm=\\x09op\\x09" i (i == 17 ? ";+miss:count=4" : ""), sprintf(",,,0x%x", 256 + i)
	print "sample", "-", "-", 1000, "cpu:ms", "-"
	print "sample", "-", "-", 5, "cpu:ms", "cold", "+miss:count=12;asm=ret", ",,,0x200"
}' >code

test_expect_success 'cold stretches are left out with their cost, and every metric makes rows hot' '
	cat >expect <<-\EOF &&
	Total cpu: 2.00 s
	Total miss: 16

	hot
	cpu 1.00 s (49.9%), miss 4 (25.0%)
	 self%      cpu  miss  address
	  0.1%  1.00 ms            ...  8 instructions
	                         0x109  op      9
	 60.0%   600 ms          0x10a  op      10
	 39.7%   397 ms          0x10b  op      11
	                         0x10c  op      12
	                           ...  3 instructions
	                         0x110  op      16
	                    4    0x111  op      17
	                         0x112  op      18
	  0.2%  2.00 ms            ...  2 instructions

	... and 1 more; -n 0 shows all
	EOF
	prof-annotate -n 1 -C 1 code >actual &&
	test_cmp expect actual
'
test_expect_success '--min-share and --all show more' '
	prof-annotate -C 0 --min-share 0.15% code >actual &&
	grep "op  *19" actual &&
	! grep "op  *3" actual &&
	prof-annotate --all code >actual &&
	test $(grep -c " op " actual) = 20
'
test_expect_success '--metric ranks, --function selects, and TSV has every row' '
	stream >expect <<-\EOF &&
	function|module|address|miss:count|cpu:ms|text
	cold|-|0x200|12|5|ret
	EOF
	prof-annotate --format tsv -n 1 --metric miss code >actual &&
	test_cmp expect actual &&
	prof-annotate --format tsv --function "^h" code >actual &&
	test_line_count = 21 actual &&
	prof-annotate --function cold code >actual &&
	grep -x "cpu 5.00 ms (0.2%), miss 12 (75.0%)" actual
'
test_expect_success 'a metric or function that is not there is an error' '
	fails_with "no metric .wall.; the input has cpu, miss" prof-annotate -m wall code &&
	fails_with "no function with self cost matches .tepid." prof-annotate --function tepid code
'
test_expect_success 'a profile without sites gives its functions and says why no more' '
	echo "a;b 3" | prof-annotate >actual 2>err &&
	grep -x "samples 3 (100.0%)" actual &&
	grep "has no addresses" err &&
	prof-annotate "$NO_RECORDS" >actual &&
	test ! -s actual
'

mkdir -p tree/src
seq 40 | sed 's/^/\tline /' >tree/src/a.c
stream >lines <<\EOF
#prof-stream 1
sample|-|-|5|n:count|main;f|-|/build/src/a.c,35,,,30;/build/src/a.c,12,,,2
sample|-|-|3|n:count|main;f;f;f|-|/build/src/a.c,35,,,30;/build/src/a.c,13,,0x1,2;/build/src/a.c,13,,0x2,2;/build/src/a.c,12,,,2
sample|-|-|2|n:count|main;f;g|-|/build/src/a.c,36,,,30;/build/src/a.c,20,,,2;/usr/g.h,7,,,,i
sample|-|-|1|n:count|main;f|-|/build/src/a.c,36,,,30;
EOF

test_expect_success 'by line: self and total cost, with recursion counted once' '
	cat >expect <<-\EOF &&
	Total n: 11

	f
	n 9 (81.8%), total 11 (100.0%)
	 self%  n  total  line
	 11.1%  1      1     -  (no line)
	tree/src/a.c:
	                     2          line 2
	                   ...  8 lines
	                    11          line 11
	 88.9%  8      8    12          line 12
	               3    13          line 13
	                    14          line 14
	                   ...  4 lines
	                    19          line 19
	               2    20          line 20
	                    21          line 21

	g
	n 2 (18.2%), total 2 (18.2%)
	 self%  n  total  line
	/usr/g.h:
	100.0%  2      2     7
	EOF
	prof-annotate -C 1 --source-root tree lines >actual 2>err &&
	test_cmp expect actual &&
	grep "some source files were not found" err &&
	prof-annotate -C 1 --prefix-map /bui=none --prefix-map /=none --prefix-map /build/=tree lines >actual &&
	test_cmp expect actual
'
test_expect_success 'lines are the default without instructions, and a caller can be named' '
	stream >expect <<-\EOF &&
	function|file|line|n:count|total|text
	main|/build/src/a.c|35|0|8|-
	main|/build/src/a.c|36|0|3|-
	EOF
	prof-annotate --format tsv --function main lines >actual &&
	test_cmp expect actual
'

# annotate_file PATH LINE [OPTION...]: the text shown for one sample there.
annotate_file() {
	printf '#prof-stream 1\nsample\t-\t-\t1\tn:count\tf\t-\t%s,%s\n' "$1" "$2" >one &&
		shift 2 &&
		prof-annotate -C 0 --format tsv "$@" one >out 2>err &&
		sed 1d out | cut -f6
}

test_expect_success 'only source code is shown, whatever the profile or a link calls it' '
	mkdir -p include/c++ &&
	for file in .env .keys.py id_rsa app.env settings.json vars.sh code.c Code.F90 include/c++/vector; do
		echo content >$file || return 1
	done &&
	echo "#!/bin/sh" >script &&
	printf "content\0\n" >binary.c &&
	ln -s .env link.c &&
	ln -s /proc/version version.c &&
	ln -s /dev/zero zero.c &&
	ln -s code.c alias &&
	mkfifo pipe.c &&
	for file in code.c "file://$PWD/code.c" Code.F90 include/c++/vector alias; do
		test "$(annotate_file "$file" 1)" = content &&
		test_must_be_empty err || return 1
	done &&
	test "$(annotate_file script 1)" = "#!/bin/sh" &&
	for file in .env .keys.py id_rsa app.env settings.json vars.sh binary.c link.c /proc/self/cwd/.env; do
		test "$(annotate_file $file 1)" = - &&
		grep "$file is not shown: it is not source code" err || return 1
	done &&
	for file in pipe.c zero.c version.c /proc/self/environ /dev/stdin; do
		test "$(annotate_file $file 1 <.env)" = - || return 1
	done &&
	printf "events: Ir\nfl=.env\nfn=f\n1 5\n" >callgrind.out &&
	prof-annotate callgrind.out >actual &&
	grep "^.env:" actual &&
	! grep content actual
'
test_expect_success 'source is never read from outside the directories that were given' '
	mkdir tree2 &&
	echo content >tree2/near.c &&
	ln -s ../code.c tree/out.c &&
	ln -s .. tree/up &&
	ln -s src/a.c tree/in.c &&
	ln -s tree linked &&
	for options in "--source-root tree" "--prefix-map /p=tree" "--prefix-map /p=tree --source-root tree"; do
		for file in /p/../code.c /p/src/../../code.c /p/../tree2/near.c /p/out.c /p/up/code.c; do
			test "$(annotate_file $file 1 $options)" = - || return 1
		done &&
		grep "is not shown: it lies outside" err &&
		for file in /p/in.c /p/src/../src/a.c; do
			annotate_file $file 1 $options | grep "line 1$" || return 1
		done || return 1
	done &&
	test "$(annotate_file "$PWD/code.c" 1 --source-root tree)" = - &&
	annotate_file /p/src/a.c 1 --source-root linked | grep "line 1$"
'
test_expect_success 'a file that is too short is not used, and an input without lines is refused' '
	test "$(annotate_file code.c 2)" = - &&
	grep "code.c is too short" err &&
	fails_with "no record has a line.*--by instruction" prof-annotate --by line code
'
test_expect_success 'control bytes in names, instructions and source do not reach the terminal' '
	printf "a\033[2Jb\r\n" >escape.c &&
	stream >in <<-\EOF &&
	#prof-stream 1
	sample|-|-|1|n\x1b:count|f\x1b|asm=\x1b\x0a|escape.c,1,m\x1b,0x1
	EOF
	prof-annotate in >actual &&
	prof-annotate --by line in >>actual &&
	grep -F "a\x1b[2Jb" actual &&
	test $(tr -cd "\033\r" <actual | wc -c) = 0
'
test_expect_success SHARED 'for every kind of input, rows add up to the self cost that prof-topcall gives' '
	for file in pprof/go-heap.pb.gz callgrind/valgrind-3.5-instr-jumps.out.gz \
		cpuprofile/node.cpuprofile.gz speedscope/py-spy.json speedscope/pyinstrument.json; do
		prof-topcall -n 0 --format tsv "$CORPUS/$file" >top &&
		awk -F"\t" "NR > 1 && \$1 != 0 && \$4 != \"(no stack)\" { print \$4, \$1 }" top | sort >expect &&
		prof-annotate --by line -n 0 --format tsv "$CORPUS/$file" >direct &&
		prof-decode "$CORPUS/$file" | prof-annotate --by line -n 0 --format tsv >piped &&
		test_cmp direct piped &&
		awk -F"\t" "NR > 1 { s[\$1] += \$4 } END { for (f in s) printf \"%s %.0f\n\", f, s[f] }" direct |
			sort >actual &&
		test -s expect &&
		test_cmp expect actual || return 1
	done
'
test_expect_success SHARED 'the callers in a recording count where another input has lines' '
	echo "sample|-|-|1|cycles:count|f|-|f.c,3" | stream >lined &&
	prof-decode "$CORPUS/perf-data/callgraph.data" >recording &&
	prof-annotate --function . recording lined >expect &&
	grep "^cycles .*, total " expect &&
	prof-annotate --function . "$CORPUS/perf-data/callgraph.data" lined >actual &&
	test_cmp expect actual &&
	prof-annotate recording >expect &&
	grep "^Total cycles" expect &&
	prof-annotate "$CORPUS/perf-data/callgraph.data" >actual &&
	test_cmp expect actual
'

test_done
