#!/bin/sh
test_description='reading Java flight recordings'
. "$(dirname "$0")/lib.sh"

test_corpus jfr

# judge FILE EVENT FILTER: jq's answer about the events that the JDK's own reader prints.
judge() {
	jfr print --json --stack-depth 64 --events "$2" "$1" >events.json &&
		jq "[.recording.events[].values] | $3" events.json
}

test_expect_success 'record a hot method, a littering one and a wait' '
	javac -d . "$DATA/planted/Planted.java" &&
	PASSWORD=open-sesame java -Dpassword=abracadabra \
		-XX:StartFlightRecording:filename=run.jfr,settings=profile Planted
'
test_expect_success 'each is first in its metric' '
	first_is Planted.burn prof-topcall run.jfr &&
	first_is Planted.litter prof-topcall -m alloc_space run.jfr &&
	first_is Planted.queue prof-topcall -m delay run.jfr
'
test_expect_success 'counts and weights are those of jfr print' '
	test "$(total_of run.jfr)" = "$(judge run.jfr jdk.ExecutionSample length)" &&
	test "$(total_of -m contentions run.jfr)" = "$(judge run.jfr jdk.JavaMonitorEnter length)" &&
	test "$(total_of -m alloc_space run.jfr)" = \
		"$(judge run.jfr jdk.ObjectAllocationSample "map(.weight) | add")"
'
test_expect_success 'samples have their thread, state, class and line' '
	samples 3,5- run.jfr >actual &&
	grep "/main|samples:count|Planted.main;Planted.burn|state=RUNNABLE|Planted.java,33," actual &&
	grep "/main|alloc_space:bytes|Planted.main;Planted.litter|class=long\[\]|" actual &&
	grep "/the waiter|delay:ns|.*;Planted\$\$Lambda.run;Planted.queue|.*;class=java.lang.Object" actual
'
test_expect_success 'the environment and the properties stay behind' '
	grep -q open-sesame run.jfr && grep -q abracadabra run.jfr &&
	for program in prof-decode prof-stat prof-emit-chrome prof-emit-callgrind; do
		$program run.jfr >out && ! grep -e open-sesame -e abracadabra out || return 1
	done
'
test_expect_success '--event keeps the events of one metric' '
	samples 5 --event alloc_space run.jfr | sort -u >actual &&
	echo alloc_space:bytes | test_cmp - actual &&
	fails_with "run.jfr: no event has the metric cycles" prof-topcall --event cycles run.jfr
'
test_expect_success 'chunks add up, from a pipe too' '
	test "$(cat run.jfr run.jfr run.jfr | total_of)" = $((3 * $(total_of run.jfr)))
'
test_expect_success 'a cut chunk is left out with a warning, and alone is an error' '
	head -c 5000 run.jfr >cut.jfr &&
	cat run.jfr cut.jfr >both.jfr &&
	test "$(total_of both.jfr 2>stderr)" = "$(total_of run.jfr)" &&
	grep "both.jfr: byte $(wc -c <run.jfr): the recording is cut short" stderr &&
	fails_with "cut.jfr: byte 0: the recording is cut short" prof-topcall cut.jfr
'
test_expect_success 'another version is refused' '
	{ printf "FLR\0\0\1" && tail -c +7 run.jfr; } >old.jfr &&
	fails_with "old.jfr: byte 0: the format is of version 1" prof-topcall old.jfr
'
test_expect_success 'a stack that the recorder cut says so' '
	java -XX:FlightRecorderOptions:stackdepth=1 \
		-XX:StartFlightRecording:filename=shallow.jfr,settings=profile Planted &&
	prof-emit-folded shallow.jfr >actual 2>stderr &&
	grep "^(truncated);Planted.burn " actual && grep stackdepth stderr
'
test_done
