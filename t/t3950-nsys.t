#!/bin/sh
test_description='reading the SQLite exports of Nsight Systems'
. "$(dirname "$0")/lib.sh"

# export_with SQL: the small export as it.sqlite, changed by the statements. A copy stays, to seed
# the fuzzer.
export_with() {
	rm -f it.sqlite &&
		sqlite3 -bail it.sqlite "PRAGMA synchronous = OFF" ".read '$DATA/nsys/export.sql'" "$1" >/dev/null &&
		cp it.sqlite "$(mktemp seed.XXXXXX)"
}

top() {
	prof-topcall -n 0 --format tsv "$@" >top.tsv && sed 1d top.tsv
}

test_corpus nsys

test_expect_success SHARED 'kernels, copies, calls and samples add up to what SQL gives' '
	for file in "$CORPUS_MORE"/nsys/cuda-* "$CORPUS_MORE"/nsys/nvfuser-*; do
		prof-decode "$file" >it.prof &&
		for pair in kernel:KERNEL gpu_memcpy:MEMCPY "cuda_[a-z]*:RUNTIME"; do
			sqlite3 -readonly "$file" "SELECT count(*), sum(end - start) FROM CUPTI_ACTIVITY_KIND_${pair#*:}" >expect &&
			grep "^leave.*cat=${pair%:*};" it.prof | awk -F"\t" "{ sum += \$4 } END { printf \"%d|%.0f\n\", NR, sum }" >actual &&
			test_cmp expect actual || return 1
		done || return 1
	done &&
	file=$CORPUS_MORE/nsys/cuda-2026.1.sqlite &&
	sqlite3 -readonly -tabs "$file" "SELECT count(*), value FROM SAMPLING_CALLCHAINS c JOIN StringIds s ON s.id = symbol
		WHERE stackDepth = 0 AND NOT unresolved GROUP BY value" | sort >expect &&
	top --metric samples --by name "$file" | cut -f1,4 | grep -v "^0\|$TAB\[" | sort >actual &&
	test_cmp expect actual
'

test_expect_success SHARED 'nothing of the environment, the output or the other processes gets out' '
	cp --no-preserve=mode "$CORPUS_MORE/nsys/cuda-2026.1.sqlite" secret.sqlite &&
	sqlite3 -bail secret.sqlite <<-\EOF &&
	PRAGMA synchronous = OFF;
	UPDATE META_DATA_CAPTURE SET value = "TOKEN=hunter2";
	UPDATE META_DATA_EXPORT SET value = "hunter2";
	UPDATE TARGET_INFO_SYSTEM_ENV SET value = "hunter2";
	UPDATE PROCESSES SET name = "app --password hunter2";
	UPDATE ANALYSIS_FILE SET filename = "hunter2";
	UPDATE OSRT_FILE_ACCESS_DESCRIPTORS SET filePath = "/home/hunter2";
	UPDATE DIAGNOSTIC_EVENT SET text = "5 events were dropped in /home/hunter2";
	UPDATE StringIds SET value = "/home/hunter2" || value WHERE value LIKE "/%";
	UPDATE StringIds SET value = "hunter2" WHERE id IN (SELECT contentId FROM ProcessStreams
		UNION SELECT contentId FROM ANALYSIS_FILE
		UNION SELECT nameId FROM ThreadNames WHERE globalTid >> 24 & 0xffffff != 17068)
		AND id NOT IN (SELECT nameId FROM ThreadNames WHERE globalTid >> 24 & 0xffffff = 17068);
	EOF
	test "$(grep -ao hunter2 secret.sqlite | wc -l)" -gt 300 &&
	prof-decode --async secret.sqlite >out 2>&1 &&
	prof-stat secret.sqlite >>out 2>&1 &&
	prof-emit-chrome secret.sqlite >>out 2>&1 &&
	grep -q "lost events" out &&
	grep -q "add_parallel.*,,async.out" out &&
	! grep hunter2 out
'

test_expect_success 'ranges hold calls, and nothing counts twice' '
	export_with "" &&
	prof-emit-folded it.sqlite >actual 2>stderr &&
	test_must_be_empty stderr &&
	cat >expect <<-\EOF &&
	Graph 2 90
	aten::mm 85
	aten::mm;cuMemAlloc_v2 5
	aten::mm;cudaLaunchKernel 4
	aten::mm;cudaLaunchKernel;cuLaunchKernel 6
	backward 80
	backward;cudaGraphLaunch 10
	backward;cudaLaunchKernel 10
	gemm(float *) 300
	relu(float *) 40
	shutdown 10
	shutdown;cudaDeviceSynchronize 290
	EOF
	test_cmp expect actual
'

test_expect_success 'each launch has one start, and ends at its own kernel' '
	prof-decode it.sqlite >it.prof &&
	sed -n "s/flow=[^:]*:/flow=/p" it.prof | cut -f2,3,7 >actual &&
	stream >expect <<-\EOF &&
	10|100/100/app|flow=64.1;flow.role=start
	110|100/100/app|flow=64.3;flow.role=start
	130|100/100/app|flow=64.4;flow.role=start
	50|100:gpu0/7/stream 7|flow=64.1;flow.role=end
	300|100:gpu0/7~1/stream 7|flow=64.3;flow.role=end
	400|100:gpu1/7/stream 7|flow=64.4;flow.role=end
	EOF
	test_cmp expect actual &&
	grep -q "100:gpu1/7/.*process.name=GPU 1;for:=100\$" it.prof
'

test_expect_success 'GPU time stands under what launched it, and a synchronisation waits for it' '
	prof-link it.sqlite >linked.prof &&
	prof-filter --attr cat=kernel linked.prof >kernels.prof &&
	prof-emit-folded kernels.prof >actual &&
	cat >expect <<-\EOF &&
	aten::mm;cudaLaunchKernel;gemm(float *) 300
	backward;cudaGraphLaunch;Graph 2 90
	backward;cudaLaunchKernel;relu(float *) 40
	EOF
	test_cmp expect actual &&
	prof-wait it.sqlite >waits.prof &&
	prof-emit-folded waits.prof >actual &&
	echo "shutdown;cudaDeviceSynchronize 280" >expect &&
	test_cmp expect actual
'

test_expect_success 'details are attrs, and what overlaps the work is a mark' '
	grep -v "^enter\|^meta\|^#\|launch\|Launch\|gpu" it.prof | cut -f1,6,7 >actual &&
	stream >expect <<-\EOF &&
	leave|cuMemAlloc_v2|cat=cuda_driver;correlation:=2;error:=2
	mark|prefetch|cat=nvtx;duration:=100
	mark|loaded|cat=nvtx
	leave|aten::mm|cat=nvtx;detail=seq = 1, op_id = 7
	leave|backward|cat=nvtx;payload:=5;domain=model
	leave|cudaDeviceSynchronize|cat=cuda_runtime;correlation:=5
	leave|shutdown|cat=nvtx;end.unclosed:=true
	mark|poll|cat=osrt;duration:=100000
	EOF
	test_cmp expect actual
'

test_expect_success '--async counts the ranges that need not nest, and --devices only the GPUs' '
	top --async it.sqlite | grep -x "100.100.1.prefetch" &&
	top --devices it.sqlite >actual &&
	printf "300|300|1|gemm(float *)\n90|90|1|Graph 2\n40|40|1|relu(float *)\n" | stream >expect &&
	test_cmp expect actual
'

test_expect_success 'two processes keep their launches apart' '
	export_with "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (10, 20, 0, (200 << 24) + 200, 1, 3, 0);
		INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (50, 60, 0, 7, 1, 200 << 24, 6)" &&
	prof-decode it.sqlite >two.prof &&
	test "$(grep -c "^mark.*${TAB}200[:/].*:c8\.1;" two.prof)" = 2 &&
	test "$(grep -c ":64\.1;" two.prof)" = 2
'

test_expect_success 'MPI gives a rank, a thread its name, and one call for several requests' '
	export_with "CREATE TABLE MPI_RANKS AS SELECT 1677721700 AS globalTid, 3 AS rank;
		CREATE TABLE MPI_START_WAIT_EVENTS (start, end, globalTid, textId, requestHandle);
		INSERT INTO MPI_START_WAIT_EVENTS VALUES (40, 48, 1677721700, 13, 1), (40, 48, 1677721700, 13, 2);
		INSERT INTO NVTX_EVENTS (start, eventType, text, globalTid) VALUES (5, 39, char(77), 1677721700)" &&
	top it.sqlite | grep -x "8.8.1.MPI_Waitall" &&
	top --by input it.sqlite | grep "rank 3\$" &&
	top --by thread it.sqlite | grep "100/100/M\$"
'

test_expect_success 'memory and the metrics of a GPU are counters, and other tables are counted' '
	export_with "CREATE TABLE CUDA_GPU_MEMORY_USAGE_EVENTS (start, globalPid, deviceId, bytes, memKind, memoryOperationType);
		INSERT INTO CUDA_GPU_MEMORY_USAGE_EVENTS VALUES (9, 100 << 24, 0, 30, 2, 1), (1, 100 << 24, 0, 30, 2, 0),
			(2, 100 << 24, 0, 500, 1, 0), (3, 100 << 24, 0, 12, 2, 0), (4, 100 << 24, 1, 7, 2, 0);
		CREATE TABLE GPU_METRICS AS SELECT 8 AS timestamp, 257 AS typeId, 4 AS metricId, 93 AS value;
		CREATE TABLE TARGET_INFO_GPU_METRICS AS SELECT 257 AS typeId, 4 AS metricId, char(83, 77) AS metricName;
		CREATE TABLE VULKAN_WORKLOAD AS SELECT 1 AS start" &&
	prof-decode it.sqlite >counters.prof &&
	awk -F"\t" "\$1 == \"mark\" && \$4 != \"-\"" counters.prof | cut -f2-5 >actual &&
	stream >expect <<-\EOF &&
	1|100:gpu0/memory/memory|30|memory: allocated:bytes
	3|100:gpu0/memory/memory|42|memory: allocated:bytes
	9|100:gpu0/memory/memory|12|memory: allocated:bytes
	4|100:gpu1/memory/memory|7|memory: allocated:bytes
	8|gpu1/metrics/metrics|93|SM:count
	EOF
	test_cmp expect actual &&
	grep unread counters.prof | cut -f7 >actual &&
	echo "kind=VULKAN_WORKLOAD;count:=1" >expect &&
	test_cmp expect actual
'

test_expect_success 'a kernel that ends before it starts is no negative cost' '
	export_with "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET end = 0 WHERE start = 300" &&
	top it.sqlite >out 2>stderr &&
	grep -q "ends before it starts" stderr &&
	! grep relu out
'

test_expect_success 'the file is only read, also in WAL mode, and may be piped or packed' '
	export_with "PRAGMA journal_mode = WAL" &&
	mkdir alone && cp it.sqlite "alone/a?b#c" &&
	prof-decode alone/* >direct.prof &&
	test "$(ls alone)" = "a?b#c" && cmp it.sqlite alone/* &&
	grep -q gemm direct.prof &&
	zstd -c it.sqlite | prof-decode >piped.prof &&
	same_stream direct.prof piped.prof
'

test_expect_success 'rowids may have any gaps' '
	export_with "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET rowid = iif(rowid = 1, -9223372036854775808, 9223372036854775807)" &&
	top --devices it.sqlite >actual &&
	test_line_count = 3 actual
'

test_expect_success 'many rows give one stream for any number of threads and any memory' '
	python3 "$ROOT/t/bench/tools/gpu-traces.py" nsys 20000 many.sqlite &&
	prof-decode -j1 many.sqlite >one.prof &&
	prof-decode -j4 --sort-memory 100K many.sqlite >four.prof &&
	cmp one.prof four.prof &&
	test "$(grep -c flow.role=start one.prof)" = 20000 &&
	test "$(grep -c ^leave one.prof)" = 80000
'

test_expect_success 'a view is never run' '
	export_with "DROP TABLE OSRT_API; CREATE VIEW OSRT_API AS
		WITH RECURSIVE n(start) AS (SELECT 1 UNION ALL SELECT start + 1 FROM n) SELECT start, start AS end FROM n" &&
	prof-decode it.sqlite >view.prof &&
	! grep osrt view.prof
'

test_expect_success 'reports, other databases, and cut, joined and damaged files are refused' '
	echo "NVIDIA Tegra Profiler Report 2025@3@2" >a.nsys-rep &&
	fails_with "nsys export --type sqlite FILE" prof-topcall a.nsys-rep &&
	sqlite3 other.sqlite "CREATE TABLE t (a)" &&
	fails_with "no export of Nsight Systems" prof-topcall other.sqlite &&
	export_with "" &&
	head -c 3000 it.sqlite >cut.sqlite &&
	fails_with "byte 3000: the database is cut short" prof-topcall cut.sqlite &&
	cat it.sqlite it.sqlite >twice.sqlite &&
	fails_with "a second database starts here" prof-topcall twice.sqlite &&
	printf "\377" | dd of=it.sqlite bs=1 seek=1536 conv=notrunc 2>/dev/null &&
	fails_with "byte 1536: cannot read the database: .*malformed" prof-topcall it.sqlite
'

test_expect_success 'no program loads SQLite unless it reads an export' '
	readelf -d "$PROF_BUILD/bin/prof-topcall" >needed &&
	grep -q libc.so needed &&
	! grep sqlite needed
'
test_done
