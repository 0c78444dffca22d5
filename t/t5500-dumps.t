#!/bin/sh
test_description='stacks as text: of tracers, debuggers and thread dumps'
. "$(dirname "$0")/lib.sh"
have go GO

for folder in bpftrace bcc dtrace jstack goroutine gdb; do
	test_corpus $folder
done

test_expect_success 'gdb shows where three threads are stuck' '
	gcc -g -pthread "$DATA/planted/stuck.c" -o stuck &&
	gdb -nx -batch -ex run -ex "thread apply all bt" ./stuck >plain.txt &&
	gdb -nx -batch -ex run -ex "thread apply all bt full" ./stuck >full.txt &&
	for dump in plain.txt full.txt; do
		test "$(total_of $dump)" = 4 &&
		test "$(prof-filter --focus "^queue\$" $dump | total_of)" = 3 &&
		samples 3,8 $dump | grep "^/[0-9]*/stuck|.*/stuck.c,15[,;]" || return 1
	done
'
test_expect_success 'jstack and jcmd show the blocked thread' '
	javac -d . "$DATA/planted/Planted.java" && mkfifo to from &&
	{ java Planted wait <to >from & } && exec 8>to && read -r pid <from &&
	jstack -l "$pid" >jstack.txt && jcmd "$pid" Thread.print >jcmd.txt &&
	exec 8>&- && wait &&
	for dump in jstack.txt jcmd.txt; do
		prof-filter --attr state=BLOCKED $dump >blocked.prof &&
		first_is Planted.queue prof-topcall blocked.prof &&
		samples 3 blocked.prof >threads && test_line_count -eq 1 threads &&
		grep "/the waiter\$" threads || return 1
	done
'
test_expect_success 'dumps that follow each other are numbered' '
	cat jstack.txt jcmd.txt | prof-filter --attr state=BLOCKED >both.prof &&
	printf "dump:=%d;state=BLOCKED\n" 1 2 >expect &&
	samples 7 both.prof >actual &&
	test_cmp expect actual
'
test_expect_success GO 'both kinds of goroutine dump show the leak' '
	GOCACHE=$PROF_BUILD/go-cache go build -o leak "$DATA/planted/leak.go" &&
	for debug in 1 2; do
		./leak 10 goroutine $debug >dump.txt &&
		first_is main.stuck prof-topcall dump.txt &&
		test "$(total_of dump.txt)" = 11 || return 1
	done &&
	samples 7 dump.txt | grep "created_by=main.leak"
'
test_expect_success GO 'a panic is a dump' '
	test_expect_code 2 ./leak 2>panic.txt &&
	first_is main.main prof-topcall panic.txt
'
test_expect_success 'CRLF and a byte order mark change nothing' '
	for dump in plain.txt jstack.txt; do
		{ printf "\357\273\277" && sed "s/\$/\r/" $dump; } >saved.txt &&
		samples 1- $dump >expect && samples 1- saved.txt >actual &&
		test_cmp expect actual || return 1
	done
'

# print COUNT...: a map of bpftrace with a stack for each count.
print() {
	for count; do
		printf '@[\n    f%s+12\n    main+3\n]: %s\n' "${count%:*}" "${count#*:}"
	done
	echo
}

test_expect_success 'bpftrace: a map that only grows counts once, and one that is cleared adds up' '
	{ print a:1 b:2 c:3 d:4 && print a:2 b:2 c:5 d:6; } >growing.txt &&
	test "$(total_of growing.txt)" = 15 &&
	{ print a:1 b:2 c:3 d:4 && print d:1 a:2; } >cleared.txt &&
	test "$(total_of cleared.txt)" = 13
'
test_expect_success 'a stack without its count is a sign of a cut' '
	print a:1 b:2 | head -n 6 >cut.txt &&
	test "$(total_of cut.txt 2>stderr)" = 1 &&
	grep "cut.txt: the text is cut short" stderr
'
test_expect_success "a terminal's colours and a web page's no-break spaces change nothing" '
	printf "%b\n" "Thread 1 (LWP 7):" \
		"#0  \033[34m0x10\033[m in \033[33mwait\033[m (\033[36mn\033[m=1) at \033[32ma.c\033[m:3" \
		"#1\0302\0240 0x20 in\0302\0240main () at a.c:9" >pasted.txt &&
	test "$(samples 6,8 pasted.txt)" = "main;wait|a.c,9,,0x20;a.c,3,,0x10"
'
test_done
