#!/bin/sh
test_description='perf.data: the corpus, and recordings made up to hold one case each'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-native.sh"
have perf PERF

test_corpus perf-data

test_expect_success SHARED,PERF 'times, threads and periods of the corpus are those of perf script' '
	for name in armv7 callgraph fib2-aarch64 group i686-six-events lost-samples piped
	do
		perf script -f -i "$CORPUS/perf-data/$name.data" --ns -G \
			-F comm,pid,tid,time,period,event >script &&
		column 2-5 prof-decode script >expect &&
		column 2-5 prof-decode "$CORPUS/perf-data/$name.data" >actual &&
		test -s actual &&
		test_cmp expect actual || return 1
	done
'

test_expect_success SHARED 'the kernel of another machine gets no names from this one' '
	for name in single-process piped piped-unnamed-events
	do
		column 6 prof-decode "$CORPUS/perf-data/$name.data" >stacks &&
		grep -F "[kernel.kallsyms]" stacks &&
		! grep -v "^\[.*\]$" stacks &&
		grep "no symbols.*kernel.kallsyms" stderr || return 1
	done
'

test_expect_success 'set up' '
	cat >family <<-\EOF &&
	event cpu-clock
	comm 1 10 10 parent exec
	mmap 2 10 0x1000 0x3000 0 /none/parent
	sample 10 10 10 5 0x1100
	fork 20 11 11 10
	fork 21 10 12 10
	mmap 30 10 0x2000 0x1000 0x5000 /none/late.so
	sample 31 10 12 5 0x2100 0x3100 0x1100
	sample 32 11 11 5 0x2100
	comm 40 11 11 child exec
	mmap 41 11 0x8000 0x1000 0 /none/child
	sample 42 11 11 5 k 0xffff0000 u 0x1100
	sample 43 11 11 5 0x8100 0x1100
	fork 50 11 11 10
	sample 51 11 11 5 0x2100 0x8100
	EOF
	recording <family >family.data &&
	stream >family.expect <<-\EOF
	10|10/10/parent|5|cpu-clock:ns|[parent]
	31|10/12/parent|5|cpu-clock:ns|[parent];[parent];[late.so]
	32|11/11/parent|5|cpu-clock:ns|[parent]
	42|11/11/child|5|cpu-clock:ns|[parent];[unknown]
	43|11/11/child|5|cpu-clock:ns|[unknown];[child]
	51|11/11/parent|5|cpu-clock:ns|[unknown];[late.so]
	EOF
'

test_expect_success 'fork, exec, overlapping mappings and a reused pid' '
	column 2-6 prof-decode family.data >actual &&
	test_cmp family.expect actual
'

test_expect_success 'an unresolved frame keeps its module and offset, and modules are listed once' '
	column 8 prof-decode family.data >sites &&
	grep -x ",,/none/parent,0x100,,o;,,-,0x2100,,o;,,/none/late.so,0x5100,,o" sites &&
	test_line_count = 1 stderr &&
	grep "no symbols (not found): /none/parent, /none/late.so, /none/child$" stderr
'

test_expect_success 'records apply in time order, across a round' '
	{
		head -n 1 family &&
		grep ^sample family | tac &&
		echo round &&
		sed 1d family | grep -v ^sample | tac
	} | recording >shuffled.data &&
	column 2-6 prof-decode shuffled.data >actual &&
	test_cmp family.expect actual
'

test_expect_success 'pipe mode, standard input, gzip and a directory give the same' '
	recording --pipe <family >piped.data &&
	gzip <family.data >family.data.gz &&
	mkdir directory && cp family.data directory/data &&
	for command in "prof-decode piped.data" "cat piped.data | prof-decode" \
		"cat family.data | prof-decode" "prof-decode family.data.gz" "prof-decode directory"
	do
		column 2-6 sh -c "$command" >actual &&
		test_cmp family.expect actual || return 1
	done
'

# The zstd stream is cut into records of 104 bytes, so that the ones inside straddle them.
test_expect_success 'compressed records of both kinds' '
	for type in 81 83
	do
		head -n 1 family | recording --pipe >packed.data &&
		tail -c +$(($(wc -c <packed.data) + 1)) piped.data | zstd -q |
		perl -e "\$/ = \\104; print pack(q(LSS), $type, 0, length() + ($type == 81 ? 8 : 16)),
			$type == 81 ? q() : pack(q(Q), length), \$_ while <STDIN>" >>packed.data &&
		column 2-6 prof-decode packed.data >actual &&
		test_cmp family.expect actual || return 1
	done
'

test_expect_success 'the tracing data that follows its record in a pipe is passed over' '
	printf "event a\nrecord 66 16\nrecord 0 0\nsample 1 1 1 1 0x10\n" | recording --pipe >traced.data &&
	stacks_are "[unknown]" prof-decode --strict traced.data
'

test_expect_success 'each event is a metric, and one that only tracks tasks does not count' '
	recording >two.data <<-\EOF &&
	event cycles:u type=0
	event task-clock config=1
	sample 1 1 1 7 0x10
	use 2
	sample 2 1 1 9 0x10
	EOF
	printf "event cycles type=0\nevent dummy config=9\nsample 3 1 1 4 0x10\n" | recording >one.data &&
	stream >expect <<-\EOF &&
	7|cycles:u:count|+samples/cycles:u:count=1;@input=two.data
	9|task-clock:ns|+samples/task-clock:count=1;@input=two.data
	4|cycles:count|+samples:count=1;@input=one.data
	EOF
	column 4,5,7 prof-decode two.data one.data >actual &&
	test_cmp expect actual
'

test_expect_success 'a group that is read with each sample costs what its totals grew by' '
	recording >group.data <<-\EOF &&
	event cycles type=0 adds=0x10 read=0xd
	event faults config=2 adds=0x10 read=0xd
	words 1 1 1 1000  2 99  100 1  3 2
	words 2 1 1 1000  2 99  250 1  3 2
	words 3 1 1 1000  2 99  260 1  7 2
	EOF
	printf "%s\n" "100|cycles:count" "3|faults:count" "150|cycles:count" "10|cycles:count" \
		"4|faults:count" | stream >expect &&
	column 4,5 prof-decode group.data >actual &&
	test_cmp expect actual
'

test_expect_success 'lost samples are reported, once if perf repeats them' '
	printf "event a\nrecord 2 1 30\nrecord 13 12\n" | recording >lost.data &&
	prof-decode lost.data >/dev/null 2>stderr &&
	grep "lost.*(42 times)" stderr &&
	printf "event a read=0x14\nrecord 2 1 30\nrecord 13 30\n" | recording >lost.data &&
	prof-decode lost.data >lost.prof 2>stderr &&
	grep "lost.*(30 times)" stderr &&
	test_expect_code 1 prof-topcall --strict lost.prof
'

test_expect_success 'a recording that is cut anywhere gives its complete samples and a warning' '
	size=$(wc -c <family.data) &&
	last=0 &&
	for cut in $(seq 256 37 $((size - 1)))
	do
		head -c "$cut" family.data >cut.data &&
		column 2-4 prof-decode cut.data >actual &&
		grep -q "cut short" stderr &&
		count=$(wc -l <actual) &&
		head -n "$count" family.expect | cut -f1-3 | test_cmp - actual &&
		test "$count" -ge "$last" &&
		last=$count || return 1
	done &&
	test "$last" = 6 &&
	head -c -5 piped.data | column 6 prof-decode >actual &&
	test_line_count = 5 actual &&
	grep "cut short" stderr
'

test_expect_success 'a header that is cut is an error' '
	head -c 200 family.data >cut.data &&
	fails_with "cut.data: byte 200: the header is cut short" prof-topcall cut.data
'

test_expect_success 'corrupt records are errors that name their place' '
	printf "event a\nwords 1 1 1 1 5 0x10\n" | recording >bad.data &&
	fails_with "bad.data: byte 256: a sample is too short" prof-topcall bad.data &&
	printf "event a\nround\nrecord 0\n" | recording >bad.data &&
	fails_with "byte 264: a record is corrupt" prof-topcall bad.data &&
	printf "event a\nrecord 81 1 2 3\n" | recording >bad.data &&
	fails_with "byte 256: a compressed record is corrupt" prof-topcall bad.data &&
	printf "event a\nsample 1 1 1 0xffffffffffffffff 0x10\n" | recording >bad.data &&
	fails_with "period does not fit" prof-topcall bad.data
'

test_expect_success 'a change to any one word never crashes' '
	perl -0777 -ne "for my \$at (0 .. length() / 8 - 1) {
		open my \$out, q(>), qq(mutant.\$at);
		print \$out substr(\$_, 0, 8 * \$at), pack(q(q), \$at % 2 ? -9 : 65536), substr(\$_, 8 * \$at + 8);
	}" family.data &&
	for file in mutant.*
	do
		status=0 &&
		{ prof-decode "$file" >decoded 2>stderr || status=$?; } &&
		case $status in
		0) grep -q "^meta.*name=perf-data" decoded && echo "$file" >>readable ;;
		*) test $status = 1 && grep "^prof-decode: $file: byte [0-9]*: " stderr ;;
		esac &&
		! grep -e Sanitizer -e "runtime error" stderr || return 1
	done &&
	test_line_count -gt 100 readable
'

test_expect_success 'what is not supported is refused by name' '
	printf "event pt type=8\nrecord 70 1\n" | recording >no.data &&
	fails_with "hardware trace.*perf script --itrace" prof-topcall no.data &&
	echo "event a adds=0x820 branches=0x800" | recording >no.data &&
	fails_with "call-graph lbr.*perf script" prof-topcall no.data &&
	printf "event a\nrecord 22 1 0\n" | recording >no.data &&
	fails_with "fp,defer.*perf script" prof-topcall no.data &&
	printf "event a\nfeature 24 1\n" | recording >no.data &&
	fails_with "record --threads.*perf script" prof-topcall no.data &&
	printf "feature 6 armv7l\nevent a adds=0x3000 regs=1\nwords 1 1 1 1 1 0 0\n" | recording >no.data &&
	fails_with "call-graph dwarf.*perf script" prof-topcall no.data &&
	{ printf 2ELIFREP && tail -c +9 family.data; } >no.data &&
	fails_with "big-endian.*perf script" prof-topcall no.data
'

test_expect_success 'many rounds come out in time order, the same for any -j' '
	awk "BEGIN {
		print \"event a\"
		for (i = 1; i <= 20000; i++) {
			print \"sample\", i + i % 2 * 300, 1, 1 + i % 7, 3, 16 + i % 50
			if (i % 500 == 0)
				print \"round\"
		}
	}" | recording >long.data &&
	prof-decode -j 1 long.data >one &&
	prof-decode -j 2 long.data >two &&
	test_cmp one two &&
	grep ^sample one | cut -f2 | sort -cn &&
	test "$(grep -c ^sample one)" = 20000
'

test_expect_success !SANITIZED '200 MB through a pipe are read in 50 MB' '
	echo "event a" | recording --pipe >start &&
	{ echo "event a" && yes "sample 5 1 1 3 0x10 0x20 0x30 0x40 0x50" | head -n 10000 && echo round; } |
	recording --pipe | tail -c +$(($(wc -c <start) + 1)) >round &&
	yes round | head -n 200 | xargs cat start |
	command time -f %M -o kilobytes prof-emit-folded -m samples >actual &&
	grep " 2000000$" actual &&
	test "$(cat kilobytes)" -lt 50000
'

test_expect_success !SANITIZED 'without round marks, 200 MB come out in time order, in 160 MB' '
	{ echo "event a" && seq 10000 -1 1 | sed "s/.*/sample & 1 1 3 0x10 0x20 0x30 0x40 0x50/"; } |
	recording --pipe | tail -c +$(($(wc -c <start) + 1)) >stretch &&
	yes stretch | head -n 200 | xargs cat start >unmarked.data &&
	command time -f %M -o kilobytes prof-decode unmarked.data | grep ^sample | cut -f2 | uniq -c >actual &&
	seq -f "    200 %g" 10000 >expect &&
	test_cmp expect actual &&
	test "$(cat kilobytes)" -lt 160000 &&
	fails_with no-such-place env TMPDIR=no-such-place prof-topcall unmarked.data
'

test_expect_success 'one event on several kinds of core is one metric, named or not' '
	cat >hybrid <<-\EOF &&
	event cpu_atom/cycles/P type=0 config=0x800000000
	event cpu_core/cycles/P type=0 config=0x400000000
	event dummy:u config=9
	sample 1 1 1 1 0x10
	use 2
	sample 2 1 1 20 0x10
	sample 3 1 1 300 0x10
	EOF
	for form in --file --pipe; do
		recording $form <hybrid >hybrid.data &&
		totals_are hybrid.data cycles:P:count=321 samples=3 cpu_atom/cycles/P=1 \
			cpu_core/cycles/P=320 samples/cpu_core/cycles/P=2 || return 1
	done &&
	sed 4d hybrid | recording >hybrid.data &&
	totals_are hybrid.data cycles:P:count=320 samples=2 &&
	sed "s|cpu_[^ ]*|-|" hybrid | recording >hybrid.data &&
	totals_are hybrid.data cycles:count=321 samples=3 type0/0x400000000/=320
'

test_expect_success 'a clock is a time under any name, and a frequency is no period' '
	printf "event clk\nsample 1 1 1 7 0x10\n" | recording >clock.data &&
	totals_are clock.data clk:ns=7 &&
	printf "event task-clock config=1 frequency=4000\nsample 1 1 1 - 0x10\n" | recording >clock.data &&
	totals_are clock.data task-clock:ns=250000 &&
	printf "event cycles type=0 frequency=4000\nsample 1 1 1 - 0x10\n" | recording >clock.data &&
	totals_are clock.data cycles:count=1
'

test_expect_success SHARED 'off-CPU samples, with their own fields or raw ones' '
	for name in off-cpu off-cpu-raw; do
		totals_are "$CASES/faults/$name.data" offcpu-time:ns=500000000 samples=2 &&
		column 3,8 prof-decode "$CASES/faults/$name.data" | sort -u >actual &&
		echo "100/101/:101|,,,0x402000;,,,0x401000" | stream | test_cmp - actual || return 1
	done
'

# The raw field starts in the middle of a word: its size, pid, tid, period, an empty chain, a cgroup.
test_expect_success 'a raw off-CPU sample may have its pid and tid swapped, but may not be short' '
	recording >off.data <<-\EOF &&
	event offcpu-time config=10 adds=0x400
	comm 1 100 101 waiter
	words 2 0 0 0 0x6500000024 0x700000064 0 0 0
	EOF
	column 3-5 prof-decode off.data >actual &&
	echo "100/101/waiter|7|offcpu-time:ns" | stream | test_cmp - actual &&
	printf "event offcpu-time config=10 adds=0x400\nwords 2 0 0 0 0x6500000004\n" | recording >off.data &&
	fails_with "an off-CPU sample is too short" prof-topcall off.data
'

test_expect_success 'whatever follows a recording is an error' '
	for file in family.data piped.data; do
		cat $file $file >two.data &&
		fails_with "two.data: byte $(wc -c <$file): another recording starts" prof-topcall two.data &&
		fails_with "another recording starts" sh -c "cat two.data | prof-topcall" || return 1
	done &&
	{ cat family.data && echo "main;f 1"; } >two.data &&
	fails_with "other data follows the recording" prof-topcall two.data
'

test_expect_success 'a cut in a part of the header that we do not use is seen too' '
	printf "event a\nfeature 20 caches\nsample 1 1 1 1 0x10\n" | recording >whole.data &&
	stacks_are "[unknown]" prof-decode --strict whole.data &&
	head -c -1 whole.data >cut.data &&
	stacks_are "[unknown]" prof-decode cut.data &&
	grep kind=truncated column.prof
'

test_done
