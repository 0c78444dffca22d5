#!/bin/sh
test_description='prof-busy measures unions of spans, and their overlap'
. "$(dirname "$0")/lib.sh"
Q=$CASES/questions

# says ARGUMENT...: prof-busy gives the rows on standard input.
says() {
	{ echo 'extent|busy|idle|matched|overlap|name' && cat; } | stream >expect &&
		prof-busy --format tsv "$@" >actual &&
		test_cmp expect actual
}

stream >gpu <<'EOF'
enter|0|0/7/compute|-|-|gemm
leave|40|0/7/compute|-|-|gemm
enter|70|0/7/compute|-|-|relu
leave|100|0/7/compute|-|-|relu
enter|30|0/10/copy|-|-|nccl
enter|32|0/10/copy|-|-|inner
leave|38|0/10/copy|-|-|inner
leave|50|0/10/copy|-|-|nccl
enter|45|0/9/copy|-|-|nccl
leave|55|0/9/copy|-|-|nccl
enter|5|1/1/host|-|-|step
enter|10|1/1/host|-|-|nccl_launch
leave|20|1/1/host|-|-|nccl_launch
leave|25|1/1/host|-|-|step
mark|500|1/1/host|-|-|late
EOF

test_expect_success 'a row for each thread, in the order of their ids' '
	says gpu <<-EOF
	100|70|30|-|-|0/7/compute
	10|10|0|-|-|0/9/copy
	20|20|0|-|-|0/10/copy
	20|20|0|-|-|1/1/host
	EOF
'
test_expect_success 'neither a parent, a child nor another match is overlap' '
	says --overlap ^nccl gpu <<-EOF &&
	100|85|15|25|10|0
	20|20|0|10|0|1/host
	EOF
	echo "100|85|15|35|20|input 1" | says --overlap ^nccl --by input gpu
'
test_expect_success 'a thread includes its lanes' '
	sed "s,0/10/copy,0/7~1/compute," gpu | grep /compute >lanes &&
	echo "100|80|20|20|10|0/7/compute" | says --by thread --overlap ^nccl lanes 2>err &&
	test_must_be_empty err
'
test_expect_success 'an overlap that could only be 0 gets a note' '
	prof-busy --by thread --overlap ^nccl gpu 2>err && grep "give --by process" err &&
	prof-busy --overlap absent gpu 2>err && grep "matches nothing" err
'
test_expect_success 'inputs stay apart, also without threads, and pieces join' '
	printf "enter|%s|-|-|-|f\nleave|%s|-|-|-|f\n" 0 10 | stream >a &&
	printf "enter|%s|-|-|-|f\nleave|%s|-|-|-|f\n" 50.5 70 | stream >b &&
	says a b <<-EOF &&
	10|10|0|-|-|(no thread) (a)
	19.5|19.5|0|-|-|(no thread) (b)
	EOF
	prof-split --every 33ns -o piece.prof gpu >pieces &&
	prof-busy --by input --overlap ^nccl --format tsv gpu | cut -f1-5 >expect &&
	xargs prof-busy --by input --overlap ^nccl --format tsv <pieces | cut -f1-5 >actual &&
	test_cmp expect actual
'
test_expect_success 'people get shares, and programs every format' '
	prof-busy --overlap ^nccl gpu | grep -x "100 ns *85 ns *85.0% *15 ns *25 ns *10 ns *40.0% *0" &&
	prof-busy gpu | head -n 1 | grep -x "extent *busy *busy% *idle *name" &&
	prof-busy -o busy.json gpu &&
	jq -e ".unit == \"ns\" and .rows[0].idle == 30 and .rows[0].overlap == null" busy.json
'
test_expect_success 'input without spans is refused, also among others' '
	fails_with "the input has no spans: record a trace" prof-busy "$DATA/examples/perf.script" &&
	fails_with "the input has no spans" prof-busy "$NO_RECORDS" &&
	fails_with "cpu.pb.gz has no spans: record a trace" prof-busy gpu "$DATA/examples/cpu.pb.gz"
'
test_expect_success 'a span that is still open is repaired, and said to be' '
	grep -v "^leave.25" gpu | grep host >open &&
	echo "495|495|0|-|-|1/1/host" | says open 2>err && grep "still open" err &&
	fails_with "still open" prof-busy --strict open
'
test_expect_success 'random traces give what a count of nanoseconds does' '
	for seed in 1 2 3 4 5 6; do
		perl "$ROOT/t/tools/random-trace.pl" $seed >whole &&
		prof-filter --ignore "[cd]" whole | grep -v "^#\|^meta" | sed "s,1/2/worker,1/1~1/main," >gaps &&
		for by in thread process input; do
			python3 "$ROOT/t/tools/by-ticks.py" busy $by "^a" <gaps >expect &&
			prof-busy --by $by --overlap "^a" --format tsv gaps | sed 1d | cut -f1-5 | LC_ALL=C sort >actual &&
			test_cmp expect actual || return 1
		done
	done &&
	awk "\$3 == 0 || \$5 == 0 { exit 1 }" expect
'
test_expect_success 'more than the memory for sorting gives the same' '
	awk -v OFS="\t" "BEGIN { for (t = 0; t < 2; t++) for (i = 0; i < 50000; i++) {
		print \"enter\", 10 * i + 3 * t, \"1/\" t \"/\", \"-\", \"-\", \"f\" t
		print \"leave\", 10 * i + 3 * t + 5, \"1/\" t \"/\", \"-\", \"-\", \"f\" t } }" >many &&
	prof-emit-chrome many -o many.json &&
	echo "499998|400000|99998|250000|100000|1" | says --overlap f1 --sort-memory 64KiB many.json
'

# kernels CATEGORIES ARGUMENT...: the two ranks give these rows, in microseconds, direct and piped.
kernels() {
	categories=$1 && shift &&
		awk -F'|' -v OFS='|' '{ for (i = 1; i < 6; i++) if ($i != "-") $i = $i "000" } 1' >rows &&
		prof-filter --attr "cat=^($categories)\$" "$Q"/training-rank-?.json.gz >chosen &&
		says --by input "$@" <rows chosen &&
		prof-decode "$Q"/training-rank-?.json.gz | prof-filter --attr "cat=^($categories)\$" |
		prof-busy --format tsv --by input "$@" >piped &&
		test_cmp expect piped
}

test_expect_success SHARED 'the idle time of two GPUs' '
	kernels "kernel|gpu_memcpy|gpu_memset" <<-EOF
	1222847|547656|675191|-|-|rank 0
	1231186|580050|651136|-|-|rank 1
	EOF
'
test_expect_success SHARED 'their communication beside computation' '
	kernels kernel --overlap ^nccl <<-EOF &&
	1222818|547303|675515|396199|59216|rank 0
	1231182|575496|655686|379053|75530|rank 1
	EOF
	prof-busy --overlap ^nccl --format tsv "$Q"/training-rank-?.json.gz >direct &&
	grep "^1222847000.547656000.675191000.396199000.*(rank 0)" direct &&
	grep "^1231186000.580050000.651136000.379053000.*(rank 1)" direct
'
test_expect_success SHARED 'three ranks in MPI, and outside it' '
	says --overlap ^MPI_ "$Q/three-ranks" <<-EOF &&
	100000|100000|0|57000|0|0/rank 0
	100000|100000|0|36000|0|1/rank 1
	100000|100000|0|80000|0|2/rank 2
	EOF
	prof-filter --ignore ^MPI_ "$Q/three-ranks" >computing &&
	echo "100000|94000|6000|-|-|$Q/three-ranks" | says --by input computing
'
test_done
