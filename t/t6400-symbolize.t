#!/bin/sh
test_description='prof-symbolize names the unresolved frames of any stream'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-native.sh"

# sample STACK SITES
sample() {
	printf 'sample\t-\t-\t1\tsamples:count\t%s\t-\t%s\n' "$1" "$2"
}

mapping() {
	printf 'meta\t-\t-\t-\t-\tmapping\t%s\n' "$1"
}

test_expect_success 'set up' '
	cc -g -no-pie -Wl,--build-id -o app "$DATA/native/family.c" &&
	id=$(build_id app) &&
	spin=$(offset_of app spin) &&
	next=$(offset_of app use_plugin) &&
	sample "[app];[app]" ",,$PWD/app,$next,,o;,,$PWD/app,$spin,,o" >bare.prof &&
	{ mapping "module=$PWD/app;build_id=$id" && cat bare.prof; } >known.prof
'

test_expect_success 'a build id lets the module be found at its path, and callers go back by one' '
	stacks_are "after_exec;spin" prof-symbolize --strict known.prof &&
	grep ",,$PWD/app,$(address_of app spin)$" column.prof
'

test_expect_success 'without a build id, only a place that is named is used' '
	stacks_are "[app];[app]" prof-symbolize bare.prof &&
	grep "no build id.*/app$" stderr &&
	stacks_are "after_exec;spin" prof-symbolize --symfs / bare.prof
'

test_expect_success 'a wrong build id, or one that is a path, finds nothing' '
	for wrong in 0123456789abcdef "../../$id" "${id%??}"
	do
		{ mapping "module=$PWD/app;build_id=$wrong" && cat bare.prof; } >wrong.prof &&
		stacks_are "[app];[app]" prof-symbolize --symfs / wrong.prof &&
		grep "another build" stderr || return 1
	done
'

test_expect_success 'link-time and run-time addresses, and the names of other tools' '
	{
		sample "???" ",,/gone/app,$(address_of app in_child)" &&
		mapping "module=/gone/app;start=0x7f000000;limit=0x7f100000;offset=0x0" &&
		sample 0x7f00 ",,/gone/app,$(printf 0x%x $((0x7f000000 + spin)))"
	} >in &&
	stacks_are "in_child spin" prof-symbolize --symfs . in
'

test_expect_success 'the offsets that perf script prints' '
	printf "app 7 1.5: 1 cycles:\n\t%x [unknown] (/gone/app)\n\n" $spin >script &&
	stacks_are spin prof-symbolize --symfs . script
'

test_expect_success 'a recording from another machine, whose old warning no longer counts' '
	printf "event cpu-clock\nmmap 1 1 0 0x100000 0 /gone/app $id\nsample 2 1 1 1 $spin $next\n" |
		recording >far.data &&
	prof-decode far.data >far.prof &&
	grep "kind=unresolved" far.prof &&
	stacks_are "after_exec;spin" prof-symbolize --strict --symfs . far.prof &&
	test_must_be_empty stderr &&
	prof-topcall --strict column.prof
'

test_expect_success 'an unsymbolised pprof profile' '
	prof-emit-pprof -o far.pb.gz far.prof &&
	stacks_are "after_exec;spin" prof-symbolize --symfs . far.pb.gz
'

test_expect_success '--lines adds lines once, and only to the function that is named' '
	prof-symbolize known.prof >named.prof &&
	prof-symbolize --lines known.prof >expect &&
	grep "family.c,$(addr2line -e app $(address_of app spin) | cut -d: -f2)," expect &&
	prof-symbolize --lines named.prof | test_cmp expect - &&
	prof-symbolize --lines expect | test_cmp expect - &&
	sed "s/after_exec;spin/one;other/" named.prof >other.prof &&
	prof-symbolize --lines other.prof | test_cmp other.prof -
'

test_expect_success 'arcs are named, and all else passes unchanged' '
	at=",,$PWD/app,$(address_of app spin)" &&
	stream >in <<-EOF &&
	enter|5|1/1/a|-|-|load|cat=io
	leave|9|1/1/a|4|time:ns|load|cat=io
	sample|-|-|3|cpu:ns|main;[unknown]|k=v|m.c,3;,,,0x10
	arc|-|-|7|cpu:ns|main;???|calls:=2|m.c,3;$at
	EOF
	sed "s/???/spin/" in >expect &&
	prof-symbolize --symfs / in | grep -v "^#" >actual &&
	test_cmp expect actual
'

test_expect_success SHARED 'a profile whose programs are not here keeps every sample' '
	file=$CORPUS/pprof/parca-agent-unsymbolised.pb.gz &&
	column 1-8 prof-decode "$file" >expect &&
	column 1-8 prof-symbolize "$file" >actual &&
	test_cmp expect actual &&
	grep "no symbols" stderr
'

test_expect_success 'with --symfs, any program names the frames of a gperftools profile' '
	perl -e "print pack q(Q*), 0, 3, 0, 10000, 0, 1, 2, 0x400000 + $spin, 0x400000 + $next, 0, 1, 0" >cpu.prof &&
	echo "00400000-00500000 r-xp 00000000 08:01 11 /gone/app" >>cpu.prof &&
	stacks_are "[app];[app]" prof-decode --strict cpu.prof &&
	stacks_are "after_exec;spin" prof-decode --strict --symfs . cpu.prof &&
	prof-topcall --strict --symfs . --by line cpu.prof >actual &&
	grep "family.c:$(addr2line -e app $(address_of app spin) | cut -d: -f2)$" actual
'

test_expect_success 'the libraries of the system need no lines if the input has others' '
	{
		sample main m.c,3 &&
		sample "???" ",,/usr/lib/bare,$(address_of app spin)"
	} >in &&
	strip -g -o bare app &&
	stacks_are "main spin" prof-symbolize --strict --lines --symfs . in &&
	sed 1d in >alone &&
	stacks_are spin prof-symbolize --lines --symfs . alone &&
	grep "no lines (no debug information): /usr/lib/bare" stderr
'

test_expect_success 'the output replaces no program or source file that the profile leads to' '
	cp app kept &&
	fails_with "app: is both an input and the output" prof-symbolize -o app known.prof &&
	cmp kept app &&
	echo "int x;" >x.c &&
	sample f x.c,1 >in &&
	fails_with "x.c: is both an input and the output" prof-annotate -o x.c in &&
	grep -x "int x;" x.c
'

test_done
