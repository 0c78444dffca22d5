#!/bin/sh
test_description='prof-emit-pprof'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-pprof.sh"
have go GO
have cc CC

# through COLUMNS: these columns of the stream typed on standard input, after it has been pprof.
through() {
	stream >in.prof && prof-emit-pprof -o out.pb.gz in.prof 2>stderr && samples "$1" out.pb.gz
}

for name in datadog-anonymised.pb.gz go-block.pb go-cpu-labels.pb.gz go-heap-delta.pb.gz \
	go-heap.pb.gz go-no-samples.pb.gz go-unnamed-metric.pb.gz node-wall.pb \
	parca-agent-unsymbolised.pb.gz rust-pprof-rs.pb; do
	test_expect_success SHARED,PPROF "$name loses nothing" "survives_pprof \"\$CORPUS/pprof/$name\""
done
test_expect_success 'protoc reads the output, and every record comes back' '
	pprof_from_text <"$DATA/pprof/everything.txtpb" >everything.pb &&
	prof-emit-pprof everything.pb >out.pb.gz &&
	pprof_to_text out.pb.gz >text &&
	test "$(grep -c "^sample {" text)" = 5 &&
	grep "^time_nanos: 1700000000123456789" text &&
	prof-decode everything.pb | sort >expect &&
	prof-decode out.pb.gz | sort >actual &&
	same_stream expect actual
'
test_expect_success PPROF 'nor does pprof miss anything' '
	survives_pprof everything.pb
'
test_expect_success PPROF 'a location without an address keeps the later mapping of its module' '
	pprof_from_text >jit.pb <<-\EOF &&
	sample_type { type: 1 unit: 2 }
	sample { location: 1 value: 3 }
	mapping { id: 1 start: 4096 limit: 8192 filename: 3 }
	mapping { id: 2 start: 16384 limit: 32768 filename: 3 }
	location { id: 1 mapping_id: 2 line { function_id: 1 } }
	function { id: 1 name: 4 }
	string: ["", "samples", "count", "jit", "f"]
	EOF
	survives_pprof jit.pb
'
test_expect_success GO 'the Go compiler finds the same call edges as in the original' '
	prof-decode "$DATA/examples/cpu.pb.gz" >cpu.prof &&
	prof-emit-pprof -o default.pgo cpu.prof &&
	go tool preprofile -i "$DATA/examples/cpu.pb.gz" -o expect &&
	go tool preprofile -i default.pgo -o actual &&
	grep -q main.checksum actual &&
	test_cmp expect actual
'
test_expect_success 'equal samples are summed, whatever the order of their labels' '
	through 4,6,7 >actual <<-\EOF &&
	sample|1|-|1|cpu:ns|main;a|x=1;y:=2;y.unit=bytes
	sample|2|-|2|cpu:ns|main;a|y:=2;y.unit=bytes;x=1
	sample|3|-|4|cpu:ns|main;a|x=2
	sample|4|-|8|cpu:ns|main;a
	sample|5|-|16|cpu:ns|main;a
	EOF
	cat >expect <<-\EOF &&
	3|main;a|x=1;y:=2;y.unit=bytes
	4|main;a|x=2
	24|main;a
	EOF
	test_cmp expect actual
'
test_expect_success 'threads become labels, and so do attrs of every kind' '
	through 7 >actual <<-\EOF &&
	meta|-|412//|-|-|process|name=server
	sample|-|412/415/worker|1|cpu:ns|a
	sample|-|gpu/0/|1|cpu:ns|b
	sample|-|-|1|cpu:ns|c|args:={"n":1};empty=;half:=0.5;zero:=0
	EOF
	cat >expect <<-\EOF &&
	pid:=412;process=server;tid:=415;thread=worker
	pid=gpu;tid:=0;tid.unit=count
	args={"n":1};empty=;half=0.5;zero:=0;zero.unit=count
	EOF
	test_cmp expect actual
'
test_expect_success 'every metric is a sample type, in one unit, and column 4 is the default' '
	through 4-7 >actual <<-\EOF &&
	sample|-|-|1000|cpu:us|a|+samples:count=1
	sample|-|-|2|cpu:ms|a
	sample|-|-|5|faults:count|b
	EOF
	cat >expect <<-\EOF &&
	3000|cpu:us|a|+samples:count=1;+faults:count=0
	0|cpu:us|b|+samples:count=0;+faults:count=5
	EOF
	test_cmp expect actual &&
	pprof_to_text out.pb.gz | grep "^string: \"microseconds\""
'
test_expect_success 'fractions are rounded so that the total holds, with a warning' '
	seq -f "sample|-|-|0.4|n:count|f%g" 10 | through 4 >values &&
	test "$(awk "{ s += \$1 } END { print s }" values)" = 4 &&
	grep "no fractions" stderr &&
	test_expect_code 1 prof-emit-pprof --strict -o strict.pb.gz in.prof &&
	! test -e strict.pb.gz
'
test_expect_success 'spans give their self time' '
	through 4-7 >actual <<-\EOF &&
	enter|0|1/2/|-|-|outer|id:=1
	enter|10|1/2/|-|-|inner|id:=2
	leave|40|1/2/|30|time:ns|inner|id:=2
	mark|45|1/2/|-|-|tick
	enter|50|1/2/|-|-|inner|id:=3
	leave|55|1/2/|5|time:ns|inner|id:=3
	leave|100|1/2/|100|time:ns|outer|id:=1
	EOF
	cat >expect <<-\EOF &&
	65|time:ns|outer|pid:=1;tid:=2
	35|time:ns|outer;inner|pid:=1;tid:=2
	EOF
	test_cmp expect actual &&
	test_must_be_empty stderr
'
test_expect_success 'a call graph gives estimated stacks' '
	through 4,6 >actual <<-\EOF &&
	sample|-|-|1|Ir:count|main|graph:=true
	sample|-|-|5|Ir:count|work|graph:=true
	arc|-|-|5|Ir:count|main;work|calls:=1
	EOF
	printf "1|(estimated);main\n5|(estimated);main;work\n" >expect &&
	test_cmp expect actual
'
test_expect_success 'an inlined frame whose outer frame is gone gets a location of its own' '
	through 8 >actual <<-\EOF &&
	sample|-|-|1|n:count|a;b;c|-|f,1,m,0x10;f,2,m,0x20,,i;f,3,m,0x20,,i
	EOF
	echo "f,1,m,0x10;-,2,-,0x20;f,3,m,0x20,,i" >expect &&
	test_cmp expect actual
'
test_expect_success 'the main program gets the first mapping' '
	through 6 >actual <<-\EOF &&
	sample|-|-|1|n:count|a;b;c|-|,,[kernel.kallsyms],0x10;,,/lib/libc.so.6,0x20;,,/bin/app,0x30
	EOF
	grep -m1 mapping samples.prof | grep module=/bin/app
'
test_expect_success 'several inputs add up, and their descriptions merge' '
	cpu=$DATA/examples/cpu.pb.gz &&
	prof-emit-pprof -o out.pb.gz "$cpu" "$cpu" &&
	prof-emit-folded --metric samples "$cpu" | perl -pe "s/\d+\$/2 * \$&/e" >expect &&
	prof-emit-folded --metric samples out.pb.gz >actual &&
	same_stream expect actual &&
	prof-decode "$cpu" | grep ^meta | perl -pe "s/duration:=\K\d+/2 * \$&/e" >expect &&
	prof-decode out.pb.gz | grep ^meta >actual &&
	same_stream expect actual
'
test_expect_success 'a sum that pprof cannot hold is an error' '
	fails_with "does not fit" prof-emit-pprof -o out.pb.gz everything.pb everything.pb
'
test_expect_success 'no records give a valid profile' '
	prof-emit-pprof "$NO_RECORDS" >out.pb.gz &&
	pprof_to_text out.pb.gz | grep "^string: \"samples\""
'
test_expect_success PPROF 'pprof shows names as they are, and looks for no binary' '
	printf "<module>;std::vector<int>::at(long) 3\n" >in.folded &&
	prof-emit-pprof -o out.pb.gz in.folded &&
	pprof -top out.pb.gz >top 2>stderr &&
	grep " <module>$" top &&
	grep " std::vector<int>::at(long)$" top &&
	test_line_count = 0 stderr
'
test_expect_success PPROF,CC 'pprof names an unresolved frame only if its mapping is known' '
	echo "int wanted(int n) { return n * 3; } int main(void) { return wanted(0); }" >app.c &&
	cc -g -o app app.c &&
	offset=$(objdump -dF app | sed -n "s/^[0-9a-f]* <wanted> (File Offset: \(.*\)):/\1/p") &&
	code=$(readelf -lW app | awk "/LOAD.* E / { print \$2 }") &&
	stream >in.prof <<-EOF &&
	meta|-|-|-|-|mapping|module=$PWD/app;start=0x550000;limit=0x560000;offset=$code
	sample|-|-|1|n:count|[app]|-|,,$PWD/app,$offset,,o
	EOF
	prof-emit-pprof -o out.pb.gz in.prof &&
	pprof -top out.pb.gz | grep " wanted$" &&
	grep -v ^meta in.prof | prof-emit-pprof >out.pb.gz &&
	pprof -raw out.pb.gz | grep "/app  \[FN\]" &&
	test "$(samples 6,8 out.pb.gz)" = "[app]|,,$PWD/app,$offset,,o"
'

test_expect_success '--split gives each process its own strings and comments' '
	stream >in.prof <<-\EOF &&
	meta|-|-|-|-|comment|text=for all
	meta|-|1//|-|-|comment|text=for one
	sample|-|1/1/init|1|n:count|first|k=one
	sample|-|2/3/|2|n:count|second|k=two
	sample|-|1/4/|4|n:count|third
	EOF
	prof-emit-pprof --split parts in.prof >actual &&
	printf "parts/init-1.pb.gz\nparts/2.pb.gz\n" >expect &&
	test_cmp expect actual &&
	printf "1|first|k=one;tid:=1;thread=init\n4|third|tid:=4\n" >expect &&
	samples 4,6,7 parts/init-1.pb.gz >actual &&
	test_cmp expect actual &&
	test "$(grep -c "comment.text=for" samples.prof)" = 2 &&
	printf "string: \"%s\"\n" "" n count "for all" k two tid second >expect &&
	pprof_to_text parts/2.pb.gz | grep ^string >actual &&
	test_cmp expect actual
'
test_expect_success '--split makes safe and distinct names of any ids' '
	for pid in "..\\x2f..\\x2fup" "a b" a_b A_B -rf "" . "$(seq -s "" 200)"; do
		printf "sample\t-\t%s//\t1\tn:count\tf\n" "$pid"
	done >in.prof &&
	prof-emit-pprof --split odd in.prof >list &&
	ls -A odd >names &&
	test_line_count = 8 names &&
	! grep -v "^[A-Za-z0-9][-A-Za-z0-9._~]\{0,110\}\.pb\.gz$" names &&
	test "$(sort -fu names | wc -l)" = 8
'
test_expect_success '--split leaves no file after a failure' '
	echo "sample|-|1//|0.5|n:count|f" | stream >in.prof &&
	test_expect_code 1 prof-emit-pprof --strict --split failed in.prof &&
	! test -e failed &&
	fails_with "no/such: cannot create" prof-emit-pprof --split no/such everything.pb &&
	test_expect_code 2 prof-emit-pprof --split parts -o out.pb.gz in.prof
'
test_expect_success '--split keeps the processes of call graphs apart' '
	printf "pid: 7\nevents: n\nfn=f\n1 2\n" >seven &&
	printf "pid: 8\nevents: n\nfn=f\n1 3\n" >eight &&
	prof-emit-pprof --strict --split graphs seven eight >actual &&
	printf "graphs/%s.pb.gz\n" 7 8 >expect &&
	test_cmp expect actual &&
	samples 4,6 graphs/7.pb.gz graphs/8.pb.gz >actual &&
	printf "%s|(estimated);f\n" 2 3 >expect &&
	test_cmp expect actual
'
test_expect_success 'rounding that changes no more than the fifth digit is silent' '
	printf "%s\n" "a 100000.5" "b 200000.25" >large &&
	prof-emit-pprof --strict -o large.pb.gz large &&
	samples 4,6 large.pb.gz >actual &&
	printf "%s\n" "100001|a" "200000|b" >expect &&
	test_cmp expect actual
'
test_expect_success '--split replaces no input, and then writes nothing' '
	mkdir d &&
	printf "sample|-|%s|1|n:count|f\n" 6/6/app 7/7/app 8/8/app | stream | gzip >d/app-7.pb.gz &&
	echo old >d/app-6.pb.gz && echo notes >d/notes &&
	cp -r d before &&
	fails_with "d/app-7.pb.gz: .*input" prof-emit-pprof --split d d/app-7.pb.gz &&
	fails_with "d/app-7.pb.gz: .*input" prof-emit-pprof --split d <d/app-7.pb.gz &&
	diff -r before d &&
	prof-emit-pprof --split d before/app-7.pb.gz >list &&
	test_line_count = 3 list &&
	test_cmp before/notes d/notes
'
test_done
