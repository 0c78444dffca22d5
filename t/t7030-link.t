#!/bin/sh
test_description='prof-link puts a span under its cause, and prof-cut follows it'
. "$(dirname "$0")/lib.sh"

ALEXNET=$CORPUS/chrome/kineto-cuda-alexnet.json.gz
RANK=$CASES/questions/training-rank
GPU=$DATA/examples/gpu.json

# stacks_are COMMAND...: its samples have the stacks and self costs on standard input.
stacks_are() {
	cat >expect && "$@" >out &&
		awk -F'\t' '$1 == "sample" { print $6, $4 }' out >actual && test_cmp expect actual
}

# kernel_totals STREAM: the time of the kernels under each function, in microseconds.
kernel_totals() {
	prof-filter --attr cat=kernel "$1" >kernels && prof-topcall -n 0 --format json kernels >top.json &&
		jq -r '.rows[] | select(.total > 0) | "\(.name) \(.total / 1000)"' top.json | sort
}

test_expect_success 'setup' '
	stream >in <<-\EOF
	enter|5|0/7/gpu|-|-|batch
	enter|30|0/7/gpu|-|-|kernel|+ops:count=1;job:=1
	mark|30|0/7/gpu|-|-|launched|flow=t:1;flow.role=end
	enter|31|0/7/gpu|-|-|inner|job:=1
	leave|33|0/7/gpu|2|time:ns|inner|job:=1
	leave|40|0/7/gpu|10|time:ns|kernel|+ops:count=8;job:=1;end.ok:=true
	mark|41|0/7/gpu|-|-|posted|flow=t:2;flow.role=end;flow.bind=next
	enter|45|0/7/gpu|-|-|task
	leave|50|0/7/gpu|5|time:ns|task
	leave|60|0/7/gpu|55|time:ns|batch
	sample|3|1/1/cpu|4|cpu:ns|main;poll
	enter|0|1/1/cpu|-|-|main|-|m.c,1
	enter|10|1/1/cpu|-|-|launch|job:=1|m.c,9
	mark|11|1/1/cpu|-|-|launch|flow=t:1;flow.role=start
	mark|12|1/1/cpu|-|-|post|flow=t:2;flow.role=start
	leave|15|1/1/cpu|5|time:ns|launch|job:=1|m.c,9
	leave|20|1/1/cpu|20|time:ns|main|-|m.c,1
	EOF
'
test_expect_success 'a linked call keeps all but its stack, and the rest is as from prof-calls' '
	stream >expect <<-\EOF &&
	sample|31|0/7/gpu|2|time:ns|main;launch;kernel;inner|total:=2;depth:=4;job:=1|m.c,1;-,9;;
	sample|30|0/7/gpu|8|time:ns|main;launch;kernel|+ops:count=7;total:=10;depth:=3;total.ops:=7;job:=1;end.ok:=true|m.c,1;-,9;
	sample|45|0/7/gpu|5|time:ns|main;launch;task|total:=5;depth:=3|m.c,1;-,9;
	EOF
	prof-calls in >calls && prof-link in >linked 2>err && test_must_be_empty err &&
	grep -v -x -F -f calls linked >actual && test_cmp expect actual &&
	test_line_count -eq "$(wc -l <calls)" linked
'
test_expect_success '--flow chooses by the name of either mark' '
	for name in "^post$" posted; do
		stacks_are prof-link --flow "$name" in <<-\EOF || return 1
		batch;kernel;inner 2
		batch;kernel 8
		main;launch;task 5
		batch 40
		main;poll 4
		main;launch 5
		main 15
		EOF
	done
'
test_expect_success '--key links to the earliest, and keeps the nesting of one value' '
	stacks_are prof-link --key job in <<-\EOF
	main;launch;kernel;inner 2
	main;launch;kernel 8
	batch;task 5
	batch 40
	main;poll 4
	main;launch 5
	main 15
	EOF
'
test_expect_success 'ids of two inputs stay apart, and those of two pieces meet' '
	sed "s/main/other/" in >other && prof-decode in other >both &&
	for options in "" "--key job"; do
		prof-link $options in other >direct && prof-link $options <both >piped && test_cmp direct piped &&
		grep -c -e "main;launch;kernel$TAB" -e "other;launch;kernel$TAB" direct >count &&
		test "$(cat count)" = 2 && grep -q "other;launch;kernel$TAB" direct || return 1
	done &&
	grep /gpu in >effects && grep /cpu in >causes &&
	prof-link effects causes >pieces && grep "main;launch;kernel$TAB" pieces
'
test_expect_success 'a cycle is broken at the span that began long before its cause' '
	stream >cycle <<-\EOF &&
	enter|10|1/2/|-|-|worker
	mark|10|1/2/|-|-|m|flow=t:go;flow.role=end
	mark|19|1/2/|-|-|m|flow=t:done;flow.role=start
	leave|20|1/2/|10|time:ns|worker
	enter|0|1/1/|-|-|main
	mark|5|1/1/|-|-|m|flow=t:go;flow.role=start
	mark|25|1/1/|-|-|m|flow=t:done;flow.role=end
	leave|30|1/1/|30|time:ns|main
	EOF
	printf "main;worker 10\nmain 30\n" | stacks_are prof-link cycle 2>err &&
	grep "close a cycle are left out: 1" err
'
test_expect_success 'a chain of 50000 tasks keeps its origin and its last cause, on any threads' '
	awk -v OFS="\t" "BEGIN {
		for (i = 50000; i--;) {
			t = \"1/\" i % 2 \"/\"; time = 2 * (50000 - i); name = i ? \"task\" : \"first\"
			print \"enter\", time, t, \"-\", \"-\", name
			print \"mark\", time, t, \"-\", \"-\", \"m\", \"flow=t:\" i \";flow.role=end\"
			print \"mark\", time, t, \"-\", \"-\", \"m\", \"flow=t:\" i + 1 \";flow.role=start\"
			print \"leave\", time + 1, t, 1, \"time:ns\", name
		}
	}" >chain &&
	prof-link -j 1 chain >one 2>err && grep "(more links) stands between" err &&
	prof-link -j 5 --sort-memory 64KiB chain >five && cmp one five &&
	prof-emit-folded one >folded && test_line_count -eq 18 folded &&
	grep -x "first\(;task\)\{15\};(more links);task;task 49983" folded
'
test_expect_success 'kernels that overlap on a stream each keep their launch' '
	jq "(.traceEvents[] | select(.name == \"conv_fprop\") | .dur) = 1000" "$GPU" >overlap.json &&
	prof-emit-chrome overlap.json -o again.json &&
	for trace in overlap.json again.json; do
		prof-link $trace >linked && kernel_totals linked >totals &&
		grep -x "aten::conv2d 2000" totals && grep -x "aten::linear 800" totals || return 1
	done
'
test_expect_success 'random traces agree with the model, which checks every self cost' '
	model="python3 -S $ROOT/t/tools/link-model.py" &&
	for seed in $(seq 3 22); do
		$model make $seed >random &&
		prof-link random >linked && prof-link --key job random >keyed &&
		prof-cut --during "7$" --follow random >followed &&
		prof-cut --during "7$" --slowest 3 random >slowest &&
		$model judge random >>met || { echo "seed $seed" && return 1; }
	done 2>err &&
	sort -u met >actual &&
	printf "%s\n" beside cycle early link long ranked relayed >expect && test_cmp expect actual
'

test_expect_success SHARED 'AlexNet has the known kernel times, direct and piped' '
	prof-link "$ALEXNET" >direct && prof-decode "$ALEXNET" >decoded && prof-link <decoded >piped &&
	test_cmp direct piped && kernel_totals direct >totals &&
	grep -x "cudaLaunchKernel 10692" totals &&
	grep -x "aten::conv2d 6329" totals && grep -x "aten::linear 2660" totals
'
test_expect_success SHARED 'two ranks link by their key as jq does, direct and piped' '
	for rank in 0 1; do
		gzip -dc "$RANK-$rank.json.gz" | jq -r "
			[.traceEvents[] | select(.ph == \"X\")] as \$all |
			INDEX(\$all[] | select(.cat == \"cuda_runtime\"); .args.correlation) as \$launches |
			[\$all[] | select(.cat == \"user_annotation\")] as \$notes |
			\$all[] | select(.cat == \"kernel\") | .dur as \$dur | \$launches[.args.correlation | tostring] as \$l |
			[\$notes[] | select(.tid == \$l.tid and .ts <= \$l.ts and \$l.ts < .ts + .dur) | .name] + [\$l.name] |
			unique[] | \"\(.)\t\(\$dur)\"" || return 1
	done >launched &&
	awk -F"\t" "{ sum[\$1] += \$2 } END { for (name in sum) print name, sum[name] }" launched | sort >expect &&
	test_line_count -gt 10 expect &&
	prof-link --key args.correlation "$RANK"-?.json.gz >direct &&
	prof-decode "$RANK"-?.json.gz >decoded && prof-link --key args.correlation <decoded >piped &&
	test_cmp direct piped && kernel_totals direct >totals &&
	comm -23 expect totals >missing && test_must_be_empty missing
'
test_expect_success SHARED 'linking keeps the self costs of the traces with flows' '
	for trace in chrome/devtools-116.json.gz chrome/kineto-rocm.json.gz chrome/tensorflow-timeline-gpu.json \
		otf2/mpi-nonblocking otf2/mpi-openmp-cuda otf2/mpi-ping-pong-papi otf2/openmp-tasks-offload; do
		prof-calls "$CORPUS/$trace" >calls && prof-link "$CORPUS/$trace" >linked && ! cmp -s calls linked &&
		prof-decode "$CORPUS/$trace" >decoded && prof-link <decoded >piped && cmp linked piped &&
		for file in calls linked; do
			sed "s/;depth:=[0-9]*//" $file | awk -F"\t" "{ sub(/.*;/, \"\", \$6); \$8 = \"\"; print }" >$file.own
		done && cmp calls.own linked.own || return 1
	done
'

test_expect_success '--follow keeps launched work whole, with its parents and its marks' '
	prof-cut --during launch --follow in >cut && grep /gpu cut | cut -f 1,2,6 | paste -sd " " >actual &&
	stream >expect <<-\EOF &&
	enter|10|batch leave|15|batch enter|30|batch enter|30|kernel mark|30|launched enter|31|inner leave|33|inner leave|40|kernel leave|40|batch enter|45|batch mark|41|posted enter|45|task leave|50|task leave|50|batch
	EOF
	test_cmp expect actual && prof-link cut >linked && grep "main;launch;task$TAB" linked
'
test_expect_success '--follow gives a step all of its kernels, by flows or by a key' '
	prof-cut --during "Step#1" "$GPU" >cut && test "$(grep -c "^leave.*cat=kernel" cut)" = 1 &&
	for options in "--during Step#1" "--during Step#1 --key args.correlation" "--end 2ms --flow ac2g" \
		"--during Step --slowest 1"; do
		prof-cut --follow $options "$GPU" >cut && prof-link cut >linked && kernel_totals linked >totals &&
		grep -x "ProfilerStep#1 2600" totals && ! grep "Step#2" totals || return 1
	done
'
test_expect_success SHARED '--follow finds the known time of the convolutions, direct and piped' '
	prof-cut --during conv2d --follow "$ALEXNET" >direct && prof-decode "$ALEXNET" >decoded &&
	prof-cut --during conv2d --follow <decoded >piped && test_cmp direct piped &&
	prof-link direct >linked && kernel_totals linked >totals && grep -x "aten::conv2d 6329" totals
'

test_expect_success 'input that cannot answer is told what to record, or which key to try' '
	grep -v "^mark" in >unmarked && grep -v role=start in >endless && sed "s/job:=1//" unmarked >bare &&
	for command in prof-link "prof-cut --during . --follow"; do
		fails_with "has no flows: record a trace with flows, as PyTorch" $command bare &&
		fails_with "has no flows: try --key .job., which" $command unmarked &&
		fails_with "no flow leads from one span to another: try --key" $command endless &&
		fails_with "has no spans to link: record" $command "$DATA/examples/perf.script" &&
		fails_with "no span has the attr .jobs.: try --key .job." $command --key jobs in &&
		fails_with "no two spans agree in .job." $command --key job causes &&
		fails_with "flow matches the name of no" $command --flow absent in || return 1
	done >/dev/null
'
test_expect_success SHARED 'a rank without flows is pointed to its correlations' '
	fails_with "try --key .args.correlation." prof-link "$RANK-0.json.gz" >/dev/null
'
test_expect_success 'misuse' '
	test_expect_code 2 prof-link --flow a --key b in && test_expect_code 2 prof-link --key "" in &&
	test_expect_code 2 prof-cut --during a --key b in && test_expect_code 2 prof-cut --follow in
'
test_done
