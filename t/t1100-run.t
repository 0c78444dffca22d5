#!/bin/sh
test_description='what all programs share: bad input, output files, signals and usage'
. "$(dirname "$0")/lib.sh"

awk 'BEGIN { for (i = 0; i < 40000; i++) printf "sample\t-\t-\t1\tn:count\tmain;f%d\n", i }' >good
gzip <good >good.gz
head -c 5000 good.gz >cut.gz
head -c 100000 good | zstd | head -c 1000 >cut.zst
{ head -c -8 good.gz && printf 12345678; } >corrupt.gz
cat good.gz good >trailing.gz
: >empty
printf '\001\002\003 what is this' >unknown
iconv -t UTF-16 good >utf16
iconv -t UTF-16BE good >utf16-bare
printf '\3757zXZ\000' >packed.xz
head -n 5 good | tr '\n' '\r' >returns
mkdir folder

while read -r file cause; do
	test_expect_success "$file: one line, an error record, and the old output untouched" "
		fails_with '^prof-decode: $file: $cause' prof-decode $file >stream.out &&
		fails_with 'prof-decode failed: $file: $cause' prof-topcall <stream.out >report &&
		test_must_be_empty report &&
		mkdir -p out && echo old >out/kept &&
		fails_with '$cause' prof-decode -o out/kept good $file &&
		test \"\$(ls -A out)\" = kept && test \"\$(cat out/kept)\" = old
	"
done <<'EOF'
cut.gz byte 5000: the gzip data is cut short
cut.zst byte 1000: the zstd data is cut short
corrupt.gz byte [0-9]*: the gzip data is corrupt
trailing.gz byte [0-9]*: the gzip data is followed by
empty byte 0: the file is empty
unknown byte 0: not a known
utf16 byte 0: the text is UTF-16
utf16-bare byte 0: the text is UTF-16
packed.xz byte 0: this is xz data; unpack it first
folder is a directory
absent cannot open: No such file
EOF

test_expect_success 'lines that end in CR alone are not taken for one line' '
	fails_with "returns:1: lines end in CR alone" prof-topcall returns &&
	printf "a;b 1\ra;c 2\r" | fails_with "CR alone" prof-topcall
'
test_expect_success 'a full disk is an error' '
	fails_with "/dev/full: cannot write: No space" prof-decode good -o /dev/full &&
	fails_with "standard output: cannot write: No space" prof-topcall good >/dev/full &&
	fails_with "standard output: cannot write" prof-topcall --help >/dev/full
'
test_expect_success 'a write that fails halfway leaves the old file and nothing else' '
	mkdir limited && echo old >limited/out &&
	(ulimit -f 100 && fails_with "limited/out: cannot write: File too large" prof-decode good -o limited/out) &&
	test "$(ls -A limited)" = out && test "$(cat limited/out)" = old
'
for signal in INT TERM HUP USR1; do
	test_expect_success "SIG$signal leaves the old file and nothing else" "
		mkdir $signal && echo old >$signal/out &&
		{ yes \"\$(head -n 1 good)\" | timeout -s $signal 0.3 prof-topcall -o $signal/out; test \$? = 124; } &&
		test \"\$(ls -A $signal)\" = out && test \"\$(cat $signal/out)\" = old
	"
done
test_expect_success '-o keeps the mode, follows links and gzips' '
	echo old >own && chmod 640 own && ln -s own link &&
	prof-decode good -o link &&
	test -L link && test "$(stat -c %a own)" = 640 &&
	sed "/^#/d" own | cmp - good &&
	prof-decode good -o new.gz &&
	gzip -dc new.gz | cmp - own
'
test_expect_success '-o /dev/stdout appends to a redirected file' '
	echo first >log &&
	prof-topcall -n 1 --format tsv good -o /dev/stdout >>log &&
	test_line_count = 3 log
'
test_expect_success 'a closed pipe ends a program quietly' '
	(trap "" PIPE && prof-decode good 2>err | head -n 1 >first) &&
	test_must_be_empty err && grep "^#prof-stream" first
'
test_expect_success 'misuse exits 2 with one line, and fails the next program too' '
	for words in --bogus -Z --from "--from nonsense" "-j 0" --strict=yes; do
		test_expect_code 2 prof-decode good $words >stream.out 2>err &&
		test_line_count = 1 err &&
		test_expect_code 1 prof-topcall stream.out || return 1
	done
'
test_expect_success 'a message stays one line whatever the name holds' '
	fails_with "a.x0ab.x1b: cannot open" prof-decode "$(printf "a\nb\033")"
'
have script SCRIPT
test_expect_success SCRIPT 'a terminal gets colour but no binary' '
	script -qec "prof-topcall -n 1 good" /dev/null </dev/null >shown && grep "\[1m" shown &&
	NO_COLOR=1 script -qec "prof-topcall -n 1 good" /dev/null </dev/null >shown && ! grep "\[1m" shown &&
	test_expect_code 2 script -qec "prof-emit-pprof good" /dev/null </dev/null >shown &&
	grep "not writing binary" shown
'
test_expect_success 'an input option that applies to no input is noted, and changes nothing' '
	prof-topcall "$DATA/examples/cpu.pb.gz" >expect &&
	prof-topcall --strict --async --async --symfs . "$DATA/examples/cpu.pb.gz" >actual 2>err &&
	test_cmp expect actual && test_line_count = 2 err &&
	grep "note: --async had no effect: .* reads .*chrome.* input" err &&
	grep "note: --symfs had no effect: .* reads perf-data, gperftools, .*ptrace-sampler" err
'
test_expect_success 'nothing is noted if an input or the program itself follows the option' '
	prof-decode --async --sort-memory 1MiB "$DATA/examples/cpu.pb.gz" \
		"$DATA/examples/trace.json" >both 2>err &&
	test_must_be_empty err && test_line_count -gt 100 both &&
	prof-symbolize --lines --symfs . both >actual 2>err && ! grep "no effect" err &&
	prof-topcall --by line -m samples --symfs . "$DATA/examples/perf.script" \
		"$DATA/examples/cpu.pb.gz" >actual 2>err &&
	! grep "no effect" err
'

test_done
