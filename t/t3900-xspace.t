#!/bin/sh
test_description='reading XSpace, the profiles of JAX and TensorFlow'
. "$(dirname "$0")/lib.sh"

encode() {
	protoc -I"$DATA/xspace" --encode=Space xspace.proto
}

# host LINES NAME...: a host's plane. Events and stats are both named by their place among the NAMEs.
host() {
	host_text="plane { name: \"/host:CPU\" $1" host_key=0
	shift
	for name; do
		host_key=$((host_key + 1))
		host_text="$host_text kind { key: $host_key value { name: \"$name\" } }
			stat_kind { key: $host_key value { name: \"$name\" } }"
	done
	echo "$host_text }" | encode
}

top() {
	prof-topcall -n 0 --format tsv "$@" >top.tsv && sed 1d top.tsv
}

for name in jax-cpu jax-rocm-conv jax08-rocm-gemm; do
	test_expect_success SHARED "$name gives the expected values" "matches_expected xspace/$name.xplane.pb"
done

# The corpus takes each line for a thread, so that a program's time counts again beside its ops.
test_expect_success SHARED 'a TPU gives the expected values, but that ops are no self time of their program' '
	file=$CORPUS_MORE/xspace/tpu-inference.xplane.pb &&
	prof-decode "$file" >tpu.prof &&
	awk -F"\t" "\$1 == \"meta\" || \$3 !~ /^TPU/ || \$7 ~ /^cat=module/" tpu.prof >programs.prof &&
	matches_expected xspace/tpu-inference.xplane.pb programs.prof &&
	grep "^xspace/tpu" "$CORPUS_MORE/expected.tsv" | sed "/jit_f/s/\t[0-9]*\t/\t-\t/" >rows &&
	prof-topcall -n 0 --by name --format tsv "$file" >top.tsv &&
	perl "$ROOT/t/tools/check-expected.pl" time rows top.tsv
'

test_expect_success SHARED 'no TPU works for longer than its programs ran' '
	top --by process programs.prof | grep TPU | cut -f1,4 | sort >expect &&
	top --by process "$CORPUS_MORE/xspace/tpu-inference.xplane.pb" | grep TPU | cut -f1,4 | sort >actual &&
	test_line_count = 4 actual &&
	test_cmp expect actual
'

test_expect_success 'the lines of a core nest, and count its time once' '
	encode <"$DATA/xspace/tpu.txt" >tpu.pb &&
	prof-emit-folded tpu.pb >actual 2>stderr &&
	test_must_be_empty stderr &&
	cat >expect <<-\EOF &&
	jit_f(77) 20
	jit_f(77);dot.1 15
	jit_f(77);dot.1;barrier 5
	jit_f(77);while 39.5
	jit_f(77);while;dot.1 20.5
	EOF
	test_cmp expect actual
'

test_expect_success 'the lines that repeat it are marks, and spans with --async' '
	prof-decode tpu.pb >tpu.prof &&
	grep ^mark tpu.prof >actual &&
	stream >expect <<-\EOF &&
	mark|1|TPU:0/1/Steps|-|-|0|duration:=150
	mark|5|TPU:0/4/Async XLA Ops|-|-|copy|_a:=1;duration:=80
	mark|6|TPU:0/4/Async XLA Ops|-|-|copy|_a:=1;duration:=10
	mark|0|TPU:0/5/Framework Ops|-|-|MatMul|duration:=90
	EOF
	test_cmp expect actual &&
	top --async tpu.pb | head -n 3 >actual &&
	printf "150|150|1|0\n90|90|1|MatMul\n90|90|2|copy\n" | stream >expect &&
	test_cmp expect actual
'

test_expect_success 'an op has the stats of its kind, and its long name is said once' '
	grep -c "^enter.*dot.1.cat=kernel;program_id:=77;flops:=64.,,jit_f\$" tpu.prof >count &&
	test "$(cat count)" = 2 &&
	grep "%dot" tpu.prof >actual &&
	echo "meta|-|-|-|-|description|name=dot.1;plane=/device:TPU:0;long_name=%dot.1 = f32[] dot();program_id:=77" |
		stream >expect &&
	test_cmp expect actual
'

test_expect_success 'kernels of two programs, and their launches, are told apart' '
	encode <"$DATA/xspace/gpu.txt" >gpu.pb &&
	top gpu.pb | grep fusion >actual &&
	stream >expect <<-\EOF &&
	50|50|1|fusion (jit_a)
	30|30|1|fusion (jit_b)
	7|7|2|fusion (host)
	EOF
	test_cmp expect actual
'

test_expect_success 'a launch is a flow to its own kernel, on whichever lane' '
	prof-decode gpu.pb >gpu.prof &&
	sed -n "s/flow=[^:]*:/flow=/p" gpu.prof | cut -f2,3,7 >actual &&
	stream >expect <<-\EOF &&
	1100|GPU:0/7/Stream #7(Compute)|flow=0.b;flow.role=end
	1140|GPU:0/7~1/Stream #7(Compute)|flow=0.c;flow.role=end
	1200|GPU:0/7/Stream #7(Compute)|flow=0.d;flow.role=end
	1000|CPU/42/python|flow=0.b;flow.role=start
	1031|CPU/42/python|flow=0.c;flow.role=start
	EOF
	test_cmp expect actual
'

test_expect_success 'GPU time stands under what launched it' '
	prof-link gpu.pb >linked.prof &&
	prof-filter --attr cat=kernel linked.prof >kernels.prof &&
	prof-emit-folded kernels.prof >actual &&
	cat >expect <<-\EOF &&
	backward;fusion (host);fusion (jit_b) 30
	forward;fusion (host);fusion (jit_a) 50
	EOF
	test_cmp expect actual
'

test_expect_success 'a device works for the host, on a clock with a date' '
	grep -q "process.name=device:GPU:0;for=CPU\$" gpu.prof &&
	grep -q "clock.name=unix;base:=1700000000000000000\$" gpu.prof &&
	grep -q "^enter.*MemcpyD2H.cat=gpu_memcpy;" gpu.prof &&
	! grep -q hunter2 gpu.prof
'

test_expect_success '--devices leaves out the host' '
	top --devices --by name gpu.pb >actual &&
	printf "80|80|2|fusion\n5|5|1|MemcpyD2H\n" | stream >expect &&
	test_cmp expect actual
'

test_expect_success 'each span of a task follows from where the task was scheduled' '
	host "line { id: 1 event { kind: 1 ps: 9000 } event { kind: 2 at: 1000 stat { kind: 6 int: 15 } stat { kind: 7 int: 5 } } }
		line { id: 2 event { kind: 3 at: 2000 stat { kind: 8 int: 15 } stat { kind: 9 int: 5 } }
			event { kind: 5 at: 3000 ps: 2000 } event { kind: 1 at: 3500 ps: 1000 } event { kind: 5 at: 6000 ps: 1000 }
			event { kind: 4 at: 8000 } event { kind: 5 at: 9000 ps: 1000 } }" \
		run ThreadpoolListener::Record ThreadpoolListener::StartRegion ThreadpoolListener::StopRegion op \
		_pt _p _ct _c >pool.pb &&
	prof-decode pool.pb >pool.prof &&
	sed -n "s/flow=[^;]*;//p" pool.prof | cut -f2,6,7 >actual &&
	stream >expect <<-\EOF &&
	1|task|flow.role=start
	2|task|flow.role=end;flow.bind=none
	3|task|flow.role=end
	6|task|flow.role=end
	EOF
	test_cmp expect actual
'

test_expect_success 'an annotation that starts inside a Python call stays under its caller' '
	host "line { event { kind: 1 ps: 100000 } event { kind: 2 at: 1000 ps: 3000 } event { kind: 3 at: 3000 ps: 90000 }
		event { kind: 4 at: 10000 ps: 50000 } event { kind: 5 at: 92000 ps: 3000 } }" \
		\$run \$__init__ train \$step \$__exit__ >python.pb &&
	prof-emit-folded python.pb >actual &&
	cat >expect <<-\EOF &&
	$run 8
	$run;$__init__ 2
	$run;train 39
	$run;train;$__exit__ 1
	$run;train;$step 50
	EOF
	test_cmp expect actual &&
	prof-emit-chrome python.pb | prof-emit-folded >actual &&
	test_cmp expect actual
'

test_expect_success 'stats of each type are attrs, and none passes for one of ours' '
	host "line { id: -3 ns: 1800000000000000000 event { kind: 1 at: -250 ps: 500 stat { kind: 1 real: 0.1 }
		stat { kind: 2 natural: 18446744073709551615 } stat { kind: 3 int: -4 } stat { kind: 4 text: \"x;\\ty\" }
		stat { kind: 5 ref: 1 } stat { kind: 1 raw: \"z\" } stat { kind: 6 real: inf } } }" \
		a b cat flow.role +c d >stats.pb &&
	prof-decode stats.pb >stats.prof &&
	grep ^leave stats.prof >actual &&
	stream >expect <<-\EOF &&
	leave|1800000000000000000.25|CPU/-3/|0.5|time:ns|a|a:=0.1;b:=18446744073709551615;stat.cat:=-4;stat.flow.role=x\x3b\x09y;\x2bc=a;d=inf
	EOF
	test_cmp expect actual
'

test_expect_success 'counters and the memory of allocators have values' '
	host "line { id: 1 name: \"_counters_\" event { kind: 1 at: 1000 stat { kind: 2 real: 2.5 } stat { kind: 3 int: 7 } } }
		line { id: 2 event { kind: 4 stat { kind: 5 text: \"bfc\" } stat { kind: 6 int: 512 } } }" \
		power watts amps MemoryAllocation allocator_name bytes_allocated >counters.pb &&
	prof-decode counters.pb >counters.prof &&
	grep ^mark counters.prof | cut -f4,5 >actual &&
	printf "2.5|power: watts:count\n512|bfc: bytes_allocated:bytes\n" | stream >expect &&
	test_cmp expect actual &&
	grep -q "+power: amps:count=7" counters.prof
'

test_expect_success 'events that were summed are samples' '
	host "line { event { kind: 1 times: 3 ps: 9000 } event { kind: 2 times: 1 ps: 9000 stat { kind: 3 int: 2000 } } }" \
		a b self_duration_ps >sums.pb &&
	prof-emit-folded sums.pb >actual &&
	printf "a 9\nb 2\n" >expect &&
	test_cmp expect actual
'

test_expect_success 'what the profiler lost, and odd events, give warnings' '
	host "line { event { kind: 1 ps: -1 } event { kind: 9 ps: 1000 } }" a >odd.pb &&
	echo "warning: \"dropped 5 events\"" | encode >>odd.pb &&
	prof-topcall odd.pb >out 2>stderr &&
	grep -q "the profiler says: dropped 5 events" stderr &&
	grep -q "negative duration" stderr &&
	grep -q "does not describe" stderr
'

test_expect_success 'a file that is piped or packed gives the same stream' '
	gzip -c gpu.pb | prof-decode >piped.prof &&
	same_stream gpu.prof piped.prof
'

test_expect_success 'many events give one stream for any number of threads and any memory' '
	python3 "$ROOT/t/bench/tools/gpu-traces.py" xspace 20000 many.pb &&
	prof-decode -j1 many.pb >one.prof &&
	prof-decode -j4 --sort-memory 100K many.pb >four.prof &&
	cmp one.prof four.prof &&
	test "$(grep -c flow.role=start one.prof)" = 20000 &&
	test "$(grep -c ^leave one.prof)" = 80000
'

test_expect_success 'cut, joined and damaged files are refused' '
	head -c 300 gpu.pb >cut.pb &&
	fails_with "cut.pb: byte [0-9]*: cut short" prof-topcall cut.pb &&
	cat gpu.pb gpu.pb >twice.pb &&
	fails_with "of a second profile" prof-topcall twice.pb &&
	host "line { ns: 9223372036854775807 event { kind: 1 at: 5000 } }" a >late.pb &&
	fails_with "byte 25: the event.s time is beyond" prof-topcall late.pb
'
test_done
