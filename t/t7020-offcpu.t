#!/bin/sh
test_description='prof-offcpu pairs the events of the scheduler, also after other filters'
. "$(dirname "$0")/lib.sh"

# away COMMAND...: the time, TID, amount, stack and attrs of the samples that it writes.
away() {
	"$@" >away.prof 2>stderr &&
		awk -F'\t' '$1 == "sample" { split($3, id, "/"); print $2, id[2], $4, $6, $7 }' away.prof >actual &&
		test_cmp - actual
}

# sums COMMAND...: the time off the processor of what it writes, by state and stack.
sums() {
	"$@" >sums.in && prof-offcpu --strict sums.in >sums.prof &&
		awk -F'\t' '$1 == "sample" { sub(/^@input=[^;]*;/, "", $7); sub(/;.*/, "", $7); sum[$7 " " $6] += $4 }
			END { for (key in sum) printf "%s %.0f\n", key, sum[key] }' sums.prof | sort
}

stream >trace <<'EOF'
enter|0|1/1/app|-|-|main
enter|10|1/1/app|-|-|read
mark|20|1/1/app|-|-|SwitchOut|cpu:=0;sched=blocked;sched.state=D
mark|100|1/1/app|-|-|Wakeup|sched=woken;sched.by=1/2/disk
mark|105|1/1/app|-|-|Wakeup|sched=woken
mark|130|1/1/app|-|-|SwitchIn|sched=running
leave|140|1/1/app|-|-|read
mark|150|1/1/app|-|-|SwitchOut|sched=preempted
mark|155|1/1/app|-|-|Wakeup|sched=woken
mark|170|1/1/app|-|-|SwitchIn|sched=running
leave|200|1/1/app|-|-|main
mark|210|1/1/app|-|-|SwitchOut|sched=exited
mark|5|1/2/disk|-|-|SwitchIn|sched=running
enter|90|1/2/disk|-|-|idle
mark|110|1/2/disk|-|-|SwitchOut|sched=blocked
leave|300|1/2/disk|-|-|idle
EOF

stream >samples <<'EOF'
meta|-|-|-|-|metric|name=cs;unit=count
sample|10|1/1/app|1|cs:count|main;lock|sched=leaving
mark|12|1/1/app|-|-|SwitchOut|sched=blocked
sample|15|1/2/other|1|cs:count|main;spin|sched=preempted
sample|16|1/2/other|1|cs:count|main;spin;deeper|sched=leaving
mark|17|1/2/other|-|-|SwitchOut|sched=blocked
sample|30|1/3/busy|9|cpu:ns|main;work
mark|60|/2/other|-|-|SwitchIn|sched=running
mark|61|1/2/other|-|-|SwitchIn|sched=running
sample|70|1/2/other|1|cs:count|main;stuck|sched=leaving
mark|71|1/2/other|-|-|SwitchOut|sched=blocked
mark|110|1/1/app|-|-|SwitchIn|sched=running
sample|200|1/3/busy|9|cpu:ns|main;work
EOF

test_expect_success 'in a trace, the stack is the spans that were open' '
	away prof-offcpu --strict trace <<-\EOF
	20 1 80 main;read state=blocked;sleep=D;for=1/2/disk
	100 1 30 main;read state=runnable
	150 1 20 main state=preempted
	110 2 190 idle state=blocked;unended:=true
	EOF
'
test_expect_success 'samples and marks of one switch count once, at the first stack' '
	away prof-offcpu --strict samples <<-\EOF &&
	15 2 45 main;spin state=preempted
	10 1 100 main;lock state=blocked
	70 2 130 main;stuck state=blocked;unended:=true
	EOF
	! grep -e cs:count -e name=cs away.prof &&
	test "$(prof-topcall --format json away.prof | jq -r "[.metric, .unit, .total] | join(\" \")")" = "off-cpu ns 275"
'
test_expect_success 'input without switches says what to record' '
	for input in perf.script trace.json; do
		fails_with "no context switches; record with perf record .*--switch-events" \
			prof-offcpu "$DATA/examples/$input" >out &&
		grep "^error" out || return 1
	done &&
	prof-offcpu samples "$DATA/examples/perf.script" >out 2>err &&
	grep "note: an input has no context switches" err
'
test_expect_success 'so does input that mostly lacks the returns' '
	grep -v -e ^mark samples >leaves &&
	fails_with "does not show when threads get a processor back; record" prof-offcpu leaves >out &&
	stream >some <<-\EOF &&
	sample|10|1/1/a|1|cs:count|f|sched=blocked
	mark|20|1/1/a|-|-|SwitchIn|sched=running
	sample|30|1/1/a|1|cs:count|g|sched=blocked
	sample|90|1/1/a|1|cs:count|h|sched=exited
	sample|95|1/1/a|1|cs:count|f|sched=blocked
	EOF
	fails_with "does not show when" prof-offcpu some >out
'
test_expect_success 'a missing return is left out, with a warning' '
	stream >lossy <<-\EOF &&
	mark|10|1/1/a|-|-|SwitchOut|sched=blocked
	mark|20|1/1/a|-|-|SwitchOut|sched=preempted
	mark|120|1/1/a|-|-|SwitchIn|sched=running
	EOF
	echo "20 1 100 - state=preempted" | away prof-offcpu lossy &&
	grep "warning: a thread left the processor and is not seen to get one back" stderr
'
test_expect_success 'equal threads of two inputs stay apart, in one timeline too' '
	sums cat samples | awk "{ \$3 *= 2; print }" >expect &&
	cp samples again &&
	sums prof-decode samples again >actual && test_cmp expect actual &&
	sums prof-merge --timeline samples again >actual && test_cmp expect actual
'
while read -r input options; do
	test_expect_success "prof-filter $options does the same before and after, for the $input" '
		sums prof-filter $options $input >before &&
		prof-offcpu $input | prof-filter $options >sums.prof &&
		awk -F"\t" "\$1 == \"sample\" { sub(/;.*/, \"\", \$7); print \$7, \$6, \$4 }" sums.prof | sort >after &&
		test -s after && test_cmp after before
	'
done <<'EOF'
samples --focus stuck
samples --focus lock|spin
samples --ignore lock
samples --show main --ignore spin|stuck
samples --thread other
trace --focus read
trace --ignore read
trace --show main|idle
trace --thread disk
EOF
test_expect_success 'prof-filter does not lengthen a span that is never left' '
	grep -v "^leave.*idle" trace >unclosed &&
	prof-emit-folded unclosed >expect 2>err &&
	prof-filter --thread . unclosed | prof-emit-folded >actual 2>err &&
	test_cmp expect actual
'
test_expect_success 'a cut keeps the part of each absence that is in its window' '
	prof-cut --start 50ns --end 120ns trace >cut &&
	away prof-offcpu --strict cut <<-\EOF &&
	50 1 50 main;read state=blocked;sleep=D;for=1/2/disk
	100 1 20 main;read state=runnable;unended:=true
	110 2 10 idle state=blocked;unended:=true
	EOF
	prof-cut --start 80ns --for 10ns samples >cut &&
	away prof-offcpu --strict cut <<-\EOF &&
	80 1 10 main;lock state=blocked;unended:=true
	80 2 10 main;stuck state=blocked;unended:=true
	EOF
	test "$(prof-topcall --format json -m cs cut | jq .total)" = 0
'
test_expect_success 'no absence reaches from one window of --during into the next' '
	cat samples >steps && stream >>steps <<-\EOF &&
	enter|20|1/4/timer|-|-|step
	leave|25|1/4/timer|-|-|step
	enter|100|1/4/timer|-|-|step
	leave|150|1/4/timer|-|-|step
	EOF
	sums prof-cut --during step steps >actual &&
	test_cmp - actual <<-\EOF
	state=blocked main;lock 15
	state=blocked main;stuck 50
	state=preempted main;spin 5
	EOF
'
for input in trace samples; do
	test_expect_success "the pieces of the $input add up to the whole" '
		sums cat $input >expect &&
		for interval in 5ns 10ns 37ns; do
			rm -rf pieces && mkdir pieces &&
			prof-split --every $interval -o pieces/p $input >listed &&
			sums prof-decode pieces/* >actual && test_cmp expect actual &&
			sums prof-merge --timeline pieces/* >actual && test_cmp expect actual || return 1
		done
	'
done
for name in ftrace/systrace-surfaceflinger.html.gz perfetto/android-startup.pftrace; do
	test_expect_success SHARED "two cuts of $name add up to the whole" '
		prof-decode "$CORPUS_MORE/$name" >whole 2>err &&
		prof-cut --end +300ms whole >early 2>err && prof-cut --start +300ms whole >late 2>err &&
		prof-offcpu whole 2>err | prof-topcall --by attr:state --format tsv >expect 2>err &&
		prof-offcpu early late 2>err | prof-topcall --by attr:state --format tsv >actual 2>err &&
		test_line_count -eq 4 expect && test_cmp expect actual
	'
done

# Worked out from the files' sched_switch lines by a separate script.
while read -r name ended preempted; do
	test_expect_success SHARED "$name gives the times between its switches" '
		prof-offcpu "$CORPUS_MORE/ftrace/$name" >corpus.prof 2>err &&
		awk -F"\t" "\$1 == \"sample\" && !/unended/ { all += \$4; if (/=preempted/) some += \$4 }
			END { printf \"%.0f %.0f\n\", all, some }" corpus.prof >actual &&
		echo $ended $preempted | test_cmp - actual
	'
done <<'EOF'
atrace-sched.txt 2550328000 1022000
linux-tracefs.txt 317103000 456000
systrace-surfaceflinger.html.gz 15530594000 18797000
trace-cmd-report.txt 8996000 305000
EOF
test_done
