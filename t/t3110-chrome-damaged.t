#!/bin/sh
test_description='cut and malformed Chrome traces'
. "$(dirname "$0")/lib.sh"

test_expect_success 'a file cut anywhere gives every complete event' '
	python3 - <<-\EOF
	import subprocess
	events = ["{\"name\":\"a\\u00e9\", \"ph\":\"i\",\"ts\":1.5e1,\"args\":{\"k\":[true]}}", "{\"ph\":\"i\",\"ts\":2}"]
	array = "[" + " ,\n".join(events) + "]"
	for text, shortest in (array, 1), ("{\"traceEvents\":" + array + ",\"n\":12}", 15):
	    ends = [text.index(event) + len(event) for event in events]
	    for length in range(shortest, len(text)):
	        is_legal = text == array and not any(end - len(e) < length < end for e, end in zip(events, ends))
	        for options in [], ["--file-order"]:
	            run = subprocess.run(["prof-decode", *options], input=text[:length], text=True, capture_output=True, check=True)
	            assert run.stdout.count("\nmark") == sum(end <= length for end in ends), text[:length]
	            assert "n:=1\n" not in run.stdout
	            assert run.stderr == "" if is_legal else f"cut off at byte {length}" in run.stderr, text[:length]
	EOF
'

test_expect_success 'a cut gzip file gives its complete events, and fails --strict' '
	seq 100000 | sed "s/.*/{\"name\":\"f\",\"ph\":\"i\",\"ts\":&},/; 1s/^/[/" >many.json &&
	gzip -1 <many.json | head -c 200000 >cut.json.gz &&
	prof-decode cut.json.gz >decoded 2>stderr &&
	grep "cut off" stderr &&
	test "$(grep -c "^mark" decoded)" = "$(gzip -dc <cut.json.gz 2>/dev/null | grep -c "}")" &&
	test_expect_code 1 prof-topcall --strict <decoded
'

test_expect_success 'a byte order mark, CRLF and a last comma change no record' '
	printf "[{\"ph\":\"i\",\"ts\":1}]" | prof-decode >expect &&
	printf "\357\273\277[\r\n{\"ph\":\"i\",\"ts\":1},\r\n]\r\n" | prof-decode >decoded 2>stderr &&
	grep -v "${TAB}warning$TAB" decoded >actual &&
	test_cmp expect actual &&
	grep "comma after the last event" stderr
'

test_expect_success 'an empty trace is no error' '
	for text in "[]" "[" "{\"traceEvents\": [ ]}"
	do
		echo "$text" | prof-emit-chrome --strict >actual &&
		echo "{\"traceEvents\":[]}" >expect &&
		test_cmp expect actual || return 1
	done
'

refuses() {
	printf '%s' "$1" >bad.json &&
		fails_with "bad.json: byte $2" prof-topcall --from chrome bad.json &&
		fails_with "bad.json: byte $2" prof-topcall --from chrome --file-order bad.json
}

test_expect_success 'malformed JSON is named by offset and cause' '
	refuses "[{\"ts\":1} {}]" "10: malformed JSON: expected .,. or .]., found .{." &&
	refuses "[{\"ts\":1,}]" "9: malformed JSON: expected a member.s name" &&
	refuses "[{\"ts\":01}]" "7: malformed JSON: .01. is not a value" &&
	refuses "[{\"ts\":1.}]" "7: malformed JSON: .1\.. is not a value" &&
	refuses "[{\"args\":{\"a\":NaN}}]" "14: malformed JSON: expected a value, found .N." &&
	refuses "[{\"name\":\"a${TAB}b\"}]" "11: malformed JSON: control byte 0x09" &&
	refuses "[{},7]" "4: an event must be an object" &&
	refuses "[{}] x" "5: malformed JSON: expected the end" &&
	refuses "{\"traceEvents\":7}" "15: expected an array, found a number" &&
	refuses "{\"events\":[]}" "13: this JSON has no traceEvents" &&
	refuses "[{},{\"ph\":\"B\",\"ts\":1e18}]" "4: the event.s ts is beyond"
'

test_expect_success 'the offset is right deep inside a large file' '
	{ cat many.json && echo "{\"ts\":oops}," && tail -n +2 many.json; } >bad.json &&
	fails_with "byte $(($(wc -c <many.json) + 6)): malformed" prof-topcall -j3 bad.json
'

test_expect_success 'spans without a time or with a negative length are kept as marks' '
	echo "[{\"name\":\"a\",\"ph\":\"B\"},{\"name\":\"b\",\"ph\":\"X\",\"ts\":1,\"dur\":-1}]" >odd.json &&
	prof-decode odd.json >decoded 2>stderr &&
	test "$(grep -c "^mark" decoded)" = 2 &&
	grep "without a time" stderr &&
	grep "negative dur" stderr
'

repeat() {
	yes "$1" | tr -d '\n' | head -c "$2"
}

test_expect_success 'nesting, members and length have limits, even in endless input' '
	{ printf "[{\"args\":" && repeat "[" 20000; } >deep.json &&
	fails_with "byte 10008: JSON is nested more than 10000 deep" prof-topcall deep.json &&
	{ printf "[{" && repeat "\"k\":1," 6600 && printf "\"ph\":1}]"; } >wide.json &&
	fails_with "byte 1: an event has more than 1000 members" prof-topcall wide.json &&
	{ printf "[{\"name\":\"" && tr "\0" x </dev/zero; } |
	fails_with "byte 1: an event is longer than 64 MiB" prof-topcall
'

test_expect_success 'a huge member beside the events is skipped with a warning' '
	{
		printf "{\"systemTraceEvents\":\"" && head -c 70000000 /dev/zero | tr "\0" x &&
		printf "\",\"traceEvents\":[{\"ph\":\"i\",\"ts\":1}]}"
	} | prof-decode >decoded 2>stderr &&
	grep "^mark" decoded &&
	grep "longer than 64 MiB and was skipped" stderr
'

test_done
