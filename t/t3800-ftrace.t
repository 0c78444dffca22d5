#!/bin/sh
test_description='ftrace text: marks, scheduling, and what atrace and systrace put around it'
. "$(dirname "$0")/lib.sh"
EXAMPLE=$DATA/examples/ftrace.txt

# marks: lines of ftrace from "TID MICROSECONDS TEXT".
marks() {
	while read -r tid time text; do
		printf '%16s-%-5d [000] ...1 1.%06d: tracing_mark_write: %s\n' "t$tid" "$tid" "$time" "$text"
	done
}

# switches: the same from "CPU MICROSECONDS PREV NEXT".
switches() {
	while read -r cpu time prev next; do
		printf '<...>-%d [%03d] d..2 1.%06d: sched_switch: prev_comm=t%d prev_pid=%d prev_prio=120' \
			"$prev" "$cpu" "$time" "$prev" "$prev"
		printf ' prev_state=S ==> next_comm=t%d next_pid=%d next_prio=120\n' "$next" "$next"
	done
}

# records FILE [OPTION]: its stream without metas, and with | for each tab.
records() {
	prof-decode "$@" >stream.out && grep -v '^#\|^meta' stream.out | tr '\t' '|'
}

# is_example FILE: it gives the example's stream, in silence.
is_example() {
	prof-decode "$1" >actual 2>said && test_must_be_empty said && same_stream example.prof actual
}

zlib() {
	perl -0777 -MCompress::Zlib -pe '$_ = compress($_)'
}

test_corpus ftrace

test_expect_success 'the example has its spans, switches and time on a CPU' '
	prof-decode "$EXAMPLE" >example.prof &&
	prof-emit-folded example.prof >actual &&
	printf "%s\n" "draw 5000000" "frame 1000000" "frame;layout 2000000" "frame;wait 6000000" >expect &&
	test_cmp expect actual &&
	prof-emit-folded --metric sched example.prof >actual &&
	printf "%s\n" "app 3500000" "kworker/1:0 500000" "render 5000000" >expect &&
	test_cmp expect actual &&
	records example.prof | grep "^mark.*|400/401/render|-|-|[SW]" | cut -d"|" -f2,6,7 >actual &&
	cat >expect <<-\EOF &&
	100002600000|Wakeup|cpu:=0;sched=woken;sched.by=400/400/app
	100002800000|SwitchIn|cpu:=1;sched=running
	100004000000|SwitchOut|cpu:=1;sched=preempted
	100004500000|SwitchIn|cpu:=1;sched=running
	100008300000|SwitchOut|cpu:=1;sched=blocked;sched.state=S
	EOF
	test_cmp expect actual
'
test_expect_success 'the columns of every kernel and of trace-cmd' '
	cat >in <<-\EOF &&
	  a b-c-1-10 [000] 1.000001: one: x
	   #x [1]-11    (   10) [001] d..2  1.000002: two: y
	     <...>-12   (-----) [002] d.h2. 1.000000003: three:
	  kworker/0:1-13 (-------) [013] ...1 1.5: vfs_read <-ksys_read
	      cat-14      3d..2 2.000004: sys_read(fd: 3)
	      cat-14      3d..2 2000005us+: <stack trace>
	 => f
	 => g
	EOF
	records in >actual 2>said &&
	cat >expect <<-\EOF &&
	mark|1000001000|10/10/a b-c-1|-|-|one|cpu:=0;text=x
	mark|1000002000|10/11/#x [1]|-|-|two|cpu:=1;text=y
	mark|1000000003|/12/|-|-|three|cpu:=2
	mark|1500000000|/13/kworker/0:1|-|-|vfs_read|cpu:=13;text=<-ksys_read
	mark|2000004000|/14/cat|-|-|sys_read|cpu:=3;text=(fd: 3)
	mark|2000005000|/14/cat|-|-|<stack trace>|cpu:=3;text==> f\x0a => g
	EOF
	sort expect >sorted && sort actual | test_cmp sorted - && test_must_be_empty said
'
test_expect_success 'every kind of atrace mark' '
	marks >in <<-\EOF &&
	7 1 E
	7 2 B|5|a|b
	7 3 Error: no end
	7 4 I|5|now
	7 5 N|5|lane|then
	7 6 C|5|x|y|-1.5|category
	7 7 C|1|foreign|2
	7 8 E|5|another name
	7 9 B|5|
	7 10 B|five|no begin
	EOF
	records in >actual 2>said &&
	cat >expect <<-\EOF &&
	leave|1000001000|5/7/t7|-|-|(unmatched end)
	enter|1000002000|5/7/t7|-|-|a|b
	mark|1000003000|5/7/t7|-|-|tracing_mark_write|cpu:=0;text=Error: no end
	mark|1000004000|5/7/t7|-|-|now|cpu:=0
	mark|1000005000|5/7/t7|-|-|then|cpu:=0;track=lane
	leave|1000008000|5/7/t7|6000|time:ns|a|b
	enter|1000009000|5/7/t7|-|-|(unnamed)
	mark|1000010000|5/7/t7|-|-|tracing_mark_write|cpu:=0;text=B|five|no begin
	leave|1000010000|5/7/t7|1000|time:ns|(unnamed)|end.unclosed:=true
	mark|1000006000|5//|-1.5|x|y:count|x|y
	mark|1000007000|1//|2|foreign:count|foreign
	EOF
	test_cmp expect actual && test_must_be_empty said
'
test_expect_success 'marks under the names of old kernels and of trace-cmd' '
	cat >in <<-\EOF &&
	cpus=1
	a-1 [000] 1.000001: 0: B|1|f
	a-1 [000] 1.000002: print:      tracing_mark_write: B|1|g

	a-1 [000] 1.000004: print:      0xffffffff8116e3b2s: E
	a-1 [000] 1.000008: tracing_mark_write.llvm.7: E|1
	EOF
	prof-emit-folded --strict in >actual &&
	printf "%s\n" "f 5000" "f;g 2000" >expect && test_cmp expect actual
'
test_expect_success '--async pairs by process, name or track, and cookie' '
	marks >in <<-\EOF &&
	7 1 S|5|lock|1
	7 2 S|5|lock|1
	9 3 S|9|lock|1
	8 4 F|5|lock|1
	7 10 G|5|net|get|3
	7 11 G|5|net|12|4
	7 30 H|5|net|3
	7 41 H|5|net|12|4
	EOF
	records in >actual && ! grep -v ^mark actual &&
	prof-emit-folded --async --strict in >actual &&
	printf "%s\n" "12 30000" "get 20000" "lock 3000" >expect && test_cmp expect actual
'
test_expect_success 'a slice has the name of its time, and a wake-up in an interrupt has no cause' '
	cat >in <<-\EOF &&
	ls-5 [000] 1.000000: sched_switch: swapper/0:0 [120] R ==> sh:5 [120]
	ls-5 [000] 1.000001: sched_switch: sh:5 [120] D ==> a b:c:6 [120]
	x-6 [000] d.h2 1.000002: sched_wakeup: sh:5 [120] success=1 CPU:000
	x-6 [000] 1.000003: sched_switch: prev_comm=a b:c prev_pid=6 prev_prio=120 prev_state=130 next_comm=sh next_pid=5 next_prio=120
	ls-5 [000] 1.000007: sched_switch: ls:5 [120] Z ==> swapper/0:0 [120]
	EOF
	prof-emit-folded --strict in >actual &&
	printf "%s\n" "a b:c 2000" "ls 4000" "sh 1000" >expect && test_cmp expect actual &&
	records in >actual &&
	grep "/5/ls|-|-|Wakeup|cpu:=0;sched=woken$" actual &&
	grep "sched.state=D|K$" actual && grep "^mark|1000007000.*sched=exited$" actual
'
test_expect_success 'a thread that still runs at the end draws a note' '
	printf "%s\n" "0 0 0 1" "1 1 0 2" "1 3000 2 0" | switches >in &&
	prof-emit-folded in >actual 2>said &&
	test "$(cat actual)" = "t2 2999000" && grep "note: in: sched leaves out 3.000 ms" said
'
test_expect_success 'time across missing events is nobody'\''s' '
	printf "%s\n" "0 0 0 1" "0 100 2 3" "0 103 3 0" | switches >filtered &&
	{
		echo 0 0 0 1 | switches && echo "CPU:0 [LOST 12 EVENTS]" &&
		printf "%s\n" "0 100 1 3" "0 103 3 0" | switches
	} >lost &&
	sed "s/LOST 12 EVENTS/12 EVENTS DROPPED/" lost >dropped &&
	for file in filtered lost dropped; do
		prof-emit-folded $file >actual 2>said && test "$(cat actual)" = "t3 3000" &&
		grep "warning: $file: events of the kernel are missing" said || return 1
	done &&
	sed "s|24/24|24/90|" "$EXAMPLE" >overrun &&
	test_must_fail prof-decode --strict overrun >actual
'
test_expect_success 'a begin whose end was lost is no caller' '
	{
		echo "7 1 B|7|old" | marks && echo "##### CPU 1 buffer started ####" &&
		printf "%s\n" "7 100 B|7|f" "7 105 E" "7 106 B|7|open" "7 108 I|7|last" | marks
	} >in &&
	prof-emit-folded in >actual &&
	printf "%s\n" "f 5000" "open 2000" >expect && test_cmp expect actual &&
	records in | grep "^mark.*|old|unclosed:=true$"
'
test_expect_success 'as people save it: CRLF, no heading, and what atrace prints' '
	sed "s/\$/\r/" "$EXAMPLE" >crlf && is_example crlf &&
	grep -v "^#" "$EXAMPLE" >bare && is_example bare &&
	{ echo "capturing trace... done" && echo TRACE: && cat "$EXAMPLE"; } >atrace && is_example atrace &&
	{ echo TRACE: && zlib <"$EXAMPLE"; } >packed && is_example packed &&
	gzip <packed >twice && is_example twice &&
	cat packed packed >joined && fails_with "joined: holds a second recording" prof-topcall joined
'
test_expect_success SHARED 'packed text in which adb and Windows put a CR before each LF' '
	prof-decode "$CORPUS_MORE/ftrace/atrace-slices.txt" >expect &&
	cp "$CORPUS_MORE/ftrace/atrace-zlib.ctrace" packed.0 &&
	for n in 0 1; do
		perl -pe "s/\n/\r\n/" packed.$n >packed.$((n + 1)) &&
		prof-decode --strict packed.$((n + 1)) >actual && same_stream expect actual || return 1
	done
'
test_expect_success 'a systrace page, new and old' '
	block() { echo "  <script class=\"trace-data\" type=\"application/text\">" && cat && echo "  </script>"; } &&
	echo "<!DOCTYPE html><title>Android System Trace</title>" >top &&
	{ cat top && block <"$EXAMPLE" && echo "{\"traceEvents\": []}" | block; } >new.html &&
	is_example new.html &&
	{ cat top && echo "var linuxPerfData = \"\\" && sed "s/\$/\\\\n\\\\/" "$EXAMPLE" && printf "%s\n" "\\n\";"; } >old.html &&
	is_example old.html &&
	{ cat top && block && echo "8 1 I|0|x" | marks | block && echo "[{\"ph\":\"X\"}]" | block; } >all.html <<-\EOF &&
	PROCESS DUMP
	USER PID PPID VSZ RSS WCHAN PC S NAME COMM
	u0 5 1 10 10 wait 0 S com.example.long.name le.long.name
	USER PID TID CMD
	u0 5 8 pool worker
	EOF
	prof-decode all.html >actual 2>said &&
	grep "^meta.*5/8/pool worker.*name=com.example.long.name$" actual &&
	grep "also holds a Chrome trace" said &&
	fails_with "this page holds no ftrace text" prof-topcall top
'
test_expect_success 'a cut gives the complete events and a warning' '
	head -c -30 "$EXAMPLE" >text && head -n -3 new.html >page && echo >>page && head -n -2 page >page.html &&
	head -c -4 packed >short &&
	for file in text page.html short; do
		prof-emit-folded $file >actual 2>said &&
		grep -x "draw 5000000" actual && grep "warning: $file: the text is cut short" said || return 1
	done
'
test_expect_success 'a malformed line is named, and no event is an error' '
	sed "10s/100.000300/x/" "$EXAMPLE" >in &&
	prof-topcall in 2>said && grep "warning: in: line 10: not an event of ftrace" said &&
	sed "16s/next_pid/pid/" "$EXAMPLE" >in &&
	prof-topcall in 2>said && grep "warning: in: line 16: a sched_switch without" said &&
	sed "s/100\./100/" "$EXAMPLE" >in &&
	fails_with "in:7: the clock counts ticks" prof-topcall in &&
	printf "%s\n" "# tracer: function_graph" " 0)   0.5 us |  f();" >in &&
	fails_with "in:1: the calls of the tracer function_graph are not read" prof-topcall in &&
	printf "%s\n" cpus=1 "a-1 [000] 1.5: funcgraph_entry: 0.5 us | f();" >in &&
	prof-topcall in 2>said && grep "warning: in: line 2: the calls of the tracer" said
'
test_expect_success 'perf script and ftrace are told apart, also from a slow pipe' '
	format() { prof-decode | sed -n "s/^meta.*format${TAB}name=//p"; } &&
	fields="prev_comm=a prev_pid=1 prev_prio=120 prev_state=S ==> next_comm=b next_pid=2 next_prio=120" &&
	for start in "pool-3 77 [000]" "pool-3 [000]" "pool-3 77/78"; do
		test "$(echo "$start 1.000001: sched:sched_switch: $fields" | format)" != ftrace &&
		test "$(echo "$start 1.000001: 5 cycles: 4005d0 main+0x1 (/app)" | format)" != ftrace || return 1
	done &&
	test "$(echo "           <...>-1297  [001]  1.5: ext4_da_write_end:    dev 8,13" | format)" = ftrace &&
	for start in "pool 3-77 [000]" "${TAB}a-1 [000] d..2"; do
		line="$start 1.000001: sched_switch: $fields" &&
		test "$(echo "$line" | format)" = ftrace &&
		test "$({ echo "$line" && sleep 0.1; } | format)" = ftrace || return 1
	done
'
test_expect_success 'many blocks give one result, in any memory and on any number of threads' '
	awk "BEGIN { for (i = 1; i <= 12000; i++) { t = 1 + i % 300; at = sprintf(\"t-%d [000] .... 1.%06d:\", t, i)
		print at, \"tracing_mark_write:\", int(i / 300) % 2 ? \"E\" : \"B|1|f\" i % 7
		print at, \"<stack trace>\n => a\n => b\" } }" >large &&
	prof-decode --strict -j1 large >expect && test "$(grep -c "text==> a.x0a => b$" expect)" = 12000 &&
	prof-decode -j3 --sort-memory 64K large >actual && test_cmp expect actual &&
	dd bs=999 <large 2>/dev/null | prof-decode >actual && same_stream expect actual
'

# in_chrome MEMBERS: a Chrome trace with standard input as its ftrace text, and then those members.
in_chrome() {
	jq -Rs "{systemTraceEvents: ., $1}"
}

test_expect_success 'in a Chrome trace, its spans nest with the others, and it is written back' '
	sed "s/(.......)//; s/B|400|layout/B|400|\"lay\\out\" é😀/" "$EXAMPLE" >text &&
	events="[{ph: \"X\", name: \"task\", pid: 400, tid: 400, ts: 100000050, dur: 9100},
		{ph: \"i\", pid: 9, tid: 22, ts: 1}]" &&
	in_chrome "traceEvents: $events" <text | jq -a . >trace.json &&
	{ echo "task 100000" && prof-emit-folded text | sed "s/^frame/task;&/"; } | sort >expect &&
	prof-emit-folded --strict trace.json >actual && sort actual | test_cmp expect - &&
	records trace.json | grep "^sample.*|9/22/.*|500000|sched:ns|" &&
	prof-decode trace.json | prof-emit-chrome >again.json &&
	jq -j .systemTraceEvents again.json | test_cmp text - &&
	prof-emit-folded again.json >actual && sort actual | test_cmp expect - &&
	prof-filter --hide draw trace.json | prof-emit-chrome >edited.json &&
	! grep "draw\|systemTraceEvents" edited.json && grep "\"wait\"" edited.json
'
test_expect_success 'a long string, one that is cut, and one that is something else' '
	in_chrome "" <large >large.json &&
	prof-emit-folded large >expect && prof-emit-folded --strict large.json >actual && test_cmp expect actual &&
	head -c -20 large.json >cut.json &&
	prof-emit-folded cut.json >actual 2>said && test_cmp expect actual && grep "cut off at byte" said &&
	echo other | in_chrome "traceEvents: []" | prof-rename --simplify >other.prof &&
	grep "^meta.*trace${TAB}systemTraceEvents=other" other.prof
'
test_done
