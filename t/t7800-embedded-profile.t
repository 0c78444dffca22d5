#!/bin/sh
test_description='the CPU profile in a DevTools trace follows what a filter does to its samples'
. "$(dirname "$0")/lib.sh"

# drawn COMMAND...: as Chrome JSON, its output has the folded stacks on standard input.
drawn() {
	cat >expect &&
		"$@" trace.json >stream &&
		prof-emit-chrome stream >out.json &&
		prof-emit-folded --strict out.json >actual &&
		test_cmp expect actual
}

test_expect_success 'setup' '
	cat >trace.json <<-\EOF
	[{"ph": "P", "name": "Profile", "id": "1", "pid": 1, "tid": 1, "ts": 0, "args": {"data": {"startTime": 0}}},
	 {"ph": "P", "name": "ProfileChunk", "id": "1", "pid": 1, "tid": 2, "ts": 50, "args": {"data": {
	  "cpuProfile": {"samples": [2, 3, 2], "nodes": [
	   {"id": 1, "callFrame": {"functionName": "(root)"}},
	   {"id": 2, "parent": 1, "callFrame": {"functionName": "main"}},
	   {"id": 3, "parent": 2, "callFrame": {"functionName": "secret"}}]},
	  "timeDeltas": [10, 10, 20], "endTime": 45}}}]
	EOF
'

test_expect_success 'a cut that leaves out the start of the profile' '
	echo "main;secret 20000" | drawn prof-cut --start 20us --end 40us
'

test_expect_success 'a thread without the chunks, and events without their args' '
	printf "%s\n" "main 15000" "main;secret 20000" >all &&
	drawn prof-filter --thread ^1/1/ <all &&
	drawn prof-filter --drop-attr args <all
'

test_expect_success 'a name that is hidden or replaced is nowhere in the output' '
	sed s/secret/x/ all | drawn prof-rename -e s/secret/x/ &&
	! grep secret out.json &&
	prof-filter --hide secret trace.json >out &&
	grep "^sample.*main" out &&
	! grep secret out
'

test_expect_success 'a flattened trace has no CPU profile' '
	prof-flatten trace.json >out &&
	grep "name=chrome" out &&
	! grep -E "^(sample|mark)" out
'

test_expect_success 'no piece has a part of the events' '
	prof-split --by thread -o a.prof trace.json &&
	prof-split --every 30us -o b.prof trace.json &&
	prof-split --max-size 1MiB -o c.prof trace.json &&
	for way in a b c; do grep "^sample.*secret" $way-*.prof || return 1; done &&
	! grep ph=P ?-*.prof
'

test_expect_success 'what leaves the samples alone keeps the events' '
	prof-filter --min-duration 1us trace.json >out &&
	prof-split --by process -o p.prof trace.json &&
	test "$(cat out p-*.prof | grep -c ph=P)" = 4
'

test_done
