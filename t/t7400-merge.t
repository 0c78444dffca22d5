#!/bin/sh
test_description='prof-merge sums profiles and joins timelines'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-surgery.sh"

test_expect_success 'setup' '
	stream >one <<-\EOF &&
	meta|-|-|-|-|metric|name=samples;unit=count
	meta|-|-|-|-|metric|name=cpu;unit=ms
	meta|-|-|-|-|period|value:=10;name=cpu;unit=ms
	meta|-|-|-|-|profile|start:=50;duration:=7
	meta|-|-|-|-|mapping|module=/z/app;start=0x1000;limit=0x2000;offset=0x0
	meta|-|-|-|-|mapping|module=/lib/c;start=0x7000;limit=0x8000;offset=0x0
	sample|5|1/1/t|1.5|cpu:ms|main;work|+samples:count=1;user=x;n:=1
	sample|6|1/2/u|2|cpu:ms|main|+samples:count=2;user=y
	EOF
	stream >two <<-\EOF &&
	meta|-|-|-|-|period|value:=5000;name=cpu;unit=us
	meta|-|-|-|-|profile|start:=20;duration:=3
	meta|-|-|-|-|mapping|module=/z/app;start=0x3000;limit=0x4000;offset=0x0
	sample|-|1/2/u|500|cpu:us|main;work|user=y
	sample|-|-|9|faults:count|main;map
	EOF
	stream >graph <<-\EOF
	sample|-|-|1|Ir:count|main|graph:=true
	arc|-|-|5|Ir:count|main;work|calls:=2
	EOF
'

test_expect_success 'equal stacks are summed in base units, under one description' '
	gives prof-merge one two <<-\EOF
	meta|-|-|-|-|metric|name=samples;unit=count;order:=0
	meta|-|-|-|-|metric|name=cpu;unit=ns;order:=1
	meta|-|-|-|-|period|name=cpu;unit=ns;value:=10000000
	meta|-|-|-|-|profile|start:=20;duration:=10
	meta|-|-|-|-|mapping|module=/z/app;start=0x3000;limit=0x4000;offset=0x0;order:=0
	meta|-|-|-|-|mapping|module=/lib/c;start=0x7000;limit=0x8000;offset=0x0;order:=1
	sample|-|-|2000000|cpu:ns|main|+samples:count=2
	sample|-|-|-|-|main;map|+faults:count=9
	sample|-|-|2000000|cpu:ns|main;work|+samples:count=1
	EOF
'

test_expect_success 'arcs add their calls, and --scale scales both' '
	gives prof-merge --scale 1/2 graph graph graph <<-\EOF
	sample|-|-|1.5|Ir:count|main|graph:=true
	arc|-|-|7.5|Ir:count|main;work|calls:=3
	EOF
'

test_expect_success '--keep' '
	grep -h "main;work" two one one >in &&
	gives prof-merge --keep thread,attr:user in <<-\EOF &&
	sample|-|1/1/t|3000000|cpu:ns|main;work|+samples:count=2;user=x
	sample|-|1/2/u|500000|cpu:ns|main;work|user=y
	EOF
	gives prof-merge --keep process in <<-\EOF &&
	sample|-|1//|3500000|cpu:ns|main;work|+samples:count=2
	EOF
	prof-merge --keep attrs in >out &&
	grep "user=x;n:=1" out &&
	test_expect_code 2 prof-merge --keep threads in
'

test_expect_success 'labels stay, and the attrs of single events do not' '
	stream >labelled <<-\EOF &&
	sample|-|-|1|n:count|f|api=a;size:=8;size.unit=bytes
	sample|-|-|2|n:count|f|api=b
	sample|-|1/1/|4|n:count|f|cpu:=1
	sample|5|-|8|n:count|f|cpu:=2
	EOF
	gives prof-merge labelled labelled <<-\EOF &&
	sample|-|-|24|n:count|f
	sample|-|-|2|n:count|f|api=a;size:=8;size.unit=bytes
	sample|-|-|4|n:count|f|api=b
	EOF
	gives prof-merge --keep attr:size labelled <<-\EOF
	sample|-|-|14|n:count|f
	sample|-|-|1|n:count|f|size:=8;size.unit=bytes
	EOF
'

test_expect_success 'the name of the output chooses its format' '
	for pair in pprof:m.pb.gz pprof:m.pprof callgrind:callgrind.out.m folded:m.folded chrome:m.json; do
		format=${pair%:*} file=${pair#*:} options= input=labelled &&
		if test $format = chrome; then options=--timeline input=$DATA/examples/trace.json; fi &&
		prof-merge $options -o $file "$input" &&
		prof-merge $options "$input" | prof-emit-$format >expect &&
		cmp expect $file &&
		prof-decode $file >decoded &&
		grep "format.name=$format\$" decoded || return 1
	done &&
	test_expect_code 2 prof-merge -o sums.json "$DATA/examples/trace.json" 2>err &&
	grep "needs --timeline" err
'

test_expect_success '--no-sites goes by names' '
	printf "sample|-|-|1|n:count|f|-|f.c,%s\n" 1 2 | stream >in &&
	gives prof-merge in <in &&
	echo "sample|-|-|2|n:count|f" | gives prof-merge --no-sites in
'

test_expect_success 'units that cannot be added, and overflow, are errors' '
	echo "sample|-|-|1|cpu:bytes|f" | stream >bytes &&
	fails_with "bytes:1: .*cannot be added" prof-merge -o out one bytes &&
	echo "sample|-|-|9223372036854775807|n:count|f" | stream >huge &&
	fails_with "64 bits" prof-merge -o out huge huge &&
	fails_with "64 bits" prof-merge -o out --scale 2 huge
'

test_expect_success '--files-from reads a list as people save it, but not an empty one' '
	prof-merge one two >expect &&
	printf "\357\273\277one\r\n\r\ntwo" | prof-merge --files-from - >actual &&
	test_cmp expect actual &&
	: >empty &&
	fails_with "empty: the list names no files" prof-merge --files-from empty -o out
'

test_expect_success 'inputs with one pid never close the spans of each other' '
	printf "%s\n" "enter|0|1/1/|-|-|a" "mark|5|1/1/|-|-|m" | stream >opens &&
	printf "%s\n" "enter|7|1/1/|-|-|b" "leave|9|1/1/|2|time:ns|b" "leave|99|1/1/|-|-|a" | stream >closes &&
	printf "%s\n" "time:ns a 5" "time:ns b 2" >costs &&
	for program in prof-decode prof-calls prof-merge "prof-merge --timeline" "prof-rename --demangle" \
		"prof-filter --fold-recursion" "prof-filter --min-duration 1ns" "prof-cut --start +0" \
		"prof-cut --start 0"; do
		$program opens closes | sed s/+calls:count=1// >both &&
		costs_are prof-calls both <costs || return 1
	done &&
	prof-split --by thread -o piece opens closes &&
	costs_are prof-calls piece-0001-1-1 <costs
'

test_expect_success '--timeline gives each input its own processes' '
	stream >rank <<-\EOF &&
	meta|-|7//|-|-|process|name=python
	mark|1|7/7/main|-|-|m
	mark|2|-|-|-|m
	EOF
	cp rank next &&
	gives prof-merge --timeline rank next <<-\EOF &&
	mark|1|7/7/main|-|-|m|@input=rank
	mark|2|-|-|-|m|@input=rank
	meta|-|7//|-|-|process|@input=rank;name=python (rank)
	mark|1|10000001/7/main|-|-|m|@input=next
	mark|2|10000002//|-|-|m|@input=next
	meta|-|10000001//|-|-|process|@input=next;name=python (next, pid 7)
	meta|-|10000002//|-|-|process|@input=next;name=(next)
	EOF
	test_expect_code 2 prof-merge --timeline --scale 2 rank
'

# merges_alike OPTIONS FILE...: a shuffled merge of merges equals the merge of all.
merges_alike() {
	options=$1 && shift
	# shellcheck disable=SC2086 # a list of options
	prof-merge $options "$@" >expect &&
		grep -q ^sample expect &&
		printf '%s\n' "$@" | perl -MList::Util=shuffle -e "srand $seed; print shuffle <>" >list &&
		rm -f group.* && split -l $((1 + seed % 3)) list group. &&
		for group in group.*; do
			prof-merge $options --files-from "$group" -o "$group.merged" || return 1
		done &&
		prof-merge $options group.*.merged >actual &&
		test_cmp expect actual
}

merges_in_any_grouping() {
	merges_alike "" one two graph trace trace.1 &&
		merges_alike "" one two graph one &&
		merges_alike "--keep thread,attr:cat" one two trace trace.1 &&
		prof-merge trace one >merged &&
		self_costs merged | grep -E '^(time|ops)' >actual &&
		self_costs trace | grep -E '^(time|ops)' >expect &&
		test_cmp expect actual
}

test_expect_success 'any order and grouping gives the same bytes' '
	for_seeds 6 merges_in_any_grouping
'

test_expect_success SHARED 'so it does for a mix of real formats' '
	for seed in 1 2; do
		merges_alike "" "$CORPUS"/pprof/go-heap*.pb.gz "$CORPUS/pprof/go-cpu-labels.pb.gz" \
			"$CORPUS/perf-script/two-events-no-period.txt" "$CORPUS/folded/fractional.folded" \
			"$CORPUS/callgrind/valgrind-3.21-rust.out" "$CORPUS/chrome/viztracer.json" \
			"$CORPUS/otf2/mpi-ping-pong-papi" "$CORPUS/lnt/fib2-v2.lntprof" \
			"$CORPUS/perf-data/group.data" || return 1
	done
'

test_expect_success SHARED 'the shards of an OTF2 archive merge to the whole' '
	for archive in mpi-ping-pong-papi mpi-openmp-cuda mpi-stencil-on-off; do
		for options in "" "--keep thread"; do
			prof-merge $options "$CORPUS/otf2/$archive" >expect &&
			grep -q "^sample.*MPI_" expect &&
			for k in 1 2 3; do
				prof-merge $options --shard $k/3 "$CORPUS/otf2/$archive" >shard.$k || return 1
			done &&
			prof-merge $options shard.3 shard.1 shard.2 >actual &&
			test_cmp expect actual || return 1
		done
	done
'

test_expect_success '--keep process keeps the names of processes, and not those of threads' '
	prof-merge --keep process "$DATA/examples/trace.json" >out &&
	grep "process	name=server" out &&
	! grep thread_name out
'

test_done
