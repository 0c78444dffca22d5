#!/bin/sh
test_description='reading the CPU profiles of gperftools'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-pprof.sh"

MAPS='build=/opt/app
00400000-00408000 r-xp 00001000 08:01 11   $build/bin/my app
00408000-00409000 rw-p 00009000 08:01 11   /data
00500000-00501000 r-xp 00000000 00:00 0    [vdso]'

# profile LAYOUT WORD...: a file with these stacks, in words that Perl packs as LAYOUT.
profile() {
	perl -e 'print pack shift . "*", 0, 3, 0, 10000, 0, map({ hex } @ARGV), 0, 1, 0' "$@" &&
		echo "$MAPS"
}

test_expect_success 'both word sizes and byte orders give offsets in modules' '
	cat >expect <<-\EOF &&
	20000000|cpu:ns|[my app];[my app]|+samples:count=2|,,/opt/app/bin/my app,0x11ff,,o;,,/opt/app/bin/my app,0x1100,,o
	10000000|cpu:ns|[unknown];[vdso]|+samples:count=1|,,,0x4080ff;,,[vdso],0x500010
	EOF
	for layout in "Q<" "Q>" "L<" "L>"; do
		profile "$layout" 2 2 400100 400200 1 2 500010 408100 >cpu &&
		samples 4- cpu >actual &&
		test_cmp expect actual || return 1
	done
'
test_expect_success 'the frames of the signal handler go, and so does a repeated leaf' '
	profile Q 1 4 10 a1 b1 21 1 5 30 a1 b1 30 41 >cpu &&
	printf ",,,0x20;,,,0x10\n,,,0x40;,,,0x30\n" >expect &&
	samples 8 cpu >actual &&
	test_cmp expect actual
'
test_expect_success 'the callers of a single hot function stay' '
	profile Q 1 3 10 21 31 1 3 12 21 31 >cpu &&
	printf ",,,0x30;,,,0x20;,,,0x10\n,,,0x30;,,,0x20;,,,0x12\n" >expect &&
	samples 8 cpu >actual &&
	test_cmp expect actual
'
test_expect_success SHARED,PPROF 'pprof reads the same from a real file' '
	survives_pprof "$CORPUS/pprof/gperftools-legacy.cpu"
'
test_expect_success 'a cut file and false numbers are refused' '
	profile Q 1 2 10 20 | head -c 72 >cut &&
	fails_with "^prof-topcall: cut: byte 72: cut short" prof-topcall cut &&
	profile Q 1 2 10 20 | head -c 120 >cut &&
	fails_with "^prof-topcall: cut: byte 120: cut short in the list" prof-topcall cut &&
	profile Q 1 ffffffff 10 >deep &&
	fails_with "^prof-topcall: deep: byte 40: cut short or corrupt" prof-topcall deep &&
	profile Q ffffffffffff 1 10 >many &&
	fails_with "^prof-topcall: many: byte 40: .*too large" prof-topcall many
'
test_expect_success 'the other legacy formats are named' '
	printf "%s\n" "--- contention:" "cycles/second=1000" >waits &&
	fails_with "contention profile in text; convert it with pprof -proto" prof-topcall waits &&
	perl -e "print pack q(Q*), 0, 3, 1, 10000, 0" >java &&
	fails_with "legacy Java profile" prof-topcall java
'
test_expect_success 'a second profile after the first is an error' '
	profile Q 1 2 10 20 >one &&
	cat one one >two &&
	fails_with "two: byte $(wc -c <one): other data follows" prof-topcall two
'
test_done
