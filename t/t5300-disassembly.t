#!/bin/sh
test_description='instruction text from objdump, in prof-annotate and prof-emit-lnt'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-lnt.sh"

have valgrind VALGRIND
if perf record -q -N -e cpu-clock:u -o probe.data true >/dev/null 2>&1; then
	test_set_prereq PERF
fi

# sample_in MODULE ADDRESS [FUNCTION [BUILD_ID]]: a stream with one sample there.
sample_in() {
	printf '#prof-stream 1\nmeta\t-\t-\t-\t-\tmapping\tmodule=%s;build_id=%s\n' "$1" "$4" &&
		printf 'sample\t-\t-\t7\tn:count\t%s\t-\t,,%s,%s\n' "${3:-spin}" "$1" "$2"
}

# code_of PROGRAM: the address and text of each instruction of spin, as objdump gives them.
code_of() {
	objdump --disassemble=spin --no-show-raw-insn "$1" |
		sed -n 's/^ *\([0-9a-f]*\):\t/0x\1 /p' | tr -s '\t ' ' ' | sed 's/ $//'
}

# annotated [OPTION...]: the same from prof-annotate, which leaves its rows in `rows`.
annotated() {
	prof-annotate --format tsv "$@" >rows 2>err &&
		awk -F'\t' 'NR > 1 { print $3, $NF }' rows | tr -s ' '
}

test_expect_success 'a function is listed whole, from link-time addresses or file offsets' '
	cc -O1 -g -no-pie -o spin "$DATA/annotate/spin.c" &&
	code_of spin >expect &&
	address=$(sed -n "3s/ .*//p" expect) &&
	offset=$(objdump -F --disassemble=spin spin | sed -n "s/.*<spin> (File Offset: \(.*\)):/\1/p") &&
	offset=$(printf 0x%x $((offset + address - $(sed -n "1s/ .*//p" expect)))) &&
	for site in $address $offset,,o $offset $(printf 0x%x $((address + 1))); do
		sample_in spin $site | annotated >actual &&
		test_cmp expect actual &&
		test "$(awk -F"\t" "\$4 == 7 { print \$3 }" rows)" = $address || return 1
	done
'
test_expect_success 'the code of another function or another build is never shown' '
	echo "$address -" >bare &&
	sample_in spin $address spinach | annotated >actual &&
	test_cmp bare actual &&
	grep "no instruction text for parts of spin" err &&
	sample_in spin $address spin 0123456789abcdef | annotated >actual &&
	test_cmp bare actual &&
	grep "no instruction text for spin: .*build" err
'
test_expect_success 'with the right build id, an alias is listed' '
	id=$(readelf -n spin | sed -n "s/.*Build ID: //p") &&
	sample_in spin $address alias $id | annotated >actual &&
	test_cmp expect actual
'
test_expect_success "a module's name is never options or shell" '
	for name in -x @spin "a \$(touch ran) |b"; do
		cp spin "./$name" &&
		sample_in "$name" $address | annotated >actual &&
		test_cmp expect actual || return 1
	done &&
	test ! -e ran
'
test_expect_success 'without a working objdump the cost stays, and a note says why' '
	sample_in spin $address >in &&
	annotated --objdump ./absent in >actual &&
	test_cmp bare actual &&
	grep "cannot run ./absent: No such file" err &&
	printf "%s\n" "#!/bin/sh" "echo objdump: no luck \$DEBUGINFOD_URLS. >&2" "exit 1" >failing &&
	chmod +x failing &&
	DEBUGINFOD_URLS=file:///nowhere prof-emit-lnt --format yaml --objdump ./failing in >actual 2>err &&
	grep -F "100.0}, $address, \"\"]" actual &&
	grep "no instruction text for spin: objdump: no luck \.$" err
'
test_expect_success VALGRIND 'callgrind input is annotated by instruction and by line' '
	valgrind -q --tool=callgrind --dump-instr=yes --callgrind-out-file=calls ./spin 1000 &&
	annotated --function "^spin" calls >actual &&
	test_cmp expect actual &&
	test $(cut -f4 rows | grep -cx 1000) -ge 4 &&
	prof-annotate --by line --format tsv --function "^spin" calls >rows &&
	ours=$(awk -F"\t" "/state \* 33/ { print \$4 }" rows) &&
	theirs=$(callgrind_annotate --auto=yes calls | awk "/state \* 33/ { print \$1 }" | tr -d ,) &&
	test "$ours" -ge 1000 &&
	test "$ours" = "$theirs"
'
test_expect_success PERF 'a recording has on each instruction the samples that perf gives it' '
	perf record -q -N -e cpu-clock:u -o perf.data ./spin 100000000 &&
	perf script -i perf.data -F ip,sym | awk "\$2 == \"spin\" { n[\$1]++ } END { for (a in n) print \"0x\" a, n[a] }" |
		sort >counts &&
	test -s counts &&
	annotated -n 1 -m samples perf.data >actual &&
	test_cmp expect actual &&
	awk -F"\t" "NR > 1 && \$4 { print \$3, \$4 }" rows | sort >actual &&
	test_cmp counts actual &&
	perf script -i perf.data | annotated -n 1 >actual &&
	test_cmp expect actual &&
	prof-annotate --by line -n 1 perf.data >actual &&
	grep "%.*state = state" actual
'
test_expect_success PERF 'it becomes an LNT profile with that disassembly' '
	prof-emit-lnt perf.data >direct &&
	prof-decode perf.data | prof-emit-lnt >piped &&
	cmp direct piped &&
	annotated -n 1 -m samples --objdump ./absent direct >actual &&
	test_cmp expect actual &&
	awk -F"\t" "NR > 1 && \$4 { print \$3, \$4 }" rows | sort >actual &&
	test_cmp counts actual
'
test_expect_success PERF,LNT 'LNT loads it' '
	prof-emit-lnt --format v1 perf.data >v1 &&
	same_model lnt direct lnt v1 1e-6
'
test_done
