#!/bin/sh
test_description='prof-emit-otf2 makes an archive of other formats'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-otf2.sh"

# keeps_totals FILE: the archive is sound, and ranks as the file does.
keeps_totals() {
	rm -rf out && prof-emit-otf2 -o out "$1" && is_sound out &&
		prof-topcall -n 0 --format tsv "$1" >expect &&
		prof-topcall -n 0 --format tsv out >actual &&
		test_line_count -gt 1 expect && test_cmp expect actual
}

test_expect_success 'spans, counters and attrs become events and definitions' '
	stream >in <<-EOF &&
	meta|-|7//|-|-|process|name=server
	enter|-5|7/8/worker|-|-|load|+cpu:ns=10;cat=io;size:=3;args:={"a":1}|io.c,12
	enter|0|web/x/|-|-|paint
	mark|20|7/8/worker|2.5|heap:MiB|memory
	leave|30|web/x/|-|-|paint
	leave|40|7/8/worker|-|-|load|+cpu:ns=35;cat=io;size:=3;args:={"a":1};end.ok:=1|io.c,12
	EOF
	prof-emit-otf2 --strict -o first in && is_sound first &&
	grep "^LOCATION_GROUP 0 Name: \"server\"" sound.txt &&
	grep "^LOCATION_PROPERTY.*\"worker\".*\"tid\".*Value: \"8\"" sound.txt &&
	grep "^REGION 0 Name: \"load\".*File: \"io.c\".*Begin: 12" sound.txt &&
	grep "^ENTER 0 1 Region: \"load\"" sound.txt && grep "^LEAVE 1 36 Region: \"paint\"" sound.txt &&
	grep "(\"size\" <1>; INT64; 3), (\"args\" <2>; STRING; \"{\"a\":1}\"" sound.txt &&
	grep "ATTRIBUTES: (\"ok\" <[0-9]>; INT64; 1)$" sound.txt &&
	grep "^METRIC 0 26 .*\"heap\" <1>; DOUBLE; 2.5" sound.txt &&
	prof-topcall --format tsv --metric cpu first >top && grep "^25${TAB}25${TAB}1${TAB}load" top
'
test_expect_success 'samples keep their stacks and weights, and are put in order' '
	stream >in <<-EOF &&
	sample|100|1/1/a|7|cycles:count|main;f;g|+samples:count=1|m.c,1;m.c,5;m.c,9
	sample|200|1/1/a|7|cycles:count|main;f;g|+samples:count=1|m.c,1;m.c,5;m.c,10
	sample|300|1/1/a|0.5|cycles:count|main;h;g|+samples:count=1|m.c,1;m.c,7;m.c,9
	sample|250|1/1/a|9|cycles:count|main|+samples:count=1|m.c,1
	EOF
	keeps_totals in && grep "Global Offset: 100, Length: 200" sound.txt &&
	sed -n "s/^CALLING_CONTEXT_SAMPLE 0 \([0-9]*\).*\"\(.*@.*\)\" <.*Distance: \(.\).*/\1 \2 \3/p" \
		sound.txt >actual &&
	printf "%s\n" "100 g@m.c:9 4" "200 g@m.c:10 1" "250 main@m.c:1 1" "300 g@m.c:9 3" >expect &&
	test_cmp expect actual
'
test_expect_success 'a Chrome counter becomes a metric for each series' '
	cat >in.json <<-\EOF &&
	[{"ph":"C","name":"heap","pid":1,"tid":1,"ts":1,"args":{"used":3,"free":"0.25"}},
	 {"ph":"C","name":"heap","pid":1,"tid":1,"ts":2,"args":{"used":"much"}}]
	EOF
	prof-emit-otf2 -o counters in.json && is_sound counters &&
	grep "^METRIC 0 1000 .*\"heap: used\" <0>; DOUBLE; 3)" sound.txt &&
	grep "^METRIC 0 1000 .*\"heap: free\" <1>; DOUBLE; 0.25)" sound.txt &&
	grep "^PARAMETER_STRING 0 2000 .*\"heap\"" sound.txt
'
test_expect_success 'what OTF2 cannot hold is said once, and fails --strict' '
	stream >in <<-EOF &&
	mark|1.5|1/1/a|-|-|ready|k=1;k=2;peer=0/0
	sample|2|1/1/a|64|alloc:bytes|main|+objects:count=2|,,libc.so,0x10
	EOF
	prof-emit-otf2 -o lossy in 2>err && is_sound lossy && test_line_count = 3 err &&
	grep "^PARAMETER_STRING.*\"mark\".*\"ready\"" sound.txt &&
	fails_with "dropped an attr" prof-emit-otf2 --strict -o strict in && test ! -e strict
'
test_expect_success 'marks, fractions of a nanosecond and addresses are no cause for a warning' '
	stream >in <<-EOF &&
	mark|1.5|1/1/a|-|-|ready
	sample|2|1/1/a|64|cycles:count|main|-|,,libc.so,0x10
	EOF
	prof-emit-otf2 --strict -o quiet in 2>err && is_sound quiet && test_must_be_empty err
'
test_expect_success SHARED 'the time of spans that a filter took out is no sample' '
	source=$CORPUS/otf2/mpi-ping-pong &&
	for option in "--hide=int main" --show=MPI_Send --min-duration=1h; do
		prof-filter "$option" "$source" >in && grep -q ^sample in &&
		prof-otf2-rewrite --strict -f -o rewritten "$source" - <in && is_sound rewritten &&
		! grep -e ^CALLING_CONTEXT -e ^INTERRUPT_GENERATOR sound.txt &&
		test "$(grep -c "^ENTER " sound.txt)" = "$(grep -c ^enter in)" &&
		prof-emit-otf2 -f -o emitted in && is_sound emitted &&
		! grep -e ^CALLING_CONTEXT -e ^INTERRUPT_GENERATOR sound.txt || return 1
	done
'
test_expect_success 'but a sample that has lost its frames still is one' '
	printf "sample|%s|1/1/a|5|%s|f|%s\n" 1 cpu:ns - 9 time:ns +samples:count=1 | stream >in &&
	prof-filter --hide f in | prof-emit-otf2 -o bare && is_sound bare &&
	test "$(grep -c ^CALLING_CONTEXT_SAMPLE sound.txt)" = 2
'
test_expect_success 'records without a time, and spans out of order, are refused' '
	echo "main;f 3" >untimed &&
	fails_with "untimed:1: .*this sample has no time" prof-emit-otf2 -o no untimed &&
	printf "enter|5|1/1/|-|-|a\nleave|4|1/1/|-|-|a\n" | stream >backwards &&
	fails_with "backwards:2: time runs backwards" prof-emit-otf2 -o no backwards && test ! -e no
'
test_expect_success 'more than a chunk of events may happen at time 0' '
	yes "sample|0|1/1/a|1|cycles:count|main" | head -n 150000 | stream >in &&
	prof-emit-otf2 -o instant in &&
	test "$(otf2-print instant/traces.otf2 | grep -c ^CALLING_CONTEXT_SAMPLE)" = 150000
'
test_expect_success 'a text may be as long as the largest chunk' '
	perl -e "print qq(enter\t1\t1/1/\t-\t-\tf\ttext=), q(x) x (1 << 23), qq(\n)" >in &&
	prof-emit-otf2 -o long in && is_sound long &&
	sed "s,1/1/,0/0/," in >renumbered &&
	fails_with "8388608 bytes is too long" prof-otf2-rewrite -o no "$EXAMPLE" renumbered
'
test_expect_success 'an empty stream makes an archive that opens' '
	prof-emit-otf2 -o empty <"$NO_RECORDS" && otf2-print -Werror empty/traces.otf2 &&
	prof-decode empty >decoded && grep -q "name=otf2" decoded
'
test_expect_success 'direct and piped make the same archive' '
	prof-emit-otf2 -o direct "$DATA/examples/trace.json" &&
	prof-decode "$DATA/examples/trace.json" | prof-emit-otf2 -j1 -o piped &&
	diff -r -x traces.otf2 direct piped
'
for file in chrome/bazel.json.gz chrome/clang14-time-trace.json chrome/kineto-cuda-alexnet.json.gz \
	chrome/viztracer.json perf-script/android-simpleperf.txt.gz perf-script/java-page-faults.txt \
	otf2/mpi-openmp-cuda; do
	test_expect_success SHARED "$file keeps its totals" 'keeps_totals "$CORPUS/$file"'
done

test_done
