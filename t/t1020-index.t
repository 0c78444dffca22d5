#!/bin/sh
test_description='the indexed stream is plain zstd, and its index only saves time'
. "$(dirname "$0")/lib.sh"

SEEDS=${PROF_SEEDS:-$(seq 6)}

# agrees FILE COMMAND...: the same output, messages and status as for plain.prof.
agrees() {
	file=$1 && shift &&
		{ "$@" <plain.prof 2>expect.err; echo "$?"; } >expect &&
		{ "$@" <"$file" 2>actual.err; echo "$?"; } >actual &&
		cmp expect actual && test_cmp expect.err actual.err
}

# windows SEED: options of prof-cut. Some edges lie on a record's time.
windows() {
	awk -F'\t' -v seed="$1" 'BEGIN { srand(seed) } $2 > 0 && rand() < 0.0003 {
		start = rand() < 0.5 ? $2 : int(rand() * 110000)
		span = int(rand() ^ 4 * 9000) + 1
		print "--start " (rand() < 0.3 ? "+" : "") start "ns --for " span "ns"
		if (rand() < 0.3) print "--start " ($2 - span) "ns --end " $2 "ns --during c" }
	END { print "--end +50ns"; print "--start 99000ns"; print "--start 1s" }' plain.prof
}

# bytes_read COMMAND...: of indexed.zst.
bytes_read() {
	ASAN_OPTIONS=detect_leaks=0 strace -f -qq -o calls -e trace=pread64 -P indexed.zst \
		"$@" -j1 indexed.zst >/dev/null 2>&1 && awk '{ sum += $NF } END { print sum + 0 }' calls
}

for seed in $SEEDS; do
	test_expect_success "seed $seed: windows and threads are those of the plain stream" '
		perl "$ROOT/t/tools/unruly-trace.pl" $seed >typed.prof &&
		prof-decode typed.prof >plain.prof && prof-decode typed.prof -o indexed.zst &&
		zstd -dc indexed.zst | cmp - plain.prof &&
		agrees indexed.zst prof-topcall &&
		for thread in ^1/1/ "^/2" ^b\$ nobody; do
			agrees indexed.zst prof-filter --thread $thread || return 1
		done &&
		windows $seed >options &&
		while read -r window; do
			agrees indexed.zst prof-cut $window || { echo "$window" && return 1; }
		done <options
	'
done

test_expect_success 'the file is the same for any number of threads' '
	perl "$ROOT/t/tools/unruly-trace.pl" 3 | prof-decode >plain.prof &&
	prof-decode -j1 plain.prof -o one.zst && prof-decode -j4 plain.prof -o indexed.zst &&
	cmp one.zst indexed.zst
'
test_expect_success 'a window and a thread read a small part of it' '
	whole=$(bytes_read prof-stat) &&
	test $((3 * $(bytes_read prof-cut --start +40us --for 10ns))) -lt "$whole" &&
	test $((2 * $(bytes_read prof-filter --thread ^3/))) -lt "$whole"
'
test_expect_success 'every program that writes the stream writes the index' '
	prof-split --every 60us plain.prof -o piece.prof.zst &&
	prof-diff --format stream plain.prof plain.prof -o diff.prof.zst &&
	prof-merge "$NO_RECORDS" -o empty.zst &&
	for file in piece-0001.prof.zst diff.prof.zst empty.zst; do
		tail -c 24 $file | grep -q ^profindx && prof-stat $file || return 1
	done
'
WINDOW='--start 40us --for 1us'
test_expect_success 'without its index, or with one of another version, it is read on' '
	head -c -32 indexed.zst >bare.zst && agrees bare.zst prof-cut $WINDOW &&
	{ head -c -16 indexed.zst && printf "\2" && tail -c 15 indexed.zst; } >later.zst &&
	agrees later.zst prof-cut $WINDOW &&
	cat indexed.zst | prof-cut $WINDOW >actual && prof-cut $WINDOW <plain.prof | cmp - actual
'
test_expect_success 'a cut file is an error' '
	head -c $(($(wc -c <indexed.zst) / 2)) indexed.zst >half.zst &&
	fails_with "half.zst: byte [0-9]*: the zstd data is cut short" prof-cut $WINDOW half.zst -o out
'
test_expect_success 'a changed byte gives the right window or an error' '
	prof-cut $WINDOW <plain.prof >expect && : >outcomes &&
	for place in $(seq 200); do
		perl -0777 -pe "srand $place; substr(\$_, $place % 2 ? rand length : -rand 3000, 1) ^= chr 1 + rand 255" \
			<indexed.zst >changed.zst &&
		if prof-cut $WINDOW changed.zst >actual 2>stderr; then
			cmp expect actual && echo right
		else
			test $? = 1 && test_line_count = 1 stderr && echo refused
		fi >>outcomes || return 1
	done &&
	grep -q right outcomes && grep -q refused outcomes
'
test_expect_success 'joined files give the window of both' '
	cat indexed.zst indexed.zst >two.zst && zstd -dc two.zst >plain.prof &&
	agrees two.zst prof-cut $WINDOW
'
test_expect_success 'an error after skipped blocks names its line' '
	{ prof-decode indexed.zst | grep -v "^#" && echo "sample|-|-|1|-|main" | stream; } >typed.prof &&
	prof-decode typed.prof -o untimed.zst &&
	line=$(zstd -dc untimed.zst | grep -n "main\$" | cut -d: -f1) &&
	fails_with "untimed.zst:$line: this sample has no time" prof-cut $WINDOW untimed.zst -o out
'
test_expect_success 'a full disk is an error' '
	ln -s /dev/full full.zst &&
	fails_with "full.zst: cannot write: No space" prof-decode plain.prof -o full.zst &&
	fails_with "full.zst: cannot write: No space" prof-decode -j1 plain.prof -o full.zst
'
test_done
