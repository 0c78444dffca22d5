#!/bin/sh
test_description='prof-emit-perfetto writes traces in which Perfetto finds our slices, arrows and counters

TP_DIR names the directory of its trace processor. Starting that takes longer than most traces do, so
they are loaded in groups.'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-chrome.sh"
if test -z "$PROF_SANITIZED" && test -d "$TP_DIR" && test -f "$SHARED/judges/trace-processor.js"; then
	test_set_prereq PERFETTO
fi

# ask TRACE QUERY...: Perfetto's answers are in `rows`. It must find nothing wrong with the trace.
ask() {
	node --no-wasm-tier-up --no-wasm-dynamic-tiering "$SHARED/judges/trace-processor.js" "$@" \
		"select 'error', name, value from stats where value > 0 and severity != 'info'" >rows &&
		! grep "^error$TAB" rows >&2
}

# q TEXT: as a string of SQL.
q() {
	echo "'$1'"
}

# shows FILE...: on one timeline, they have the same slices, arrows, readings and runs in Perfetto.
shows() {
	prof-merge --timeline "$@" >merged && prof-emit-perfetto merged -o merged.pftrace &&
		ask merged.pftrace "
		select 'slice', slice.id, slice.parent_id, track_id, thread.name, 1, dur, slice.name
		from slice join thread_track on track_id = thread_track.id join thread using (utid)
		order by slice.id" "
		select 'arrow', a.ts, a.name, b.ts, b.name
		from flow join slice a on a.id = slice_out join slice b on b.id = slice_in" \
			"select 'reading', ts, value from counter" \
			"select 'run', ts, dur from sched where utid != 0 and dur > 0" &&
		python3 "$ROOT/t/tools/perfetto-compare.py" merged rows proto >&2 &&
		python3 "$ROOT/t/tools/perfetto-marks.py" merged rows >found && cat found >&2
}

test_expect_success PERFETTO 'the Chrome and TensorFlow traces are shown' '
	shows "$CORPUS"/chrome/* "$CORPUS"/tensorflow/[cg]pu/run_meta && grep "^[1-9][0-9]* arrows, 0 in doubt" found
'

test_expect_success PERFETTO 'the OTF2 traces are shown' '
	shows "$CORPUS"/otf2/* "$CASES"/otf2/*/ && grep "^[1-9][0-9]* arrows, 0 in doubt, [1-9]" found
'

test_expect_success PERFETTO 'the timed profiles are shown' '
	shows "$CORPUS"/perf-data/* "$CORPUS"/perf-script/[a-m]* "$CORPUS"/speedscope/py* \
		"$CORPUS"/speedscope/two-sampled.json "$CORPUS"/cpuprofile/head-tree-timestamps.cpuprofile
'

# shows_timed FILE...: the same for those that have times.
shows_timed() {
	for path; do
		shift
		lacks "$path" times || set -- "$@" "$path"
	done
	test $# = 0 || shows "$@"
}

for format in $(prof-decode --help | sed -n 's/^Formats: //p'); do
	test ! -d "$CORPUS_MORE/$format" ||
		test_expect_success PERFETTO "the $format files are shown" 'shows_timed "$CORPUS_MORE/$format"/*'
done

test_expect_success 'make a stream with something of every kind' '
	stream >all <<-\EOF &&
	meta|-|-|-|-|clock|name=unix;base:=1700000000000000000
	meta|-|7/7/|-|-|process|name=first name
	enter|1000|7/7/main|-|-|load|cat=io;args:={"path":"a\"b","n":-3,"x":0.5,"ok":true,"in":{"k":[1]}};text=1;+cpu_time:ns=50
	mark|1000|7/7/main|-|-|launch|flow=t:a;flow.role=start
	mark|1200|7/7/main|-|-|note|bytes:=4096
	mark|1300|7/7/main|-|-|Send|tag:=1;flow=t:b;flow.role=start
	leave|2000.5|7/7/main|-|-|load|cat=io;end.args:={"status":404};end.cat=other;+cpu_time:ns=450
	enter|1500|7/7~1/main|-|-|crossing
	leave|2500|7/7~1/main|-|-|crossing
	sample|1000|7/7/main|300|cpu:ns|a;b
	sample|1300|7/7/main|300|cpu:ns|a
	mark|1400|0/0/rank|-|-|Recv|flow=t:b;flow.role=end
	mark|1600|gpu/stream 1/|-|-|launch|flow=t:a;flow.role=end;flow.bind=next
	enter|1700|gpu/stream 1/|-|-|kernel 1
	leave|1800|gpu/stream 1/|-|-|kernel 1
	enter|1900|gpu/stream 1/|-|-|kernel 2
	mark|1900|gpu/stream 1/|-|-|launch|flow=t:a;flow.role=end
	mark|1910|gpu/stream 1/|-|-|half|flow=t:c;flow.role=end
	leave|1950|gpu/stream 1/|-|-|kernel 2
	enter|1750|gpu/stream 1/|-|-|backwards
	leave|1920|gpu/stream 1/|-|-|backwards
	mark|1000|7/7/main|-|-|fetch|ph=b;cat=net;id=0x2a
	mark|3000|7/8/|-|-|fetch|ph=e;cat=net;id:=42
	mark|3100|7/7/main|-|-|lock|async=begin;cookie:=1;track=locks
	mark|3300|7/8/|-|-|locks|async=end;cookie:=1;track=locks
	mark|3400|7/t1/frames|-|-|frame|cat=gpu;slice=begin;track:=99
	mark|3450|7/t1/frames|-|-|(end)|slice=end;track:=99
	mark|1000|7/8/|2.5|heap: used:count|heap|ph=C
	mark|2000|7/7/main|-4|heap: used:count|heap|ph=C
	mark|2000|7/7/main|9|power:W|Metric|scope=GPU 0
	mark|4000|7/9/worker|-|-|SwitchIn|cpu:=1;sched=running
	mark|5000|7/9/worker|-|-|SwitchOut|cpu:=1;sched=blocked;sched.state=D
	mark|6000|7/9/worker|-|-|Wakeup|cpu:=0;sched=woken;sched.by=7/7/main
	mark|6500|7/9/worker|-|-|SwitchIn|cpu:=0;sched=running
	mark|6900|7/9/worker|-|-|SwitchOut|cpu:=0;sched=preempted
	mark|5000|7/7/main|-|-|SwitchIn|cpu:=1;sched=running
	mark|7000|7/7/main|-|-|SwitchOut|cpu:=1;sched=blocked
	mark|8000|7/7/main|-|-|SwitchIn|cpu:=1;sched=running
	mark|9000|7/9/worker|-|-|SwitchOut|cpu:=1;sched=exited
	sample|4000|7/9/worker|1000|sched:ns|worker|cpu:=1
	meta|-|7/7/|-|-|process|name=server
	meta|-|0/0/|-|-|process|name=MPI Rank 0
	EOF
	awk "BEGIN { for (i = 0; i < 600; i++) print (i < 300 ? \"enter|\" : \"leave|\") 10000 + i \"|7/5/deep|-|-|f\" }" |
	stream >>all &&
	stream >second <<-\EOF &&
	meta|-|-|-|-|clock|name=unix;base:=1700000000000010000
	enter|0|7/7/main|-|-|get|-|a.c,1
	leave|5|7/7/main|-|-|get|-|a.c,1
	enter|10|7/7/main|-|-|get|-|b.c,1
	leave|17|7/7/main|-|-|get|-|b.c,1
	sample|0|7/7/main|20|sched:ns|main|cpu:=1
	EOF
	prof-emit-perfetto --strict all second -o all.pftrace
'

# answers WORD: the rows that start with it are standard input.
answers() {
	stream >expect && sed -n "s/^$1$TAB//p" rows >actual && test_cmp expect actual
}

test_expect_success PERFETTO 'its slices are on the right tracks, in a second input too' '
	date=1700000000000000000 && ask all.pftrace "
	select $(q slice), coalesce(p.name, o.name), tid, t.name, track.name, ts - $date, dur, thread_dur, category, s.name
	from slice s join track on track.id = track_id left join thread_track r on r.id = track_id
	left join thread t using (utid) left join process p using (upid)
	left join process_track a on a.id = track_id left join process o on o.upid = a.upid
	where s.name != $(q f) order by ts, dur, s.name" "
	select $(q deep), max(depth), count(*) from slice where name = $(q f) and dur = 599 - 2 * depth" "
	select $(q arg), key, value_type, display_value from slice join args using (arg_set_id)
	where name in ($(q load), $(q note)) and key like $(q debug.%) order by key" "
	select $(q arrow), a.name, b.name from flow join slice a on a.id = slice_out
	join slice b on b.id = slice_in order by b.ts" "
	select $(q reading), t.type, name, unit, ts - $date, value from counter join counter_track t on t.id = track_id
	order by name, ts" "
	select $(q run), cpu, ts - $date, dur, name, end_state from sched join thread using (utid)
	where utid != 0 order by ts" "
	select $(q state), ts - $date, dur, state, w.name from thread_state s join thread t using (utid)
	left join thread w on w.utid = waker_utid where t.tid = 9 and ts < $date + 6900 order by ts" "
	select $(q date), ts, clock_value from clock_snapshot where clock_name = $(q REALTIME)" &&
	answers slice <<-\EOF
	server|7|main|main (cpu of 7)|1000|300|||b
	server|7|main|main (cpu of 7)|1000|600|||a
	server|7|main||1000|1001|400|io|load
	server|||fetch|1000|2000||net|fetch
	server|7|main||1200|0|||note
	server|7|main||1300|0|||Send
	MPI Rank 0|2000000001|rank||1400|0|||Recv
	server|7|main|main (lane 7~1)|1500|1000|||crossing
	gpu|2000000002|stream 1||1700|100|||kernel 1
	gpu|2000000002|stream 1|(overlap 1 of stream 1)|1750|170|||backwards
	gpu|2000000002|stream 1||1900|50|||kernel 2
	gpu|2000000002|stream 1||1910|0|||half
	server|||lock|3100|200|||lock
	server|||frame|3400|50|||frame
	(second, pid 7)|2000000004|main||10000|5|||get (a.c)
	(second, pid 7)|2000000004|main||10010|7|||get (b.c)
	EOF
'

test_expect_success PERFETTO 'slices that are too deep do not close others' '
	answers deep <<-\EOF
	254|255
	EOF
'

test_expect_success PERFETTO 'attrs are arguments, with their types' '
	answers arg <<-\EOF
	debug.bytes|int|4096
	debug.cat|string|other
	debug.in.k[0]|int|1
	debug.n|int|-3
	debug.ok|bool|true
	debug.path|string|a"b
	debug.status|int|404
	debug.text|string|1
	debug.x|real|0.5
	EOF
'

test_expect_success PERFETTO 'arrows join spans, or the instants of messages' '
	answers arrow <<-\EOF
	Send|Recv
	load|kernel 1
	load|kernel 2
	EOF
'

test_expect_success PERFETTO 'counters belong to their thread or process' '
	answers reading <<-\EOF
	process_counter_track|heap: used|count|1000|2.5
	process_counter_track|heap: used|count|2000|-4
	thread_counter_track|power of GPU 0||2000|9
	thread_counter_track|thread_time|ns|1000|50
	thread_counter_track|thread_time|ns|2001|450
	EOF
'

test_expect_success PERFETTO 'each CPU has what ran on it, and no time is made up' '
	answers run <<-\EOF
	1|4000|1000|worker|D
	1|5000|2000|main|S
	0|6500|400|worker|R
	1|9000|0|worker|X
	101|10000|20|main|R
	EOF
'

test_expect_success PERFETTO 'a thread has its states and its waker' '
	answers state <<-\EOF
	4000|1000|Running|
	5000|1000|D|
	6000|500|R|main
	6500|400|Running|
	EOF
'

test_expect_success PERFETTO 'the times of several inputs count from the epoch' '
	answers date <<-\EOF
	0|0
	EOF
'

test_expect_success 'read back, it has its threads, their costs and the names of processes' '
	prof-emit-perfetto all -o back.pftrace &&
	for metric in time cpu; do
		prof-topcall --format tsv -n 0 -m $metric --by thread back.pftrace | sed 1d | cut -f 1,4 || return 1
	done | sed "s/^/back$TAB/" >rows &&
	answers back <<-\EOF &&
	1001|7/7/main
	1000|7/7~1/main
	599|7/5/deep
	170|gpu/stream 1 (overlap 1)/
	150|gpu/stream 1/
	600|7/7/main
	EOF
	prof-decode back.pftrace >back && grep "clock${TAB}name=unix;base:=1700000000000000000$" back &&
	grep "^enter${TAB}1000$TAB.*load" back &&
	grep "^meta$TAB-${TAB}0//$TAB.*process${TAB}name=MPI Rank 0" back
'

test_expect_success SHARED 'spans, samples and time on a CPU come back with their costs, and apart' '
	while read -r file metrics; do
		prof-emit-perfetto "$SHARED/$file" -o back.pftrace &&
		for metric in $metrics; do
			folded -m "$metric" "$SHARED/$file" >expect && test -s expect &&
			folded -m "$metric" back.pftrace >actual && test_cmp expect actual || return 1
		done || return 1
	done <<-\EOF
	corpus/chrome/devtools-116.json.gz time cpu_time cpu
	corpus/chrome/kineto-cuda-alexnet.json.gz time
	corpus/otf2/mpi-openmp-cuda time
	corpus/perf-data/callgraph.data cycles
	corpus-more/ftrace/systrace-surfaceflinger.html.gz time sched
	EOF
'

test_expect_success 'an input without times is refused, and samples without one are counted' '
	echo "a;b 1" >folded && fails_with "nothing in this input has a time" prof-emit-perfetto folded &&
	echo "sample|-|1/1/a|1|n:count|f" | stream | cat second - >mixed &&
	prof-emit-perfetto mixed 2>stderr >out && grep "a record without a time" stderr
'

test_expect_success 'a trace of several threads is a third of its JSON at most' '
	mkdir in && python3 "$ROOT/t/bench/generate.py" plain 2000 in &&
	test $((3 * $(prof-emit-perfetto in/stream-spans | wc -c))) -lt $(prof-emit-chrome in/stream-spans | wc -c)
'

test_done
