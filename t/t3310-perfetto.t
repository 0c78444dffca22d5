#!/bin/sh
test_description='Perfetto finds our threads, stacks and durations in what prof-emit-chrome wrote

TP_DIR names the directory of its trace processor.'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-chrome.sh"
if test -z "$PROF_SANITIZED" && test -d "$TP_DIR" && test -f "$SHARED/judges/trace-processor.js"; then
	test_set_prereq PERFETTO
fi

# load TRACE: its slices on threads are in `rows`, and the counts of its errors in `errors`.
load() {
	# Optimising the trace processor would take longer than most of these traces do.
	node --no-wasm-tier-up --no-wasm-dynamic-tiering "$SHARED/judges/trace-processor.js" "$1" "
		select 'slice', slice.id, slice.parent_id, utid, thread.name, namesakes, dur, slice.name
		from slice join thread_track on track_id = thread_track.id join thread using (utid)
		join (select tid, count(*) as namesakes from thread group by tid) using (tid)
		order by slice.id" \
		"select 'error', name, value from stats where value > 0 and severity != 'info'" >rows &&
		sed -n "s/^error$TAB//p" rows >errors
}

# loads_as STREAM TRACE: the trace has the stream's slices, and at most the errors in `allowed`.
loads_as() {
	load "$2" &&
		python3 "$ROOT/t/tools/perfetto-compare.py" "$1" rows >&2 &&
		awk 'FILENAME == "allowed" { most[$1] += $2; next } $2 > most[$1] { print; bad = 1 }
			END { exit bad }' allowed errors >&2
}

# shows STREAM [FILE]: Perfetto shows the stream rightly, and FILE gives the same trace. Newer
# versions order the events of a trace with any X in their own way, so that order is loaded too.
shows() {
	prof-emit-chrome <"$1" >out.json &&
		if test -n "$2"; then
			prof-emit-chrome "$2" >direct.json && cmp out.json direct.json
		fi &&
		loads_as "$1" out.json &&
		if grep -q '"ph":"X"' out.json && grep -q '"ph":"B"' out.json; then
			python3 "$ROOT/t/tools/perfetto-order.py" out.json >newer.json &&
				loads_as "$1" newer.json
		fi
}

# allow_errors_of FILE...: `allowed` has the errors that Perfetto finds in those that it can read.
allow_errors_of() {
	: >allowed &&
		for original; do
			case $original in
			*.json | *.json.gz) ;;
			*) continue ;;
			esac
			case $original in */speedscope/*) continue ;; esac
			known=errors-of-$(basename "$original")
			test -f "$known" || { load "$original" && mv errors "$known"; } || return 1
			cat "$known" >>allowed
		done
}

# cut_middle STREAM: the middle third of its times.
cut_middle() {
	awk -F'\t' '$1 ~ /^(enter|leave|sample)$/ && $2 != "-" { print $2 }' "$1" | sort -un >moments &&
		count=$(wc -l <moments) &&
		start=$(sed -n "$((count / 3 + 1))p" moments) &&
		end=$(sed -n "$((2 * count / 3 + 2))p" moments) &&
		prof-cut --start "${start}ns" ${end:+--end "${end}ns"} "$1"
}

if test_have_prereq PERFETTO; then
	set -- "$CORPUS"/chrome/* "$CORPUS"/otf2/* "$CORPUS"/cpuprofile/* "$CORPUS"/speedscope/* \
		"$CORPUS"/perf-data/* "$CORPUS"/perf-script/* "$CORPUS"/tensorflow/[cg]pu/run_meta \
		"$CASES"/otf2/*/ "$CASES"/questions/*/ "$CASES"/questions/*.gz
fi
for path; do
	name=${path#"$SHARED"/*/}
	case $name in
	cpuprofile/head-tree-no-times.cpuprofile | perf-script/node-no-timestamp.txt | \
		speedscope/two-units.json | speedscope/version-0.0.1.json)
		test_expect_success "$name is refused, since it has no times" '
			fails_with "nothing in this input has a time" prof-emit-chrome "$path"
		'
		continue
		;;
	otf2/program/) continue ;; # it has only marks, so there are no slices to compare
	esac
	test_expect_success "$name is shown whole" '
		prof-decode "$path" >whole && allow_errors_of "$path" && shows whole "$path"
	'
	test_expect_success "$name is shown cut" '
		cut_middle whole >"${name##*/}.part" && shows "${name##*/}.part"
	'
done

# merges FILE...: they are shown on one timeline.
merges() {
	prof-merge --timeline "$@" >merged && shows merged
}

test_expect_success PERFETTO 'the Chrome traces are shown merged' '
	allow_errors_of "$CORPUS"/chrome/* && merges "$CORPUS"/chrome/*
'

test_expect_success PERFETTO 'the OTF2 traces are shown merged' '
	allow_errors_of && merges "$CORPUS"/otf2/*
'

test_expect_success PERFETTO 'the timed profiles are shown merged' '
	merges "$CORPUS"/perf-data/* "$CORPUS"/tensorflow/[cg]pu/run_meta \
		"$CORPUS"/perf-script/[a-m]* "$CORPUS"/perf-script/no-callchain.txt "$CORPUS"/perf-script/[p-z]* \
		"$CORPUS"/speedscope/py* "$CORPUS"/speedscope/two-sampled.json
'

test_expect_success PERFETTO 'the cuts of the CPU profiles, which are large, are shown merged' '
	merges bun.cpuprofile.gz.part chrome65-*.part head-tree-timestamps.cpuprofile.part node.cpuprofile.gz.part
'

test_expect_success PERFETTO 'formats are shown merged with each other, and a trace with itself' '
	merges "$CORPUS"/speedscope/pyinstrument.json "$CORPUS"/otf2/openmp-tasks-offload \
		"$CORPUS"/chrome/clang14-time-trace.json "$CORPUS"/chrome/clang14-time-trace.json \
		"$CORPUS"/perf-script/go.txt "$CORPUS"/otf2/openmp-tasks-offload
'

for name in chrome/devtools-65.json.gz chrome/kineto-cuda-alexnet.json.gz \
	chrome/clang19-time-trace.json otf2/mpi-openmp-cuda; do
	test_expect_success PERFETTO "$name is shown flattened" '
		allow_errors_of "$CORPUS/$name" &&
		prof-flatten "$CORPUS/$name" >part && shows part
	'
	# An arrow stays when the slice that it points at is taken out, and Perfetto then drops it.
	test_expect_success PERFETTO "$name is shown filtered" '
		case $name in *kineto*) echo "flow_no_enclosing_slice 500" >>allowed ;; esac &&
		prof-filter --hide "^.*[aM].[iI]" --ignore "e$" "$CORPUS/$name" >part && shows part &&
		prof-filter --min-duration 50us "$CORPUS/$name" >part && shows part
	'
done

test_expect_success PERFETTO 'the pieces of a split are shown' '
	allow_errors_of &&
	prof-split --every 100ms -o piece.prof "$CORPUS/otf2/mpi-openmp-cuda" >pieces &&
	prof-split --every 100ms --to chrome -o piece.json "$CORPUS/otf2/mpi-openmp-cuda" >pieces &&
	for piece in piece-0001 piece-0002; do
		loads_as $piece.prof $piece.json || return 1
	done
'

test_expect_success PERFETTO 'B/E and X keep their nesting when a cut gives them the same times' '
	prof-cut --start 3us --for 2us "$CASES/faults/x-around-b.json" >part && shows part &&
	prof-cut --start 13us --for 50us "$CASES/faults/b-around-x.json" >part && shows part
'

test_expect_success PERFETTO 'odd ids, negative times and spans without length are shown' '
	n=0 &&
	for thread in 1/2/a 2/1/b 1/1/c 2/2/d 1/0/e 1//f /1/g 0/1/h 1/-1/i 1/4294967298/j 1/x/k 2/x/l \
		p/1/m q/1/n 4294967297/1/o; do
		n=$((n + 1)) &&
		printf "%s|%s000|$thread|-|-|%s|%s\n" enter -5 outer - enter -5 inner ph=X leave 1 inner ph=X \
			enter 2 outer - mark 2 note - leave 2 outer - enter 3 last ph=X leave 4 last ph=X leave 1$n outer - ||
			return 1
	done >odd &&
	stream <odd >in && shows in
'

test_expect_success PERFETTO 'threads of a Chrome trace with ids above 32 bits stay apart' '
	for n in 1 2 3; do
		echo "{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":7,\"tid\":14000000000000$n,\"args\":{\"name\":\"t$n\"}}" &&
		echo "{\"ph\":\"X\",\"name\":\"f\",\"pid\":7,\"tid\":14000000000000$n,\"ts\":$n,\"dur\":1$n}" || return 1
	done | trace >python.json &&
	prof-decode python.json >in && shows in python.json
'

test_done
