#!/bin/sh
test_description='prof-wait and prof-critical: who waited, and what set the length of the run'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-surgery.sh"
QUESTIONS=$CASES/questions

# sums: the samples on standard input, by thread, stack and whom they are for.
sums() {
	awk -F'\t' '$1 == "sample" {
		sub(/@input=[^;]*;?/, "", $7)
		s[$3 " " $6 ($7 ~ /^for=/ ? " " substr($7, 5) : "")] += $4
	} END { for (k in s) printf "%s %.0f\n", k, s[k] }' | LC_ALL=C sort
}

# answer PROGRAM INPUT...: its sums go to "actual" and its messages to "said". Piped, it is the same.
answer() {
	program=$1 && shift &&
		"$program" "$@" >direct 2>said && prof-decode "$@" >decoded 2>/dev/null &&
		"$program" <decoded >piped 2>/dev/null && cmp direct piped && sums <direct >actual
}

# answers PROGRAM INPUT...: the sums are those on standard input.
answers() {
	cat >expect && answer "$@" && test_cmp expect actual
}

# between LOW HIGH PATTERN: the milliseconds of the sums that match.
between() {
	awk -v low="$1" -v high="$2" -v pattern="$3" '$0 ~ pattern { sum += $NF / 1e6 }
		END { print pattern, sum; exit !(low <= sum && sum <= high) }' actual
}

# spans: lines of THREAD START END NAME [ARGS [CATEGORY]], in microseconds, as a Chrome trace.
spans() {
	awk 'BEGIN { print "[" } { split($1, id, "/")
		printf "%s{\"ph\":\"X\",\"cat\":\"%s\",\"pid\":%s,\"tid\":%s,\"ts\":%s,\"dur\":%s,\"name\":\"%s\",\"args\":{%s}}\n",
			(NR > 1 ? "," : ""), $6, id[1], id[2], $2, $3 - $2, $4, $5 } END { print "]" }'
}

test_expect_success SHARED 'three ranks' '
	answers prof-wait "$QUESTIONS/three-ranks" <<-\EOF &&
	0/0/main thread main;MPI_Recv 1/1/main thread 50000
	1/1/main thread main;MPI_Barrier 0/0/main thread 30000
	2/2/main thread main;MPI_Barrier 0/0/main thread 75000
	EOF
	test_must_be_empty said &&
	answers prof-critical "$QUESTIONS/three-ranks" <<-\EOF
	0/0/main thread main;MPI_Barrier 5000
	0/0/main thread main;MPI_Recv 2000
	0/0/main thread main;post 33000
	1/1/main thread main;slow 60000
	EOF
'
# members INPUT: the id and role of each member of a collective.
members() {
	prof-decode "$1" | awk -F'\t' '$1 != "leave" && sub(/^(.*;)?collective=/, "", $7) { print $7 }' | sort
}

for format in chrome perfetto; do
	test_expect_success SHARED "collectives outlast being written as $format, and again" '
		for run in "$CORPUS/otf2/mpi-openmp-cuda" "$QUESTIONS/three-ranks"; do
			prof-emit-$format "$run" >once && prof-emit-$format once >again &&
				members "$run" >expect && test -s expect &&
				members once >actual && test_cmp expect actual &&
				members again >actual && test_cmp expect actual || return 1
		done &&
		answer prof-wait again && between 0.1049 0.1051 MPI_Barrier && between 0.0499 0.0501 MPI_Recv
	'
done

test_expect_success 'a collective of another program is only an argument' '
	printf "%s\n" "1/1 0 9 a \"collective\":\"nccl:all_reduce\"" "2/2 5 9 a \"collective\":\"barrier\"" |
		spans | prof-decode >foreign && test "$(grep -c "^enter.*collective" foreign)" = 2 &&
	! grep ";collective=" foreign
'

test_expect_success SHARED 'MPI calls whose partners were not recorded draw a warning' '
	prof-decode "$QUESTIONS/three-ranks" >whole && grep -v MpiCollective whole >partial &&
	answer prof-wait whole && test_must_be_empty said &&
	answer prof-wait partial && grep "collectives of MPI have no record of their partners" said
'

test_expect_success SHARED 'a ring whose clocks are off' '
	answer prof-wait "$QUESTIONS/eztrace" && between 440 470 . && between 0 10 ^2/ &&
	grep "clocks contradicted.*process 0/P#0 the most, by 30.9 ms" said &&
	answer prof-critical "$QUESTIONS/eztrace" && between 180 200 "^2/.* Working [0-9]" &&
	grep "clocks contradicted" said
'
# Half the NCCL kernels are missing from each file, so the nth of one is not the nth of the other.
test_expect_success SHARED 'NCCL kernels without numbers are matched by time' '
	answer prof-wait "$QUESTIONS"/training-rank-?.json.gz && grep "10 of 20 found a partner" said &&
	between 31.8649 31.8651 "^0/.*ncclKernel.* 1/" && between 0 0 "^1/.*ncclKernel" &&
	answer prof-critical "$QUESTIONS"/training-rank-?.json.gz && between 0 20 "not yet started"
'
test_expect_success SHARED 'pieces and shards give what the whole does, and a copy gives it again' '
	whole=$CORPUS/otf2/mpi-openmp-cuda &&
	for program in prof-wait prof-critical; do
		$program "$whole" | sums >expect && test -s expect &&
		for shard in 2 1 3; do prof-decode --shard $shard/3 "$whole"; done | $program | sums >actual &&
		test_cmp expect actual &&
		$program "$whole" "$whole" 2>/dev/null | sed "s/ ([^;	]*mpi-openmp-cuda[^;	]*//" | sums >actual &&
		awk "{ \$NF = sprintf(\"%.0f\", 2 * \$NF) } 1" expect | test_cmp - actual || return 1
	done
'
test_expect_success SHARED 'Score-P: OpenMP barriers, and a path that returns to the thread that forked' '
	answer prof-wait "$CORPUS/otf2/mpi-openmp-cuda" && test_must_be_empty said &&
	between 2 4 "implicit barrier" && between 5 7 cuMemcpy &&
	answer prof-critical "$CORPUS/otf2/mpi-openmp-cuda" && between 0 0.1 "OMP thread.* [(](outside|not)" &&
	answer prof-wait "$CORPUS/otf2/mpi-nonblocking" && test_must_be_empty said && between 230 250 MPI_Waitall
'

# Five rounds in which one rank is 38 ms late.
while read -r plant late waiting; do
	test_expect_success "recorded by EZTrace: $plant" '
		answer prof-wait "$DATA/wait/$plant" && between 185 225 "$waiting $late/" &&
		answer prof-critical "$DATA/wait/$plant" && between 198 203 "^$late/.* Working [0-9]" &&
		between 0 35 "^[^$late].* Working [0-9]"
	'
done <<'EOF'
late-sender 3 ^0/.*MPI_Recv
nonblocking 3 ^0/.*MPI_Wait
late-receiver 2 ^0/.*MPI_Send
imbalance 1 ^3/.*MPI_Allreduce
chain 1 ^2/.*MPI_Recv
EOF

for mode in exact skewed; do
	test_expect_success "simulated runs, $mode, give the waits and the path that they had" '
		for seed in $(seq 12); do
			python3 "$ROOT/t/tools/waiting-trace.py" $seed $mode >run &&
			prof-wait run 2>said | sums | test_cmp waits - &&
			prof-critical --sort-memory 64KiB run 2>/dev/null | sums | test_cmp path - &&
			{ test $mode = skewed || test_must_be_empty said; } || return 1
		done
	'
done
test_expect_success 'whatever the marks say, waits lie in self time and the path covers the run once' '
	for seed in $(seq 15); do
		python3 "$ROOT/t/tools/waiting-trace.py" $seed wild | sed "s,	\([0-9]\)/0/,	$((seed % 2))\1/\1/,; s,	0[0-9]/,	0/," >run &&
		prof-calls run | cut -f1-6 | sums >self && prof-wait run >out 2>/dev/null && cut -f1-6 out | sums >waited &&
		awk "NR == FNR { self[\$1 \$2] = \$3; next } \$3 > self[\$1 \$2] || \$3 <= 0 { exit 1 }" self waited &&
		prof-critical run >out 2>said && grep ^sample out | sort -s -k2,2n >chain &&
		awk -F"\t" -v least=$(cat length) -v moved=$(grep -c contradicted said) "
			NR > 1 && \$2 != end { exit 1 } { end = \$2 + \$4; sum += \$4 }
			END { if (sum < least || (!moved && sum != least)) exit 1 }" chain || { echo seed $seed; return 1; }
	done
'

test_expect_success 'a host waits for its GPU, and the path follows launches and events' '
	spans >gpu.json <<-\EOF &&
	1/1 0 200 step
	1/1 10 12 cudaLaunchKernel "correlation":1 cuda_runtime
	1/1 12 14 cudaLaunchKernel "correlation":2 cuda_runtime
	1/1 14 16 cudaLaunchKernel "correlation":3 cuda_runtime
	1/1 20 103 cudaStreamSynchronize "correlation":4 cuda_runtime
	1/1 110 112 cudaLaunchKernel "correlation":5 cuda_runtime
	1/1 112 181 cudaMemcpyAsync "correlation":6 cuda_runtime
	0/7 15 50 first "stream":7,"correlation":1 kernel
	0/7 50 70 queued "stream":7,"correlation":2 kernel
	0/8 72 100 after_event "stream":8,"correlation":3 kernel
	0/7 115 170 last "stream":7,"correlation":5 kernel
	0/7 170 180 copy "stream":7,"correlation":6 gpu_memcpy
	EOF
	answers prof-wait gpu.json <<-\EOF &&
	1/1/ step;cudaMemcpyAsync 0/7/ 68000
	1/1/ step;cudaStreamSynchronize 0/8/ 80000
	EOF
	answers prof-critical gpu.json <<-\EOF
	0/7/ (in flight) 6000
	0/7/ copy 10000
	0/7/ first 35000
	0/7/ last 55000
	0/7/ queued 20000
	0/8/ (in flight) 2000
	0/8/ after_event 28000
	1/1/ step 36000
	1/1/ step;cudaLaunchKernel 4000
	1/1/ step;cudaMemcpyAsync 1000
	1/1/ step;cudaStreamSynchronize 3000
	EOF
'
test_expect_success 'a GPU whose clock is behind is moved until no kernel precedes its launch' '
	spans >behind.json <<-\EOF &&
	1/1 1000 1002 cudaLaunchKernel "correlation":1 cuda_runtime
	1/1 1002 1100 cudaDeviceSynchronize "correlation":2 cuda_runtime
	0/7 10 100 work "stream":7,"correlation":1 kernel
	EOF
	echo "1/1/ cudaDeviceSynchronize 0/7/ 88000" | answers prof-wait behind.json &&
	grep "1 process was moved later; process 0.* by 990 us" said
'
test_expect_success 'numbered NCCL kernels meet across files, and a GPU moves with its host' '
	kernel="\"stream\":7,\"correlation\":1,\"Seq\":5,\"Process_Group_Name\":\"0\" kernel" &&
	spans <<-EOF | sed "s/_\([GN]\)/ \1/g" >early.json &&
	1/1 0 2 cudaLaunchKernel "correlation":1 cuda_runtime
	0/7 5 100 ncclDevKernel $kernel
	1/1 2 101 cudaDeviceSynchronize "correlation":2 cuda_runtime
	EOF
	spans <<-EOF | sed "s/_\([GN]\)/ \1/g" >late.json &&
	2/2 1000 1085 load
	2/2 1085 1087 cudaLaunchKernel "correlation":1 cuda_runtime
	3/7 1099 1100 ncclDevKernel $kernel
	EOF
	answers prof-wait early.json late.json <<-\EOF &&
	0/7/ ncclDevKernel 3/7/ 94000
	1/1/ cudaDeviceSynchronize 0/7/ 98000
	EOF
	grep "1 process was moved" said &&
	answer prof-critical early.json late.json && grep -x "2/2/ load 85000" actual
'
test_expect_success 'the path follows backward() to the thread of the gradients' '
	spans <<-\EOF | sed "s/Fwd/Fwd thread id/" >train.json &&
	1/1 0 1000 forward "Fwd":0 cpu_op
	1/1 1000 5000 backward
	1/2 1100 4900 gradient "Fwd":1 cpu_op
	EOF
	answers prof-critical train.json <<-\EOF
	1/1/ backward 100000
	1/1/ forward 1000000
	1/2/ (in flight) 100000
	1/2/ gradient 3800000
	EOF
'
test_expect_success 'a task run in a barrier is no wait, and holds the others up' '
	stream >tasks <<-\EOF &&
	enter|0|1/1/|-|-|barrier|collective=t:1
	enter|10|1/1/|-|-|task
	leave|90|1/1/|-|-|task
	leave|95|1/1/|-|-|barrier|collective=t:1
	enter|0|1/2/|-|-|work
	leave|20|1/2/|-|-|work
	enter|20|1/2/|-|-|barrier|collective=t:1
	leave|100|1/2/|-|-|barrier|collective=t:1
	EOF
	answers prof-wait tasks <<-\EOF &&
	1/1/ barrier 1/2/ 10
	1/2/ barrier 1/1/ 70
	EOF
	answer prof-critical tasks && grep -x "1/1/ barrier;task 80" actual
'
test_expect_success 'non-blocking: a send waits for its receive, and a collective for the last request' '
	stream >requests <<-\EOF &&
	enter|0|0/0/|-|-|MPI_Isend
	mark|0|0/0/|-|-|MpiIsend|tag:=1;request:=7;peer=1/1;flow=t:m;flow.role=start
	leave|1|0/0/|-|-|MPI_Isend
	enter|2|0/0/|-|-|MPI_Wait
	mark|45|0/0/|-|-|MpiIsendComplete|request:=7
	leave|45|0/0/|-|-|MPI_Wait
	enter|80|0/0/|-|-|MPI_Ibarrier
	mark|80|0/0/|-|-|NonBlockingCollectiveRequest|collective=t:c;collective.role=gives
	leave|81|0/0/|-|-|MPI_Ibarrier
	enter|40|1/1/|-|-|MPI_Recv
	mark|46|1/1/|-|-|MpiRecv|flow=t:m;flow.role=end
	leave|46|1/1/|-|-|MPI_Recv
	enter|50|1/1/|-|-|MPI_Ibarrier
	mark|50|1/1/|-|-|NonBlockingCollectiveRequest|collective=t:c;collective.role=gives
	leave|51|1/1/|-|-|MPI_Ibarrier
	enter|60|1/1/|-|-|MPI_Wait
	mark|85|1/1/|-|-|NonBlockingCollectiveComplete|collective=t:c;collective.role=takes
	leave|85|1/1/|-|-|MPI_Wait
	EOF
	answers prof-wait requests <<-\EOF
	0/0/ MPI_Wait 1/1/ 38
	1/1/ MPI_Wait 0/0/ 20
	EOF
'
test_expect_success 'a scan that is left early says nothing of the clocks' '
	printf "0 0 5\n1 50 60\n2 20 61\n" | while read -r rank start end; do
		echo "enter|$start|$rank/0/|-|-|MPI_Scan" &&
		echo "mark|$end|$rank/0/|-|-|MpiCollectiveEnd|operation=SCAN;collective=t:1" &&
		echo "leave|$end|$rank/0/|-|-|MPI_Scan"
	done | stream >scan &&
	echo "2/0/ MPI_Scan 1/0/ 30" | answers prof-wait scan && test_must_be_empty said
'
test_expect_success 'a blocked thread waits for its waker, and not for a timer' '
	stream >wakes <<-\EOF &&
	enter|0|1/1/ui|-|-|draw
	mark|10|1/1/ui|-|-|SwitchOut|sched=blocked
	mark|30|1/1/ui|-|-|Wakeup|sched=woken;sched.by=/2/db
	mark|32|1/1/ui|-|-|SwitchIn|sched=running
	mark|40|1/1/ui|-|-|SwitchOut|sched=blocked
	mark|50|1/1/ui|-|-|Wakeup|sched=woken
	mark|60|1/1/ui|-|-|SwitchOut|sched=blocked
	mark|90|1/1/ui|-|-|Wakeup|sched=woken;sched.by=3/3/io
	leave|100|1/1/ui|-|-|draw
	enter|0|1/2/db|-|-|query
	leave|35|1/2/db|-|-|query
	mark|0|3/3/io|-|-|SwitchOut|sched=blocked
	mark|70|3/3/io|-|-|Wakeup|sched=woken;sched.by=1/2/db
	EOF
	answers prof-wait wakes <<-\EOF &&
	1/1/ui draw 1/2/db 20
	1/1/ui draw 3/3/io 30
	EOF
	answers prof-critical wakes <<-\EOF
	1/1/ui draw 10
	1/2/db (outside any span) 35
	1/2/db query 35
	3/3/io (outside any span) 20
	EOF
'
test_expect_success 'gaps have names, and a task that was set off has not waited' '
	stream >posts <<-\EOF &&
	enter|0|1/3/|-|-|other
	leave|1|1/3/|-|-|other
	enter|5|1/1/|-|-|a
	leave|10|1/1/|-|-|a
	enter|20|1/1/|-|-|b
	mark|25|1/1/|-|-|post|flow=t:1;flow.role=start
	leave|30|1/1/|-|-|b
	mark|27|1/2/|-|-|post|flow=t:1;flow.role=end;flow.bind=next
	enter|40|1/2/|-|-|task
	leave|50|1/2/|-|-|task
	EOF
	fails_with "no span receives a message.*record a trace with" prof-wait posts >/dev/null &&
	answers prof-critical posts <<-\EOF
	1/1/ (not yet started) 5
	1/1/ (outside any span) 10
	1/1/ a 5
	1/1/ b 5
	1/2/ (in flight) 15
	1/2/ task 10
	EOF
'
test_expect_success 'a bystander that ends last has only the tail, and a thread at work has all' '
	{ cat posts && printf "enter|60|1/4/|-|-|flush\nleave|65|1/4/|-|-|flush\n" | stream; } >flushed &&
	answer prof-critical flushed && grep -x "1/2/ task 10" actual && grep -x "1/4/ flush 5" actual &&
	sed "s/^enter.60/enter${TAB}0/" flushed >working &&
	echo "1/4/ flush 65" | answers prof-critical working
'
test_expect_success 'clocks that drift give the error that is left, which --strict refuses' '
	stream >drift <<-\EOF &&
	enter|0|0/0/|-|-|f
	mark|110|0/0/|-|-|m|flow=t:1;flow.role=start
	mark|200|0/0/|-|-|m|flow=t:2;flow.role=end
	leave|300|0/0/|-|-|f
	enter|0|1/0/|-|-|f
	mark|100|1/0/|-|-|m|flow=t:1;flow.role=end
	mark|230|1/0/|-|-|m|flow=t:2;flow.role=start
	leave|300|1/0/|-|-|f
	EOF
	answer prof-wait drift && grep "clocks drift: an effect comes up to 21.* ns before" said &&
	fails_with clocks prof-critical --strict drift >/dev/null
'
test_expect_success 'input that cannot answer is told what to record' '
	for program in prof-wait prof-critical; do
		fails_with "the input has no spans; record a trace" $program "$DATA/examples/cpu.pb.gz" >/dev/null &&
		grep -v flow= drift >plain && fails_with "; record a trace" $program plain >/dev/null || return 1
	done
'
test_done
