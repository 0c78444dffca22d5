#!/bin/sh
test_description='when memory or TMPDIR gives out, a program says so and leaves the old output'
. "$(dirname "$0")/lib.sh"

# The sanitizers reserve more address space than any limit here.
test -n "$PROF_SANITIZED" || test_set_prereq PLAIN

test_expect_success PLAIN 'make inputs with many names' '
	mkdir in && python3 "$ROOT/t/bench/generate.py" names 8000 in &&
	for format in folded pprof callgrind lnt; do prof-emit-$format in/stream-samples -o in/$format || return 1; done &&
	prof-emit-chrome in/stream-spans -o in/chrome &&
	prof-emit-otf2 in/stream-spans -o in/otf2
'

# squeezed COMMAND...: under each limit it gives the whole result, or one line and no new file.
failures=0
squeezed() {
	rm -rf out && mkdir out && "$@" -o whole 2>/dev/null || return 1
	for kibibytes in 12000 15000 19000 25000 33000 45000; do
		echo old >out/file
		# shellcheck disable=SC3045 # dash has it
		(ulimit -v "$kibibytes" && timeout 60 "$@" -o out/file 2>said)
		case $?,$(ls -A out) in
		0,file) cmp whole out/file ;;
		1,file) test_line_count -eq 1 said && test "$(cat out/file)" = old && failures=$((failures + 1)) ;;
		*) false ;;
		esac || {
			echo "under $kibibytes KiB:" && cat said && return 1
		}
	done
}

for input in in/*; do
	test_expect_success PLAIN "reading ${input#in/} without enough memory" 'squeezed prof-topcall -n 0 $input'
done
for command in 'topcall --tree' 'topcall --latency' 'topcall --every 1ms' 'busy --overlap 7' stat calls \
	flatten 'cut --start +1ms' 'filter --hide 7' 'shift --to-zero' 'rename --simplify' merge \
	annotate emit-flame emit-dot emit-pprof emit-callgrind \
	emit-folded emit-chrome emit-perfetto emit-lnt; do
	test_expect_success PLAIN "prof-$command without enough memory" 'squeezed prof-$command in/stream-spans'
done
test_expect_success PLAIN 'linking without enough memory' '
	awk -v OFS="\t" "1; /^enter/ { print \"mark\", \$2, \$3, \"-\", \"-\", \"m\",
		\"flow=t:\" int(n / 2) \";flow.role=\" (n++ % 2 ? \"end\" : \"start\") }" in/stream-spans >flows &&
	squeezed prof-link flows && squeezed prof-cut --during 7 --slowest 9 --follow flows
'
test_expect_success PLAIN 'prof-wait and prof-critical without enough memory' '
	awk -v OFS="$TAB" "BEGIN { for (i = 0; i < 60000; i++) {
		thread = i % 2 \"/0/\"; member = \"collective=t:\" int(i / 2)
		print \"enter\", i * 10, thread, \"-\", \"-\", \"f\" i, member
		print \"leave\", i * 10 + 15 - i % 2 * 10, thread, \"-\", \"-\", \"f\" i, member } }" >barriers &&
	squeezed prof-wait barriers && squeezed prof-critical barriers
'
test_expect_success PLAIN 'memory did run out, in most of those' 'test $failures -gt 32'

test_expect_success PLAIN 'a TMPDIR that is missing or full' '
	mkdir spill && echo old >kept &&
	fails_with "TMPDIR" env TMPDIR=absent prof-topcall --sort-memory 64KiB in/chrome -o kept &&
	(ulimit -f 20 && fails_with "TMPDIR" env TMPDIR=spill prof-topcall --sort-memory 64KiB in/chrome -o kept) &&
	test -z "$(ls -A spill)" && test "$(cat kept)" = old
'
test_expect_success PLAIN 'stacks and spans past the depth limit are refused' '
	{ printf "sample\t-\t-\t1\tn:count\t" && yes f | head -n 1000001 | paste -sd ";"; } >deep &&
	fails_with "deep:1: .*limit of 1000000" timeout 20 prof-topcall deep &&
	yes "enter|1|1/1/|-|-|f" | stream | fails_with "input:1000001: .*limit of 1000000" timeout 20 prof-topcall
'
test_expect_success PLAIN 'a file too large to hold is refused at once' '
	gzip -dc "$DATA/examples/cpu.pb.gz" >huge && truncate -s 3G huge &&
	(ulimit -v 200000 && fails_with "limit of 2 GiB" timeout 20 prof-topcall --from pprof huge)
'
test_expect_success PLAIN 'spans 200,000 deep, on two threads in turn, take little memory or time' '
	awk -v OFS="\t" "BEGIN { for (i = 0; i < 800000; i++) print (i < 400000 ? \"enter\" : \"leave\"),
		int(i / 2), \"1/\" i % 2 \"/\", \"-\", \"-\", \"f\" i % 2, \"-\", \",\" 1 + i % 2 }" >nested &&
	(
		ulimit -v 1000000 &&
		timeout 30 prof-emit-flame nested -o flame.svg && grep -q "^400 us (50.00%), self 2 ns" flame.svg &&
		timeout 30 prof-emit-callgrind nested | grep -x "summary: 799998" &&
		timeout 30 prof-topcall --tree -n 3 --format tsv nested | grep "${TAB}399997${TAB}.*f0" &&
		timeout 30 prof-topcall --by line --format tsv nested | grep "^399999${TAB}399999${TAB}200000${TAB}f1:2"
	)
'
test_done
