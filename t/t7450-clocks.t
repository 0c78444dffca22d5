#!/bin/sh
test_description='base times are honoured where inputs meet'
. "$(dirname "$0")/lib.sh"

# starts_are TIME... <STREAM
starts_are() {
	awk '$1 == "enter" { print $2 }' >actual && printf '%s\n' "$@" >expect && test_cmp expect actual
}

test_expect_success 'setup: two ranks at one moment, the second with its base after its events' '
	cat >a.json <<-\EOF &&
	{"distributedInfo": {"rank": 0}, "baseTimeNanoseconds": 1700000000000000000, "traceEvents": [
	 {"ph": "X", "name": "f", "pid": 0, "tid": 7, "ts": 5000000, "dur": 100}]}
	EOF
	cat >b.json <<-\EOF
	{"distributedInfo": {"rank": 1}, "traceEvents": [
	 {"ph": "X", "name": "f", "pid": 0, "tid": 7, "ts": 1000000, "dur": 100}],
	 "baseTimeNanoseconds": 1700000004000000000}
	EOF
'

test_expect_success 'a single input keeps its times' '
	prof-merge --timeline b.json >out && starts_are 1000000000 <out
'

test_expect_success 'a merge is simultaneous, also of a stream, and a second one moves nothing' '
	prof-merge --timeline a.json b.json >merged && starts_are 5000000000 5000000000 <merged &&
	grep "process.*name=(rank 0)" merged && grep "process.*name=(rank 1, pid 0)" merged &&
	prof-decode b.json a.json | prof-merge --timeline >out && starts_are 1000000000 1000000000 <out &&
	prof-merge --timeline merged b.json >out && starts_are 5000000000 5000000000 5000000000 <out
'

test_expect_success 'lines that were sorted, and a piece of two inputs, keep their own bases' '
	prof-decode a.json b.json | sort -s -k2,2n | grep -v "^#" | prof-merge --timeline >out &&
	starts_are 5000000000 5000000000 <out &&
	prof-split --every 1s -o part a.json b.json && sed s/rank/node/g b.json >c.json &&
	prof-merge --timeline c.json part-0001 >out && starts_are 1000000000 1000000000 1000000000 <out
'

test_expect_success 'cut, split, stat and the chart see one clock' '
	prof-cut --start 5s --for 1ms a.json b.json >out && starts_are 5000000000 5000000000 <out &&
	prof-split --every 1s -o piece a.json b.json >list && test_line_count = 1 list &&
	starts_are 5000000000 5000000000 <piece-0001 &&
	prof-stat a.json b.json >out && grep "^time *100 us," out &&
	prof-emit-flame --chart a.json b.json >direct && prof-emit-flame --chart merged >out &&
	grep -o " x=\"[0-9.]*\"" direct | sort -u >actual && grep -o " x=\"[0-9.]*\"" out | sort -u >expect &&
	test_cmp expect actual
'

test_expect_success 'a Chrome trace is written with the one base that holds for it' '
	prof-emit-chrome b.json a.json -o both.json &&
	python3 -c "if 1:
		import json
		trace = json.load(open(\"both.json\"))
		assert [key for key in trace if \"base\" in key] == [\"baseTimeNanoseconds\"]
		moments = [trace[\"baseTimeNanoseconds\"] + 1000 * event[\"ts\"]
			for event in trace[\"traceEvents\"] if event[\"ph\"] == \"X\"]
		assert moments == [1700000005000000000] * 2, moments"
'

test_expect_success 'an OTF2 archive is written with its date, and meets others by it' '
	prof-emit-otf2 -o dated b.json a.json &&
	TZ=UTC otf2-print -G dated/traces.otf2 >out && grep "Date: 2023-11-14 22:13:25" out &&
	prof-merge --timeline a.json dated >out && starts_are 5000000000 5000000000 5000000000 <out
'

test_expect_success 'archives without a date meet by their offsets' '
	for time in 7000 9000; do
		printf "%s\n" "meta|-|-|-|-|clock|name=1000000000Hz;base:=$time" "enter|5|1/1/|-|-|f" \
			"leave|6|1/1/|-|-|f" | stream | prof-emit-otf2 -o at-$time || return 1
	done &&
	otf2-print -G at-9000/traces.otf2 >out && grep "Global Offset: 9005," out &&
	prof-merge --timeline at-7000 at-9000 >out && starts_are 0 2000 <out &&
	prof-merge --timeline a.json at-9000 >out && starts_are 5000000000 0 <out
'

test_expect_success 'times since the epoch need no base' '
	echo "[{\"ph\":\"X\",\"name\":\"f\",\"pid\":1,\"tid\":1,\"ts\":1700000005000000,\"dur\":1}]" >epoch.json &&
	prof-merge --timeline a.json epoch.json >out && starts_are 5000000000 5000000000 <out &&
	prof-merge --timeline epoch.json a.json >out &&
	starts_are 1700000005000000000 1700000005000000000 <out
'

test_expect_success 'a stream of release 1.0.0 has its base in a trace meta' '
	stream >old <<-\EOF &&
	meta|-|-|-|-|trace|baseTimeNanoseconds:=1700000004000000000
	enter|1000000000|0/7/|-|-|f|ph=X
	leave|1000100000|0/7/|100000|time:ns|f|ph=X
	EOF
	prof-merge --timeline a.json old >out && starts_are 5000000000 5000000000 <out
'

test_expect_success 'a base that comes too late to be applied is refused' '
	fails_with "base time comes after" prof-merge --timeline --file-order a.json b.json
'

test_expect_success 'sums and made-up times have no base' '
	prof-merge a.json b.json >out && grep ^sample out && ! grep clock out &&
	prof-flatten a.json >out && grep ^enter out && ! grep clock out
'

test_done
