#!/bin/sh
test_description='an output never replaces an input, and is what its name says'
. "$(dirname "$0")/lib.sh"

cp "$DATA/examples/trace.json" trace && cp trace kept && ln trace hard && ln -s trace soft

for main in "$ROOT"/cmd/*.c; do
	program=$(basename "$main" .c)
	case $program in
	prof-split | *otf2*) continue ;; # their own tests have these
	prof-diff) words='kept' ;;
	prof-gate) words='--base kept --new' ;;
	prof-cut) words='--for 1s' ;;
	prof-shift) words='--to-zero' ;;
	prof-rename) words='--simplify' ;;
	*) words= ;;
	esac
	test_expect_success "$program spares its input" '
		for name in trace ./hard soft; do
			fails_with "is both an input and the output" $program $words trace -o $name || return 1
		done &&
		fails_with "is both an input and the output" $program $words - -o trace <trace &&
		fails_with "is both an input and the output" $program $words trace >>hard &&
		fails_with "is both an input and the output" $program $words trace -o /dev/stdout >>hard &&
		cmp kept trace
	'
done
test_expect_success 'nothing is appended before the refusal' '
	fails_with "trace: is both" prof-decode kept trace >>trace &&
	cmp kept trace
'
test_expect_success 'a merge does not take in its last result' '
	mkdir runs && echo "a 1" >runs/1.folded && echo "a 2" >runs/2.folded &&
	prof-merge -o runs/all.folded runs/*.folded &&
	fails_with "all.folded: is both" prof-merge -o runs/all.folded runs/*.folded &&
	ls runs/* >list &&
	fails_with "all.folded: is both" prof-merge -o runs/all.folded --files-from list &&
	fails_with "list: is both" prof-merge -o list --files-from list &&
	test "$(cat runs/all.folded)" = "a 3"
'
test_expect_success '.zst is zstd, for any size' '
	awk "BEGIN { for (i = 0; i < 200000; i++) print \"f\" rand() \" 1\" }" >large &&
	for input in trace large; do
		prof-decode $input >expect && prof-decode $input -o out.zst &&
		zstd -t out.zst && zstd -dc out.zst | cmp - expect || return 1
	done &&
	prof-emit-pprof trace | gzip -dc >expect && prof-emit-pprof trace -o out.pb.zst &&
	zstd -t out.pb.zst && zstd -dc out.pb.zst | cmp - expect
'
while read -r name emitter; do
	test_expect_success "records that go to $name are written by $emitter" '
		prof-decode trace | $emitter | gzip -dcf >expect && test -s expect &&
		prof-decode trace -o $name && gzip -dcf $name | cmp - expect
	'
done <<'EOF'
x.json prof-emit-chrome
x.json.gz prof-emit-chrome
x.pftrace prof-emit-perfetto
x.perfetto-trace.gz prof-emit-perfetto
x.pb.gz prof-emit-pprof
x.folded prof-emit-folded
callgrind.out.7 prof-emit-callgrind
x.prof prof-decode
x.tsv prof-decode
EOF
test_expect_success 'so are those of every filter' '
	for command in prof-calls prof-flatten prof-symbolize "prof-cut --for 1s" "prof-filter --hide wait" \
		"prof-rename --simplify" prof-merge; do
		$command trace | prof-emit-folded >expect && test -s expect &&
		$command trace -o filtered.folded && test_cmp expect filtered.folded || return 1
	done
'
test_expect_success 'a report takes its format from the name, unless told' '
	for pair in tsv:tsv csv:csv json:json yml:yaml md:markdown txt:text; do
		prof-topcall --format ${pair#*:} trace >expect &&
		prof-topcall trace -o top.${pair%:*} && test_cmp expect top.${pair%:*} || return 1
	done &&
	prof-topcall --format text trace -o top.json && test_cmp top.txt top.json
'
while read -r program name; do
	test_expect_success "$program does not write $name" '
		test_expect_code 2 $program trace -o $name 2>err &&
		grep "$name: the name says" err && test ! -e $name
	'
done <<'EOF'
prof-emit-dot no.svg
prof-emit-flame no.png
prof-emit-folded no.pb.gz
prof-decode no.xz
prof-decode no.csv
prof-topcall perf.data
EOF
test_expect_success 'pieces of an earlier split are not left among the new ones' '
	prof-split --by thread -o parts/ trace >first && test_line_count -gt 1 first &&
	prof-split --by thread -o parts/ trace >second && test_cmp first second &&
	fails_with "is left from an earlier split" prof-split --every 1h -o parts/ trace &&
	ls parts/* >listed && test_cmp first listed
'
test_done
