#!/bin/sh
test_description="perf's switches, in perf.data and in text"
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-native.sh"

# events_are INPUT: the time, thread, kind of record and attrs of the scheduler are as given.
events_are() {
	prof-decode "$1" >events.prof 2>stderr &&
		awk -F'\t' 'sub(/^(.*;)?sched=/, "", $7) { print $2, $3, $1, $7 }' events.prof >actual &&
		test_cmp - actual
}

# As Linux 4.4 has them on a 32-bit machine, where 128 is K and 64 a thread's end.
cat >switch.format <<'EOF'
name: sched_switch
ID: 70
format:
	field:unsigned char common_flags;	offset:2;	size:1;	signed:0;
	field:int common_pid;	offset:4;	size:4;	signed:1;
	field:char prev_comm[16];	offset:8;	size:16;	signed:0;
	field:pid_t prev_pid;	offset:24;	size:4;	signed:1;
	field:long prev_state;	offset:32;	size:4;	signed:1;
	field:char next_comm[16];	offset:36;	size:16;	signed:0;
	field:pid_t next_pid;	offset:52;	size:4;	signed:1;

print fmt: "%s", __print_flags(REC->prev_state & (2048-1), "|", { 1, "S"} , { 2, "D" }, { 64, "x" }, { 128, "K" })
EOF
cat >wakeup.format <<'EOF'
name: sched_wakeup
ID: 71
format:
	field:unsigned char common_flags;	offset:2;	size:1;	signed:0;
	field:int common_pid;	offset:4;	size:4;	signed:1;
	field:char comm[16];	offset:8;	size:16;	signed:0;
	field:pid_t pid;	offset:24;	size:4;	signed:1;
EOF
SWITCH=x4la16lx4la16l WAKEUP=x2Cxla16l
cat >tracepoints <<EOF
event sched:sched_switch type=2 config=70 adds=0x400
event sched:sched_wakeup type=2 config=71 adds=0x400
tracing switch.format wakeup.format
comm 1 7 7 app
EOF

for mode in --file --pipe; do
	test_expect_success "tracepoints are read by the recording's description, with $mode" '
		cat tracepoints - <<-EOF | recording $mode >old.data &&
		tracepoint 10 7 7 $SWITCH 7 app 7 130 other 8
		tracepoint 20 8 8 $SWITCH 8 other 8 2048 swapper 0
		tracepoint 30 0 0 $SWITCH 0 swapper 0 0 other 8
		tracepoint 60 -1 -1 $SWITCH 8 other 8 64 app 7
		tracepoint 70 7 7 $SWITCH 5007 app 5007 1 host 8
		use 2
		tracepoint 40 8 8 $WAKEUP 0 8 app 7
		tracepoint 50 8 8 $WAKEUP 8 8 app 7
		tracepoint 80 7 7 $WAKEUP 0 5007 host 8
		EOF
		events_are old.data <<-\EOF
		10 7/7/app sample blocked;sched.state=D|K
		10 /8/other mark running
		20 8/8/:8 sample preempted
		30 8/8/:8 mark running
		40 7/7/app mark woken;sched.by=8/8/:8
		50 7/7/app mark woken
		60 8/8/:8 mark exited
		60 7/7/app mark running
		70 7/7/app sample blocked;sched.state=S
		EOF
	'
done
test_expect_success 'a tracepoint that is shorter than its description is an error' '
	echo "tracepoint 10 7 7 l 7" | cat tracepoints - | recording >short.data &&
	fails_with "short.data: byte [0-9]*: a tracepoint.s sample is too short" prof-decode short.data >out
'
test_expect_success 'the records of --switch-events, up to the exit of a thread and after' '
	recording >events.data <<-\EOF &&
	event context-switches config=3
	comm 1 7 8 app
	sample 10 7 8 1 0x1000
	switch 11 7 8 out
	switch 12 0 0 in wide
	switch 20 7 8 in wide
	switch 30 7 8 preempt wide
	switch 40 7 8 in
	exit 50 7 8
	switch 60 7 8 out wide
	switch 61 -1 -1 out wide
	fork 70 9 8 7
	switch 80 9 8 out
	EOF
	events_are events.data <<-\EOF
	10 7/8/app sample leaving
	11 7/8/app mark blocked
	20 7/8/app mark running
	30 7/8/app mark preempted
	40 7/8/app mark running
	60 7/8/app mark exited
	80 9/8/:8 mark blocked
	EOF
'
test_expect_success 'text has both spellings of the fields, and names that mislead' '
	cat >text <<-EOF &&
	a b 7 [001] 0.000001: sched:sched_switch: prev_comm=a b prev_pid=7 prev_prio=120 prev_state=R+ ==> next_comm=x ==> y next_pid=8 next_prio=120
	x ==> y 8 [001] 0.000002: sched:sched_switch: x ==> y:8 [120] D ==> k/u8:1 [2]:9 [-1]
	k;1 9 [001] 0.000003: sched:sched_waking: comm=a pid=3 pid=7 prio=120 target_cpu=001
	k;1 9 [001] 0.000004: sched:sched_wakeup: x ==> y:8 [120] success=1 CPU:001
	${TAB}ffffffff81000020 hrtimer_wakeup ([kernel.kallsyms])
	${TAB}ffffffff81000010 asm_sysvec_apic_timer_interrupt ([kernel.kallsyms])

	k;1 9 [001] 0.000005: 1 cs:
	${TAB}ffffffff81000030 do_exit ([kernel.kallsyms])

	k;1 9 [001] 0.000006: PERF_RECORD_SWITCH_CPU_WIDE OUT preempt  next pid/tid: 0/0
	swapper 0 [001] 0.000007: PERF_RECORD_SWITCH_CPU_WIDE IN           prev pid/tid: 9/9
	a b 7 [000] 0.000008: PERF_RECORD_SWITCH IN
	a b 7 [000] 0.000009: PERF_RECORD_SWITCH OUT
	EOF
	events_are text <<-\EOF
	1000 /7/a b sample preempted
	1000 /8/x ==> y mark running
	2000 /8/x ==> y sample blocked;sched.state=D
	2000 /9/k/u8:1 [2] mark running
	3000 /7/a pid=3 mark woken;sched.by=/9/k\x3b1
	4000 /8/x ==> y mark woken
	5000 /9/k;1 sample exited
	6000 /9/k;1 mark preempted
	8000 /7/a b mark running
	9000 /7/a b mark blocked
	EOF
'

# record NAME OPTION...: NAME.data and NAME.txt, of a run that the machine's load did not spoil.
record() {
	name=$1 && shift &&
		for attempt in $(seq 30) none; do
			test "$attempt" != none || return 1
			perf record -q -N --no-bpf-event -o "$name.data" "$@" ./sleeper && break
		done &&
		perf script -i "$name.data" --ns --show-switch-events --no-inline >"$name.txt"
}

# cost_of FUNCTION: in top.tsv.
cost_of() {
	awk -F'\t' -v name="$1" '$4 == name { print $2 }' top.tsv
}

# long_sleep_leads FILE: directly and piped.
long_sleep_leads() {
	prof-offcpu --strict "$1" >direct &&
		prof-decode "$1" | prof-offcpu --strict >piped &&
		test_cmp direct piped &&
		prof-filter --attr state=blocked direct | prof-topcall -n 0 --format tsv >top.tsv &&
		test "$(cost_of sleep_once)" -ge 19000000 &&
		test "$(cost_of sleep_often)" -ge 500000 &&
		test "$(cost_of sleep_often)" -lt "$(cost_of sleep_once)"
}

# amounts FILE: the start and length of the absences of our program.
amounts() {
	prof-offcpu "$1" >amounts.prof 2>stderr &&
		awk -F'\t' '$1 == "sample" && $3 ~ /\/sleeper$/ && $7 !~ /unended/ { print $2, $4 }' amounts.prof
}

if perf record -q -N --no-bpf-event -a -e context-switches -e sched:sched_switch -o probe.data true \
	>/dev/null 2>&1; then
	test_set_prereq SCHED
fi

test_expect_success SCHED 'set up' '
	cc -g -pthread -o sleeper "$DATA/native/sleeper.c"
'
for event in context-switches sched:sched_switch; do
	test_expect_success SCHED "with $event, one long sleep outranks twenty short ones" '
		record own -e $event -c 1 --switch-events --call-graph dwarf &&
		long_sleep_leads own.data &&
		long_sleep_leads own.txt &&
		amounts own.data >expect && amounts own.txt >actual && test_cmp expect actual
	'
done
test_expect_success SCHED 'the tracepoints of a recording that comes through a pipe are read' '
	{ perf record -q -N --no-bpf-event -e sched:sched_switch --switch-events -o - ./sleeper || :; } |
		prof-offcpu >live.prof &&
	awk -F"\t" "\$4 >= 19000000 && \$7 == \"state=blocked;sleep=S\"" live.prof >long &&
	test_line_count -ge 2 long
'
test_expect_success SCHED 'a cut of text keeps the stack of a thread that left before it' '
	prof-offcpu own.txt | awk -F"\t" "\$6 ~ /sleep_once/ && \$4 > 1e7 { print \$2 }" >left &&
	prof-cut --start $(($(cat left) + 1000))ns --for 1ms own.txt | prof-offcpu |
		prof-topcall -n 0 --format tsv >top.tsv &&
	test "$(cost_of sleep_once)" = 1000000
'
test_expect_success SCHED 'the switches of some threads, without their returns, are refused' '
	record half -e sched:sched_switch &&
	fails_with "get a processor back; record with .*--switch-events" prof-offcpu half.data >out &&
	fails_with "get a processor back" prof-offcpu half.txt >out
'
test_expect_success SCHED 'a recording of the whole system gives the waits of perf sched timehist' '
	record all -a -m 4M -e sched:sched_switch &&
	perf sched timehist -i all.data >timehist 2>stderr &&
	awk "\$3 ~ /^sleeper\[/ && \$4 > 0.04 { printf \"%.0f\n\", \$4 * 1000 }" timehist >theirs &&
	test_line_count -gt 20 theirs &&
	for input in all.data all.txt; do
		amounts $input | awk "{ print int(\$2 / 1000) }" >ours &&
		awk "NR == FNR { seen[\$1]++; next } seen[\$1]-- <= 0 { missing++ } END { exit missing > 1 }" ours theirs ||
			return 1
	done
'
test_done
