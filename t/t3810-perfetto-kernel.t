#!/bin/sh
test_description='the events of the kernel in a Perfetto trace'
. "$(dirname "$0")/lib.sh"

# bundles PYTHON: a trace with a packet for each of these bundles. A message is a list of (number,
# value), and a tuple of numbers is a packed array.
bundles() {
	python3 - "$1" <<-'EOF'
		import sys
		def varint(n):
		    return bytes([n]) if n < 128 else bytes([n & 127 | 128]) + varint(n >> 7)
		def field(number, value):
		    if isinstance(value, int):
		        return varint(number << 3) + varint(value % 2**64)
		    body = (value.encode() if isinstance(value, str) else
		            b"".join(map(varint, value)) if isinstance(value, tuple) else
		            b"".join(field(*pair) for pair in value))
		    return varint(number << 3 | 2) + varint(len(body)) + body
		def event(time, tid, kind, *fields):
		    return 2, [(1, time), (2, tid), (kind, list(fields))]
		def mark(time, tid, text):
		    return event(time, tid, 3, (2, text + "\n"))
		def switch(time, prev, state, next):
		    return event(time, prev, 4, (1, f"t{prev}"), (2, prev), (4, state), (5, f"t{next}"), (6, next))
		def compact(*fields):
		    return 4, list(fields)
		for bundle in eval(f"[{sys.argv[1]}]"):
		    sys.stdout.buffer.write(field(1, [(1, bundle), (10, 1)]))
	EOF
}

# records FILE: time, thread, value, name and attrs of all but its metas.
records() {
	prof-decode "$1" >stream.out && grep -v '^#\|^meta' stream.out | cut -f2-4,6,7 | tr '\t' '|'
}

test_expect_success 'the marks of a thread that changes its CPU are paired in time order' '
	bundles "[(1, 1), mark(20, 7, \"B|5|inner\"), mark(50, 7, \"E|5\"), mark(60, 7, \"hello\")],
		[(1, 0), mark(10, 7, \"B|5|outer\"), mark(25, 7, \"E\"), event(30, 7, 13)]" >in &&
	records in >actual &&
	cat >expect <<-\EOF &&
	10|5/7/|-|outer
	20|5/7/|-|inner
	25|5/7/|5|inner
	50|5/7/|40|outer
	60|5/7/|-|tracing_mark_write|cpu:=1;text=hello
	EOF
	test_cmp expect actual && grep "unread.*ftrace events.*:=1" stream.out
'
test_expect_success 'compact events take the running thread from the switch before' '
	bundles "[(1, 2), compact((5, \"a\"), (5, \"b\"), (1, (100, 30)), (2, (1, 2)), (3, (7, 8)), (6, (0, 1)),
			(7, (110, 30)), (8, (8, 7)), (11, (1, 0)), (12, (0, 8)))],
		[(1, 2), compact((5, \"idle\"), (1, (200,)), (2, (256,)), (3, (0,)), (6, (0,)))]" >in &&
	records in >actual &&
	cat >expect <<-\EOF &&
	100|/7/a|-|SwitchIn|cpu:=2;sched=running
	130|/7/a|-|SwitchOut|cpu:=2;sched=blocked;sched.state=D
	140|/7/a|-|Wakeup|cpu:=2;sched=woken
	110|/8/b|-|Wakeup|cpu:=2;sched=woken;sched.by=/7/a
	130|/8/b|-|SwitchIn|cpu:=2;sched=running
	200|/8/b|-|SwitchOut|cpu:=2;sched=preempted
	100|/7/a|30|a|cpu:=2
	130|/8/b|70|b|cpu:=2
	EOF
	test_cmp expect actual
'
test_expect_success 'the states of old and new kernels' '
	bundles "[switch(i, i + 1, state, i + 2) for i, state in enumerate([0, 1, 130, 128, 1026, 2048, 32, 64])],
		[]" >in &&
	records in | sed -n "s/.*SwitchOut.*=//p" | xargs >actual &&
	test "$(cat actual)" = "preempted S D|K I I preempted exited exited"
'
test_expect_success 'the marks of drivers, on a clock of the kernel'\''s own' '
	bundles "[(6, 1000), (7, 5000), event(10, 7, 333, (1, 9), (2, \"commit\"), (5, 1)),
			event(12, 7, 350, (1, \"load\"), (2, 1), (3, ord(\"C\")), (4, -3))],
		[(6, 1000), (7, 5003), event(15, 7, 331, (1, 2))]" >in &&
	records in >actual &&
	printf "%s\n" "4010|/7/|-|commit" "4015|/7/|5|commit" "4012|1//|-3|load" >expect &&
	test_cmp expect actual
'
test_expect_success 'time across lost events is not counted' '
	bundles "[switch(10, 0, 0, 7)], [(3, 1), switch(500, 7, 1, 8), switch(520, 8, 1, 0)]" >in &&
	prof-emit-folded in >actual 2>said &&
	test "$(cat actual)" = "t8 20" && grep "warning: in: events of the kernel are missing" said
'
test_expect_success 'compact arrays that are short, or lack their names, draw a warning' '
	for fields in "(5, \"a\"), (1, (1, 1)), (2, (1, 1)), (3, (7,)), (6, (0, 0))" \
		"(1, (1,)), (2, (1,)), (3, (7,)), (6, (0,))"; do
		bundles "[], [compact($fields)]" >in &&
		prof-decode in >actual 2>said && grep "warning: in: byte 6: " said || return 1
	done
'
test_done
