#!/bin/sh
test_description='prof-filter selects stacks, frames, spans and threads'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-surgery.sh"

test_expect_success 'setup' '
	stream >samples <<-\EOF &&
	sample|-|1/1/main|1|n:count|a;b;c;b;d|k=x;size:=12
	sample|-|1/2/worker-2|2|n:count|a;c|k=y;k=x
	sample|-|2/3/worker-4|4|n:count|e;e;e;d|k=z
	EOF
	stream >spans <<-\EOF
	enter|0|1/1/|-|-|main|cat=top
	enter|10|1/1/|-|-|short
	mark|11|1/1/|-|-|tick
	leave|12|1/1/|2|time:ns|short
	enter|20|1/1/|-|-|long|cat=io
	leave|70|1/1/|50|time:ns|long|cat=io;end.cat=late
	leave|100|1/1/|100|time:ns|main|cat=top
	EOF
'

# stacks_are EXPECTED OPTION...
stacks_are() {
	echo "$1" >expect && shift &&
		prof-filter "$@" samples >out &&
		awk -F'\t' '/^sample/ { s = s (s ? " " : "") $6 "=" $4 } END { print s }' out >actual &&
		test_cmp expect actual
}

test_expect_success 'each stack option' '
	stacks_are "a;b;c;b;d=1 a;c=2" --focus c &&
	stacks_are "a;c=2" --ignore d &&
	stacks_are "a;c;d=1 a;c=2 e;e;e;d=4" --hide b &&
	stacks_are "b;b=1 -=2 -=4" --show b &&
	stacks_are "b;c;b;d=1" --show-from b &&
	stacks_are "a;b;c;b=1 a;c=2 e;e;e;d=4" --prune-from b &&
	stacks_are "a;b;c;b;d=1 a;c=2 e;d=4" --fold-recursion &&
	stacks_are "a;b=1 a;c=2 e;e=4" --max-depth 2
'

test_expect_success 'options combine in a fixed order, and repeat' '
	stacks_are "a;b;d=1 a=2" --fold-recursion --hide c --focus c &&
	stacks_are "a;b;c;b;d=1 e;e;e;d=4" --focus b --focus e
'

test_expect_success 'threads and attrs' '
	stacks_are "a;c=2" --thread "^worker-[23]" &&
	stacks_are "e;e;e;d=4" --thread ^2/ &&
	stacks_are "a;b;c;b;d=1 a;c=2" --attr k=x &&
	stacks_are "a;b;c;b;d=1" --attr k=x --attr "size=^12$" &&
	stacks_are "e;e;e;d=4" --drop-attr k=x &&
	gives prof-filter --thread main --drop-attr k samples <<-\EOF
	sample|-|1/1/main|1|n:count|a;b;c;b;d|size:=12
	EOF
'

test_expect_success 'metas of other threads go, and those of processes stay' '
	stream >in <<-\EOF &&
	meta|-|1/1/a|-|-|event|name=process_name
	meta|-|1/1/a|-|-|event|name=thread_sort_index
	meta|-|1/2/b|-|-|event|name=thread_sort_index
	EOF
	sed 2d in | gives prof-filter --thread b in
'

test_expect_success 'files and modules match, but not for --prune-from' '
	echo "sample|-|-|1|n:count|a;b;c|-|x.c,1,/lib/m.so;y.c,2,/bin/app;z.c,3,/bin/app" | stream >in &&
	echo "n:count c 1" | costs_are prof-filter --hide "m\.so" --hide "^y\.c" in &&
	echo "n:count a;b;c 1" | costs_are prof-filter --prune-from "y\.c" in
'

test_expect_success SHARED 'a saved stream gives what its source does, whatever the pattern' '
	profile=$CORPUS/pprof/go-cpu-labels.pb.gz &&
	prof-decode "$profile" >saved &&
	for pattern in mallocgc "mallocgc|/parca" "^runtime\.gc|/parca$" "proc.go" "mallocx?gc" "\bWrite" "zzz|"; do
		prof-filter --focus "$pattern" "$profile" >expect &&
		grep -q ^sample expect &&
		prof-filter -j3 --focus "$pattern" saved >actual &&
		test_cmp expect actual || return 1
	done
'

test_expect_success 'a pattern does not match the spelling of an escape, nor a literal its parts' '
	printf "%s\n" "sample|-|-|1|n:count|a\\x3bb" | stream >in &&
	gives prof-filter --focus x3b in </dev/null &&
	gives prof-filter -F --focus "a|b" samples </dev/null &&
	gives prof-filter --focus "a;b" in <in
'

test_expect_success 'an inlined frame takes the place of its hidden host' '
	echo "sample|-|-|1|n:count|a;b;c;d|-|,1;,2;,3,,,,i;,4,,,,i" | stream >in &&
	echo "sample|-|-|1|n:count|a;c;d|-|,1;,3;,4,,,,i" | gives prof-filter --hide b in &&
	echo "sample|-|-|1|n:count|a;b;d|-|,1;,2;,4,,,,i" | gives prof-filter --hide c in
'

test_expect_success '--prune-from stops at a parenthesis, unless the pattern has one' '
	echo "sample|-|-|1|n:count|p.(*T).run;f(Map);g" | stream >in &&
	echo "n:count p.(*T).run;f(Map);g 1" | costs_are prof-filter --prune-from Map in &&
	echo "n:count p.(*T).run;f(Map) 1" | costs_are prof-filter --prune-from "^f$" in &&
	echo "n:count p.(*T).run;f(Map) 1" | costs_are prof-filter --prune-from "f(Map)" -F in &&
	echo "n:count p.(*T).run 1" | costs_are prof-filter --prune-from "\(.T\).run" in
'

test_expect_success 'a pattern that matches nothing is reported, and a bad one is misuse' '
	prof-filter --focus a --hide nowhere samples >out 2>err &&
	test_line_count = 1 err &&
	grep -e "--hide .nowhere. matched nothing" err &&
	test_expect_code 2 prof-filter --focus "(" samples 2>err &&
	grep -e "--focus.*parenthesis" err
'

test_expect_success '--ignore leaves a gap in the parent' '
	gives prof-filter --ignore "short|long" spans <<-\EOF
	enter|0|1/1/|-|-|main|cat=top
	leave|10|1/1/|10|time:ns|main|cat=top
	enter|12|1/1/|-|-|main|cat=top
	leave|20|1/1/|8|time:ns|main|cat=top
	enter|70|1/1/|-|-|main|cat=top
	leave|100|1/1/|30|time:ns|main|cat=top
	EOF
'

test_expect_success 'a hidden outermost span leaves its time without a stack' '
	costs_are prof-filter --focus main --hide main spans <<-\EOF
	time:ns - 48
	time:ns long 50
	time:ns short 2
	EOF
'

test_expect_success '--min-duration keeps spans at the limit, and marks in their place' '
	grep -v short spans | gives prof-filter --min-duration 50ns spans &&
	echo "time:ns - 100" | costs_are prof-filter --min-duration 101ns spans
'

test_expect_success 'a span goes by the attrs of its enter' '
	grep long spans | gives prof-filter --attr cat=io spans &&
	gives prof-filter --drop-attr end.cat=late spans <spans &&
	prof-filter --drop-attr cat spans >out &&
	! grep cat= out
'

test_expect_success 'a call graph is refused, folded or estimated' '
	stream >graph <<-\EOF &&
	sample|-|-|1|n:count|a|graph:=true
	sample|-|-|5|n:count|b|graph:=true
	arc|-|-|5|n:count|a;b|calls:=1
	arc|-|-|3|n:count|b;b|calls:=1
	EOF
	fails_with "graph:1: --hide needs stacks" prof-filter --hide b -o out graph &&
	sed 4d graph | gives prof-filter --fold-recursion graph &&
	echo "n:count (estimated);a 6" | costs_are prof-filter --estimate --hide "^b" graph
'

spans_agree_with_calls() {
	prof-calls trace >calls &&
		for options in '--focus c' '--ignore c' '--hide a|b' '--show a|b' '--show-from c' \
			'--prune-from c' '--fold-recursion' '--max-depth 2' \
			'--focus a --ignore e --hide b --show-from a|c --prune-from d --fold-recursion'; do
			# shellcheck disable=SC2086 # a list of options
			prof-filter $options calls >filtered && test -s filtered && self_costs filtered >costs &&
				costs_are prof-filter $options trace <costs || return 1
		done
}

test_expect_success 'spans and their calls give the same costs' '
	for_seeds 8 spans_agree_with_calls
'

keeps_totals() {
	totals trace >expect &&
		for options in '--hide a|b' '--show c' '--min-duration 40ns' \
			'--max-depth 1 --hide a --min-duration 15ns'; do
			# shellcheck disable=SC2086 # a list of options
			prof-filter $options trace >out && totals out >actual &&
				test_cmp expect actual || return 1
		done
}

test_expect_success 'hiding frames and dropping short spans keep the totals' '
	for_seeds 8 keeps_totals
'

keeps_long_calls() {
	awk -F'\t' '$1 == "mark" || ($1 == "leave" && $4 >= 40)' trace | sort >expect &&
		prof-filter --min-duration 40ns trace >out &&
		grep -E '^(mark|leave)' out | sort >actual &&
		test_cmp expect actual
}

test_expect_success '--min-duration keeps every mark and just the long spans' '
	for_seeds 8 keeps_long_calls
'

test_expect_success 'a short span that --attr selects keeps its cost' '
	echo "time:ns - 50" | costs_are prof-filter --strict --attr cat=io --min-duration 1us spans
'
test_expect_success 'a stream that is focused and written in another format keeps its stacks' '
	stream >plain <<-\EOF &&
	sample|-|-|3|samples|main;work
	sample|-|-|5|samples|main;rest
	EOF
	prof-filter --focus work plain -o focused.folded &&
	echo "main;work 3" >expect && test_cmp expect focused.folded
'

test_done
