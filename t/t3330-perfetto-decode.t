#!/bin/sh
test_description='reading Perfetto traces

TP_DIR names the directory of its trace processor.'
. "$(dirname "$0")/lib.sh"
if test -z "$PROF_SANITIZED" && test -d "$TP_DIR" && test -f "$SHARED/judges/trace-processor.js"; then
	test_set_prereq PERFETTO
fi

# trace: makes `in` from the script on standard input.
trace() {
	python3 "$ROOT/t/tools/perfetto-make.py" >in
}

# decodes [OPTION...]: but for metas and the hash in flows' ids, `in` gives the stream on standard input.
decodes() {
	stream >expect && prof-decode "$@" in >decoded 2>stderr &&
		sed '/^#/d; /^meta/d; s/flow=[^:]*:/flow=/' decoded >actual && test_cmp expect actual
}

test_corpus perfetto

test_expect_success PERFETTO 'Perfetto finds the same slices, thread time and arrows' '
	file=$CORPUS_MORE/perfetto/chromium-156.pftrace &&
	node --no-wasm-tier-up --no-wasm-dynamic-tiering "$SHARED/judges/trace-processor.js" "$file" \
		"select name, count(*), sum(dur), ifnull(sum(thread_dur), 0) from slice where dur > 0 group by 1" \
		"select count(*) from flow" | sort >expect &&
	prof-decode --strict "$file" | awk -F"\t" "
		{ time = match(\$7, /^.cpu_time:ns=[0-9]+/) ? substr(\$7, 14, RLENGTH - 13) : -1 }
		\$1 == \"enter\" { entered[\$3, ++depth[\$3]] = time }
		\$1 == \"leave\" && depth[\$3] && (began = entered[\$3, depth[\$3]--]) != \"\" && \$4 > 0 && !/end.unclosed/ {
			calls[\$6]++; sum[\$6] += \$4; cpu[\$6] += time < 0 || began < 0 ? 0 : time - began }
		match(\$7, /flow=[^;]*/) { id = substr(\$7, RSTART, RLENGTH); if (/role=start/) began_flow[id]; else effects[id]++ }
		END { for (name in calls) printf \"%s\t%d\t%.0f\t%.0f\n\", name, calls[name], sum[name], cpu[name]
			for (id in began_flow) arrows += effects[id]
			print arrows }" | sort >actual &&
	test_line_count -gt 200 expect && test_cmp expect actual
'

test_expect_success 'ids, defaults and clocks belong to their sequence, until it is cleared' '
	trace <<-\EOF &&
	def start(sequence, name, track, now):
	    return {10: sequence, 13: 1, 12: {1: entries("c"), 2: entries(name)}, 59: {58: 64, 11: {11: track}},
	            6: {1: [{1: 6, 2: now}, {1: 64, 2: 5, 3: 1, 4: 1000}]}}
	def edge(sequence, delta, kind, more={}):
	    return {10: sequence, 13: 2, 8: delta, 11: {9: kind, **({3: 1, 10: 1} if kind == BEGIN else {})}, **more}
	put(thread(7, 2), thread(8, 3, "other"), edge(1, 1, BEGIN))
	put(start(1, "a", 7, 10000), start(2, "b", 8, 20000), edge(1, 1, BEGIN), edge(2, 1, BEGIN))
	put(edge(1, 11500, INSTANT, {58: 6}), edge(1, 2, END), edge(2, 3, END))
	put(start(1, "again", 7, 30000), edge(1, 1, BEGIN), edge(1, 1, END))
	put(edge(1, 1, BEGIN, {42: 1}))
	EOF
	decodes <<-\EOF &&
	enter|11000|1/2/main|-|-|a|cat=c
	mark|11500|1/2/main|-|-|(unnamed)
	leave|13000|1/2/main|2000|time:ns|a|cat=c
	enter|31000|1/2/main|-|-|again|cat=c
	leave|32000|1/2/main|1000|time:ns|again|cat=c
	enter|21000|1/3/other|-|-|b|cat=c
	leave|24000|1/3/other|3000|time:ns|b|cat=c
	EOF
	grep "builds on one that is lost (2 times)" stderr && grep "the recorder lost packets" stderr
'

test_expect_success 'a clock is converted over several snapshots, which may come after its events' '
	trace <<-\EOF &&
	put(event(5, BEGIN, 7, "a", packet={58: 200}), event(5, END, 7, packet={58: 200}), thread(7, 2))
	put({6: {1: [{1: 200, 2: 0, 4: 10}, {1: 3, 2: 100}]}})
	put({6: {1: [{1: 3, 2: 0}, {1: 6, 2: 1000}, {1: 1, 2: 9000}]}}, {6: {1: [{1: 3, 2: 500}, {1: 6, 2: 2500}]}})
	put(event(400, BEGIN, 7, "b", packet={58: 3}), event(600, END, 7, packet={58: 3}))
	EOF
	decodes --strict <<-\EOF &&
	enter|1150|1/2/main|-|-|a
	leave|1150|1/2/main|0|time:ns|a
	enter|1400|1/2/main|-|-|b
	leave|2600|1/2/main|1200|time:ns|b
	EOF
	grep "clock${TAB}name=unix;base:=8000\$" decoded
'

test_expect_success 'one clock without a snapshot is the trace'\''s, and two draw a warning' '
	echo "put(thread(7, 2), event(1, BEGIN, 7, \"a\", packet={58: 3}), event(4, END, 7, packet={58: 3}))" | trace &&
	test "$(prof-emit-folded --strict in)" = "a 3" &&
	echo "put(thread(7, 2), event(1, BEGIN, 7, \"a\", packet={58: 3}), event(4, END, 7))" | trace &&
	fails_with "no snapshot relates" prof-emit-folded --strict in
'

test_expect_success 'packets are put in time order, and a recording is a window' '
	trace <<-\EOF &&
	put(thread(7, 2), event(1, END, 7), *span(20, 30, 7, "inner"), event(10, BEGIN, 7, "outer"), event(40, INSTANT, 7, "last"))
	EOF
	decodes --strict <<-\EOF
	leave|1|1/2/main|-|-|(unmatched end)
	enter|10|1/2/main|-|-|outer
	enter|20|1/2/main|-|-|inner
	leave|30|1/2/main|10|time:ns|inner
	mark|40|1/2/main|-|-|last
	leave|40|1/2/main|30|time:ns|outer|end.unclosed:=true
	EOF
'

test_expect_success 'slices and atrace spans that cross on a thread keep their own ends' '
	trace <<-\EOF &&
	def printed(time, text): return {1: {1: 0, 2: {1: time, 2: 2, 3: {2: text}}}}
	put(thread(7, 2), *span(10, 15, 7, "first"), printed(12, "E|1"))
	put(*span(20, 28, 7, "slice"), printed(21, "B|1|printed"), printed(30, "E|1"))
	EOF
	prof-emit-folded --strict in >actual &&
	printf "%s\n" "first 5" "printed 9" "slice 8" >expect && test_cmp expect actual
'

test_expect_success 'other tracks repeat the time of threads, so they give spans only alone or when asked' '
	cat >others <<-\EOF &&
	put({60: {1: 9, 5: 8, 2: "load"}}, *span(1, 9, 9, "wait"), {60: {1: 8, 5: 5, 10: "net"}}, {60: {1: 5, 3: {1: 1}}})
	EOF
	trace <others &&
	decodes <<-\EOF &&
	enter|1|1/t1/net/load|-|-|wait
	leave|9|1/t1/net/load|8|time:ns|wait
	EOF
	echo "put(*span(2, 4, 7, \"work\"), thread(7, 2))" | cat others - | trace &&
	decodes <<-\EOF &&
	mark|1|1/t1/net/load|-|-|wait|slice=begin;track:=9
	mark|9|1/t1/net/load|-|-|(end)|slice=end;track:=9
	enter|2|1/2/main|-|-|work
	leave|4|1/2/main|2|time:ns|work
	EOF
	test "$(prof-emit-folded --async in | paste -sd,)" = "wait 8,work 2"
'

test_expect_success 'annotations are args, the same each time that they repeat' '
	trace <<-\EOF &&
	notes = [{1: 1, 2: 1}, {10: "u", 3: 2**64 - 1}, {10: "i", 4: -2}, {10: "d", 5: 0.1}, {10: "e", 5: 1e300},
	         {10: "n", 5: float("nan")}, {10: "p", 7: 255}, {10: "s", 6: "a;\"\t"}, {10: "t", 17: 1}, {10: "j", 9: "[1, 2]"},
	         {10: "k", 9: "{"}, {10: "o", 11: [{10: "l", 12: [{4: 1}, {6: "x"}]}]}, {10: "v", 8: {1: 1, 2: "k", 3: {5: 3}}}]
	put(thread(7, 2), {12: {3: entries("b"), 29: entries("text"), 4: {1: 1, 2: "f.c", 3: "post", 4: 9}}})
	put(*[event(1, INSTANT, 7, "all", {4: notes, 22: ["x", "y"]})] * 3)
	for time in 2, 3, 4:
	    put(event(time, BEGIN, 7, "a", {5: {1: 1}, 34: 1}), event(time, END, 7, None, {4: {10: "r", 4: time}}))
	put({12: {4: {1: 1, 2: "g.c"}}}, event(5, INSTANT, 7, "b", {5: {1: 1}}))
	EOF
	{
		for time in 1 1 1; do
			cat <<-\EOF
			mark|1|1/2/main|-|-|all|cat=x,y;args:={"b":true,"u":18446744073709551615,"i":-2,"d":0.1,"e":1e+300,"n":"NaN","p":"0xff","s":"a\x3b\"\t","t":"text","j":[1,2],"k":"{","o":{"l":[1,"x"]},"v":{"k":3}}
			EOF
		done &&
		args="args:={\"src_file\":\"f.c\",\"src_func\":\"post\",\"src_line\":9}" &&
		for time in 2 3 4; do
			echo "enter|$time|1/2/main|-|-|a|$args|f.c,9,,,,b" &&
			echo "leave|$time|1/2/main|0|time:ns|a|$args;end.args:={\"r\":$time}|f.c,9,,,,b"
		done &&
		echo "mark|5|1/2/main|-|-|b|args:={\"src_file\":\"g.c\"}"
	} | decodes --strict
'

test_expect_success 'flows get their roles in time order, and an id that has ended is a new flow' '
	trace <<-\EOF &&
	put(thread(7, 2), thread(8, 3), *span(5, 5, 8, "c", {48: Fixed(1)}), *span(3, 4, 8, "b", {47: struct.pack("<2Q", 1, 2)}))
	put(event(1, INSTANT, 7, "a", {36: 1}), event(6, BEGIN, 7, "d"), event(7, END, 7, None, {47: Fixed(1)}))
	put(event(8, INSTANT, 7, "e", {48: Fixed(2)}), event(9, INSTANT, 7, "f", {48: Fixed(2)}))
	EOF
	decodes --strict <<-\EOF &&
	enter|3|1/3/main|-|-|b
	mark|3|1/3/main|-|-|b|flow=1;flow.role=step
	mark|3|1/3/main|-|-|b|flow=2;flow.role=start
	leave|4|1/3/main|1|time:ns|b
	enter|5|1/3/main|-|-|c
	mark|5|1/3/main|-|-|c|flow=1;flow.role=end
	leave|5|1/3/main|0|time:ns|c
	mark|1|1/2/main|-|-|a|flow=1;flow.role=start;flow.bind=none
	enter|6|1/2/main|-|-|d
	mark|7|1/2/main|-|-|(end)|flow=1.2;flow.role=start
	leave|7|1/2/main|1|time:ns|d
	mark|8|1/2/main|-|-|e|flow=2;flow.role=end;flow.bind=none
	mark|9|1/2/main|-|-|f|flow=2.2;flow.role=end;flow.bind=none
	EOF
	echo "put(thread(7, 2), *[event(i, INSTANT, 7, \"a\", {47 + i % 2: Fixed(1)}) for i in range(600)])" | trace &&
	test "$(prof-decode in | grep -o "flow=[^;]*" | sort | uniq -c | grep -c " 2 ")" = 300
'

test_expect_success 'counters are scaled and summed as described, and a thread'\''s time rides on its spans' '
	trace <<-\EOF &&
	put(thread(7, 2), {60: {1: 4, 5: 7, 8: {1: 1, 4: 1000, 5: 1}}}, {60: {1: 5, 5: 7, 2: "rss", 8: {3: 3, 4: 2, 5: 1}}})
	put({13: 1, 59: {11: {31: [4, 5]}}}, event(1, BEGIN, 7, "a", {12: [1, 10]}), event(9, END, 7, None, {12: b"\2\5"}))
	put(event(3, COUNTER, 6, None, {44: 0.5}), event(4, COUNTER, 3, None, {30: -1}))
	put(*[{60: {1: uuid, 2: "load", 8: {6: "W"}}} for uuid in (6, 3)])
	EOF
	decodes --strict <<-\EOF &&
	enter|1|1/2/main|-|-|a|+cpu_time:ns=1000
	leave|9|1/2/main|8|time:ns|a|+cpu_time:ns=3000
	mark|1|1/2/main|20|rss:bytes|rss
	mark|3|//|0.5|load:W|load
	mark|4|//|-1|load #2:W|load #2
	mark|9|1/2/main|30|rss:bytes|rss
	EOF
	test "$(prof-topcall --metric cpu_time --format json in | jq .total)" = 2000 &&
	echo "sample|-|-|1|cpu_time:ns|first" | stream >first &&
	test "$(prof-topcall --format json first in 2>/dev/null | jq .total)" = 2001
'

test_expect_success 'older events have a phase, and count time from their thread' '
	trace <<-\EOF &&
	def old(delta, phase, name, legacy={}, more={}):
	    return {13: 2, 11: {1: delta, 23: name, 6: {2: ord(phase), **legacy}, **more}}
	put({13: 1, 44: {1: 1, 2: 2, 6: 100, 7: 10}}, old(0, "M", "thread_name", more={4: {10: "name", 6: "old"}}))
	put(old(1, "X", "x", {3: 5, 4: 2, 8: 10, 13: 2}, {2: 1}), old(1, "B", "b", {8: 10, 13: 1}), old(1, "E", "b"))
	put(old(4, "b", "async", {6: 3}), old(1, "e", "async", {6: 3}), old(1, "I", "there", {19: 3}))
	put(old(1, "C", "heap", more={4: [{10: "used", 4: 7}, {10: "note", 6: "text"}]}))
	EOF
	decodes --strict <<-\EOF &&
	enter|101000|1/2/old|-|-|x|+cpu_time:ns=11000
	mark|101000|1/2/old|-|-|x|flow=a;flow.role=start
	enter|102000|1/2/old|-|-|b
	mark|102000|1/2/old|-|-|b|flow=a;flow.role=end
	leave|103000|1/2/old|1000|time:ns|b
	leave|106000|1/2/old|5000|time:ns|x|+cpu_time:ns=13000
	mark|107000|1/2/old|-|-|async|slice=begin;id=0x3
	mark|108000|1/2/old|-|-|async|slice=end;id=0x3
	mark|109000|1/3/|-|-|there
	mark|110000|1/2/old|7|heap: used:count|heap: used
	EOF
	prof-emit-folded --async in | grep -x "async 1000"
'

test_expect_success 'samples have their period, and the names that come at the end' '
	trace <<-\EOF &&
	put({13: 1, 59: {12: {1: {2: 100, 4: 1}}}, 44: {1: 1, 2: 3, 6: 1}, 12: {
	    5: entries("main"), 16: entries(b"\xab\x01"), 17: entries("lib", "x.so"), 19: {1: 1, 2: 1, 7: [1, 2]},
	    6: [{1: 1, 2: 1, 3: 1, 4: 16}, {1: 2, 3: 1, 4: 32}, {1: 3, 3: 1, 4: 48}], 7: [{1: 1, 2: [1, 2]}, {1: 2, 2: b"\1\3"}]}})
	put({8: 9, 66: {1: 0, 2: 1, 3: 2, 4: 2}}, {8: 5, 66: {1: 1, 2: 1, 3: 2, 4: 1}}, {8: 6, 66: {17: 3}}, {8: 7, 66: {18: 4}})
	put({54: {1: 2, 2: 1}}, {6: {1: [{1: 3, 2: 0}, {1: 6, 2: 0}]}}, {2: {2: {1: 2, 2: "worker", 3: 1}}})
	put({61: {1: "/lib/x.so", 2: b"\xab\x01", 3: {1: 32, 2: [{1: "inner", 2: "i.h", 3: 4}, {1: "outer", 2: "o.c", 3: 8}]}}})
	EOF
	decodes <<-\EOF &&
	sample|5|1/2/worker|1|samples:count|main;outer;inner|+cpu-clock:ns=10000000;cpu:=1|,,/lib/x.so,0x10;o.c,8,-,0x20;i.h,4,/lib/x.so,0x20,,i
	sample|9|1/2/worker|1|samples:count|main;[x.so]|+cpu-clock:ns=10000000;cpu:=0|,,/lib/x.so,0x10;,,/lib/x.so,0x30
	sample|2000|1/3/|1|samples:count|main;[x.so]|-|,,/lib/x.so,0x10;,,/lib/x.so,0x30
	EOF
	grep "mapping${TAB}module=/lib/x.so;build_id=ab01\$" decoded &&
	grep "kind=lost;count:=3;.*of=samples" decoded
'

test_expect_success 'a heap'\''s last dump counts, even where its stacks come in a later packet' '
	trace <<-\EOF &&
	def dump(heap, sample):
	    return {1: 2, 11: heap, 2: {1: 1, **sample}}
	put({37: {5: [dump("malloc", {2: 10, 5: 1}), dump("own", {8: 7, 9: 1})], 6: 1}})
	put({37: {1: entries("f"), 2: {1: 1, 2: 1}, 3: {1: 1, 2: 1}}}, {37: {5: dump("malloc", {2: 30, 3: 10, 5: 3, 6: 1})}})
	EOF
	decodes --strict <<-\EOF
	sample|-|2//|20|inuse_space:bytes|f|+inuse_objects:count=2;+alloc_space:bytes=30;+alloc_objects:count=3;heap=malloc
	sample|-|2//|7|inuse_space:bytes|f|+inuse_objects:count=1;heap=own
	EOF
'

test_expect_success 'other packets are only counted, and no option or property gets out' '
	trace <<-\EOF &&
	put({86: {1: {1: "key", 2: "secret"}}}, {86: {}}, {33: {9: "secret"}}, {1500: "secret"}, thread(7, 2))
	put({60: {1: 5, 3: {1: 1, 6: "app --token=secret"}}}, {2: {1: {1: 4, 3: ["sh", "secret"]}}}, event(1, INSTANT, 7, "a", {1001: "secret"}))
	EOF
	prof-decode in >decoded && ! grep secret decoded &&
	test "$(grep -c -e "process${TAB}name=app\$" -e "process${TAB}name=sh\$" decoded)" = 2 &&
	prof-stat --strict --format json in | jq -r ".unread[] | \"\(.kind) \(.count)\"" >actual &&
	printf "%s\n" "trace_config 1" "android_system_property 2" "packet field 1500 1" "typed arguments of events 1" >expect &&
	test_cmp expect actual
'

test_expect_success 'compression, threads and the memory for sorting change nothing' '
	cat >many <<-\EOF &&
	import subprocess, zlib
	all = [thread(7, 2)] + [each for i in range(20000) for each in span(2 * i, 2 * i + 1, 7, f"f{i % 9}", {47: Fixed(i // 2)})]
	EOF
	echo "put(*all)" | cat many - | trace && prof-decode -j1 <in >expect &&
	test "$(grep -c "^leave" expect)" = 20000 &&
	prof-decode -j3 --sort-memory 64K <in >actual && test_cmp expect actual &&
	cat many - <<-\EOF | trace &&
	put(*[{50: zlib.compress(packets(*all[i:i + 50]))} for i in range(0, 1000, 50)])
	put({133: subprocess.run(["zstd"], input=packets(*all[1000:], *[{}] * 50000), capture_output=True).stdout})
	EOF
	prof-decode -j3 <in >actual && test_cmp expect actual
'

test_expect_success 'a file cut anywhere gives its complete packets, and a warning unless it ends with one' '
	echo "put(thread(7, 2), *[event(i, INSTANT, 7, \"x\" * 9) for i in range(3)])" | trace &&
	first=$(($(wc -c <in) - 3 * 24)) &&
	for size in $(seq $first $(wc -c <in)); do
		head -c $size in | prof-decode >decoded 2>stderr &&
		test "$(grep -c "^mark" decoded)" = $(((size - first) / 24)) &&
		if test $(((size - first) % 24)) = 0; then ! test -s stderr; else grep "cut off at byte $size;" stderr; fi ||
		return 1
	done
'

test_expect_success 'a malformed packet costs no other, and what is no packet ends the trace' '
	trace <<-\EOF &&
	put(thread(7, 2), *span(1, 2, 7, "a"), {}, {11: b"\x0f"}, {50: b"\x78\x9c??"}, *span(3, 5, 7, "b"))
	EOF
	size=$(wc -c <in) && head -c 9 /dev/zero >>in &&
	test "$(prof-emit-folded in 2>stderr | paste -sd,)" = "a 1,b 2" &&
	grep "byte 53: a packet is malformed.*(2 times)" stderr && grep "byte $size: corrupt" stderr &&
	echo text >in && fails_with "byte 0: corrupt: this is not a Perfetto packet" prof-decode --from perfetto -o out in
'

test_expect_success 'text that starts with a blank line is no trace' '
	test "$(printf "\n@P@P@P@P;f 1\n" | prof-emit-folded)" = "@P@P@P@P;f 1"
'

test_done
