#!/bin/sh
test_description='a part of the input never passes for all of it'
. "$(dirname "$0")/lib.sh"

# Far more than a pipe holds.
awk 'BEGIN { for (i = 0; i < 300000; i++) printf "main;f%d 1\n", i }' >big.folded
prof-decode big.folded >big.prof

# ended_by SIGNAL COMMAND...: its output, if it gets the signal while the pipe is full.
ended_by() {
	python3 - "$@" <<-\EOF
	import signal, subprocess, sys, time
	sent = signal.Signals["SIG" + sys.argv[1]]
	def reset():
	    for each in signal.SIGINT, signal.SIGHUP, signal.SIGTERM: signal.signal(each, signal.SIG_DFL)
	producer = subprocess.Popen(sys.argv[2:], stdout=subprocess.PIPE, preexec_fn=reset)
	start = producer.stdout.read(1000)
	time.sleep(0.3)
	producer.send_signal(sent)
	assert producer.wait(timeout=60) == -sent
	sys.stdout.buffer.write(start + producer.stdout.read())
	EOF
}

for signal in TERM INT HUP; do
	test_expect_success "a producer that SIG$signal ends fails the report" "
		ended_by $signal prof-decode big.folded >part &&
		grep -a '^error.*prof-decode.*ended by SIG$signal\$' part &&
		fails_with '' prof-topcall <part >report &&
		test_must_be_empty report
	"
done
test_expect_success 'so does an emitter' '
	ended_by TERM prof-emit-folded big.folded >part &&
	fails_with "does not end in a count" prof-topcall <part
'
test_expect_success 'a producer that waits for its input tells of the signal too' '
	mkfifo idle && exec 8<>idle &&
	head -n 5 big.prof >&8 &&
	{ timeout 1 prof-filter --hide x <idle | cat >part; } && exec 8>&- &&
	fails_with "prof-filter failed: it was ended by SIGTERM" prof-topcall part
'
test_expect_success 'a producer that is killed gives a warning, and fails --strict' '
	ended_by KILL prof-decode big.folded >killed &&
	sed "\$d" killed >part &&
	prof-topcall <part >report 2>err &&
	grep "warning: standard input: a part of the stream is missing" err &&
	fails_with "is missing.*--strict" prof-topcall --strict <part
'
test_expect_success 'the warning goes through grep and filters, and counts each cut input' '
	grep -v f7 part | prof-filter --hide main 2>/dev/null >filtered &&
	fails_with "is missing" prof-topcall --strict filtered &&
	cat part big.prof part >joined &&
	for jobs in 1 4; do
		fails_with "is missing.* (2 times)" prof-topcall -j $jobs --strict joined || return 1
	done
'
while read -r tool; do
	test_expect_success "a whole stream is silent behind $tool" '
		cat big.prof big.prof | eval "$tool" >edited &&
		prof-topcall --strict edited >report 2>err &&
		test_must_be_empty err && grep f77 edited >/dev/null
	'
done <<'EOF'
cat
grep f77
grep -v f1
grep -v '^#'
grep -e stream -e f77
grep -e bound -e f77
awk 'NR == 1 || /f77/'
sed 1d
sort -s -k2,2n
EOF

test_expect_success 'input of no bytes is an error, and the old output stays' '
	echo old >good &&
	prof-decode nosuch 2>/dev/null | awk "/^sample/" |
		fails_with "standard input: byte 0: nothing came" prof-emit-callgrind -o good &&
	test "$(cat good)" = old &&
	echo | fails_with "nothing came" prof-topcall &&
	: | gzip | fails_with "nothing came" prof-topcall &&
	fails_with "nothing came" prof-topcall big.folded /dev/null
'
test_expect_success 'an input of which nothing would count is an error that names it' '
	for report in prof-topcall prof-emit-flame prof-emit-folded prof-emit-dot; do
		fails_with "app.folded: no metric .cpu. in .*/app.folded (folded), which has: samples$" \
			$report "$DATA/examples/cpu.pb.gz" "$DATA/examples/app.folded" || return 1
	done &&
	prof-decode "$DATA/examples/cpu.pb.gz" "$DATA/examples/app.folded" big.folded >three &&
	fails_with "no metric .cpu. in .*/app.folded (folded), which has: samples$" prof-topcall <three &&
	fails_with "app.folded: no metric .cpu. in the input, which has: samples$" \
		prof-topcall --metric cpu "$DATA/examples/app.folded" "$DATA/examples/cpu.pb.gz" &&
	prof-topcall --strict --metric samples three
'
test_expect_success 'only cost that is left out is noted' '
	for report in prof-topcall prof-emit-flame prof-emit-folded prof-emit-dot; do
		$report "$DATA/examples/heap.pb.gz" >report 2>err && test_must_be_empty err || return 1
	done &&
	printf "%s\n" "sample|-|-|1|a:count|f" "sample|-|-|2|b:count|g" | stream >mixed &&
	prof-emit-folded mixed 2>err &&
	grep "only the metric a is counted; --metric chooses another: b" err
'
test_expect_success SHARED 'the default metric is one that has cost' '
	prof-topcall --format tsv "$CASES/faults/first-metric-zero.callgrind" >direct 2>err &&
	grep "^200000${TAB}200000${TAB}.*leak$" direct &&
	grep "the metric RB has no cost, so DB is counted" err &&
	prof-decode "$CASES/faults/first-metric-zero.callgrind" | prof-topcall --format tsv >piped &&
	test_cmp direct piped
'
test_expect_success 'one in the same unit comes first, and late cost keeps the first' '
	yes "sample|-|-|0|inuse:bytes|f|+objects:count=1;+allocated:bytes=8" | head -n 100000 |
		stream >heap &&
	test "$(prof-emit-folded heap)" = "f 800000" &&
	prof-emit-folded --metric inuse heap >none && test_must_be_empty none &&
	echo "sample|-|-|5|inuse:bytes|g" | stream >>heap &&
	test "$(prof-emit-folded heap 2>err)" = "g 5" && test_must_be_empty err
'
test_done
