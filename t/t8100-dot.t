#!/bin/sh
test_description='prof-emit-dot writes a call graph that Graphviz reads'
. "$(dirname "$0")/lib.sh"

# graph ARGUMENT...: nodes and edges as Graphviz reads them, in `actual`.
graph() {
	prof-emit-dot "$@" >graph.dot &&
		gvpr -q 'N { print($.tooltip, " ", $.self, " ", $.total, " ", $.calls) }
			E { print($.tail.tooltip, ">", $.head.tooltip, " ", $.total, " ", $.calls, $.style) }' \
			graph.dot >listed &&
		sed 's/ *$//' listed | tr -s ' ' | LC_ALL=C sort >actual
}

test_expect_success 'stacks give nodes and edges, with recursion counted once' '
	printf "sample|-|-|%s|cpu:ns|%s\n" 60 "main;walk;walk;walk;leaf" 30 "main;leaf" 10 main | stream >app &&
	graph app &&
	printf "%s\n" "leaf 90 90" "main 10 100" "main>leaf 30" "main>walk 60" "walk 0 60" \
		"walk>leaf 60" "walk>walk 60" >expect &&
	test_cmp expect actual
'

test_expect_success 'arcs give exact costs and calls' '
	graph "$DATA/reports/calls.prof" &&
	grep -v "^main " actual >rest &&
	printf "%s\n" "copy 60 60 6" "main>copy 20 1" "main>parse 70 2" "parse 30 70 2" \
		"parse>copy 40 5" >expect &&
	test_cmp expect rest &&
	grep "^main 10 100" actual
'

test_expect_success 'cheap nodes and edges go, but a node keeps a way to it' '
	awk "BEGIN { for (i = 0; i < 100; i++) print \"sample\t-\t-\t1\tn:count\tmain;via\" i \";hot\" }" >fan &&
	printf "sample|-|-|%s|n:count|%s\n" 899 "main;big" 1 "main;big;main" | stream >>fan &&
	graph --min-edge 1% fan &&
	printf "%s\n" "big 899 900" "hot 100 100" "main 1 1000" "main>big 900" "main>hot dotted" \
		"big>main 1" | LC_ALL=C sort >expect &&
	test_cmp expect actual &&
	graph -n 0 --min-node 0 fan &&
	test $(grep -c -v ">" actual) = 103
'

test_expect_success 'a deep trunk does not crowd out the hot leaves' '
	printf "sample|-|-|50|n:count|$(seq -s";" 100 199);%s\n" left right | stream >deep &&
	graph -n 10 deep &&
	test $(grep -c -v ">" actual) = 10 &&
	grep -x "left 50 50" actual &&
	grep -x "right 50 50" actual
'

test_expect_success 'a loss is drawn as a gain is' '
	printf "sample|-|-|%s|cpu:ns|%s\n" 50 "main;up" -50 "main;down" | stream >signed &&
	graph signed &&
	grep -x "down -50 -50" actual &&
	grep -F "up\\n+50 ns (50.0%)" graph.dot
'

test_expect_success 'names stay text in the labels and tooltips that Graphviz draws' '
	prof-emit-dot "$DATA/reports/names.prof" >names.dot &&
	dot -Tsvg names.dot >names.svg 2>stderr &&
	test_must_be_empty stderr &&
	python3 - <<-\EOF &&
	import xml.etree.ElementTree as tree
	links = tree.parse("names.svg").findall(".//{*}a")
	open("labels", "w").writelines(sorted(a.find("{*}text").text + "\n" for a in links))
	open("tooltips", "w").writelines(sorted(a.get("{http://www.w3.org/1999/xlink}title") + "\n" for a in links))
	EOF
	test_cmp "$DATA/reports/names.txt" labels &&
	test_cmp "$DATA/reports/names.txt" tooltips
'

test_expect_success 'empty input is an empty graph' '
	graph "$NO_RECORDS" &&
	grep ^digraph graph.dot &&
	test_must_be_empty actual
'

test_expect_success SHARED 'nodes of real callgrind files hold the figures of prof-topcall' '
	file=$CORPUS/callgrind/valgrind-3.5-instr-jumps.out.gz &&
	prof-emit-dot -n 0 --min-node 0 "$file" >real.dot &&
	gvpr "N { print(\$.self, \"\t\", \$.total) }" real.dot | sort >actual &&
	prof-topcall -n 0 --format tsv "$file" | sed 1d | cut -f1,2 | sort >expect &&
	test_line_count -gt 100 expect &&
	test_cmp expect actual &&
	prof-decode "$file" | prof-emit-dot -n 0 --min-node 0 >piped.dot &&
	test_cmp real.dot piped.dot
'

test_done
