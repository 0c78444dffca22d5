#!/bin/sh
test_description='cut and malformed Chrome traces'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-chrome.sh"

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

test_expect_success 'a byte order mark, CRLF, and commas too many or too few change no record' '
	printf "[{\"ph\":\"i\",\"ts\":1},{\"ph\":\"i\",\"ts\":2}]" | prof-decode >expect &&
	test "$(grep -c "^mark" expect)" = 2 &&
	printf "\357\273\277[,\r\n{\"ph\":\"i\",\"ts\":1}\r\n{\"ph\":\"i\",\"ts\":2},\r\n]\r\n" |
	prof-decode --strict >actual &&
	test_cmp expect actual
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

test_expect_success 'where no event can be read, the offset and cause are named' '
	refuses "[{\"ts\":1,}]" "9: malformed JSON: expected a member.s name" &&
	refuses "[{\"ts\":01}]" "7: malformed JSON: .01. is not a value" &&
	refuses "[{\"ts\":1.}]" "7: malformed JSON: .1\.. is not a value" &&
	refuses "[{\"args\":{\"a\":Nil}}]" "14: malformed JSON: .Nil. is not a value" &&
	refuses "[{},7]" "4: an event must be an object" &&
	refuses "[{}] x" "5: malformed JSON: expected the end" &&
	refuses "{\"traceEvents\":7}" "15: expected an array, found a number" &&
	refuses "{\"events\":[]}" "13: this JSON has no traceEvents" &&
	refuses "[{},{\"ph\":\"B\",\"ts\":1e18}]" "4: the event.s ts is beyond"
'

test_expect_success 'the offset is right deep inside a large file' '
	{ cat many.json && echo "{\"ts\":oops}," && tail -n +2 many.json; } >bad.json &&
	fails_with "byte $(($(wc -c <many.json) + 6)): malformed" prof-topcall --strict -j3 bad.json
'

# around TEXT: a trace with this text as the second of three events.
around() {
	printf '{"traceEvents":[\n%s,\n%s,\n%s]}\n' '{"ph":"X","name":"step","ts":0,"dur":100}' "$1" \
		'{"ph":"X","name":"last","ts":40,"dur":50}'
}

test_expect_success 'control bytes, bare backslashes and NaN are read, and written as JSON' '
	around "$(printf "{\"ph\":\"i\",\"name\":\"a\001\",\"ts\":1,\"args\":{\"b\002\":[NaN, -Infinity,inf]}}")" >in.json &&
	folds_to in.json "step 50000" "step;last 50000" &&
	prof-emit-chrome --strict in.json >out.json &&
	events out.json >written &&
	grep -F "{\"b\\u0002\": [\"NaN\", \"-Infinity\", \"inf\"]}, \"name\": \"a\\u0001\"" written &&
	around "{\"ph\":\"X\",\"name\":\"app\\model\\new.py\",\"ts\":10,\"dur\":20,\"args\":{\"in\":\"C:\\src\\\"}}" >in.json &&
	folds_to in.json "step 30000" "step;app\\model\\new.py 20000" "step;last 50000" &&
	prof-emit-chrome --strict in.json >out.json &&
	events out.json >written &&
	grep -F "{\"in\": \"C:\\\\src\\\\\"}" written
'

test_expect_success 'a malformed event is skipped and counted, and costs no other' '
	printf "%s\n" "step 50000" "step;last 50000" >expect &&
	while read -r name; do
		around "{\"name\":\"$name\",\"ph\":\"X\",\"ts\":10,\"dur\":20,\"args\":{\"a\":[{\"b\":1},{}]}}" >in.json &&
		prof-decode in.json >decoded 2>stderr &&
		grep "in.json: byte [0-9]*: .*; 1 of [34] events skipped" stderr &&
		grep "kind=lost;count:=1" decoded &&
		folded in.json >actual &&
		test_cmp expect actual || return 1
	done <<-\EOF
	open("data")(1): <module>
	one " quote
	d["k"], f("a", "b")
	[{"a": 1}, {"b": 2}]
	say "{"
	say "}"
	ends in \
	EOF
'

test_expect_success 'the same for the first and last event, neighbours, and any blocks or threads' '
	seq 0 60000 | awk "{ bad = \$1 % 7 < 2 || \$1 == 60000 || (\$1 > 20000 && \$1 < 40000)
		printf \"{\\\"name\\\":\\\"f%s\\\",\\\"ph\\\":\\\"X\\\",\\\"ts\\\":%d,\\\"dur\\\":1}\\n\", bad ? \"(\\\"x\\\")\" : \"\", \$1 }" |
	trace >in.json &&
	good=$(grep -c "\"f\"" in.json) &&
	prof-decode -j1 in.json >one 2>stderr &&
	grep "$((60001 - good)) of 60001 events skipped" stderr &&
	test "$(grep -c "^leave" one)" = "$good" &&
	for option in -j4 --file-order; do
		prof-decode $option in.json >other &&
		test_cmp one other || return 1
	done
'

test_expect_success 'a malformed member beside the events costs none of them' '
	events="\"traceEvents\":[{\"ph\":\"X\",\"name\":\"f\",\"ts\":0,\"dur\":1}]" &&
	echo "f 1000" >expect &&
	for text in "{\"command\":\"sh -c \"x\"\",$events}" "{$events,\"command\":\"sh -c \"x\"\"}"; do
		echo "$text" >in.json &&
		folded in.json >actual 2>stderr &&
		test_cmp expect actual &&
		grep "members beside traceEvents were skipped" stderr || return 1
	done
'

test_expect_success 'two traces in one input are refused, whole or cut' '
	event="{\"ph\":\"X\",\"name\":\"f\",\"ts\":0,\"dur\":1}" &&
	for text in "[$event]" "[$event," "[$event" "{\"traceEvents\":[$event]}" "{\"traceEvents\":[$event," \
		"{\"traceEvents\":[$event],\"a\":\"b\"c\"}"
	do
		echo "$text" >one.json &&
		cat one.json one.json >two.json &&
		fails_with "two.json: byte [0-9]*: a second JSON document" prof-topcall two.json || return 1
	done &&
	echo "{\"traceEvents\":[$event,{\"na{\"traceEvents\":[$event]}" >two.json &&
	fails_with "a second JSON document" prof-topcall two.json
'

test_expect_success 'an open array is cut if it has open spans' '
	edges "B main 0" "B f 1" "E f 2" "E main 3" >whole.json &&
	head -n 3 whole.json | prof-decode >decoded &&
	grep "kind=truncated" decoded &&
	sed "s/]$/,/" whole.json >open.json &&
	folds_to open.json "main 2000" "main;f 1000"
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
