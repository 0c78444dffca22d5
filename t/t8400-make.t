#!/bin/sh
test_description='prof.mk builds reports and spreads a merge over a launcher'
. "$(dirname "$0")/lib.sh"
have parallel PARALLEL
unset MAKEFLAGS MAKELEVEL MFLAGS

# rebuilt ARGUMENT...: runs make, and lists in `actual` the files that it wrote.
rebuilt() {
	find . -type f -exec touch -r {} -d '-1 minute' {} \; &&
		touch -d '-30 seconds' mark &&
		make -j4 "$@" &&
		find prof-report -type f -newer mark ! -path '*/.settings/*' | sed 's|^prof-report/||' |
		LC_ALL=C sort | tr '\n' ' ' >actual &&
		cat actual
}

test_expect_success 'make report gives tables, flame graphs, diffs and an index' '
	mkdir runs && cp "$DATA"/examples/runs/* runs &&
	cat >Makefile <<-EOF &&
	include $ROOT/lib/prof.mk
	PROFILES = runs/new-1.folded runs/new-2.folded
	PROF_BASELINE = runs/base-1.folded
	EOF
	make -j4 report &&
	prof-topcall runs/new-2.folded >expect &&
	test_cmp expect prof-report/runs/new-2.folded.top.txt &&
	prof-diff -n 0 --format tsv runs/base-1.folded runs/new-2.folded >expect &&
	test_cmp expect prof-report/runs/new-2.folded.diff.tsv &&
	sed -n "s/.*\(href\|src\)=\"\(runs[^\"]*\)\".*/\2/p" prof-report/index.html | sort -u >links &&
	test_line_count = 12 links &&
	(cd prof-report && xargs ls <../links)
'

test_expect_success 'only what changed is rebuilt' '
	rebuilt report && test_must_be_empty actual && make -q report &&
	rebuilt -W runs/new-1.folded report &&
	test "$(sed "s|runs/new-1.folded.||g" actual)" = "index.html diff.svg diff.tsv diff.txt flame.svg top.tsv top.txt " &&
	rebuilt report PROF_TOP_FLAGS="-n 3" &&
	test "$(sed "s|runs/new-..folded.||g" actual)" = "index.html top.tsv top.txt top.tsv top.txt " &&
	make report &&
	rebuilt report PROF_BASELINE=runs/base-2.folded &&
	test "$(sed "s|runs/new-..folded.||g" actual)" = "index.html diff.svg diff.tsv diff.txt diff.svg diff.tsv diff.txt " &&
	rebuilt report PROF_BASELINE=runs/base-2.folded PROFILES=runs/new-1.folded &&
	test "$(cat actual)" = "index.html "
'

test_expect_success 'each profile can have its own baseline' '
	mkdir old && cp runs/base-3.folded old/new-1.folded && cp runs/base-4.folded old/new-2.folded &&
	make report PROF_BASELINE=old/% &&
	prof-diff runs/base-4.folded runs/new-2.folded >expect &&
	test_cmp expect prof-report/runs/new-2.folded.diff.txt
'

test_expect_success 'every output has a pattern rule, beside the profile too' '
	cp "$DATA/examples/trace.json" . &&
	for suffix in top.txt top.md top.tsv top.csv top.json flame.svg chart.svg graph.dot graph.svg \
		stacks.folded pprof.pb.gz callgrind.out chrome.json perfetto.pftrace \
		diff.txt diff.md diff.tsv diff.csv diff.json diff.svg
	do
		make trace.json.$suffix prof-report/trace.json.$suffix PROF_BASELINE=trace.json &&
		test -s trace.json.$suffix &&
		test_cmp trace.json.$suffix prof-report/trace.json.$suffix || return 1
	done
'

test_expect_success 'a failed step leaves no file, not even the old one' '
	cp runs/new-1.folded broken &&
	make prof-report/broken.flame.svg &&
	printf "#prof-stream 1:\nsample\t-\t-\tmany\tcpu:ns\tmain\n" >broken &&
	test_must_fail make -W broken prof-report/broken.flame.svg 2>stderr &&
	grep "broken:2: " stderr &&
	test ! -e prof-report/broken.flame.svg
'

test_expect_success 'nor does a pipe that fails on its left in a rule of the user' '
	printf "lines:\n\tprof-decode broken | wc -l >\$@\n" >>Makefile &&
	test_must_fail make lines 2>stderr &&
	grep "broken:2: " stderr &&
	test ! -e lines
'

test_expect_success 'a missing profile is named' '
	test_must_fail make report PROFILES=absent.pb.gz 2>stderr &&
	grep "absent.pb.gz.," stderr
'

test_expect_success 'profiles outside the directory are reported inside it' '
	mkdir inner && cp Makefile inner &&
	make -C inner report PROF_DIR=out/ PROF_BASELINE= PROFILES="../runs/new-1.folded /proc/self/cwd/../runs/new-2.folded" &&
	test -s inner/out/_up/runs/new-1.folded.flame.svg &&
	test -s "inner/out/_root/proc/self/cwd/_up/runs/new-2.folded.flame.svg" &&
	grep "<h2>../runs/new-1.folded</h2>" inner/out/index.html
'

test_expect_success 'names of files and functions stay text in commands and in the index' '
	odd="a&b<i>'\''\"\`c\`#é" &&
	cp "$DATA/reports/names.prof" "$odd" &&
	make report PROFILES="$odd" PROF_BASELINE="$odd" PROF_TITLE="<b>" &&
	python3 - >page <<-\EOF &&
	import html.parser, os, urllib.parse
	class Page(html.parser.HTMLParser):
	    def handle_starttag(self, tag, attributes):
	        assert tag not in ("script", "i", "b")
	        for key, value in attributes:
	            if key in ("href", "src"):
	                os.stat("prof-report/" + urllib.parse.unquote(urllib.parse.urlparse(value).path))
	    def handle_data(self, data):
	        print(data)
	Page().feed(open("prof-report/index.html").read())
	EOF
	grep -Fx "$odd" page &&
	while read -r name; do grep -qF -e "$name" page || return 1; done <"$DATA/reports/names.txt"
'

test_expect_success 'a merge equals that of one process, and joins the report' '
	cat >Makefile <<-EOF &&
	PROF_MERGE = \$(wildcard runs/*.folded)
	include $ROOT/lib/prof.mk
	EOF
	rm -r prof-report &&
	make -j4 report &&
	prof-merge -o expect.gz runs/*.folded &&
	cmp expect.gz prof-report/merged.prof.gz &&
	prof-topcall runs/*.folded >expect &&
	test_cmp expect prof-report/_merged.top.txt
'

test_expect_success 'a launcher is put before each job, and only changed inputs are reduced again' '
	cat >launch <<-\EOF &&
	#!/bin/sh
	echo "$*" >>launched && exec "$@"
	EOF
	chmod +x launch &&
	rm -r prof-report &&
	make -j4 merge PROF_LAUNCHER=./launch &&
	test_line_count = 10 launched &&
	cmp expect.gz prof-report/merged.prof.gz &&
	rebuilt -W runs/new-3.folded merge PROF_LAUNCHER=./launch &&
	test_line_count = 11 launched
'

test_expect_success PARALLEL 'GNU parallel gets all jobs at once' '
	rm -r prof-report &&
	make merge PROF_LAUNCHER="parallel --joblog jobs" &&
	test_line_count = 11 jobs &&
	cmp expect.gz prof-report/merged.prof.gz &&
	rebuilt -W runs/new-3.folded merge PROF_LAUNCHER="parallel --joblog jobs" &&
	test_line_count = 2 jobs &&
	rm prof-report/parts/whole/runs/new-1.folded.prof.gz &&
	make merge PROF_LAUNCHER=parallel &&
	cmp expect.gz prof-report/merged.prof.gz
'

test_expect_success PARALLEL 'a failed job fails the merge' '
	rm -r prof-report &&
	test_must_fail make merge PROF_LAUNCHER=parallel PROF_MERGE="runs/new-1.folded broken" 2>stderr &&
	grep "broken:2: " stderr &&
	test ! -e prof-report/merged.prof.gz
'

test_expect_success SHARED,PARALLEL 'shards of an OTF2 archive add up to the whole' '
	set -- "$CORPUS"/otf2/mpi-openmp-cuda/*.otf2 runs/new-1.folded &&
	make merge PROF_LAUNCHER="parallel --joblog jobs" PROF_SHARDS=3 PROF_MERGE_FLAGS="--keep thread" PROF_MERGE="$*" &&
	test_line_count = 5 jobs &&
	prof-merge --keep thread -o expect.gz "$@" &&
	cmp expect.gz prof-report/merged.prof.gz
'

test_expect_success 'an archive that is recorded again in its directory counts as changed' '
	cp -R "$DATA/examples/mpi" . &&
	set -- report PROFILES=mpi PROF_MERGE=mpi PROF_OUTPUTS=top.txt &&
	rm -r prof-report &&
	touch -d "-1 hour" mpi &&
	make "$@" &&
	rebuilt -W mpi/traces.otf2 "$@" &&
	grep "merged.prof.gz mpi.top.txt" actual
'

test_expect_success 'the differential flame graph follows --new-metric' '
	echo "sample|-|-|1|old:ns|a" | stream >before &&
	echo "sample|-|-|2|new:ns|a" | stream >after &&
	make report PROF_MERGE= PROFILES=after PROF_BASELINE=before PROF_DIFF_FLAGS="-n 3 --new-metric  new" &&
	grep "1 ns → 2 ns" prof-report/after.diff.svg
'

test_expect_success 'a profile whose name starts with a dash is no option' '
	mkdir dash && echo "main;f 3" >dash/-x && echo "main;f 2" >dash/-y &&
	printf "%s\n" "include $ROOT/lib/prof.mk" "PROFILES = -x" "PROF_BASELINE = -y" >dash/Makefile &&
	make -C dash -- report merge -x.top.txt &&
	prof-diff dash/-y dash/-x >expect && test_cmp expect dash/prof-report/-x.diff.txt &&
	prof-topcall dash/-x >expect && test_cmp expect dash/-x.top.txt &&
	prof-topcall dash/prof-report/merged.prof.gz >actual && test_cmp expect actual
'

# project DIRECTORY LINE...: enters a new directory whose Makefile has these lines.
project() {
	mkdir "$1" && cd "$1" && shift && printf '%s\n' "include $ROOT/lib/prof.mk" "$@" >Makefile
}

test_expect_success 'a recording that is named like an output is never made again' '(
	project named "PROFILES = log.callgrind.out" &&
	for stem in app log other; do
		cp "$DATA/examples/callgrind.out" $stem.callgrind.out && touch -d "-1 hour" $stem.callgrind.out &&
		printf "\177ELF\0\1" >$stem || return 1
	done &&
	chmod +x app &&
	make report app.callgrind.out.top.txt &&
	grep "Total Ir" prof-report/log.callgrind.out.top.txt &&
	grep "Total Ir" app.callgrind.out.top.txt &&
	test_must_fail make other.callgrind.out.top.txt &&
	for stem in app log other; do cmp "$DATA/examples/callgrind.out" $stem.callgrind.out || return 1; done
)'

test_expect_success 'a conversion beside its profile follows it' '(
	project beside &&
	echo "f 1" >p && make p.stacks.folded && echo "f 2" >p && make -W p p.stacks.folded &&
	test_cmp p p.stacks.folded
)'

test_expect_success 'a failure leaves no old index, merge or picture' '(
	project stale "PROFILES = p" "PROF_MERGE = q" "PROF_OUTPUTS = top.txt graph.dot graph.svg" &&
	echo "f 1" | tee p >q && make report && grep "Total samples: 1" prof-report/index.html &&
	cp ../broken p && test_must_fail make -k -W p report &&
	test ! -e prof-report/index.html && test ! -e prof-report/p.graph.svg &&
	cp q p && make report &&
	cp ../broken q && test_must_fail make -W q report &&
	test ! -e prof-report/index.html && test ! -e prof-report/merged.prof.gz
)'

test_expect_success 'a launcher that returns before its job has run fails the merge' '(
	project queued "PROF_MERGE = q" &&
	echo "f 1" >q && make merge && echo "f 2" >q &&
	test_must_fail make -W q merge PROF_LAUNCHER=true 2>stderr &&
	grep "q.prof.gz: " stderr &&
	test ! -e prof-report/merged.prof.gz
)'

test_expect_success 'a merge does not take in its own result' '(
	project again "PROF_MERGE = q \$(wildcard */*.gz)" &&
	echo "f 1" >q && make merge && cp prof-report/merged.prof.gz first &&
	test_must_fail make merge 2>stderr &&
	grep "merged into itself" stderr &&
	cmp first prof-report/merged.prof.gz
)'

test_expect_success 'make gate leaves a verdict in every form, and only then fails' '
	mkdir gated && cd gated && cp -R "$DATA/examples/runs" . &&
	cat >Makefile <<-EOF &&
	include $ROOT/lib/prof.mk
	PROF_GATE_BASE = \$(wildcard runs/base-*.folded)
	PROF_GATE_NEW = \$(wildcard runs/new-*.folded)
	EOF
	test_expect_code 2 make -s gate >said && grep "^REGRESSION" said &&
	test "$(cat prof-report/gate/status)" = 3 &&
	grep "^| name | verdict |" prof-report/gate/comment.md &&
	xmllint --noout prof-report/gate/junit.xml prof-report/gate/diff.svg &&
	grep -m 1 "<h2" prof-report/index.html | grep REGRESSION && grep "Largest changes" prof-report/index.html &&
	make -q report
'
test_expect_success 'a name stays text in its table of changes' '
	printf "%s\n" "s/target/<b>a | b\\\\*/" >odd.sed &&
	test_expect_code 2 make -s gate PROF_THROUGH="sed -f odd.sed" >said &&
	grep -F "<tr><td>&lt;b&gt;a &#124; b&#92;*<td>536.4<td>640<td>" prof-report/index.html
'
test_expect_success 'it follows its variables, and a failure leaves no verdict' '
	make -s gate PROF_GATE_NEW="\$(PROF_GATE_BASE)" PROF_THROUGH="grep -v nothing | cat" >said &&
	grep "^PASS" said && grep "^PASS" prof-report/gate/comment.md && grep "no change" prof-report/gate/changes.md &&
	test_expect_code 2 make -s gate PROF_THROUGH=false &&
	test ! -e prof-report/gate/comment.md && test ! -e prof-report/index.html && cd ..
'
test_done
