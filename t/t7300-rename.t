#!/bin/sh
test_description='prof-rename changes names and paths'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-surgery.sh"

# renames OPTION...: standard input has lines of "OLD => NEW".
renames() {
	cat >pairs &&
		sed "s/ => .*//; s/^/sample$TAB-$TAB-${TAB}1${TAB}n:count$TAB/" pairs >in &&
		sed 's/.* => //' pairs >expect &&
		prof-rename "$@" in >out &&
		grep ^sample out | cut -f6 >actual &&
		test_cmp expect actual
}

test_expect_success 'substitutions, their flags and their groups' '
	echo "a.a => b.a" | renames -e s/a/b/ &&
	echo "a.A => b.b" | renames -e s/a/b/gi &&
	echo "x/y => y:x:x/y" | renames -e "s|(.)/(.)|\\2:\$1:\$&|" &&
	echo "x/y => A\$B&/" | renames -e "s/x\\/y/A\$B&\\//" &&
	echo "a => c" | renames -e s/a/b/ -e s/b/c/ &&
	echo "a => (anonymous)" | renames -e s/a// &&
	echo "a => x\\x3by" | renames -e "s/a/x;y/"
'

test_expect_success 'a malformed substitution is misuse, and an idle one is reported' '
	test_expect_code 2 prof-rename -e s/a/b in &&
	test_expect_code 2 prof-rename -e s/a/b/x in &&
	test_expect_code 2 prof-rename -e "s/(/b/" in &&
	test_expect_code 2 prof-rename -e "s/(a)/\$2/" in &&
	prof-rename -e s/zzz/b/ in >out 2>err &&
	grep "s/zzz/b/. matched nothing" err
'

test_expect_success 'demangling' '
	renames --demangle <<-\EOF
	_ZN2ns1fIiEEvT_ => void ns::f<int>(int)
	main => main
	EOF
'

test_expect_success '--simplify drops what differs between builds' '
	renames --simplify <<-\EOF
	_ZN2ns1fIiEEvT_ => ns::f
	std::vector<int, std::allocator<int> >::push_back(int const&) => std::vector::push_back
	unsigned long (anonymous namespace)::f<(1>2)>(void (*)(int)) const & => (anonymous namespace)::f
	bool operator< <int>(A<int>, A<int>) => operator<
	std::ostream& std::operator<< <char>(std::ostream&, char) => std::operator<<
	A::operator->() const => A::operator->
	operator new[](unsigned long) => operator new[]
	A::operator bool() const => A::operator bool
	f(int)::{lambda(char)#2}::operator()(char) const => f::{lambda}::operator()
	main::$_12::operator()() => main::$_::operator()
	name[abi:cxx11](int) [clone .isra.0] => name
	parse.constprop.0.cold => parse
	parse.cold.1 => parse
	_ZN4core3fmt5write17h0123456789abcdefE => core::fmt::write
	core::ptr::drop_in_place::<Vec<u8>>::h0123456789abcdef => core::ptr::drop_in_place
	<alloc::vec::Vec<T> as core::ops::Drop>::drop => <alloc::vec::Vec as core::ops::Drop>::drop
	app[3f2a9c81d4e5b607]::main::{closure#1} => app::main::{closure}
	Foo$$Lambda$12/0x0000000800c0a208.run => Foo$$Lambda.run
	Foo.lambda$main$3 => Foo.lambda$main
	java/util/List.add(I[B)V_[j] => java/util/List.add
	Foo.split(Ljava/lang/String:)[Ljava/lang/String: => Foo.split
	main.run.func2.1 => main.run.func
	slices.Sort[go.shape.[]int,go.shape.int] => slices.Sort
	EOF
'

test_expect_success '--simplify gives one name to all tiers, copies and lines of a function' '
	renames --simplify <<-\EOF
	com.x.Job$$Lambda+0x00007f11a8004000.run => com.x.Job$$Lambda.run
	Svc$$Lambda$14.0x0000000800c01000.run_[1] => Svc$$Lambda.run
	java/lang/invoke/LambdaForm$MH.0x0000000800c01400.invoke => java/lang/invoke/LambdaForm$MH.invoke
	java.lang.invoke.LambdaForm$DMH/1831932724.invokeStatic => java.lang.invoke.LambdaForm$DMH.invokeStatic
	jdk.proxy2.$Proxy41.find_[i] => jdk.proxy2.$Proxy.find
	jdk/internal/reflect/GeneratedMethodAccessor17.invoke_[0] => jdk/internal/reflect/GeneratedMethodAccessor.invoke
	Svc$$EnhancerBySpringCGLIB$$5d1f0c2e.work => Svc$$EnhancerBySpringCGLIB.work
	JS:~fib /app/n.js:1:13 => fib /app/n.js:1:13
	JS:^fib /app/n.js:1:13 => fib /app/n.js:1:13
	LazyCompile:*fib /app/n.js:1:13 => fib /app/n.js:1:13
	JS:* /app/n.js:1:79 => (anonymous /app/n.js:1:79)
	void [App] App.Job::Run(int32)[InstrumentedTier] => void [App] App.Job::Run
	f (a.py:12) => f (a.py)
	<module> (<frozen importlib._bootstrap>:153) => <module> (<frozen importlib._bootstrap>)
	/app/a.py:Job.run:12 => /app/a.py:Job.run
	block in run - /app/a.rb:12 => block in run - /app/a.rb
	sock_read.part.13_[k] => sock_read_[k]
	core::fmt::write::h0123456789abcdef.llvm.1234567 => core::fmt::write
	rayon::join::{{closure}}.1319 => rayon::join::{{closure}}
	runtime.memmove.abi0 => runtime.memmove
	fopen@@GLIBC_2.2.5 => fopen
	EOF
'

test_expect_success '--simplify tells nameless lambdas apart by their callers' '
	printf "%s\n" "main;f;operator() 1" "main;g;operator()<int> 2" "main;g;operator();operator() 4" >in &&
	printf "%s\n" "main;f;f::{lambda}::operator() 1" "main;g;g::{lambda}::operator() 2" \
		"main;g;g::{lambda}::operator();g::{lambda}::operator() 4" >expect &&
	prof-rename --simplify in | prof-emit-folded >actual &&
	test_cmp expect actual &&
	prof-decode in | prof-rename --simplify | prof-emit-folded >actual &&
	test_cmp expect actual
'

test_expect_success 'patterns match characters, and an invalid byte is one' '
	renames -e "s/[öä]/o/g" <<-\EOF &&
	größe => große
	Ärger => Ärger
	\xff\xfe => \xff\xfe
	Ä\xc3ö\xb6 => Ä\xc3o\xb6
	EOF
	printf "%s\n" "Ärger => x" | renames -e "s/^ä\\w+/x/i" &&
	printf "%s\n" "ö\\xffb => <ö><\\xff><b>" | renames -e "s/./<\$&>/g" &&
	printf "%s\n" "a\\xffö => a?ö" | renames -e "s/\\xff/?/" &&
	printf "%s\n" "a\\xf6ö => a\\xe4ö" | renames -e "$(printf "s/\\366/\\344/g")" &&
	name=$(printf "\\364\\217\\277\\275") &&
	printf "%s\n" "a$name => b$name" | renames -e s/a/b/ &&
	printf "%s\n" "größe 1" "Ärger 2" >in.folded &&
	prof-filter --focus "[öä]" in.folded | prof-emit-folded >actual &&
	echo "größe 1" >expect &&
	test_cmp expect actual
'

test_expect_success '--simplify keeps brackets that are part of a name' '
	for name in "net/http.(*conn).serve" "<module>" "Foo.<init>" "(garbage collector)" \
		"[libc.so.6]" "read_[k]" "fusion.12" "main.init.0" "puts@plt" "<lambda> (a.py:12)" "(anonymous a.js:3)" \
		"f (a.js:12:3)" "JS::Call" "{lambda a.cc:9}::operator()" "core::slice::<impl [T]>::len" "a<b" "-[View draw:]" \
		"pkg.cold.run"; do
		echo "$name => $name"
	done | renames --simplify
'

test_expect_success 'the prefix map moves files, modules and mappings' '
	stream >in <<-\EOF &&
	meta|-|-|-|-|mapping|module=/build/app;build_id=ab
	sample|-|-|1|n:count|f;g|-|/build/f.c,3,/build/app;/builder/g.c
	EOF
	gives prof-rename --prefix-map /build=/src in <<-\EOF
	meta|-|-|-|-|mapping|module=/src/app;build_id=ab
	sample|-|-|1|n:count|f;g|-|/src/f.c,3,/src/app;/builder/g.c
	EOF
'

test_expect_success 'a replaced name does not live on as the linkage name' '
	echo "sample|-|-|1|n:count|secret|-|f.c,3,,,,,,_Z6secretv" | stream >in &&
	echo "sample|-|-|1|n:count|f|-|f.c,3,,,,g" | gives prof-rename -e s/secret/f/ in
'

test_expect_success 'rules apply in order, to spans too' '
	cat >rules.yaml <<-\EOF &&
	# A hidden name is out of reach of later rules.
	- rename: ^b
	  to: x
	- hide: x
	- {rename: ".", to: "$0$0"}
	EOF
	stream >in <<-\EOF &&
	enter|0|1/1/|-|-|a
	enter|1|1/1/|-|-|b
	leave|3|1/1/|2|time:ns|b
	leave|7|1/1/|7|time:ns|a
	sample|-|-|1|n:count|ac;b;d
	EOF
	costs_are prof-rename --rules rules.yaml in <<-\EOF
	n:count aacc;dd 1
	time:ns aa 7
	EOF
'

refuses_rules() {
	printf '%s\n' '- hide: a' "$2" >bad.yaml &&
		fails_with "bad.yaml:2: .*$1" prof-rename --rules bad.yaml -o out in
}

test_expect_success 'a mistake in the rules names its line' '
	refuses_rules "either" "- rename: a" &&
	refuses_rules "hyde" "- hyde: a" &&
	refuses_rules "parenthesis" "- hide: (" &&
	refuses_rules "single value" "- hide: [a]" &&
	refuses_rules "group" "- {rename: a, to: \$1}" &&
	refuses_rules "mapping" "- a" &&
	: >empty.yaml &&
	fails_with "empty.yaml has no rules" prof-rename --strict --rules empty.yaml -o out in &&
	fails_with "absent.yaml" prof-rename --rules absent.yaml -o out in
'

test_expect_success 'arcs are renamed, but cannot be hidden' '
	echo "arc|-|-|5|n:count|a;b|calls:=1" | stream >in &&
	echo "arc|-|-|5|n:count|a;c|calls:=1" | gives prof-rename -e s/b/c/ in &&
	fails_with "in:1: hiding a function needs stacks" prof-rename --rules rules.yaml -o out in
'

keeps_totals() {
	totals trace >expect &&
		prof-rename -e 's/[cd]/a/' --rules rules.yaml trace >out &&
		totals out >actual &&
		test_cmp expect actual
}

test_expect_success 'renaming and hiding keep the totals' '
	for_seeds 10 keeps_totals
'

test_expect_success SHARED 'a saved stream gives what its source does' '
	for profile in pprof/rust-pprof-rs.pb perf-script/forks-mangled.txt; do
		prof-rename --simplify -e s/a/A/ "$CORPUS/$profile" >expect &&
		grep -q "^sample.*mAin" expect &&
		prof-decode "$CORPUS/$profile" | prof-rename --simplify -e s/a/A/ >actual &&
		test_cmp expect actual || return 1
	done
'

test_expect_success 'threads do not change the output' '
	awk "BEGIN { for (i = 0; i < 100000; i++) print \"sample\t-\t-\t1\tn:count\tf\" i % 5000 }" >big &&
	sed s/f1/g/ big | gives prof-rename -j4 -e s/f1/g/ big
'

test_expect_success 'a function that is called after its file follows the prefix map' '
	echo "sample|-|-|1|n:count|(anonymous /build/a.js:3)|-|/build/a.js,3" | stream >in &&
	echo "sample|-|-|1|n:count|(anonymous /src/a.js:3)|-|/src/a.js,3" |
	gives prof-rename --prefix-map /build=/src in
'
test_expect_success 'sites that are edited as text come out as if they had been read' '
	for site in "" a.c a.c,1 ,,m ,,m,0x1 ,,,0x1 a.c,1,m,0x1,2 a.c,,,,,i a.c,,,,,g a.c,,,,,im,3 \
		,,,,,,,_Z1f a.c,,,,,,3,_Z1f a.c,,,,,o,,_Z1f,h.c,4 ,,,,,,,_Z1f,,4 a.c,,,,,,,,h.c; do
		printf "sample|-|-|1|samples|%s|-|%s\n" f "$site" "f;g;f" "$site;$site;$site"
	done | stream | prof-decode >sited &&
	for rule in s/f/h/ s/f/f/ s/g/h/; do
		prof-rename -e $rule --prefix-map /nowhere=/ sited >expect &&
		prof-rename -e $rule sited >actual && test_cmp expect actual || return 1
	done &&
	prof-rename -e s/f/h/ sited | cut -f 6,8 | grep -x "h.a.c,,,,,og,,,h.c,4"
'

test_done
