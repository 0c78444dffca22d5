#!/bin/sh
test_description='pipes of every kind, packed input, and formats that are not ours'
. "$(dirname "$0")/lib.sh"

awk 'BEGIN { for (i = 0; i < 300000; i++) printf "main;f%d %d\n", i, i }' >big.folded
prof-decode big.folded >big.prof

is_whole() {
	test_line_count -gt 300000 "$1" && cmp big.prof "$1"
}

test_expect_success 'descriptors may be non-blocking' '
	python3 - <<-\EOF >actual &&
	import os, subprocess, sys, threading, time
	(child_in, to_child), (from_child, child_out) = os.pipe(), os.pipe()
	os.set_blocking(child_in, False), os.set_blocking(child_out, False)
	child = subprocess.Popen(["prof-decode"], stdin=child_in, stdout=child_out)
	os.close(child_in), os.close(child_out)
	def feed():
	    time.sleep(0.2)
	    with open(to_child, "wb") as pipe: pipe.write(open("big.prof", "rb").read())
	threading.Thread(target=feed).start()
	time.sleep(1)
	sys.stdout.buffer.write(open(from_child, "rb").read())
	sys.exit(child.wait())
	EOF
	is_whole actual
'
# The pipe is never silent for long, and the lines are far too few to fill a buffer.
test_expect_success 'a steady trickle comes through a pipeline while it lasts' '
	python3 - <<-\EOF
	import select, subprocess, time
	chain = subprocess.Popen("prof-decode | prof-filter --hide main", shell=True, bufsize=0,
	                         stdin=subprocess.PIPE, stdout=subprocess.PIPE)
	came = b""
	for _ in range(1000):
	    chain.stdin.write(b"sample\t-\t-\t1\tn:count\tmain;f\n")
	    time.sleep(0.005)
	    if select.select([chain.stdout], [], [], 0)[0]: came += chain.stdout.read(4096)
	    if came.count(b"\tf\n") > 50: break
	chain.communicate()
	assert came.count(b"\tf\n") > 50
	EOF
'

# traced COMMAND...: notes its calls of vmsplice. The leak checker cannot run under a tracer.
traced() {
	ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 strace -f -qq -e trace=vmsplice -o calls "$@"
}

test_expect_success 'pages are lent to a program of ours, and are not reused while it lags' '
	traced prof-decode big.folded | prof-decode | { sleep 1 && cat; } >actual &&
	grep -c "vmsplice(1" calls &&
	is_whole actual
'
test_expect_success 'a reader that passes pages on is lent none' '
	traced prof-decode big.folded |
		python3 -c "import os
while os.splice(0, 1, 1 << 20): pass" | { sleep 1 && cat; } >actual &&
	! grep vmsplice calls &&
	is_whole actual
'
test_expect_success SHARED 'zstd with a skippable frame or a long window' '
	for name in skippable long-window; do
		zstd -dc --long=31 "$CASES/faults/$name.zst" | prof-emit-folded >expect &&
		prof-emit-folded "$CASES/faults/$name.zst" >actual &&
		test_line_count -gt 0 actual && test_cmp expect actual || return 1
	done
'
test_expect_success 'a profile whose first name is such a signature is read' '
	test "$(echo "gmon_start;f 2" | prof-emit-folded)" = "gmon_start;f 2"
'
test_done
