#!/bin/sh
test_description='prof-split makes pieces that stand alone'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-surgery.sh"

test_expect_success 'setup' '
	stream >in <<-\EOF
	meta|-|-|-|-|comment|text=all
	enter|105|1/1/main|-|-|main
	leave|125|1/1/main|20|time:ns|main
	enter|106|1/1~1/main|-|-|lane
	leave|107|1/1~1/main|1|time:ns|lane
	sample|100|1/..\x2fx/w|3|cpu:ns|work
	sample|190|2/1/w|4|cpu:ns|late
	meta|-|1//|-|-|process|name=first
	EOF
'

test_expect_success '--every reopens spans, repeats metas and skips empty intervals' '
	prof-split --every 10ns in >actual &&
	printf "piece-000%s.prof\n" 1 2 3 4 >expect &&
	test_cmp expect actual &&
	gives cat piece-0002.prof <<-\EOF
	meta|-|-|-|-|input|name=input 1;part:=2
	meta|-|-|-|-|comment|text=all
	meta|-|1//|-|-|process|name=first
	enter|110|1/1/main|-|-|main
	leave|120|1/1/main|10|time:ns|main
	EOF
'

test_expect_success 'a piece describes its own threads, and the first also those that never ran' '
	for id in 1 2 3 4; do
		echo "meta|-|$id//|-|-|process|name=p$id" && echo "meta|-|$id/$id/t|-|-|thread"
	done | stream >named &&
	printf "sample|%s|%s/t|1|cpu:ns|f\n" 0 1/1 10 2/2~1 20 1/1 21 3/3 | stream >>named &&
	prof-split --every 10ns named -o own.prof >pieces &&
	for piece in $(cat pieces); do
		grep -E "^meta.*(process|thread)" $piece | cut -f 3 | paste -sd " "
	done >actual &&
	printf "%s\n" "1// 1/1/t 4// 4/4/t" "2// 2/2/t" "1// 1/1/t 3// 3/3/t" | test_cmp - actual
'

test_expect_success 'a piece left from a longer split is an error' '
	fails_with "piece-0004.prof: is left" prof-split --every 20ns in
'

test_expect_success '--by keeps lanes with their thread, and ids out of the path' '
	prof-split --by thread -o threads/ in >actual &&
	printf "threads/piece-%s.prof\n" 0001-1-1 0002-1-___x 0003-2-1 >expect &&
	test_cmp expect actual &&
	grep -q lane threads/piece-0001-1-1.prof &&
	grep -q name=first threads/piece-0002-1-___x.prof &&
	prof-split --by process -o p.prof.gz in &&
	gives gzip -dc p-0002-2.prof.gz <<-\EOF
	meta|-|-|-|-|input|name=input 1;part:=2
	meta|-|-|-|-|comment|text=all
	sample|190|2/1/w|4|cpu:ns|late
	EOF
'

test_expect_success '--to writes another format' '
	prof-split --by process --to folded in &&
	echo "late 4" | gives cat piece-0002-2.folded
'

test_expect_success 'a failure leaves no file' '
	mkdir none &&
	echo "sample|-|-|1|n:count|a" | stream >untimed &&
	fails_with "untimed:1: .*no time" prof-split --every 1s -o none in untimed &&
	fails_with "too small" prof-split --max-size 200 -o none in &&
	echo "arc|-|-|1|n:count|a;b" | stream >graph &&
	fails_with "call graph" prof-split --max-size 1MiB -o none graph &&
	fails_with "more than 100000 pieces" prof-split --every 0.0001ns -o none in &&
	test -z "$(ls -A none)"
'

test_expect_success 'misuse' '
	test_expect_code 2 prof-split in &&
	test_expect_code 2 prof-split --every 0 in &&
	test_expect_code 2 prof-split --every 1s --by thread in &&
	test_expect_code 2 prof-split --max-size 1MiB --to folded in
'

test_expect_success 'there can be more pieces than descriptors' '
	awk "BEGIN { for (i = 0; i < 900; i++) print \"sample\t-\t1/\" i % 300 \"/\t1\tn:count\tf\" }" >many &&
	sh -c "ulimit -n 32 && exec prof-split --by thread -o wide/ many" >list &&
	test_line_count = 300 list &&
	test "$(self_costs wide/*)" = "n:count f 900"
'

pieces_add_up() {
	rm -rf pieces &&
		prof-split "$@" -o pieces/ trace >list &&
		test_line_count -gt 1 list &&
		self_costs trace >expect &&
		self_costs pieces/* >actual &&
		test_cmp expect actual &&
		test "$(cat pieces/* | grep -c ^mark)" = "$(grep -c ^mark trace)"
}

splits_add_up() {
	pieces_add_up --by thread &&
		pieces_add_up --every $((seed * 13))ns &&
		pieces_add_up --max-size $((6000 + seed * 100)) &&
		test -z "$(find pieces -type f -size +$((6000 + seed * 100))c)"
}

test_expect_success 'the pieces add up to the whole, stack by stack, and keep to their size' '
	for_seeds 10 splits_add_up
'

test_expect_success 'a piece that is split again is not replaced by its own pieces' '
	prof-split --every 50ns -o again.prof in &&
	cat again-* >expect &&
	fails_with "again-0001.prof: is both an input and the output" prof-split --every 5ns -o again.prof again-0001.prof &&
	fails_with "both an input" prof-split --every 5ns -o ./again.prof <again-0001.prof &&
	cat again-* >actual &&
	test_cmp expect actual
'

test_expect_success 'pieces in other formats are files that viewers know' '
	prof-split --by process --to chrome -o typed/ in &&
	prof-split --by process --to pprof -o typed/ in &&
	test -s typed/piece-0001-1.json &&
	gzip -t typed/piece-0001-1.pb.gz
'

test_expect_success 'a directory that was made for the pieces goes with them' '
	echo "sample|-|-|-1|n:count|a" | stream >negative &&
	fails_with "negative" prof-split --by thread --to lnt -o made/ negative &&
	test ! -e made
'

test_expect_success 'a signal takes away the new directory too' '
	awk "BEGIN { for (i = 0; i < 5000; i++) print \"sample\t\" i \"\t-\t1\tn:count\tf\" }" >many &&
	{ prof-split --every 1ns --to pprof -o fresh/ many >/dev/null & } &&
	for _ in $(seq 3000); do if test -d fresh; then break; fi; sleep 0.01; done &&
	{ kill $!; wait $!; status=$?; } &&
	# Once the pieces are moving into place, the signal waits for them.
	{ ! test -e fresh || test "$(find fresh -name "piece*" | wc -l)" = 5000; } &&
	{ test $status = 143 || { test $status = 0 && test -d fresh; }; }
'

test_done
