#!/bin/sh
test_description='perf script text as input'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-native.sh"

# decodes: the text up to "--" gives the samples after it, from column 2 on. | stands for a tab.
decodes() {
	stream >case &&
		sed '/^--$/,$d' case >in &&
		sed '1,/^--$/d' case >expect &&
		prof-decode "$@" in >decoded &&
		grep '^sample' decoded | cut -f2- >actual &&
		test_cmp expect actual
}

# many COUNT: that many samples of two events, over several blocks.
many() {
	awk -v count="$1" 'BEGIN {
		for (i = 0; i < count; i++) {
			printf "app %d %d.000001: %d %s:\n", 7 + i % 3, i, i, i < count / 2 ? "cycles" : "faults"
			printf "\t%16x leaf%d+0x%x (/bin/app)\n", 4096 + i, i % 50, i
			printf "\t%16x main+0x1 (/bin/app)\n  app.c:%d\n\n", 64, i % 7 + 1
		}
	}'
}

test_corpus perf-script

test_expect_success 'the default layout: period, count, thread, time and sites' '
	decodes <<-\EOF
	my app 2 41/42 [003] 12.000345:     250000 cpu-clock:u: 
	|            1182 ns::f(int) const+0x19 (/opt/a b (deleted))
	|            7f10 [unknown] (/usr/lib/libc.so.6)
	|ffffffff81000000 [unknown] ([kernel.kallsyms])
	|               0 [unknown] ([unknown])

	--
	12000345000|41/42/my app 2|250000|cpu-clock:u:ns|[unknown];[kernel.kallsyms];[libc.so.6];ns::f(int) const|+samples:count=1;cpu:=3|;,,[kernel.kallsyms],0xffffffff81000000;,,/usr/lib/libc.so.6,0x7f10;,,/opt/a b (deleted),0x1182
	EOF
'
test_expect_success 'without call chains; each event after the first counts apart' '
	decodes --no-sites <<-\EOF
	              dd 39654 1.500000:          7   cycles:  ffffffff9b201293 copy+0x1 ([kernel.kallsyms])
	    tmux: server    -1 1.600000:          1   faults:     560ebdf6e030 data+0x0 (/bin/dd)           401182 main+0x4 (/bin/dd) ilen: 3
	  fourteen-bytes    12 1.700000:          9   cycles:            401000 from+0x4 (/bin/dd) =>           402000 to+0x0 (/bin/dd)
	--
	1500000000|/39654/dd|7|cycles:count|copy|+samples:count=1
	1600000000|/-1/tmux: server|1|faults:count|main|+samples/faults:count=1;trace=560ebdf6e030 data+0x0 (/bin/dd)
	1700000000|/12/fourteen-bytes|9|cycles:count|from|+samples:count=1
	EOF
'
test_expect_success 'a name may look like a comment or hold what looks like a time' '
	decodes --no-sites <<-\EOF &&
	# 1 worker 41 2.000001: 3 cycles:
	|            1182 f (/app)

	# a remark
	app 1.5: main 42 2.000002: 4 cycles:
	|            1190 g (/app)

	# 1 worker 41 2.000003: 5 cycles:
	|            1182 f (/app)
	--
	2000001000|/41/# 1 worker|3|cycles:count|f|+samples:count=1
	2000002000|/42/app 1.5: main|4|cycles:count|g|+samples:count=1
	2000003000|/41/# 1 worker|5|cycles:count|f|+samples:count=1
	EOF
	decodes --no-sites <<-\EOF
	#1 12345 cycles:
	|            1182 f (/app)

	# a remark
	#2 12346 cycles:
	|            1190 g (/app)
	--
	-|/12345/#1|1|cycles:count|f|+samples:count=1
	-|/12346/#2|1|cycles:count|g|+samples:count=1
	EOF
'
test_expect_success 'a tracepoint weighs 1 and keeps its fields' '
	decodes --no-sites <<-\EOF
	w 19 [001]  2.000001: sched:sched_switch: prev_comm=w prev_state=R ==> next_pid=0
	|           20ca3 schedule+0x13 (/vmlinux)

	w 19 [001]  2.000002: sched:sched_switch: work ffff888100000000 is not a frame

	--
	2000001000|/19/w|1|sched:sched_switch:count|schedule|+samples:count=1;cpu:=1;trace=prev_comm=w prev_state=R ==> next_pid=0;sched=leaving
	2000002000|/19/w|1|sched:sched_switch:count|-|+samples:count=1;cpu:=1;trace=work ffff888100000000 is not a frame;sched=leaving
	EOF
'
test_expect_success 'source lines and inlined frames' '
	decodes <<-\EOF
	w 7 1.000000: 5 cycles: 
	|            1182 inner+0x19
	  w.h:8 (inlined)
	|            1182 work+0x19 (/w)
	  w.c:10 (discriminator 2)
	|           27304 alias+0x84 (inlined)
	|            10a0 _start+0x20 (/w+0x20a0)
	  w[10a0]

	--
	1000000000|/7/w|5|cycles:count|_start;alias;work;inner|+samples:count=1|,,/w,0x20a0,,o;,,,0x27304;w.c,10,/w,0x1182,,b;w.h,8,/w,0x1182,,ib
	EOF
'
test_expect_success 'inlined Java methods are frames; other arrows are part of the name' '
	decodes --no-sites <<-\EOF
	java 7 1.000000: 5 cycles: 
	|7f01 La/A;::f->La/B;::g+0x4b (/tmp/perf-7.map)
	|7f02 App\Job->run (/tmp/perf-7.map)
	|7f03 Ptr::operator->() const (/tmp/perf-7.map)
	--
	1000000000|/7/java|5|cycles:count|Ptr::operator->() const;App\Job->run;La/A\x3b::f;La/B\x3b::g|+samples:count=1
	EOF
'
test_expect_success 'without a time, padding tells a period from a thread id' '
	decodes --no-sites <<-\EOF &&
	pool 3 19870 cycles: 
	|1182 work (/w)
	--
	-|/19870/pool 3|1|cycles:count|work|+samples:count=1
	EOF
	decodes --no-sites <<-\EOF
	pool 3     250000 cycles: 
	|1182 work (/w)
	--
	-|//pool 3|250000|cycles:count|work|+samples:count=1
	EOF
'
test_expect_success 'without headers, blank lines part the samples' '
	decodes --no-sites <<-\EOF
	
	|1182 work
	|1200 main


	|1200 main

	--
	-|-|1|samples:count|main;work
	-|-|1|samples:count|main
	EOF
'
test_expect_success 'pasted text that has lost its indentation' '
	decodes --no-sites <<-\EOF
	java 19983 cycles:
	ffffffff8103d0ca write_msr ([kernel.kallsyms])
	4005d0 main (/bin/java)
	--
	-|/19983/java|1|cycles:count|main;write_msr|+samples:count=1
	EOF
'
test_expect_success 'side band is no sample, and lost events are reported down the pipe' '
	decodes --no-sites <<-\EOF &&
	# ========
	# cmdline : perf record
	# ========
	       w     0     0.000000: PERF_RECORD_NAMESPACES 7/7 - nr_namespaces: 7
	||[0/net: 7/0xeffffff9, 1/uts: 7/0xeffffffe]
	PERF_RECORD_FINISHED_ROUND
	w 7 1.000000: 5 cycles: 
	|1182 work (/w)
	 ABI:2    AX:0x1 
	  343 PERF_RECORD_EXIT(343:343):(32:32)
	w 7 1.100000: PERF_RECORD_LOST lost 12
	--
	1000000000|/7/w|5|cycles:count|work|+samples:count=1
	EOF
	grep "^meta.*comment.text=cmdline : perf record" decoded &&
	fails_with "lost events.*12 times" prof-topcall --strict <decoded
'
test_expect_success 'a header without samples is an empty profile' '
	printf "# ========\n# captured on : today\n# ========\n#\n" >in &&
	prof-decode --strict in >decoded &&
	grep "^meta.*comment.text=captured on : today" decoded &&
	! grep ^sample decoded
'
test_expect_success 'blocks, threads and pipes do not show in the result' '
	many 20000 >many &&
	prof-decode -j1 many >expect &&
	prof-decode -j5 many >actual &&
	same_stream expect actual &&
	dd bs=1777 status=none <many | prof-decode -j2 >actual &&
	same_stream expect actual &&
	awk -F"\t" "\$1 == \"sample\" { s[\$5] += \$4; n[\$7]++ } END {
		print s[\"cycles:count\"], s[\"faults:count\"], n[\"+samples:count=1\"], n[\"+samples/faults:count=1\"]
	}" actual >sums &&
	echo 49995000 149995000 10000 10000 >expect &&
	same_stream expect sums
'
test_expect_success 'a line that the cache has forgotten is read again' '
	many 150000 >in &&
	prof-decode -j14 in >decoded &&
	awk -F"\t" "\$1 == \"sample\" && \$8 != sprintf(\"app.c,%d,/bin/app,0x40,,b;,,/bin/app,0x%x\", \$4 % 7 + 1, 4096 + \$4) { wrong++ }
		\$1 == \"sample\" { n++ } END { exit wrong || n != 150000 }" decoded
'
test_expect_success 'a BOM, CRLF and blank lines change nothing' '
	head -n 500 many >clean &&
	prof-decode clean >expect &&
	test "$(grep -c ^sample expect)" = 100 &&
	{ printf "\357\273\277\r\n" && sed "s/\$/\r\n\r/" clean; } >in &&
	prof-decode --strict in >actual &&
	same_stream expect actual
'
test_expect_success 'text cut within a line fails, and leaves the output alone' '
	head -n 90002 many | head -c -9 >cut &&
	echo old >out &&
	fails_with "^prof-emit-folded: cut:90002: .*cut short" prof-emit-folded -o out cut &&
	test "$(cat out)" = old &&
	test_expect_code 1 prof-decode cut >decoded &&
	tail -n 1 decoded | grep "^error"
'
test_expect_success 'text that only lacks its last newline is whole' '
	for lines in 3 4; do
		head -n $lines many | head -c -1 >in &&
		prof-emit-folded -m samples in >actual &&
		echo "main;leaf0 1" >expect &&
		test_cmp expect actual || return 1
	done
'
test_expect_success 'text that starts within a sample, and foreign lines, are named' '
	tail -n +2 many >in &&
	fails_with "in:1: a frame belongs to no sample" prof-topcall in &&
	sed "70002s/.*/Warning: lost 3 chunks/" many >in &&
	fails_with "in:70002: line is neither a sample nor a frame: Warning" prof-topcall in &&
	sed "6s/ 1 cycles/ 99999999999999999999 cycles/" many >in &&
	fails_with "in:6: period does not fit" prof-topcall in
'
test_expect_success 'text cut between the frames of a chain says so, also down a pipe' '
	for lines in 90001 90002; do
		head -n $lines many >cut &&
		fails_with "cut: the text is cut short inside a call chain" prof-topcall --strict cut &&
		prof-decode -j3 cut >decoded &&
		grep "kind=truncated" decoded &&
		fails_with "inside a call chain" prof-topcall --strict decoded || return 1
	done
'
test_expect_success 'a last chain that reaches its root needs no blank line' '
	head -n 90004 many >in &&
	prof-decode --strict in >decoded &&
	test "$(grep -c ^sample decoded)" = 18001
'

# events PERIOD EVENT...: a sample of each.
events() {
	while test $# -gt 0; do
		printf 'app 10 1.000001: %s %s: \n\t20 hot (/a)\n\n' "$1" "$2" && shift 2
	done
}

test_expect_success 'one event on several kinds of core is one metric, and each kind is another' '
	while read -r little big common; do
		events 1 $little 20 $big 300 $big >in &&
		totals_are in "$common:count=321" samples=3 "$little=1" "$big=320" "samples/$big=2" &&
		events 20 $big >in &&
		totals_are in "$common:count=20" samples=1 || return 1
	done <<-\EOF
	cpu_atom/cycles/ cpu_core/cycles/ cycles
	cpu_lowpower/cycles/Pu cpu_core/cycles/Pu cycles:Pu
	cpu_atom/cycles:ppp/ cpu_core/cycles:ppp/ cycles:ppp
	cpu_atom/cycles,period=7/u cpu_core/cycles,period=9/u cycles:u
	cpu_atom/mem-loads,ldlat=30/P cpu_core/mem-loads,ldlat=30/P mem-loads/ldlat=30/P
	cpu_atom/event=0x3c,umask=1/ cpu_core/event=0x3c,umask=1/ cpu/event=0x3c,umask=1/
	armv8_cortex_a53/cycles/ armv8_cortex_a72/cycles/ cycles
	apple_icestorm_pmu/cycles/u apple_firestorm_pmu/cycles/u cycles:u
	EOF
'
test_expect_success 'other events, modifiers and units stay apart' '
	events 1 cpu_core/cycles/u 20 cpu_atom/cycles/k 300 cpu_atom/instructions/u 4000 uncore_imc/cycles/u >in &&
	totals_are in cycles:u:count=1 cycles:k=20 instructions:u=300 uncore_imc/cycles/u=4000 samples=1
'
test_expect_success SHARED 'the gate sees a regression on the large cores' '
	base=$CASES/faults/hybrid-base.txt new=$CASES/faults/hybrid-new.txt &&
	test_expect_code 3 prof-gate --base "$base" "$base" "$base" --new "$new" "$new" "$new" >actual &&
	grep "2,701,000 *8,101,000" actual
'
test_expect_success 'off-CPU samples are a time, and have no time of day' '
	printf "app 100/101 18446744069.414584: 500000000 offcpu-time: \n\t20 wait (/a)\n\n" >in &&
	totals_are in offcpu-time:ns=500000000
'
test_expect_success 'a clock is known by the header, and a frequency also by the spacing of samples' '
	described="# event : name = clk, , id = { 1, 2 }, type = 1, size = 128" &&
	rate="{ sample_period, sample_freq } = 4000, sample_type = IP|TID" &&
	{ echo "$described, config = 0x1, $rate|PERIOD, freq = 1" && events 250000 clk; } >in &&
	totals_are in clk:ns=250000 &&
	{ echo "$described, $rate, freq = 1" && events 4000 clk; } >in &&
	totals_are in clk:ns=250000 &&
	{ echo "$described, config = 0x2, $rate|PERIOD, freq = 1" && events 7 clk; } >in &&
	totals_are in clk:count=7 &&
	seq -f "app 10 %.6f: 1000 cpu-clock:  401000 hot (/a)" 1 0.001 1.0195 >in &&
	totals_are in cpu-clock:ns=20000000 &&
	seq -f "app 10 %.6f: 20000 cpu-clock:  401000 hot (/a)" 1 0.00002 1.00039 >in &&
	totals_are in cpu-clock:ns=400000
'

if cc -O1 -g -fno-omit-frame-pointer -pthread -o subject "$DATA/text/subject.c" &&
	perf record -q -N -e cpu-clock -g -o chains.data ./subject 2>/dev/null &&
	perf record -q -N -e cpu-clock -o flat.data ./subject 2>/dev/null; then
	test_set_prereq PERF
fi
for data in chains flat; do
	test_expect_success PERF "$data.data: every choice of fields gives perf report's counts" '
		perf report -i $data.data --stdio --no-children -g none -F sample,sym 2>/dev/null |
		awk "\$3 == \"work\" { print \$1 }" >expect &&
		test -s expect &&
		for fields in +pid,+misc +srcline ip,sym comm,ip,sym tid,ip,sym,dso period,ip,sym \
			comm,tid,period,event,ip,sym,dso time,ip,sym,srcline; do
			perf script -i $data.data --no-inline --header --show-task-events -F $fields >in &&
			prof-topcall --strict -m samples --format tsv in >top &&
			awk -F"\t" "\$4 == \"work\" { print \$1 }" top >actual &&
			test_cmp expect actual || return 1
		done
	'
done
test_done
