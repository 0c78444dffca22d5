#!/bin/sh
test_description='comparisons leave out idle time, and refuse runs that are not whole'
. "$(dirname "$0")/lib.sh"

# node FORM WORK: a V8 profile of 100 ms, of which WORK are spent working.
node() {
	python3 - "$@" <<-\EOF
		import json, sys
		form, work = sys.argv[1], int(sys.argv[2])
		nodes = [{"id": i + 1, "callFrame": {"functionName": name, "url": ""}}
		         for i, name in enumerate(["(root)", "(idle)", "work"])]
		nodes[0]["children"] = [2, 3]
		samples = {"nodes": nodes, "samples": [3] * work + [2] * (100 - work)}
		deltas = {"timeDeltas": [0] + [1000] * 99}
		event = {"ph": "P", "pid": 1, "tid": 1, "id": "0x1", "ts": 0}
		print(json.dumps({**samples, **deltas, "startTime": 0, "endTime": 100000} if form == "cpuprofile" else [
		    {**event, "name": "Profile", "args": {"data": {"startTime": 0}}},
		    {**event, "name": "ProfileChunk", "args": {"data": {"cpuProfile": samples, **deltas}}}]))
	EOF
}

# system WORK [EVENT]: perf script's text of 100 samples, of which WORK are not the idle task's.
system() {
	awk -v work="$1" -v event="${2:-cpu-clock}" 'BEGIN { for (i = 0; i < 100; i++) {
		printf "%s [000] 1.%06d: 1000000 %s: \n", i < work ? "app 7/7" : "swapper 0/0", i, event
		print i < work ? "\t10 work (/app)\n" : "\t20 tick ([kernel.kallsyms])\n\t30 cpu_startup_entry ([kernel.kallsyms])\n"
	} }'
}

# make_runs COMMAND...: three runs each in which there is the usual work, half and twice as much.
make_runs() {
	for run in 0 1 2; do
		"$@" $((40 + run)) >"usual-$run" && "$@" $((20 + run)) >"half-$run" && "$@" $((80 + run)) >"twice-$run" ||
			return 1
	done
}

convert_runs() {
	for run in usual-* half-* twice-*; do
		"$@" "$run" >converted && mv converted "$run" || return 1
	done
}

judges_only_work() {
	prof-gate --base usual-* --new half-* >text 2>stderr &&
		grep "^PASS.*without idle time" text &&
		test_must_be_empty stderr &&
		test_expect_code 3 prof-gate --base usual-* --new twice-* >text &&
		grep "^regression.* +9[78]\..*(whole program)" text
}

for producer in 'node cpuprofile' 'node trace' system; do
	for converter in cat prof-decode prof-merge prof-emit-folded; do
		test_expect_success "idle time is no cost: $producer, $converter" '
			make_runs $producer && convert_runs $converter && judges_only_work
		'
	done
done

test_expect_success 'nor in stacks that have the command as their root' '
	folded() { printf "app;work %d\nswapper;[unknown] %d\nswapper/3-0/0;f 5\n" $1 $((100 - $1)); } &&
	make_runs folded && judges_only_work
'

test_expect_success 'prof-diff and the differential flame graph show the work alone' '
	make_runs node cpuprofile &&
	prof-diff --format json usual-0 half-0 >json &&
	test "$(jq -c "[.base, .new, .idle_base, .idle_new] | map(. / 1e6)" json)" = "[40,20,60,80]" &&
	prof-diff usual-0 half-0 >text &&
	grep -F "(-20.0 ms, -50.0%), without idle time" text &&
	prof-diff --format stream usual-0 half-0 >signed &&
	test "$(grep ^sample signed | cut -f4,6 | xargs)" = "-20000000 work" &&
	prof-emit-flame --base usual-0 half-0 >flame.svg &&
	grep -F "40.0 ms → 20.0 ms" flame.svg
'

test_expect_success 'what only looks idle is cost' '
	printf "sample|-|%s|1|cpu:ns|%s\n" 0/0/Master main 5/5/swapper f 1/1/app "swapper;f" - "swapper_init;f" - "main;do_idle" |
	stream >busy &&
	prof-diff --format json busy busy >json &&
	test "$(jq .base json)" = 5 &&
	system 40 net:netif_receive_skb >packets &&
	prof-diff --format json packets packets >json &&
	test "$(jq .base json)" = 100000000
'

test_expect_success SHARED 'real recordings lose their idle task or (idle), and nothing else' '
	for file in perf-data/callgraph.data perf-script/forks-mangled.txt cpuprofile/node.cpuprofile.gz; do
		prof-decode "$CORPUS/$file" >decoded &&
		awk -F"\t" "\$1 == \"sample\" { s[\$3 ~ /\/0\/swapper/ || \$6 == \"(idle)\"] += \$4 }
			END { printf \"[%.0f,%.0f]\n\", s[0], s[1] }" decoded >expect &&
		prof-diff --format json "$CORPUS/$file" decoded >json &&
		jq -c "[.base, .idle_new]" json >actual &&
		test_cmp expect actual || return 1
	done
'

test_expect_success 'a run of which perf lost more than 1% is no measurement' '
	lost() { system 100 && echo "app 7/7 [000] 2.000000: PERF_RECORD_LOST lost $1"; } &&
	system 100 >whole && lost 1 >few && lost 30 >many &&
	for converter in cat prof-decode prof-merge; do
		$converter few >run 2>/dev/null &&
		prof-gate --exact --base whole --new run 2>stderr &&
		grep "perf lost events" stderr &&
		$converter many >run 2>/dev/null &&
		fails_with "run: the recorder lost 30 events and kept 100" prof-gate --exact --base whole --new run &&
		fails_with "run: the recorder lost 30" prof-diff whole run || return 1
	done
'

# refuses_cuts FILE SIZE...: the whole file passes, and so many bytes of it are a failure, also
# behind prof-decode.
refuses_cuts() {
	file=$1 && shift &&
		prof-gate --exact --base "$file" --new "$file" >text &&
		grep ^PASS text &&
		for size; do
			head -c "$size" "$file" >part && { prof-decode part >part.prof 2>/dev/null || :; } &&
				for run in part part.prof; do
					fails_with "${run}[:.]" prof-gate --exact --base "$file" --new "$run" >text &&
						test_must_be_empty text || return 1
				done || return 1
		done
}

# inside FILE: three sizes that end in the middle of a line's text.
inside() {
	python3 - "$1" <<-\EOF
		import re, sys
		data = open(sys.argv[1], "rb").read()
		for share in 0.25, 0.5, 0.9:
		    print(re.compile(rb"[^\s][^\s]").search(data, int(len(data) * share)).start() + 1)
	EOF
}

# between FILE: three sizes that end with a line.
between() {
	lines=$(wc -l <"$1") &&
		for count in $((lines / 4)) $((lines / 2)) $((lines - 1)); do head -n "$count" "$1" | wc -c; done
}

test_expect_success 'a run that is cut anywhere in a line or in packed data is no measurement' '
	cp "$DATA"/examples/*.* . &&
	prof-decode perf.script >app.prof &&
	gzip -k app.folded app.prof perf.script trace.json && zstd -q app.folded trace.json &&
	for file in app.folded* app.prof* perf.script* trace.json* callgrind.out cpu.pb.gz; do
		refuses_cuts $file $(inside $file) || return 1
	done
'

test_expect_success 'nor is a stream or a call graph that is cut between lines' '
	refuses_cuts app.prof $(between app.prof) &&
	refuses_cuts callgrind.out $(between callgrind.out)
'

test_expect_success SHARED 'nor a cut recording of perf or of V8' '
	gzip -dc "$CORPUS/cpuprofile/node.cpuprofile.gz" >node.cpuprofile &&
	for file in "$CORPUS/perf-data/callgraph.data" node.cpuprofile; do
		refuses_cuts "$file" $(inside "$file") || return 1
	done
'

test_expect_success 'nor a trace that is cut between events, or whose spans are left open' '
	seq 40 | sed "s/.*/{\"ph\":\"X\",\"name\":\"f\",\"pid\":1,\"tid\":1,\"ts\":&0,\"dur\":5},/; \$s/,\$//" >events &&
	{ echo [ && cat events && echo ]; } >array.json &&
	{ echo "{\"traceEvents\":[" && cat events && echo "]}"; } >object.json &&
	refuses_cuts array.json $(between array.json) &&
	refuses_cuts object.json $(between object.json) &&
	sed "2s/X/B/" array.json >open.json &&
	fails_with "open.json: .*still open" prof-gate --exact --base array.json --new open.json
'

test_expect_success 'the heading of prof-diff says that an input is cut' '
	head -n 50 app.prof >part &&
	prof-diff app.prof part >text &&
	grep "^CUT SHORT" text
'

test_expect_success 'no report replaces a run or the rules' '
	echo "fail-over: 5%" >rules && cp rules rules.kept && cp usual-1 usual.kept &&
	for target in rules usual-1; do
		fails_with "$target: .*input" prof-gate --format junit --rules rules -o $target --base usual-? --new half-? || return 1
	done &&
	fails_with "usual-1: .*input" prof-diff -o usual-1 usual-1 half-1 &&
	fails_with "usual-1: .*input" prof-emit-flame -o usual-1 --base usual-1 half-1 &&
	test_cmp rules.kept rules && test_cmp usual.kept usual-1
'

test_expect_success SHARED 'a threefold regression on a hybrid processor is one' '
	set -- "$CASES/faults/hybrid-base.txt" "$CASES/faults/hybrid-new.txt" &&
	test_expect_code 3 prof-gate --format tsv --base "$1" "$1" "$1" --new "$2" "$2" "$2" >table &&
	test "$(sed -n 2p table | cut -f3,4 | xargs)" = "2701000 8101000"
'

test_done
