#!/bin/sh
test_description='functions that the input tells apart stay apart, and one function stays one'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-native.sh"

# write_samples FILE: writes lines of "COUNT STACK SITES" as a stream.
write_samples() {
	awk -v OFS='\t' '{ print "sample", "-", "-", $1, "n:count", $2, "-", $3 }' >"$1"
}

# rows_are ARGUMENT...: "SELF TOTAL NAME" is on standard input, for the files and for their stream.
rows_are() {
	cat >expect &&
		prof-topcall -n 0 --format tsv "$@" >direct && sed 1d direct | cut -f 1,2,4 | tr '\t' ' ' >actual &&
		test_cmp expect actual &&
		prof-decode "$@" | prof-topcall -n 0 --format tsv >piped && test_cmp direct piped
}

test_expect_success SHARED 'the hot spot outranks two namesakes' '
	rows_are "$CASES/faults/namesakes.cpuprofile" <<-\EOF &&
	4000000 4000000 render
	3000000 3000000 get (cache.js)
	3000000 3000000 get (db.js)
	EOF
	prof-topcall --by name --format tsv "$CASES/faults/namesakes.cpuprofile" | grep "^6000000.*${TAB}get$"
'
test_expect_success 'each has the shortest qualifier that parts it' '
	write_samples in <<-\EOF &&
	9 f /p/a/x.c,5,,,1
	8 f /p/b/x.c,5,,,1
	7 f /p/y.c,12,,,10
	6 f /p/y.c,22,,,20
	5 f /p/z.js,1,,,1,,,,,30
	4 f /p/z.js,1,,,1,,,,,90
	3 g ,,/lib/libc.so,0x10
	2 g ,,/bin/app,0x10
	2 h ,,/bin/app,0x20,,,,_Z1hi
	1 h ,,/bin/app,0x30,,,,_Z1hd
	1 h ,,/bin/app,0x40,,,,_Z1hi.cold
	EOF
	rows_are in <<-\EOF
	9 9 f (a/x.c)
	8 8 f (b/x.c)
	7 7 f (y.c:10)
	6 6 f (y.c:20)
	5 5 f (z.js:1:30)
	4 4 f (z.js:1:90)
	3 3 g (libc.so)
	3 3 h(int)
	2 2 g (app)
	1 1 h(double)
	EOF
'
test_expect_success 'a missing site splits nothing, and is never given to one of several' '
	write_samples in <<-\EOF &&
	1 f;f ;a.c,2
	2 f ,,/bin/app
	4 f a.c,3,/bin/app,,1
	8 g
	16 g a.c
	32 g b.c
	EOF
	cat >rows <<-\EOF &&
	32 32 g (b.c)
	16 16 g (a.c)
	8 8 g
	7 7 f
	EOF
	rows_are in <rows && tac in >turned && rows_are turned <rows
'
test_expect_success 'a namesake that calls another is no recursion, in samples and in spans' '
	echo "5 init;init a.py;b.py" | write_samples in &&
	stream >spans <<-\EOF &&
	enter|0|1/1/|-|-|init|-|a.py
	enter|0|1/1/|-|-|init|-|b.py
	leave|5|1/1/|-|-|init
	leave|5|1/1/|-|-|init|-|a.py
	EOF
	printf "%s\n" "5 5 init (b.py)" "0 5 init (a.py)" >rows &&
	rows_are in <rows && rows_are --strict spans <rows
'
cat >calls <<'EOF'
events: Ir
fl=a.c
fn=main
1 1
cfn=work
calls=1 3
1 30
cfi=b.c
cfn=work
calls=1 3
1 5
fn=work
3 10
fi=inline.h
7 20
fe=a.c
fl=b.c
fn=work
3 5
EOF
printf '%s\n' '30 30 work (a.c)' '5 5 work (b.c)' '1 36 main' >calls.rows
test_expect_success 'inlined code stays in its function, also through callgrind, a merge and folded stacks' '
	rows_are calls <calls.rows &&
	for writer in prof-emit-callgrind prof-merge; do
		$writer calls >again && rows_are again <calls.rows || return 1
	done &&
	prof-emit-folded calls | grep -x "(estimated);main;work (a.c) 30" &&
	prof-emit-folded --by name calls | grep -x "(estimated);main;work 35"
'
test_expect_success 'and through pprof' '
	write_samples in <<-\EOF &&
	1 f a.c,3
	2 f inline.h,7,,,,,,,a.c
	4 g ,,/bin/app,0x10,,,,,a.c,1
	8 g ,,/bin/app,0x20,,,,,b.c,2
	EOF
	prof-emit-pprof in -o in.pb.gz &&
	printf "%s\n" "8 8 g (b.c)" "4 4 g (a.c)" "3 3 f" | rows_are in.pb.gz
'
test_expect_success 'a function that was inlined into two modules stays one' '
	stream >copies <<-\EOF &&
	sample|-|-|1|n:count|f;copy|-|,,liba.so,0x10;,,liba.so,0x10,,i
	sample|-|-|2|n:count|g;copy|-|,,libb.so,0x20;,,libb.so,0x20,,i
	EOF
	printf "%s\n" "3 3 copy" "0 1 f" "0 2 g" | rows_are copies
'
test_expect_success 'pictures, trees, annotations and LNT have both' '
	for command in prof-emit-flame prof-emit-dot "prof-topcall --tree" "prof-topcall --callers ^work$" \
		"prof-annotate --by line" "prof-emit-lnt --format yaml"; do
		$command calls >shown && grep -F "work (a.c)" shown && grep -F "work (b.c)" shown || return 1
	done &&
	prof-emit-flame --by name calls >shown && ! grep -F "work (a.c)" shown
'
test_expect_success SHARED 'and so have traces' '
	for writer in prof-emit-chrome prof-emit-perfetto prof-emit-otf2; do
		$writer "$CASES/faults/namesakes.cpuprofile" -o trace-of-$writer &&
		prof-topcall --format tsv trace-of-$writer | sed 1d | cut -f 1,4 | tr "\t" " " >actual &&
		printf "%s\n" "4000000 render" "3000000 get (cache.js)" "3000000 get (db.js)" |
			test_cmp - actual || return 1
	done
'
write_samples base <<'EOF'
100 init /ci/1/src/m.py,11,,,10
200 init /ci/1/src/m.py,21,,,20
300 init /ci/1/src/n.py,5,,,4
400 run ,,/ci/1/app-old,0x10
500 draw /ci/1/main.3f2a.js,1,,,1,,,,,80
EOF
write_samples new <<'EOF'
300 init /ci/2/src/n.py,6,,,5
600 init /ci/2/src/m.py,31,,,30
100 init /ci/2/src/m.py,21,,,20
400 run ,,/ci/2/new-app,0x90
500 draw /ci/2/main.9c0d.js,1,,,1,,,,,95
EOF
test_expect_success 'across builds, directories, lines, addresses and versions may change' '
	prof-diff --format tsv base new | awk -F"\t" "NR > 1 && \$3 { print \$1, \$2, \$10 }" >actual &&
	echo "200 600 init (m.py:30)" | test_cmp - actual &&
	test_expect_code 3 prof-gate --exact --format tsv --base base --new new >verdict &&
	grep ^regression verdict | cut -f 9 | sort -u >actual &&
	printf "%s\n" "(whole program)" "init (m.py:30)" | test_cmp - actual
'
test_expect_success 'so a sum of builds, or their merge, has each once' '
	cat >rows <<-\EOF &&
	1000 1000 draw
	800 800 init (m.py:30)
	800 800 run
	600 600 init (n.py)
	200 200 init (m.py:20)
	EOF
	rows_are base new <rows && prof-merge base new >merged && rows_are merged <rows
'
test_expect_success 'a rule of the gate fits the name or the label' '
	echo "functions: [{name: init, ignore: true}]" >all.yaml &&
	echo "functions: [{name: \"init (n.py)\", ignore: true}]" >one.yaml &&
	test_expect_code 3 prof-gate --exact --rules all.yaml --base base --new new >verdict &&
	! grep init verdict &&
	test_expect_code 3 prof-gate --exact --all --rules one.yaml --base base --new new >verdict &&
	grep -F "init (m.py:30)" verdict && ! grep -F "init (n.py)" verdict
'
test_expect_success 'functions that are renamed alike are one' '
	printf "%s\n" "1 get a.c" "2 put b.c" "4 f a.c" "8 f b.c" | write_samples in &&
	prof-rename -e "s/get|put/io/" in >renamed &&
	printf "%s\n" "8 8 f (b.c)" "4 4 f (a.c)" "3 3 io" | rows_are renamed
'
test_expect_success 'a hundred thousand namesakes in two builds take no time' '
	seq 100000 | sed "s|.*|1 t /old/m.js,&,,,&|" | write_samples base &&
	seq 2 100001 | sed "s|.*|1 t /new/m.js,&,,,&|" | write_samples new &&
	timeout 60 prof-topcall -n 0 --format tsv base new >top &&
	test "$(grep -c "^2${TAB}2${TAB}" top)" = 100000
'

for part in one two three; do
	case $part in three) scope='' ;; *) scope=static ;; esac
	echo "$scope __attribute__((noinline)) void process(void) { __asm__(\"nop; nop\"); }
		void $part(void) { process(); }" >$part.c
done
echo 'int main(void) { return 0; }' >main.c
for options in '' '--lines'; do
	test_expect_success "static functions are told by their files ${options:+with $options}" '
		cc -g -o app one.c two.c three.c main.c &&
		nm -n app | awk -v OFS="\t" -v app="$PWD/app" "\$3 == \"process\" {
			print \"sample\", \"-\", \"-\", ++n, \"n:count\", \"???\", \"-\", \",,\" app \",0x\" \$1 }" >in &&
		prof-symbolize $options --symfs / in >named &&
		printf "%s\n" "3 3 process ($(test -z "$options" && echo app || echo three.c))" \
			"2 2 process (two.c)" "1 1 process (one.c)" | rows_are named
	'
done
test_expect_success 'so are those of C++, whose clones and overloads are told by their linkage names' '
	for part in a b; do
		echo "static __attribute__((noinline)) int process(int n, int m) { return n * m + sizeof \"$part\"; }
			int $part(int n) { return process(n, $(test $part = a && echo 3 || echo n)); }
			int over($(test $part = a && echo int || echo double) n) { return n; }" >$part.cc || return 1
	done &&
	c++ -O2 -o app a.cc b.cc -x c main.c && nm app | grep "process.*\." &&
	nm -n app | awk -v OFS="\t" -v app="$PWD/app" "\$3 ~ /process|over/ {
		print \"sample\", \"-\", \"-\", 1, \"n:count\", \"???\", \"-\", \",,\" app \",0x\" \$1 }" >in &&
	prof-symbolize --symfs / in >named &&
	printf "1 1 %s\n" "over(double)" "over(int)" "process (a.cc)" "process (b.cc)" | rows_are named
'
test_done
