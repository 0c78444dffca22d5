#!/bin/sh
test_description='flows, collectives and counters have one form, and every emitter draws it

Perfetto and otf2-print are the judges. TP_DIR names the directory of the trace processor.'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-otf2.sh"
if test -z "$PROF_SANITIZED" && test -d "$TP_DIR" && test -f "$SHARED/judges/trace-processor.js"; then
	test_set_prereq PERFETTO
fi
EZTRACE=$CASES/questions/eztrace
HYBRID=$CORPUS/otf2/mpi-openmp-cuda
PING_PONG=$CORPUS/otf2/mpi-ping-pong
export EZTRACE HYBRID PING_PONG

# ask TRACE QUERY: Perfetto's answer. It must find nothing wrong with the flows.
ask() {
	node --no-wasm-tier-up --no-wasm-dynamic-tiering "$SHARED/judges/trace-processor.js" "$1" "$2" \
		"select 'error', name from stats where value > 0 and severity != 'info' and name like 'flow%'" \
		>answer && ! grep "^error" answer >&2 && cat answer
}

# arrows TRACE: the start and the name of the slices that each arrow joins.
arrows() {
	ask "$1" "select o.ts, o.name, i.ts, i.name from flow
		join slice o on o.id = slice_out join slice i on i.id = slice_in order by 1, 3"
}

# groups KEY STREAM: a line for each id of a flow or collective, with the time and role of each record.
groups() {
	perl -F'\t' -sane '
		next unless $F[0] ne "leave" && $F[6] =~ /(?:^|;)$key=([^;\n]*)(?:;$key\.role=(\w+))?/;
		push @{ $of{$1} }, [ $F[1], $2 // "both" ];
		END {
			print join(" ", map { "$_->[0]:$_->[1]" } sort { $a->[0] <=> $b->[0] or $b->[1] cmp $a->[1] } @$_), "\n"
				for values %of;
		}' -- -key="$1" "$2" >groups.unsorted && sort -n groups.unsorted
}

# messages ARCHIVE: as otf2-print sees them: the ticks of each send and of its receive, since the
# archive began. It is for ranks of one thread that complete their receives in order.
messages() {
	otf2-print -A "$1"/*.otf2 >printed 2>printed.errors && perl -ne '
		$offset = $1 if /Global Offset: (\d+)/;
		next unless /^MPI_I?(SEND|RECV) +(\d+) +(\d+) +\w+: \d+ \(.*?<(\d+)>\), Communicator: .*?<(\d+)>, Tag: (\d+)/;
		push @{ $ticks{ $1 eq "SEND" ? "$2 $4 $5 $6" : "$4 $2 $5 $6" }{$1} }, $3 - $offset;
		END {
			for $channel (values %ticks) {
				print "$_ ", shift @{ $channel->{RECV} }, "\n" for @{ $channel->{SEND} };
			}
		}' printed >messages.unsorted && sort -n messages.unsorted
}

# pairs STREAM: the times of the start and the end of each flow that has just those.
pairs() {
	groups flow "$1" >pairs.groups &&
		sed -n -E -e 's/^([0-9.]+):start ([0-9.]+):end$/\1 \2/p' \
			-e 's/^([0-9.]+):end ([0-9.]+):start$/\2 \1/p' pairs.groups | sort -n
}

# as_released STREAM: without the attrs of flows and collectives, and the values of Chrome's counters.
as_released() {
	perl -pe 's/(?:;|(?<=\t))(?:flow|collective)(?:\.\w+)?=[^;\t\n]*//g;
		s/^(mark\t[^\t]*\t[^\t]*)\t[^\t]*\t[^\t]*(\t[^\t]*\t)(?:\+[^;]*;)*(ph=C;)/$1\t-\t-$2$3/' "$1"
}

# events: a trace of the events on standard input, each on a line without its braces.
events() {
	sed -e 's/.*/{&},/' -e '1s/^/[/' -e '$s/,$/]/'
}

test_expect_success 'Chrome: an id is scoped by category, name and a local id2' '
	events >scoped.json <<-\EOF &&
	"ph":"s","cat":"a","name":"n","id":42,"pid":1,"tid":1,"ts":1
	"ph":"s","cat":"b","name":"n","id":42,"pid":1,"tid":1,"ts":2
	"ph":"s","cat":"a","name":"m","id":42,"pid":1,"tid":1,"ts":3
	"ph":"s","cat":"a","name":"n","id2":{"local":"0x7"},"pid":1,"tid":1,"ts":4
	"ph":"s","cat":"a","name":"n","id2":{"local":"0x7"},"pid":2,"tid":2,"ts":5
	"ph":"s","cat":"a","name":"n","id2":{"global":"0x8"},"pid":1,"tid":1,"ts":6
	"ph":"t","cat":"a","name":"n","id":42,"pid":3,"tid":3,"ts":7
	"ph":"f","cat":"a","name":"n","id":"0x2a","pid":2,"tid":2,"ts":11
	"ph":"f","cat":"b","name":"n","id":42,"pid":2,"tid":2,"ts":12,"bp":"e"
	"ph":"f","cat":"a","name":"m","id":42,"pid":2,"tid":2,"ts":13,"bp":"e"
	"ph":"f","cat":"a","name":"n","id2":{"local":"0x7"},"pid":1,"tid":9,"ts":14,"bp":"e"
	"ph":"f","cat":"a","name":"n","id2":{"local":"0x7"},"pid":2,"tid":2,"ts":15,"bp":"e"
	"ph":"f","cat":"a","name":"n","id2":{"global":"0x8"},"pid":2,"tid":2,"ts":16,"bp":"e"
	EOF
	cat >expect <<-\EOF &&
	1000:start 7000:step 11000:end
	2000:start 12000:end
	3000:start 13000:end
	4000:start 14000:end
	5000:start 15000:end
	6000:start 16000:end
	EOF
	prof-decode scoped.json >scoped && groups flow scoped >actual && test_cmp expect actual &&
	prof-decode --file-order scoped.json >in-order && groups flow in-order >actual && test_cmp expect actual &&
	grep flow.bind=next scoped >next && test_line_count -eq 1 next && grep -q "^mark.11000" next
'

test_expect_success 'Chrome: each use of an id is a flow, whatever the order of the file' '
	events >reused.json <<-\EOF &&
	"ph":"X","name":"c","pid":1,"tid":2,"ts":0,"dur":9
	"ph":"X","name":"d","pid":1,"tid":2,"ts":19,"dur":2
	"ph":"X","name":"e","pid":1,"tid":3,"ts":29,"dur":2
	"ph":"X","name":"f","pid":1,"tid":2,"ts":49,"dur":2
	"ph":"f","cat":"c","name":"n","id":1,"pid":1,"tid":2,"ts":50,"bp":"e"
	"ph":"f","cat":"c","name":"n","id":1,"pid":1,"tid":3,"ts":30,"bp":"e"
	"ph":"f","cat":"c","name":"n","id":1,"pid":1,"tid":2,"ts":20,"bp":"e"
	"ph":"f","cat":"c","name":"n","id":1,"pid":1,"tid":2,"ts":5,"bp":"e"
	"ph":"f","cat":"c","name":"n","id":2,"pid":1,"tid":2,"ts":6,"bp":"e"
	"ph":"X","name":"a","pid":1,"tid":1,"ts":0,"dur":60
	"ph":"s","cat":"c","name":"n","id":2,"pid":1,"tid":1,"ts":7
	"ph":"s","cat":"c","name":"n","id":1,"pid":1,"tid":1,"ts":10
	"ph":"s","cat":"c","name":"n","id":1,"pid":1,"tid":1,"ts":20
	"ph":"s","cat":"c","name":"n","id":1,"pid":1,"tid":1,"ts":40
	EOF
	cat >expect <<-\EOF &&
	5000:end
	6000:end 7000:start
	10000:start 20000:end
	20000:start 30000:end
	40000:start 50000:end
	EOF
	prof-decode reused.json >reused && groups flow reused >actual && test_cmp expect actual
'

test_expect_success PERFETTO 'the first trace keeps its ids, and a later one gets an id for each use' '
	prof-emit-chrome reused >out.json && test "$(grep -c "\"id\":1," out.json)" = 7 &&
	prof-emit-chrome "$CASES"/faults/flow-a.json reused >out.json && arrows out.json >actual &&
	printf "%s\n" "0|a|19000|d" "0|a|29000|e" "0|a|49000|f" "10000|launch|30000|kernel_a" | stream >expect &&
	test_cmp expect actual
'

test_expect_success 'Chrome: a span with a bind_id has a mark before it' '
	events >bound.json <<-\EOF &&
	"ph":"X","name":"post","pid":1,"tid":1,"ts":1,"dur":1,"bind_id":"0x5","flow_out":true
	"ph":"B","name":"pass","pid":1,"tid":2,"ts":3,"bind_id":"0x5","flow_in":true,"flow_out":true
	"ph":"E","pid":1,"tid":2,"ts":4
	"ph":"X","name":"run","pid":2,"tid":3,"ts":5,"dur":1,"bind_id":"0x5","flow_in":true
	EOF
	prof-decode bound.json >bound && groups flow bound >actual &&
	echo 1000:start 3000:step 5000:end >expect && test_cmp expect actual &&
	grep -A1 flow.bind=next bound | cut -f1,6 | grep -v "^--" >actual &&
	printf "mark\t%s\nenter\t%s\n" post post pass pass run run >expect && test_cmp expect actual &&
	prof-emit-chrome bound | prof-decode | grep -v "^meta" >again &&
	grep -v "^meta" bound >expect && test_cmp expect again
'

test_expect_success PERFETTO 'a trace with bind_ids keeps its arrows when it is merged with itself' '
	prof-merge --timeline bound.json bound.json | prof-emit-chrome >out.json &&
	ask out.json "select count(*), count(distinct slice_out), count(distinct slice_in) from flow" >actual &&
	echo "4|4|4" | stream >expect && test_cmp expect actual
'

test_expect_success 'Chrome: the kernels of one NCCL operation share an id across files' '
	for rank in 1 2; do
		events >rank$rank.json <<-EOF || return 1
		"ph":"X","cat":"kernel","name":"nccl","pid":0,"tid":7,"ts":1$rank,"dur":5,"args":{"stream":7,"Process Group Name":"0","Seq":8}
		"ph":"X","cat":"kernel","name":"nccl","pid":0,"tid":7,"ts":2$rank,"dur":5,"args":{"stream":7,"Process Group Name":"1","Seq":8,"x":1}
		"ph":"X","cat":"kernel","name":"nccl","pid":0,"tid":7,"ts":3$rank,"dur":5,"args":{"stream":7,"Process Group Name":"0","Dst Rank":1,"Seq":8}
		EOF
	done &&
	prof-merge --timeline rank1.json rank2.json >ranks && groups collective ranks >actual &&
	printf "%s1000:both %s2000:both\n" 1 1 2 2 >expect && test_cmp expect actual &&
	prof-emit-chrome ranks >out.json && ! grep collective out.json
'

test_expect_success 'Chrome: a counter has values, and is no cost' '
	events >counter.json <<-\EOF &&
	"ph":"X","name":"work","pid":1,"tid":1,"ts":1,"dur":4
	"ph":"C","name":"heap","pid":1,"tid":1,"ts":2,"args":{"used":3.5,"note":"high","free":"7"}
	EOF
	prof-decode counter.json >counter && grep ^mark counter | cut -f4,5 >actual &&
	echo "3.5|heap: used:count" | stream >expect && test_cmp expect actual &&
	grep -q "+heap: free:count=7;" counter &&
	prof-emit-folded counter >actual && echo "work 4000" >expect && test_cmp expect actual
'

test_expect_success 'counters reach OTF2 from the common form, and from a stream without it' '
	as_released counter >old && ! grep "heap: " old &&
	sed s/3\\.5/9.5/ counter >edited &&
	prof-emit-otf2 -o from-old old && is_sound from-old &&
	grep -q "heap: used.*; 3.5)" sound.txt && grep -q "heap: free.*; 7)" sound.txt &&
	prof-emit-otf2 -o from-edited edited && is_sound from-edited && grep -q "heap: used.*; 9.5)" sound.txt
'

test_expect_success PERFETTO 'Perfetto has the counters of both formats' '
	prof-emit-chrome "$CORPUS"/chrome/bazel.json.gz >out.json &&
	ask "$CORPUS"/chrome/bazel.json.gz "select count(*), sum(value) from counter" >expect &&
	ask out.json "select count(*), sum(value) from counter" >actual && test_cmp expect actual &&
	prof-emit-chrome from-old >out.json && ask out.json "select value from counter order by 1" >actual &&
	printf "3.5\n7\n" >expect && test_cmp expect actual
'

test_expect_success SHARED 'EZTrace: the 40 messages have the peers and partners that otf2-print finds' '
	prof-decode "$EZTRACE" >eztrace && messages "$EZTRACE" >expect && test_line_count -eq 40 expect &&
	pairs eztrace >actual && test_cmp expect actual &&
	perl -ne "print qq(\$1 \$2\n) if /^MPI_I?(?:SEND|RECV) +(\d+) .*?<(\d+)>/" printed | sort >expect &&
	perl -ne "print qq(\$1 \$2\n) if m{^mark\t\S+\t\d+/(\d+).*;peer=\d+/(\d+)}" eztrace | sort >actual &&
	test_cmp expect actual
'

test_expect_success SHARED 'EZTrace: each of the ten reductions has four members' '
	groups collective eztrace >actual &&
	test "$(grep -c -E "^([0-9]+:both ?){4}$" actual)" = "$(($(grep -c ^MPI_COLLECTIVE_END printed) / 4))" &&
	test_line_count -ge 10 actual
'

test_expect_success SHARED 'ids are the same for any -j and in every shard, and shards merge whole' '
	for archive in "$HYBRID" "$CORPUS"/otf2/mpi-nonblocking; do
		prof-decode -j 1 "$archive" >one && prof-decode -j 4 "$archive" >four && test_cmp one four &&
		for shard in 1 2 3; do
			prof-decode --shard $shard/3 "$archive" >shard$shard || return 1
		done &&
		grep -E "flow=|collective=" one | cut -f1,2,7 | sort >expect &&
		prof-merge --timeline shard1 shard2 shard3 >merged &&
		grep -E "flow=|collective=" merged | cut -f1,2,7 | sed "s/@input=[^;]*;//" | sort >actual &&
		test_cmp expect actual &&
		groups flow one >flows && ! grep -v -E "^[0-9.]+:start [0-9.]+:end$" flows || return 1
	done
'

# calls: rewrites the archive of two ranks with two threads each to hold the calls on standard input,
# and decodes it to `decoded`. They are TIME LOCATION EVENT ATTRS, with times in seconds.
calls() {
	while read -r time location event attrs; do
		case $event in
		*[Ss]end | *[Rr]ecv) attrs="$attrs;comm=MPI_COMM_WORLD;bytes:=1" ;;
		*CollectiveEnd | *CollectiveComplete) attrs="$attrs;comm=MPI_COMM_WORLD;sent:=1;received:=1" ;;
		esac
		printf 'mark\t%s000000000\t/%s/\t-\t-\t%s\t%s\n' "$time" "$location" "$event" "$attrs"
	done >given && prof-otf2-rewrite -f -o calls "$HYBRID" given && is_sound calls &&
		prof-decode calls >exact &&
		awk -F'\t' -v OFS='\t' '$1 == "mark" { $2 = int($2 / 1e9 + 0.5); print }' exact >decoded
}

test_expect_success SHARED 'MPI: receives match in the order in which they were posted' '
	calls <<-\EOF &&
	1 1 MpiIrecvRequest request:=1
	2 1 MpiIrecvRequest request:=2
	3 1 MpiIrecvRequest request:=3
	4 1 MpiIrecvRequest request:=4
	5 1 MpiRequestCancelled request:=2
	6 0 MpiSend receiver:=1;tag:=0
	7 0 MpiSend receiver:=1;tag:=9
	8 0 MpiSend receiver:=1;tag:=0
	9 0 MpiSend receiver:=1;tag:=0
	10 1 MpiRecv sender:=0;tag:=0
	11 1 MpiIrecv sender:=0;tag:=0;request:=4
	12 1 MpiIrecv sender:=0;tag:=9;request:=3
	13 1 MpiIrecv sender:=0;tag:=0;request:=1
	14 0 MpiSend receiver:=1;tag:=0
	15 1 MpiRecv sender:=0;tag:=0
	EOF
	printf "%s\n" "6 13" "7 12" "8 11" "9 10" "14 15" >expect && pairs decoded >actual && test_cmp expect actual
'

test_expect_success SHARED 'MPI: that order holds through thousands of requests' '
	perl -e "for (0 .. 2999) {
		\$t = 9 * \$_ + 1;
		printf qq(%d 0 MpiSend receiver:=1;tag:=0\n), \$t + \$_ for 0, 1;
		printf qq(%d 1 MpiIrecvRequest request:=%d\n), \$t + \$_, \$_ for 2, 3;
		printf qq(%d 1 MpiIrecv sender:=0;tag:=0;request:=%d\n), \$t + 7 - \$_, \$_ for 3, 2;
	}" >many && calls <many && pairs decoded >actual &&
	perl -e "printf qq(%d %d\n%d %d\n), map { \$_ + 1, \$_ + 6, \$_ + 2, \$_ + 5 } 9 * \$_ for 0 .. 2999" >expect &&
	test_cmp expect actual
'

test_expect_success SHARED 'MPI: a send that is cancelled meets no receive' '
	calls <<-\EOF &&
	1 0 MpiIsend receiver:=1;tag:=0;request:=1
	2 0 MpiIsend receiver:=1;tag:=0;request:=2
	3 0 MpiRequestCancelled request:=1
	4 0 MpiIsendComplete request:=2
	5 0 MpiIsend receiver:=1;tag:=0;request:=1
	6 1 MpiRecv sender:=0;tag:=0
	7 1 MpiRecv sender:=0;tag:=0
	EOF
	printf "%s\n" "2:start 6:end" "5:start 7:end" >expect && groups flow decoded >actual && test_cmp expect actual
'

test_expect_success SHARED 'MPI: the threads of a rank share its order and its requests' '
	calls <<-\EOF &&
	1 4294967296 MpiSend receiver:=1;tag:=0
	2 0 MpiSend receiver:=1;tag:=0
	3 4294967296 MpiSend receiver:=1;tag:=0
	4 4294967297 MpiIrecvRequest request:=1
	5 1 MpiRecv sender:=0;tag:=0
	6 4294967297 MpiRecv sender:=0;tag:=0
	7 1 MpiIrecv sender:=0;tag:=0;request:=1
	EOF
	printf "%s\n" "1 7" "2 5" "3 6" >expect && pairs decoded >actual && test_cmp expect actual &&
	prof-decode --shard 1/6 calls | grep ^mark >alone && grep "^mark.*0/0/" exact >expect && test_cmp expect alone
'

test_expect_success SHARED 'MPI: collectives match as they were posted, and say who waits for whom' '
	calls <<-\EOF &&
	1 0 NonBlockingCollectiveRequest request:=1
	2 0 MpiCollectiveEnd operation=REDUCE;root:=0
	3 0 NonBlockingCollectiveComplete operation=BCAST;root:=1;request:=1
	4 1 NonBlockingCollectiveRequest request:=1
	5 1 NonBlockingCollectiveComplete operation=BCAST;root:=1;request:=1
	6 1 MpiCollectiveEnd operation=REDUCE;root:=0
	7 0 MpiCollectiveEnd operation=BARRIER;root:=null
	8 1 MpiCollectiveEnd operation=BARRIER;root:=null
	EOF
	printf "%s\n" "1:none 3:takes 4:gives 5:none" "2:takes 6:gives" "7:both 8:both" >expect &&
	groups collective decoded >actual && test_cmp expect actual &&
	echo "mark|0|0/0/|-|-|begin" | stream | cat - decoded | prof-emit-otf2 -o collectives && is_sound collectives &&
	test "$(grep -c "^NON_BLOCKING_COLLECTIVE_COMPLETE .*BCAST.*Root: 1 " sound.txt)" = 2 &&
	prof-decode collectives >again && groups collective again >actual && test_cmp expect actual
'

test_expect_success SHARED 'a thread follows from its creation, and a wait from its end' '
	calls <<-\EOF &&
	1 0 ThreadCreate contingent:=1;sequence:=1
	2 4294967296 ThreadBegin contingent:=1;sequence:=1
	3 4294967296 ThreadEnd contingent:=1;sequence:=1
	4 0 ThreadWait contingent:=1;sequence:=1
	EOF
	printf "%s\n" "1 2" "3 4" >expect && pairs decoded >actual && test_cmp expect actual
'

test_expect_success SHARED 'OpenMP: a barrier has both threads, and a task follows from its creation' '
	prof-decode "$HYBRID" | grep "^enter.*barrier @" >barriers && groups collective barriers >actual &&
	test_line_count -eq "$(($(wc -l <barriers) / 2))" actual && ! grep -v -E "^([0-9]+:both ?){2}$" actual &&
	prof-decode "$CORPUS"/otf2/openmp-tasks-offload >tasks && pairs tasks >actual &&
	test_line_count -eq "$(grep -c ThreadTaskCreate tasks)" actual
'

test_expect_success PERFETTO 'two traces that use one id keep their own arrows, however they meet' '
	a=$CASES/faults/flow-a.json && b=$CASES/faults/flow-b.json &&
	printf "%s\n" "10000|launch|30000|kernel_a" "15000|launch|35000|kernel_b" | stream >expect &&
	prof-merge --timeline "$a" "$b" >merged && groups flow merged >flows && test_line_count -eq 2 flows &&
	prof-emit-chrome merged >out.json && arrows out.json >actual && test_cmp expect actual &&
	prof-emit-chrome "$a" "$b" >out.json && arrows out.json >actual && test_cmp expect actual &&
	{ prof-decode "$a" && prof-decode "$b"; } | prof-emit-chrome >out.json &&
	arrows out.json >actual && test_cmp expect actual
'

test_expect_success SHARED 'copies of a trace get ids of their own, and its pieces join up' '
	prof-decode "$PING_PONG" >whole && pairs whole >once && test_line_count -eq 16 once &&
	sort -n once once once >expect &&
	prof-merge --timeline whole whole "$PING_PONG" >merged && pairs merged >actual && test_cmp expect actual &&
	prof-merge --timeline merged merged >twice && pairs twice >actual && test_line_count -eq 96 actual &&
	prof-merge --timeline merged whole >more && pairs more >actual && test_line_count -eq 64 actual &&
	middle=$(sed -n "9s/ .*//p" once | cut -d. -f1) && middle=$((middle + 2))ns &&
	prof-cut --end $middle whole >early && prof-cut --start $middle whole >late &&
	pairs early >some && test_line_count -eq 8 some &&
	prof-merge --timeline late early >merged && pairs merged >actual && test_cmp once actual
'

test_expect_success PERFETTO 'a trace that an emitter gets twice has each arrow twice' '
	prof-emit-chrome whole whole >out.json &&
	ask out.json "select count(distinct slice_out), count(distinct slice_in) from flow" >actual &&
	echo "32|32" | stream >expect && test_cmp expect actual
'

test_expect_success PERFETTO 'after a cut, each arrow joins its own send and receive' '
	prof-emit-chrome whole >out.json && arrows out.json >all && test_line_count -eq 16 all &&
	prof-cut --start +195ms --for 4ms "$PING_PONG" >part && groups flow part >flows && grep -v " " flows &&
	prof-emit-chrome part >out.json && arrows out.json >actual &&
	pairs part >kept && test_line_count -eq "$(wc -l <kept)" actual && test -s actual &&
	! grep -v -x -F -f all actual && awk -F"\t" "\$1 > \$3 { exit 1 }" actual
'

test_expect_success PERFETTO 'a stream without the common form still has its arrows' '
	as_released whole >old && ! grep flow= old &&
	prof-emit-chrome old >out.json && arrows out.json >actual && test_cmp all actual &&
	prof-decode "$CASES"/faults/flow-a.json >new && as_released new | prof-emit-chrome >out.json &&
	arrows out.json >actual && test_line_count -eq 1 actual
'

test_expect_success PERFETTO 'a filter that takes the spans from around flows leaves no error' '
	prof-filter --hide launch "$CASES"/faults/flow-a.json | prof-emit-chrome >out.json && arrows out.json &&
	prof-filter --hide "MPI_|main" whole | prof-emit-chrome >out.json && arrows out.json
'

test_expect_success SHARED 'flows become messages that otf2-print can pair' '
	prof-emit-otf2 -o launches "$CORPUS"/chrome/kineto-cuda-alexnet.json.gz && is_sound launches &&
	prof-decode "$CORPUS"/chrome/kineto-cuda-alexnet.json.gz >kineto && pairs kineto >flows &&
	perl -ane "print \$F[1] - \$F[0], qq(\n)" flows | sort -n >expect && test_line_count -ge 100 expect &&
	messages launches >sent && awk "{ print \$2 - \$1 }" sent | sort -n >actual && test_cmp expect actual &&
	prof-emit-otf2 -o steps bound && messages steps >actual &&
	printf "%s\n" "0 2000" "2000 4000" >expect && test_cmp expect actual
'

test_expect_success SHARED 'messages and collectives survive a new archive' '
	awk -F"\t" "\$1 != \"meta\" && !/^#/" eztrace >records &&
	echo "mark|0|0/0/|-|-|begin" | stream | cat - records >timed &&
	prof-emit-otf2 -o ring timed && is_sound ring && prof-decode ring >again &&
	for key in flow collective; do
		groups $key eztrace >expect && groups $key again >actual && test_cmp expect actual || return 1
	done &&
	as_released timed | prof-emit-otf2 -o old-ring && messages old-ring >actual &&
	messages ring >expect && test_cmp expect actual
'

test_done
