#!/bin/sh
test_description='inputs, processes and threads stay apart, and attrs are reached by their paths'
. "$(dirname "$0")/lib.sh"

# span NAME PID TID START DURATION [MEMBERS]
span() {
	printf '{"ph":"X","name":"%s","pid":%s,"tid":%s,"ts":%s,"dur":%s%s}' "$1" "$2" "$3" "$4" "$5" "${6:+,$6}"
}

# rows_are FIELDS 'COMMAND' FILE...: standard input has the TSV rows, given the files and piped.
rows_are() {
	fields=$1 command=$2 && shift 2 && cat >expect &&
		$command --format tsv "$@" >table && sed 1d table | cut -f "$fields" | tr "\t" "|" >actual &&
		test_cmp expect actual &&
		prof-decode "$@" >piped && $command --format tsv <piped >piped.table &&
		test_cmp table piped.table
}

# timed PID TID NAME NS: a line of a stream.
timed() {
	printf 'sample\t1\t%s/%s/%s\t%s\tcpu:ns\twork\n' "$1" "$2" "$3" "$4"
}

echo "[$(span step 1 1 0 100),$(span gemm 0 7 10 50)]" >a.json
echo "[$(span step 2 1 0 100),$(span gemm 0 7 10 80)]" >b.json
echo "{\"distributedInfo\":{\"rank\":4},\"traceEvents\":$(cat a.json)}" >early.json
echo "{\"traceEvents\":$(cat b.json),\"distributedInfo\":{\"world_size\":8,\"rank\":5}}" >late.json
echo "[$(span Source 1 1 0 100 '"args":{"detail":"a.h"}'),
	$(span Parse 1 1 5 80),
	$(span Source 1 1 10 50 '"args":{"n":[1,2],"detail":"b;\"c.h"}'),
	$(span Source 1 1 20 10 '"args":{"detail":"a.h","x.y":{"z":3}}')]" >nested.json

test_expect_success 'an input is called by its file, as it was typed' '
	printf "%s\n" "180000|./b.json" "150000|a.json" |
		rows_are 1,4 "prof-topcall --by input" a.json ./b.json &&
	prof-decode a.json >one && ! grep -e @input -e "$PWD" one &&
	printf "%s\n" "150000|a.json" "150000|a.json (2)" |
		rows_are 1,4 "prof-topcall --by input" a.json a.json
'
test_expect_success 'or by its rank, wherever that stands' '
	printf "%s\n" "180000|rank 5" "150000|rank 4" >ranks &&
	rows_are 1,4 "prof-topcall --by input" early.json late.json <ranks &&
	prof-decode --file-order early.json late.json >ordered &&
	rows_are 1,4 "prof-topcall --by input" ordered <ranks &&
	prof-decode early.json late.json | grep gemm >found &&
	printf "%s\n" "80000|rank 5" "50000|rank 4" | rows_are 1,4 "prof-topcall --by input" found
'
test_expect_success 'inputs last through cat, grep, sort, filters and merges' '
	prof-decode a.json >a.prof && prof-decode b.json >b.prof && cat a.prof b.prof >joined &&
	prof-decode a.json b.json >both && grep -v "^[#m]" both | sort -s -k2,2n >sorted &&
	prof-filter --min-duration 1us a.prof b.prof | grep -v "^[#m]" >filtered &&
	prof-merge --keep input a.json b.json >summed && prof-merge --timeline a.json b.json >timeline &&
	for stream in joined sorted filtered summed timeline; do
		printf "%s\n" "180000|b.json" "150000|a.json" |
			rows_are 1,4 "prof-topcall --strict --by input" $stream || return 1
	done
'
test_expect_success 'a plain sum keeps no input, and takes none for a label' '
	echo "f 1" >x.folded && echo "f 2" >y.folded &&
	prof-decode x.folded y.folded >two && prof-merge two >sum && ! grep input sum &&
	test "$(grep ^sample sum | cut -f4)" = 3 &&
	prof-emit-pprof two >out.pb.gz && prof-decode <out.pb.gz >back && ! grep input back
'
test_expect_success 'streams that name no input go by their files, or are numbered' '
	sed "/^meta/d" a.prof >old-a && sed "/^meta/d" b.prof >old-b && cat old-a old-b >old &&
	printf "%s\n" "180000|old-b" "150000|old-a" | rows_are 1,4 "prof-topcall --by input" old-a old-b &&
	printf "%s\n" "180000|input 2" "150000|input 1" | rows_are 1,4 "prof-topcall --by input" old
'
test_expect_success 'equal ids in two inputs are two threads' '
	printf "%s\n" "100000|1/1/" "100000|2/1/" "80000|0/7/ (b.json)" "50000|0/7/ (a.json)" |
		rows_are 1,4 "prof-topcall --by thread" a.json b.json &&
	printf "%s\n" "100000|1 (a.json)" "100000|2 (b.json)" "80000|0 (b.json)" "50000|0 (a.json)" |
		rows_are 1,4 "prof-topcall --by process" a.json b.json &&
	prof-stat a.json b.json >stat && grep "^threads *4 in 4 processes" stat &&
	prof-emit-otf2 -o archive a.json b.json && prof-stat archive >stat && grep "^threads *4 " stat
'
test_expect_success 'also in a Chrome trace, whose processes say whose they are' '
	prof-emit-chrome a.json b.json >out.json && prof-stat out.json >stat && grep "^threads *4 " stat &&
	prof-merge --timeline early.json late.json >timeline &&
	grep "process.*name=(rank 4)" timeline && grep "process.*name=(rank 5, pid 0)" timeline
'
test_expect_success 'the pieces of a split are their input again' '
	for how in "--every 30us" "--by thread" "--max-size 900"; do
		rm -rf pieces && prof-split $how -o pieces/ a.json b.json >list && test "$(wc -l <list)" -gt 1 &&
		printf "%s\n" "180000|b.json" "150000|a.json" |
			rows_are 1,4 "prof-topcall --by input" pieces/* &&
		prof-stat pieces/* >stat && grep "^threads *4 " stat || return 1
	done
'
test_expect_success 'so are pieces in Chrome format, and the shards of an archive' '
	prof-split --every 30us -o part.json early.json >list &&
	echo "150000|rank 4" | rows_are 1,4 "prof-topcall --by input" part-*.json &&
	for k in 1 2; do prof-decode --shard $k/2 "$DATA/examples/mpi" >shard$k || return 1; done &&
	prof-topcall --imbalance "$DATA/examples/mpi" >expect && grep max_process expect &&
	prof-topcall --imbalance shard1 shard2 >actual && test_cmp expect actual
'
test_expect_success '--imbalance compares inputs, else processes, else threads' '
	printf "%s\n" "step|100000|100000|100000|a.json" "gemm|50000|65000|80000|b.json" |
		rows_are 4- "prof-topcall --imbalance" a.json b.json &&
	{ timed 1 1 app 3 && timed 1 2 app 3 && timed 5 5 db 4; } >processes &&
	echo "work|4|5|6|1/app" | rows_are 4- "prof-topcall --imbalance" processes &&
	{ timed 1 1 app 3 && timed 1 2 io 5; } >threads &&
	echo "work|3|4|5|1/2/io" | rows_are 4- "prof-topcall --imbalance" threads &&
	echo "f|1|1.5|2|y.folded" | rows_are 4- "prof-topcall --imbalance" x.folded y.folded
'
test_expect_success SHARED 'ranks are compared, not their helper threads and devices' '
	printf "%s\n" "gemm|50000|80000" >expect &&
	prof-topcall --imbalance --format tsv "$CASES"/faults/rank-[01].json >table &&
	grep gemm table | cut -f4,5,7 | tr "\t" "|" >actual && test_cmp expect actual &&
	prof-topcall --imbalance "$CORPUS/otf2/mpi-openmp-cuda" >table &&
	grep "77.1 ms *77.1 ms *77.1 ms .*MPI_Init$" table &&
	prof-topcall --imbalance "$CORPUS/otf2/hip-power-metrics" >table && grep max_thread table
'
test_expect_success 'diff and gate match threads, processes and inputs by name' '
	{ timed 1 1 app 500 && timed 1 2 audio 100 && timed 1 3 pool 70 && timed 1 4 pool 30 &&
		timed 1 5 "" 9 && timed 1 2~1 audio 100; } >base &&
	{ timed 7 7 app 500 && timed 7 9 audio 600 && timed 7 8 pool 100 && timed 7 6 "" 9; } >new &&
	prof-diff --by thread --format tsv base new >table &&
	sed 1d table | cut -f1,2,10 | tr "\t" "|" >actual &&
	printf "%s\n" "200|600|audio" "9|9|(unnamed threads)" "500|500|app" "100|100|pool" >expect &&
	test_cmp expect actual &&
	prof-diff --by process --format tsv base new >table && grep "^809${TAB}1209.*app$" table &&
	prof-diff --by input --format tsv base new >table && test_line_count = 2 table &&
	test_expect_code 3 prof-gate --exact --by thread --base base --new new >report && grep audio report &&
	prof-decode early.json late.json >run1 && prof-decode late.json early.json >run2 &&
	prof-diff --by input --format tsv run1 run2 >table && grep "^180000${TAB}180000.*rank 5$" table
'
test_expect_success 'the total of a value includes nested spans, once' '
	printf "%s\n" "30000|100000|2|a.h" "40000|50000|1|b\\x3b\"c.h" "30000|30000|1|(none)" |
		rows_are 1- "prof-topcall --by attr:args.detail --sort total" nested.json
'
test_expect_success 'a path reaches members and elements, but a literal key wins' '
	printf "%s\n" "60000|(none)" "40000|2" | rows_are 1,4 "prof-topcall --by attr:args.n.1" nested.json &&
	printf "sample\t-\t-\t1\t-\tf\targs:={\"detail\":\"inner\"};args.detail=outer\n" >literal &&
	echo outer | rows_are 4 "prof-topcall --by attr:args.detail" literal
'
test_expect_success 'filter, merge, rename and stat take paths' '
	prof-filter --attr "args.x.y.z=^3$" nested.json >kept && test "$(grep -c ^enter kept)" = 1 &&
	prof-filter --drop-attr args.detail --drop-attr args.n.0 nested.json >cut &&
	! grep detail cut && grep -F "args:={\"n\":[2]}" cut && grep -F "args:={\"x.y\":{\"z\":3}}" cut &&
	prof-merge --keep attr:args.detail nested.json >sum && test "$(grep -c "args.detail=a.h" sum)" = 2 &&
	prof-rename --from-attr args.detail nested.json >named &&
	printf "%s\n" "100000|Source a.h" "80000|Parse" |
		rows_are 2,4 "prof-topcall --strict --sort total -n 2" named &&
	prof-stat nested.json >stat && grep "^attrs *args.detail, args.n, args.x.y.z, ph$" stat
'
test_expect_success SHARED 'the headers of clang 14 and 19 include what they include' '
	for version in 14 19; do
		prof-topcall --by attr:args.detail --sort total -n 0 --format tsv \
			"$CORPUS/chrome/clang$version-time-trace.json" >table &&
		awk -F"\t" "\$4 ~ /\\.h\$/ && \$2 > 10 * \$1" table >headers && test -s headers || return 1
	done
'
test_expect_success SHARED 'the pipeline of prof(7) sums each header and template over the traces' '
	mkdir build && ln -s "$CORPUS/chrome/clang14-time-trace.json" build/a.json &&
	ln -s a.json build/b.json &&
	sed -n "/^prof-rename --from-attr/,/head/p" "$ROOT/man/prof.7.md" >recipe &&
	sh recipe >ranking && test_line_count = 20 ranking &&
	jq -r "[.traceEvents[] | select(.name == \"Source\" or .name == \"InstantiateClass\")]
		| group_by([.name, .args.detail])[] | select(length == 1)[0]
		| \"\(.dur * 2000) \(.name) \(.args.detail)\"" build/a.json | sort >expect &&
	prof-rename --from-attr args.detail build/*.json >named &&
	prof-topcall -n 0 --format json named >table &&
	jq -r ".rows[] | \"\(.total) \(.name)\"" table | sort >actual &&
	test "$(wc -l <expect)" -gt 50 && comm -23 expect actual >missing && test_line_count = 0 missing
'

test_done
