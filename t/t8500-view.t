#!/bin/sh
test_description='prof-view shows the numbers of the reports, in a real terminal'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-view.sh"

cp -R "$DATA"/examples/* .

test_expect_success 'a profile opens at its ranking, in each order' '
	view "prof-view cpu.pb.gz" 140 && shows "^cpu: " && agrees "prof-topcall cpu.pb.gz" &&
	keys s && shows "100.0% .*  runtime.main\|^ *0 .*  main.main" && prints_itself &&
	grep -q -e "--sort total" printed
'
test_expect_success 'the tree unfolds to all the rows of prof-topcall, both ways' '
	printf "%s\n" "a;b;c 5" "a;b 2" "a;d;c 4" "e 1" >small.folded &&
	view "prof-view small.folded" && shows "^samples: 12" &&
	keys 2 && shows "▸ d" && keys j j j l && shows "▾ d" && agrees "prof-topcall --tree small.folded" &&
	keys 3 "*" j j j "*" j j "*" && shows "▾ c" "▾ d" "^ *2 .*▾ b" &&
	agrees "prof-topcall --bottom-up small.folded" && test_line_count = 8 actual
'
test_expect_success 'a function stands between its callers and callees' '
	keys 1 j Enter && shows "caller  a" "callee  c" &&
	rows screen >actual && printf "%s\n" "2 16.7% 7 58.3% a" "2 16.7% 7 58.3% b" "5 41.7% 5 41.7% c" >expect &&
	test_cmp expect actual &&
	keys j Enter && shows "caller  d" "caller  b"
'
test_expect_success 'the flame graph has widths by cost, and zooms' '
	keys 5 && shows "^▏all" "^▏a \{71\}▏e" "^▏b \{45\}▏d" &&
	keys j j l && shows "^4 (33.3%), self 0  d" && keys Enter && shows "^▏d$" "^▏c$" &&
	keys / e Enter && shows "^1 (8.3%), self 1  e" && quits
'
test_expect_success 'focus, hide, threads and a window apply one after another, and print' '
	view "prof-view trace.json" 120 && shows " lanes" &&
	keys 1 F handle_request Enter H Escape && shows "focus handle_request" &&
	keys H load Enter w "500ms 2s" Enter t "worker" Enter && shows "hide load" "1.5 s from 500 ms" "thread worker" "self%" &&
	prints_itself && grep "^prof-cut --start +500ms --for 1.5s trace.json | prof-filter --thread " printed
'
test_expect_success 'a choice that fails is taken back, and others can be undone' '
	view "prof-view cpu.pb.gz" 140 && shows "^cpu: " && keys F "(" Enter && shows "^--focus: " "^cpu: [^·]*$" &&
	keys w "0 1s" Enter && shows "has no time" "^cpu: [^·]*$" &&
	keys I Enter && shows "ignore ^" && keys BSpace && shows "^cpu: [^·]*$" && agrees "prof-topcall cpu.pb.gz"
'
test_expect_success 'another metric is chosen from a list' '
	keys m && shows "^samples:count" && keys G Enter && shows "^samples: " && prints_itself
'
test_expect_success 'a call graph keeps its totals, and is estimated only to be filtered' '
	view "prof-view callgrind.out" 200 && shows "^Ir: " && agrees "prof-topcall callgrind.out" &&
	keys F main Enter && shows "focus main" "self%" && prints_itself
'
test_expect_success 'with a base it shows the changes of prof-diff' '
	view "prof-view --base heap-early.pb.gz heap-late.pb.gz" 120 && shows "Δself" &&
	keys H "^main.openSession" Enter && shows "hide " "Δself" && cp screen before &&
	keys p && shows "printed again" && keys Escape && shows "1 Top" && quits &&
	sh printed >report && sed -n 4p report | awk "{ print \$5, \$6, \$7, \$NF }" >expect &&
	sed -n 4p before | awk "{ print \$1, \$2, \$3, \$NF }" | test_cmp expect - &&
	grep -F "$(sed -n "1s/;.*//p" report)" before
'
test_expect_success 'the source view is the page of prof-annotate' '
	printf "int f(void)\n{\n\treturn 1;\n}\n" >f.c &&
	echo "sample|-|-|7|n:count|f|-|f.c,3" | stream >f.prof &&
	view "prof-view f.prof" && shows "^n: 7" && keys 6 && shows "100.0% .* 3 .*return 1;" &&
	cp screen before && keys p && shows "printed again" && keys Escape && shows "1 Top" && quits &&
	sh printed | grep . >expect && sed "1,2d; \$d" before | grep . | test_cmp expect -
'

stream >spans.prof <<'EOF'
enter|1000|1/1/one|-|-|outer
enter|1000|1/1/one|-|-|step|n:=1
leave|3000|1/1/one|2000|time:ns|step|n:=1
enter|3000|1/1/one|-|-|step|n:=2
enter|4000|1/1/one|-|-|brief|why=small
leave|4002|1/1/one|2|time:ns|brief|why=small
leave|5000|1/1/one|2000|time:ns|step|n:=2
leave|7699|1/1/one|6699|time:ns|outer
enter|6000|1/2/two|-|-|late
leave|7000|1/2/two|1000|time:ns|late
EOF

test_expect_success 'the timeline, at the end of a pipeline, has each span in its place' '
	view "prof-decode spans.prof | prof-view" &&
	shows "^▾one \{9\}▏outer$" "^ \{13\}▏step \{15\}▏step$" "^▾two \{59\}▏late$" &&
	keys j && shows "^2.00 us at 2.00 us  step" "^1/1/one  n=2 " &&
	keys h && shows "^2.00 us at 0 ns  step" "n=1" &&
	keys l Enter && shows "^2.40 us of 6.70 us" &&
	keys + + + + + + j && shows "^2 ns at 3.000 us  brief" "why=small" &&
	keys i && shows "It starts at 4000 ns on the input.s clock, and lasts 2 ns" &&
	keys Escape && shows "1 Top" && keys 0 && shows "^6.70 us of 6.70 us"
'
test_expect_success 'its lanes follow the choice, and it offers its own window and thread' '
	keys H "^outer" Enter && shows "^▾one \{9\}▏step" &&
	keys G t Enter && shows "thread ^1/2/" "1 lane " && ! grep -q one screen &&
	keys U g + w Enter 1 && shows " from " "self%" && prints_itself <spans.prof
'
test_expect_success 'the mouse chooses views and rows' '
	view "prof-view small.folded" && shows "^samples: 12" &&
	keys -l "$(printf "\033[M >%%\033[M#>%%")" && shows "^b  *? help" &&
	keys -l "$(printf "\033[M I!\033[M#I!")" && shows "^▏all"
'
test_expect_success 'it follows the size of the terminal, down to a tiny one' '
	terminal resize-window -x 120 -y 30 && shows "^▏a \{108\}▏e" &&
	terminal resize-window -x 4 -y 3 && keys 1 2 3 4 6 7 "?" x 5 &&
	terminal resize-window -x 80 -y 24 && shows "^▏a \{71\}▏e" && keys "?" && shows "^q  *quit" "^  *i  *all about"
'
test_expect_success 'names send no escapes, and wide ones keep their columns' '
	printf "\033[31mred\033]0title\007 1\n日本語 1\n" >odd.folded &&
	view "prof-view odd.folded" && shows "\\\\x1b\[31mred\\\\x1b]0title\\\\x07" &&
	keys 5 && shows "▏日本語$" "^▏\\\\x1b.*x07 \{13\}▏" &&
	keys 1 F Enter && shows "focus" "self%" && keys p Escape && shows "1 Top" && quits &&
	! grep "$(printf "\033")" printed && sh printed | grep red
'
test_expect_success 'it has colour, unless NO_COLOR is set' '
	view "prof-view spans.prof" && shows outer && terminal capture-pane -e -p | grep -q "48;5;" &&
	view "NO_COLOR=1 prof-view spans.prof" && shows outer && terminal capture-pane -e -p >codes &&
	! grep "[34]8;5;" codes
'
for signal in INT TERM HUP SEGV; do
	test_expect_success "SIG$signal leaves the terminal as it was" '
		view "ASAN_OPTIONS=handle_segv=0 sh -c \"echo \\\$\\\$ >pid; exec prof-view spans.prof\"" && shows outer &&
		kill -$signal $(cat pid) && shows "^status 1[0-9][0-9]" "^restored" && ! grep outer screen &&
		test "$(terminal display -p "#{alternate_on}#{mouse_any_flag}#{cursor_flag}")" = 001
	'
done
test_expect_success 'bad input is one line, and warnings are shown and kept' '
	echo nonsense >bad && view "prof-view bad" 120 && shows "^prof-view: bad: byte 0: not a known" "^status 1" "^restored" &&
	head -c 3000 trace.json >cut.json && view "prof-view cut.json" 120 && shows "^Warning: .*cut" &&
	keys q && shows "^prof-view: warning: cut.json: " "^status 0" &&
	fails_with "no terminal to draw on" setsid -w prof-view spans.prof
'

# The overview stands in for blocks that are not read, and must look as they do.
test_expect_success 'a long trace looks the same from its index as from its records' '
	awk -v OFS="\t" "BEGIN { for (i = 0; i < 400000; i++) { name = \"phase\" int(i / 100000) \"_\" (i % 100000 < 75000)
		print \"enter\", i * 10, \"1/1/one\", \"-\", \"-\", name, \"i:=\" i
		print \"leave\", i * 10 + 10, \"1/1/one\", 10, \"time:ns\", name, \"i:=\" i } }" | prof-decode -o long.zst &&
	view "prof-view long.zst" 153 && shows "^▾one  *\(▏phase[0-3]_1 \{15\}▏phase[0-3]…\)\{4\}$" &&
	keys l Enter && shows "phase2_0 *▏" "^1/1/one  i=28[0-9]\{4\}" &&
	keys 0 1 && shows "self%" && agrees "prof-topcall long.zst"
'
terminal kill-server
test_done
