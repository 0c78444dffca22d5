#!/bin/sh
test_description='fresh recordings give what perf itself makes of them'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-native.sh"

record() {
	perf record -q --no-bpf-event -e cpu-clock -F 2000 "$@"
}

if ! record -N -g -o probe.data true >/dev/null 2>&1; then
	skip_all='perf is missing, or may not record here'
	test_done
fi

script() {
	perf script --ns -F comm,pid,tid,time,period,event,ip,sym,dso "$@"
}

# agrees_with_perf FILE: sample by sample, in time, thread, period and every name.
agrees_with_perf() {
	script -i "$1" --no-inline >script.txt &&
		column 2-6 prof-decode script.txt >theirs &&
		column 2-6 prof-decode "$1" >ours &&
		test_line_count -gt 20 ours &&
		perl "$ROOT/t/tools/compare-stacks.pl" theirs ours
}

test_expect_success 'set up' '
	c++ -O2 -g -fno-omit-frame-pointer -fPIE -pthread -c "$DATA/native/shapes.cc" &&
	c++ -pthread -pie -o shapes-pie shapes.o &&
	c++ -pthread -no-pie -o shapes-fixed shapes.o &&
	c++ -O2 -g -fomit-frame-pointer -pthread -o shapes-lean "$DATA/native/shapes.cc" &&
	cc -g -o family "$DATA/native/family.c" &&
	cc -g -no-pie -o heir "$DATA/native/family.c" &&
	cc -g -shared -fPIC -DWORK=first_work -o libone.so "$DATA/native/plugin.c" &&
	cc -g -shared -fPIC -DWORK=other_work -o libtwo.so "$DATA/native/plugin.c"
'

for case in 'fp shapes-pie' 'fp shapes-fixed' 'dwarf shapes-lean' 'dwarf shapes-fixed'; do
	test_expect_success "--call-graph $case" '
		set -- $case &&
		record -N --call-graph "$1" -o "$1.data" "./$2" 100 &&
		agrees_with_perf "$1.data" &&
		grep -q "shapes::descend;shapes::descend" ours
	'
done

test_expect_success 'DWARF stacks reach the root, and --lines adds the inlined frames' '
	column 6 prof-decode --lines dwarf.data >stacks &&
	grep -q "^_start;.*;main;shapes::run;\(shapes::descend;\)\{6\}shapes::stir<long>$" stacks &&
	script -i dwarf.data --inline >script.txt &&
	column 6 prof-decode script.txt | grep -c stir >expect &&
	grep -c stir stacks | test_cmp expect -
'

for graph in fp dwarf; do
	test_expect_success "fork, exec and dlopen, with --call-graph $graph" '
		record -N --call-graph $graph -o family.data ./family ./heir &&
		agrees_with_perf family.data &&
		grep -q "/family$TAB.*main;in_child;spin" ours &&
		grep -q "/heir$TAB.*main;after_exec;farewell;spin" ours &&
		grep -q "use_plugin;first_work" ours &&
		grep -q "use_plugin;other_work" ours
	'
done

test_expect_success 'frame information that zstd packed unwinds' '
	seq -f "void filler%g(void) {}" 100 >filler.c &&
	cc -g -fomit-frame-pointer -fno-asynchronous-unwind-tables -Wl,--compress-debug-sections=zstd \
		-o packed filler.c "$DATA/native/signal.c" &&
	readelf -tW packed | grep -A3 "[.]debug_frame" | grep ZSTD &&
	record -N --call-graph dwarf -o packed.data ./packed &&
	column 6 prof-decode packed.data | grep -q "^_start;.*;main;.*raise;.*;handle$"
'

test_expect_success 'unwinding goes through a signal handler' '
	cc -g -fomit-frame-pointer -o signal "$DATA/native/signal.c" &&
	record -N --call-graph dwarf -o signal.data ./signal &&
	column 6 prof-decode signal.data | grep -q "^_start;.*;main;.*raise;.*;handle$"
'

if cc -m32 -O1 -fomit-frame-pointer -nostdlib -static -e begin -o bare "$DATA/native/bare.c" && ./bare; then
	test_set_prereq I386
fi 2>/dev/null

test_expect_success I386 'a 32-bit program is unwound' '
	record -N --call-graph dwarf -o bare.data ./bare &&
	column 6 prof-decode bare.data | grep -q "begin;outer;inner$"
'

test_expect_success 'prof-emit-lnt and prof-annotate disassemble a recording' '
	prof-emit-lnt -o shapes.lntprof fp.data &&
	prof-decode shapes.lntprof | grep "shapes::descend" | grep -q -e mov -e ldr &&
	prof-annotate fp.data | grep -q -e mov -e ldr
'

test_expect_success 'compressed, in a file and in a pipe' '
	record -N -z -g -o packed.data ./shapes-pie 100 &&
	agrees_with_perf packed.data &&
	record -N -z --call-graph dwarf -o - ./shapes-lean 100 >piped.data &&
	agrees_with_perf piped.data
'

test_expect_success 'two events, and a group that is read with each sample' '
	for events in cpu-clock,page-faults/period=1/ "{cpu-clock,page-faults}:S"
	do
		perf record -q --no-bpf-event -N -F 2000 -e "$events" -o events.data ./shapes-pie 100 &&
		agrees_with_perf events.data &&
		grep -q page-faults ours || return 1
	done
'

test_expect_success 'direct and piped reports are the same' '
	prof-topcall -n 0 fp.data >direct &&
	grep shapes::descend direct &&
	prof-decode fp.data | prof-topcall -n 0 >piped &&
	test_cmp direct piped &&
	prof-emit-callgrind --lines dwarf.data >direct &&
	grep shapes.cc direct &&
	prof-decode --lines dwarf.data | prof-emit-callgrind >piped &&
	test_cmp direct piped
'

test_expect_success 'prof-symbolize --lines adds later what the decoder would have' '
	column 2-8 prof-decode --lines dwarf.data >expect &&
	grep -q "shapes.cc,[1-9]" expect &&
	prof-decode dwarf.data >names.prof &&
	column 2-8 prof-symbolize --lines names.prof >actual &&
	test_cmp expect actual
'

test_expect_success 'a stack that is deeper than its copy is reported' '
	record -N --call-graph dwarf,64 -o shallow.data ./shapes-lean 30 &&
	prof-topcall shallow.data >/dev/null 2>stderr &&
	grep "deeper than perf copied" stderr
'

test_expect_success 'a rebuilt program is not used, but the copy that perf cached is' '
	cp family program &&
	record -g -o cached.data ./program &&
	record -N -g -o - ./program >unmarked.data &&
	column 6 prof-decode unmarked.data | grep -q spin &&
	rm program && cp heir program &&
	column 6 prof-decode cached.data | grep -q "farewell;spin" &&
	for file in cached.data unmarked.data
	do
		column 6 env HOME=/nonexistent prof-decode $file >stacks &&
		grep -q -F "[program];[program]" stacks &&
		grep "no symbols.*/program" stderr || return 1
	done
'

# The program kills its parent, which is the perf that was started here.
test_expect_success 'a killed perf leaves its complete samples' '
	! record -N -g -m 4 -o killed.data sh -c "./shapes-pie 200; kill -9 \$PPID" &&
	column 6 prof-decode killed.data >stacks &&
	grep "perf did not finish" stderr &&
	test "$(grep -c shapes::descend stacks)" -gt 20
'

test_expect_success 'counts from perf stat are refused by name' '
	perf stat record -e task-clock -o counts.data true &&
	fails_with "perf stat" prof-topcall counts.data
'

test_expect_success 'a clock without periods, or with another name, gives the time that it sampled' '
	for event in cpu-clock cpu-clock/name=clk/; do
		perf record -q --no-bpf-event -N -e $event -F 1000 --no-period -o bare.data ./shapes-pie 100 &&
		perf script -i bare.data --header >bare.txt &&
		name=$(perf evlist -i bare.data) &&
		total=$name:ns=$(grep -vc "^#" bare.txt)000000 &&
		totals_are bare.data "$total" &&
		totals_are bare.txt "$total" || return 1
	done
'

test_expect_success 'lines are looked up where they are asked for, also after a pipe' '
	c++ -pthread -Wl,--build-id=none -o shapes-bare shapes.o &&
	record -N -g -o bare.data ./shapes-bare 100 &&
	for file in fp.data bare.data; do
		prof-decode $file >names.prof &&
		for command in "topcall --by line" "topcall --by file --tree" "emit-dot --by line" "annotate --by line"; do
			prof-$command --lines $file >expect &&
			grep shapes.cc expect &&
			prof-$command $file >direct &&
			test_cmp expect direct &&
			prof-$command <names.prof >piped &&
			test_cmp expect piped || return 1
		done || return 1
	done
'

# Now and then a sample falls in a library that has no symbols.
test_expect_success 'a clean run on a recording is silent' '
	record -N --all-user -g -o user.data ./shapes-pie 100 &&
	for command in topcall "topcall --by line" annotate emit-lnt "symbolize --lines"; do
		prof-$command --strict user.data >out 2>stderr &&
		test -s out &&
		! grep -v "no instruction text for parts of /usr/lib" stderr || return 1
	done
'

test_done
