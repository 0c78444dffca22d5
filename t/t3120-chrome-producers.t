#!/bin/sh
test_description='events of PyTorch, Chromium and clang that do not mean what their phase says'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-chrome.sh"

test_expect_success "the profiler's own spans are no work, and are written back" '
	trace >in.json <<-\EOF &&
	{"ph":"X","cat":"cpu_op","name":"aten::mm","pid":40,"tid":40,"ts":100,"dur":60}
	{"ph":"X","cat":"Trace","name":"PyTorch Profiler (0)","pid":"Spans","tid":"PyTorch Profiler","ts":0,"dur":200}
	{"ph":"X","cat":"Trace","name":"Iteration (3)","pid":"Traces","tid":"old","ts":0,"dur":200}
	{"ph":"X","cat":"Trace","name":"MTIA Activity Trace (-1)","pid":7,"tid":7,"ts":0,"dur":200,"args":{"Op count":0}}
	{"ph":"X","cat":"overhead","name":"Activity Buffer Request","pid":-1,"tid":0,"ts":110,"dur":30}
	{"ph":"X","cat":"cuda_profiler_range","name":"gemm","pid":0,"tid":0,"ts":0,"dur":200}
	{"ph":"X","cat":"Trace","name":"ray","pid":1,"tid":1,"ts":0,"dur":7}
	{"ph":"X","cat":"overhead","name":"setup","pid":1,"tid":1,"ts":10,"dur":3}
	EOF
	folds_to in.json "aten::mm 60000" "ray 7000" "setup 3000" &&
	survives in.json
'

test_expect_success 'neither a wait nor another kernel takes time from a kernel' '
	trace >in.json <<-\EOF &&
	{"ph":"X","cat":"gpu_user_annotation","name":"step","pid":0,"tid":7,"ts":9,"dur":47}
	{"ph":"X","cat":"kernel","name":"gemm","pid":0,"tid":7,"ts":10,"dur":30,"args":{"stream":7}}
	{"ph":"X","cat":"kernel","name":"relu","pid":0,"tid":7,"ts":45,"dur":10,"args":{"stream":7}}
	{"ph":"X","cat":"cuda_sync","name":"Stream Sync","pid":0,"tid":7,"ts":20,"dur":40}
	{"ph":"X","cat":"kernel","name":"big","pid":0,"tid":7,"ts":100,"dur":100,"args":{"stream":7}}
	{"ph":"X","cat":"cuda_sync","name":"Stream Wait Event","pid":0,"tid":7,"ts":120,"dur":30}
	{"ph":"X","cat":"gpu_memset","name":"early","pid":0,"tid":7,"ts":190,"dur":5,"args":{"stream":7}}
	EOF
	folds_to in.json "big 100000" "early 5000" "step 7000" "step;gemm 30000" "step;relu 10000" &&
	survives in.json
'

test_expect_success "spans that outlast Chromium's recording end with their thread, unless the file is cut" '
	trace >in.json <<-\EOF &&
	{"ph":"M","cat":"__metadata","name":"thread_name","pid":1,"tid":1,"args":{"name":"CrRendererMain"}}
	{"ph":"E","name":"began before","pid":1,"tid":1,"ts":1}
	{"ph":"B","name":"RunLoop::Run","pid":1,"tid":1,"ts":2}
	{"ph":"B","name":"task","pid":1,"tid":1,"ts":3}
	{"ph":"E","name":"task","pid":1,"tid":1,"ts":8}
	EOF
	folds_to in.json "RunLoop::Run 1000" "RunLoop::Run;task 5000" &&
	grep "^leave.*RunLoop::Run.*end.unclosed:=true" folding.prof &&
	head -n 4 in.json >cut.json &&
	fails_with "cut off\|still open" prof-topcall --strict cut.json
'

# header NAME START END: as clang 19 writes it.
header() {
	printf '{"pid":1,"tid":1,"ts":%s,"cat":"Source","ph":"b","id":0,"name":"Source","args":{"detail":"%s"}}\n' "$2" "$1"
	printf '{"pid":1,"tid":1,"ts":%s,"cat":"Source","ph":"e","id":0,"name":"Source"}\n' "$3"
}

test_expect_success "clang's headers nest, and clip the declarations that cross them" '
	{
		header inner.h 10 20 && header outer.h 10 50 && cat <<-\EOF
		{"pid":1,"tid":1,"ph":"X","ts":5,"dur":10,"name":"before"}
		{"pid":1,"tid":1,"ph":"X","ts":52,"dur":3,"name":"child"}
		{"pid":1,"tid":1,"ph":"X","ts":40,"dur":20,"name":"after"}
		{"pid":1,"tid":1,"ph":"X","ts":0,"dur":100,"name":"Frontend"}
		EOF
	} | trace >in.json &&
	folds_to in.json "Frontend 52000" "Frontend;Source 20000" "Frontend;Source;Source 10000" \
		"Frontend;Source;after 10000" "Frontend;before 5000" "Frontend;child 3000" &&
	grep "^leave${TAB}20000$TAB.*inner.h" folding.prof &&
	survives in.json &&
	cp expect folded.before &&
	folded direct.json >actual &&
	test_cmp folded.before actual
'

test_expect_success SHARED 'a real trace of clang 19 has its headers, and the same total' '
	file=$CORPUS/chrome/clang19-time-trace.json &&
	python3 - "$file" >expect <<-\EOF &&
	import json, sys
	times = [e["ts"] for e in json.load(open(sys.argv[1]))["traceEvents"] if e.get("cat") == "Source"]
	covered = set().union(*map(range, times[::2], times[1::2]))
	print(569486000, 1000 * len(covered), len(times) // 2)
	EOF
	prof-topcall --strict -n 0 --format tsv "$file" >top &&
	awk -F"\t" "{ all += \$1 } \$4 == \"Source\" { own = \$2 \" \" \$3 } END { print all, own }" top >actual &&
	test_cmp expect actual &&
	prof-decode "$file" >decoded &&
	prof-topcall -n 0 --format tsv <decoded >piped &&
	test_cmp top piped
'

test_expect_success SHARED 'real traces are read without a warning, and no profiler ranks in them' '
	for file in "$CORPUS"/chrome/[!u]* "$CASES"/questions/training-rank-0.json.gz; do
		prof-topcall --strict -n 0 "$file" >top &&
		grep "^Total time" top &&
		! grep -e "PyTorch Profiler" -e "Stream Wait" top || return 1
	done
'

test_done
