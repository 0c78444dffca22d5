#!/bin/sh
test_description='ptrace-sampler files'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-native.sh"
have callgrind_annotate ANNOTATE

CASE=$CASES/ptrace-sampler

# A row for each frame, leaf first: sample, thread, time, function, file and line.
frames() {
	awk -F'\t' -v OFS='\t' '$1 == "sample" {
		split($3, thread, "/")
		split($8, sites, ";")
		samples++
		for (i = split($6, names, ";"); i; i--) {
			split(sites[i], site, ",")
			print samples, $3 == "-" ? "-" : thread[2], substr($2, 1, 10) "." substr($2, 11, 6),
				names[i], site[1] == "" ? "-" : site[1], site[2] == "" ? "-" : site[2]
		}
	}'
}

for name in threads old-style; do
	test_expect_success SHARED "$name.samples gives the corrected frames" '
		sed 1d "$CASE/$name.expected.tsv" | cut -f1-3,7-9 >expect &&
		(cd "$CASE" && prof-decode --full-sites $name.samples) >$name.prof &&
		frames <$name.prof >actual &&
		test_cmp expect actual
	'
done

test_expect_success SHARED,ANNOTATE 'callgrind_annotate shows the corrected totals' '
	prof-emit-callgrind --per-thread -o calltree threads.prof &&
	prof-emit-callgrind --per-thread --symfs "$CASE" "$CASE/threads.samples" | test_cmp calltree - &&
	callgrind_annotate --inclusive=yes --threshold=100 --auto=no calltree |
		sed "s/([ 0-9.]*%)//g" | tr -s " " >annotated &&
	grep "^8 .*3 5 [0.] PROGRAM TOTALS" annotated &&
	grep "^5 .*:worker " annotated &&
	grep "^3 .*:_start " annotated &&
	grep "^2 .*:walk " annotated &&
	grep "^2 .*:leaf " annotated
'

test_expect_success 'the period gives each sample its wall time, and a lost frame pointer is noted' '
	stream >in <<-\EOF &&
	# samples taken every 250 usec
	T: 7
	E: t=1.5;p=9|00000010 *+ 00000020
	E: t=2.5;p=7|00000010 * 00000020
	EOF
	stream >expect <<-\EOF &&
	1500000000|7/9/|1|samples:count|_0x00000020;_0x00000010|+wall:ns=250000
	2500000000|7/7/|1|samples:count|_0x00000020;_0x00000010|+wall:ns=250000;doubtful:=true
	EOF
	column 2-7 prof-decode in >actual &&
	test_cmp expect actual
'

test_expect_success 'system calls are named by the whole i386 table, at the leaf only' '
	stream >in <<-\EOF &&
	M: b77c0000-b77c1000 r-xp 00000000 00:00 0          [vdso]
	E: t=1.0;p=1;r_eax=0;r_oeax=0|b77c0424
	E: t=1.0;p=1;r_oeax=10b|b77c0424
	E: t=1.0;p=1;r_oeax=1a6|b77c0424 b77c0500
	E: t=1.0;p=1;r_eax=a8|b77c0424
	E: t=1.0;p=1|b77c0424
	E: t=1.0;p=1;r_oeax=3|b77c1000
	EOF
	stacks_are "SYS_restart_syscall SYS_clock_nanosleep _0xb77c0500_[vdso];SYS_futex_time64
		SYS_poll SYS_unknown _0xb77c1000" prof-decode in
'

test_expect_success 'the offset of a mapping counts, and a path may hold a space' '
	cc -g -o "my app" "$DATA/native/family.c" &&
	offset=$(($(offset_of "my app" in_child) & ~4095)) &&
	printf "M: 40000000-40010000 r-xp %08x 08:01 5 ./my app\nE: 1.0\t%x \n" \
		$offset $((0x40000000 + $(offset_of "my app" in_child) - offset)) >spaced &&
	stacks_are in_child prof-decode spaced
'

test_expect_success 'CRLF, blank lines and spaces in place of the tab change nothing' '
	prof-decode spaced >expect &&
	grep ^sample expect &&
	sed "s/\t/    /; s/\$/\r\n/" spaced >saved &&
	prof-decode saved >actual &&
	same_stream expect actual
'

test_expect_success 'a line that was cut is left out, with a warning' '
	printf "E: 1.0\t08048097 \nE: 2.0\t08048097 0804" >cut &&
	stacks_are _0x08048097 prof-decode cut &&
	grep "cut short" stderr
'

test_expect_success 'a malformed line names its place' '
	for line in "E: 1.0|xyz" "E: soon|10" "E: t=1;p=x|10" "E: t=1;r_eax=z|10" "M: 10-20" "T: x" "X: 1"
	do
		printf "E: 1.0|10\n%s\n" "$line" | stream >bad &&
		fails_with "^prof-topcall: bad:2: " prof-topcall bad || return 1
	done
'

test_done
