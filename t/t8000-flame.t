#!/bin/sh
test_description='prof-emit-flame draws stacks, differences and time order'
. "$(dirname "$0")/lib.sh"

browse() {
	sandbox=$(test "$(id -u)" != 0 || echo --no-sandbox)
	chromium --headless ${sandbox:+"$sandbox"} --disable-gpu --disable-quic --no-first-run --disable-sync \
		--disable-background-networking --disable-component-update --user-data-dir=browser \
		--window-size=1000,700 --dump-dom "$1"
}

# Its sandbox cannot start in a chroot, nor in many containers.
if browse about:blank >/dev/null 2>&1; then
	test_set_prereq CHROMIUM
fi

# frames ARGUMENT...: the flame graph's frames, as an XML parser reads them, in `actual`.
frames() {
	prof-emit-flame "$@" >flame.svg &&
		python3 "$ROOT/t/tools/flame-frames.py" flame.svg >actual
}

# fill_of NAME: red, blue or neutral.
fill_of() {
	colour=$(grep -A1 "<title>$1\$" flame.svg | sed -n 's/.*fill="#\(..\)..\(..\)".*/0x\1 0x\2/p') &&
		redness=$((${colour% *} - ${colour#* })) &&
		if test "$redness" -gt 30; then echo red; elif test "$redness" -lt -30; then echo blue; else echo neutral; fi
}

test_expect_success 'frames are as wide as their cost, in name order, with true units' '
	stream >app <<-EOF &&
	sample|-|-|200|cpu:ms|main;parse;copy
	sample|-|-|1000|cpu:ms|main;draw
	sample|-|-|300|cpu:ms|main;parse
	sample|-|-|400|cpu:ms|main;parse;copy
	sample|-|-|100|cpu:ms|-
	EOF
	frames app &&
	cat >expect <<-EOF &&
	3|0|100|all|2.00 s (100.00%), self 100 ms (5.00%)
	2|5|95|main|1.90 s (95.00%)
	1|5|50|draw|1.00 s (50.00%), self 1.00 s (50.00%)
	1|55|45|parse|900 ms (45.00%), self 300 ms (15.00%)
	0|70|30|copy|600 ms (30.00%), self 600 ms (30.00%)
	EOF
	test_cmp expect actual &&
	grep "cpu: 2.00 s" flame.svg
'

test_expect_success 'the order of the input does not matter' '
	sort -r app | prof-emit-flame >other.svg &&
	grep "<title>parse$" other.svg &&
	test_cmp flame.svg other.svg
'

test_expect_success '--inverted puts the roots on top, and --reverse starts from the leaves' '
	frames --inverted --reverse app &&
	cut -d"|" -f1-4 actual | tr "\n" " " >rows &&
	printf "%s " "0|0|100|all" "1|5|30|copy" "2|5|30|parse" "3|5|30|main" "1|35|50|draw" \
		"2|35|50|main" "1|85|15|parse" "2|85|15|main" >expect &&
	test_cmp expect rows
'

test_expect_success '--base shows what grew, shrank, came and went' '
	printf "sample|-|-|%s|cpu:ns|main;%s\n" 10 grew 30 shrank 10 gone 10 same | stream >base &&
	printf "sample|-|-|%s|cpu:ns|main;%s\n" 20 grew 5 shrank 5 came 10 same | stream >new &&
	frames --base base new &&
	sed "s/, self.*//" actual >totals &&
	cat >expect <<-EOF &&
	2|0|100|all|60 ns → 40 ns (-20 ns, -33.3%)
	1|0|100|main|60 ns → 40 ns (-20 ns, -33.3%)
	0|0|5|came|0 → 5 ns (new)
	0|5|10|gone|10 ns → 0 (gone)
	0|15|30|grew|10 ns → 20 ns (+10 ns, +100.0%)
	0|45|20|same|10 ns → 10 ns (no change)
	0|65|35|shrank|30 ns → 5 ns (-25 ns, -83.3%)
	EOF
	test_cmp expect totals &&
	test "$(for f in came gone grew same shrank; do fill_of $f; done | xargs)" = "red blue red neutral blue"
'

test_expect_success '--normalize compares shares' '
	frames --normalize --base base <new &&
	grep "|all|60 ns → 60 ns (no change)" actual &&
	grep "|same|10 ns → 15 ns" actual
'

test_expect_success '--base refuses an empty profile and another metric' '
	echo "#prof-stream 1:" >empty &&
	fails_with "empty: no samples" prof-emit-flame --base base empty &&
	sed s/cpu:/wall:/ new >wall &&
	fails_with "wall: .*cpu" prof-emit-flame --base base wall &&
	frames --base base --new-metric wall wall &&
	grep "|all|60 ns → 40 ns" actual
'

test_expect_success 'negative costs take room and are blue' '
	prof-diff --format stream base new >signed &&
	frames signed &&
	grep -Fx "1|0|100|main|-20 ns (+15 ns, -35 ns)" actual &&
	grep "^0|50|50|shrank|-25 ns" actual &&
	test "$(fill_of shrank) $(fill_of grew)" = "blue red"
'

test_expect_success '--chart puts spans at their times, a lane for each thread' '
	stream >trace <<-EOF &&
	enter|1500|1/10/io|-|-|read
	leave|2000|1/10/io|-|-|read
	enter|1000|1/2/ui|-|-|run
	enter|1100|1/2/ui|-|-|z
	leave|1200|1/2/ui|-|-|z
	enter|1400|1/2/ui|-|-|a
	leave|1700|1/2/ui|-|-|a
	leave|1800|1/2/ui|-|-|run
	EOF
	frames --chart --inverted trace &&
	cat >expect <<-EOF &&
	0|0|80|ui (1/2)|800 ns (61.54%), from 0
	1|0|80|run|800 ns (61.54%), self 400 ns (30.77%), from 0
	2|10|10|z|100 ns (7.69%), self 100 ns (7.69%), from 100 ns
	2|40|30|a|300 ns (23.08%), self 300 ns (23.08%), from 400 ns
	3|50|50|io (1/10)|500 ns (38.46%), from 500 ns
	4|50|50|read|500 ns (38.46%), self 500 ns (38.46%), from 500 ns
	EOF
	test_cmp expect actual
'

test_expect_success '--chart keeps two traces apart' '
	frames --chart trace trace &&
	test $(grep -c "^[0-9]*|40|30|a|" actual) = 2 &&
	test $(grep -c "class=\"lane\"" flame.svg) = 4
'

test_expect_success '--chart sorts samples by time and joins only neighbours' '
	printf "sample|%s|-|1|cpu:ns|main;%s\n" 40 z 10 z 30 a 20 z | stream >timed &&
	frames --chart timed &&
	test "$(grep ^0 actual | cut -d"|" -f2-4 | xargs)" = "0|50|z 50|25|a 75|25|z"
'

test_expect_success 'a call graph is drawn as an estimate, but has no time order' '
	frames "$DATA/reports/calls.prof" &&
	grep "|all|100 (100.00%)" actual &&
	grep "stacks estimated from a call graph" flame.svg &&
	fails_with "no time order" prof-emit-flame --chart "$DATA/reports/calls.prof"
'

test_expect_success 'thin frames are dropped, and their callers keep the cost' '
	awk "BEGIN { for (i = 0; i < 60000; i++) print \"sample\t-\t-\t1\tn:count\tmain;f\" i }" >wide &&
	frames wide &&
	test_line_count = 2 actual &&
	grep "|main|60,000 (100.00%)" actual &&
	prof-emit-flame --min-width 0 wide >all.svg &&
	test $(grep -c "^<g data-x" all.svg) = 50000
'

test_expect_success 'a stack of 5000 frames is whole' '
	printf "sample\t-\t-\t1\tn:count\t%s\n" "$(seq -s";" 5000)" >deep &&
	frames deep &&
	test_line_count = 5001 actual
'

test_expect_success 'long names lose their package and parameters first' '
	printf "sample|-|-|%s|n:count|%s\n" 14 "cmd/compile/internal/ssa.Compile" \
		10 "std::vector<std::pair<int, int> >::push_back(int const&)" \
		10 "handle_request (server/views/handlers.py:120)" 5 "an_endless_name_of_a_function" \
		61 "rest.isra.0" | stream >long &&
	prof-emit-flame long >long.svg &&
	test "$(sed -n "s/.*dy=\"12.5\">\(.*\)<.text>.*/\1/p" long.svg | xargs)" = \
		"all an_end… ssa.Compile handle_request rest.isra.0 push_back"
'

test_expect_success 'names and the title stay text' '
	frames --title "</text>&" "$DATA/reports/names.prof" &&
	sed -e 1d -e "s/^[^|]*|[^|]*|[^|]*|//; s/|[^|]*\$//" actual | LC_ALL=C sort >names &&
	test_cmp "$DATA/reports/names.txt" names &&
	test $(grep -c "<script" flame.svg) = 1
'

test_expect_success 'empty input gives a page that says so' '
	frames "$NO_RECORDS" &&
	test_must_be_empty actual &&
	grep "no cost to show" flame.svg
'

test_expect_success 'options that contradict each other are misuse' '
	test_expect_code 2 prof-emit-flame --chart --reverse app &&
	test_expect_code 2 prof-emit-flame --normalize app &&
	test_expect_code 2 prof-emit-flame --width 10 app
'

test_expect_success SHARED 'every frame of a real profile has the total that a plain sum gives' '
	frames --min-width 0 "$CORPUS/folded/async-profiler.folded" &&
	sed -e 1d -e "s/^[^|]*|[^|]*|[^|]*|//; s/\(|[0-9,]*\) (.*/\1/" actual | sort >totals &&
	python3 "$ROOT/t/tools/folded-frames.py" <"$CORPUS/folded/async-profiler.folded" | sort >expect &&
	test_line_count -gt 100 expect &&
	test_cmp expect totals
'

test_expect_success SHARED 'a file and its stream give the same picture' '
	for file in pprof/go-heap-delta.pb.gz perf-script/forks-mangled.txt otf2/mpi-openmp-cuda; do
		prof-decode "$CORPUS/$file" >decoded &&
		for mode in --reverse --chart; do
			frames $mode "$CORPUS/$file" &&
			test -s actual &&
			prof-emit-flame $mode -j 1 <decoded >piped.svg &&
			test_cmp flame.svg piped.svg || return 1
		done || return 1
	done
'

test_expect_success CHROMIUM 'zoom, search and the status line work in a browser' '
	printf "sample|-|-|%s|cpu:ms|main;%s\n" 50 draw 10 copy 22 "parse;parse" 10 "parse;copy" \
		8 "parse;ns::Tree::balance(int)" | stream >page &&
	prof-emit-flame page >page.svg &&
	sed "s|^</svg>|<script href=\"$DATA/reports/drive-flame.js\"/>&|" page.svg >driven.svg &&
	browse "file://$PWD/driven.svg" >dom &&
	sed -n "s/^seen //p" dom >actual &&
	cat >expect <<-\EOF &&
	start: all=100 main=100 copy=10 draw=50 parse=40 copy=10 ns::Tree::balance(int)=8 parse=22
	fills the window: true
	label: balance
	hover: draw 50.0 ms (50.00%), self 50.0 ms (50.00%)
	zoom: all=100 main=100 parse=100 copy=25 ns::Tree::balance(int)=20 parse=55
	label: ns::Tree::balance(int)
	reset: all=100 main=100 copy=10 draw=50 parse=40 copy=10 ns::Tree::balance(int)=8 parse=22
	search parse: 40.00% of all: parse parse
	search ^(copy|draw)$: 70.00% of all: copy draw copy
	search tree: 8.00% of all: ns::Tree::balance(int)
	search DRAW: no match:
	search balance(: 8.00% of all: ns::Tree::balance(int)
	search a: 100.00% of all: main draw parse ns::Tree::balance(int) parse
	escape: 8 frames, 0 matches
	reverse: all=100 draw=50 main=50 parse=22 parse=22 main=22 copy=20 parse=10 main=10 main=10 ns::Tree::balance(int)=8 parse=8 main=8
	search main: 100.00% of all: main main main main main
	address: #reverse=1&amp;zoom=6&amp;search=main
	around: parse=100 parse=55 copy=25 ns::Tree::balance(int)=20 parse=100 main=100
	EOF
	test_cmp expect actual &&
	browse "file://$PWD/driven.svg#reverse=1&zoom=6&search=parse" >dom &&
	grep -x "seen recalled: all=100 copy=100 parse=50 main=50 main=50; 40.00% of all" dom
'
test_expect_success 'one rare deep stack takes no room until it is zoomed to' '
	{ echo "main;work 999" && echo "main;$(seq -s ";" 130) 1"; } >deep &&
	prof-emit-flame deep >deep.svg &&
	grep -q "<svg .* height=\"640\"" deep.svg && grep -q "thin towers" deep.svg &&
	test "$(grep -c "display=\"none\"" deep.svg)" = 102
'
test_expect_success CHROMIUM 'and then it is shown whole' '
	browse "file://$PWD/deep.svg#zoom=2" >dom && grep -q "<svg .* height=\"2476\"" dom
'
test_expect_success 'a change of one sample is faint beside a real one' '
	printf "%s\n" "main;real 500" "main;same 500" >before &&
	printf "%s\n" "main;real 700" "main;same 500" "main;noise 1" >after &&
	prof-emit-flame --base before after >flame.svg &&
	test "$(fill_of real) $(fill_of noise)" = "red neutral"
'
test_expect_success 'a long chart joins like spans, and stays small' '
	awk -v OFS="\t" "BEGIN { for (i = 0; i < 200000; i++) { thread = \"1/\" i % 8 \"/\"; start = int(i / 8) * 10
		print \"enter\", start, thread, \"-\", \"-\", \"step\"
		print \"leave\", start + 9, thread, 9, \"time:ns\", \"step\" } }" >long.prof &&
	prof-emit-flame --chart long.prof >long.svg && test "$(wc -c <long.svg)" -lt 3000000 &&
	test "$(grep -c "^25000 in a row: 225 us" long.svg)" = 8
'
test_expect_success 'thin spans of several names do not vanish, unless they are nearly all gaps' '
	awk -v OFS="\t" "NR % 32 > 16 || !(NR % 32) { \$6 = \"other\" } 1" long.prof >mixed.prof &&
	prof-emit-flame --chart mixed.prof >mixed.svg &&
	test "$(grep -c "<title>(short calls)" mixed.svg)" = 8 &&
	test "$(grep -c "^2[45]... in a row: 225 us" mixed.svg)" = 8 &&
	awk -v OFS="\t" "/^leave/ { \$2 -= 8.9 } 1" CONVFMT=%.10g mixed.prof | prof-emit-flame --chart >sparse.svg &&
	grep -q "<title>thread (1/0)" sparse.svg && ! grep "short calls" sparse.svg
'

test_done
