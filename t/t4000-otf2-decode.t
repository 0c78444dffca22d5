#!/bin/sh
test_description='OTF2 archives become spans, marks and samples'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-otf2.sh"

test_expect_success 'spans carry their counters, and messages their peers' '
	prof-decode "$EXAMPLE/traces.otf2" >all &&
	grep "${TAB}3/3/" all | sed -n "s/flow=[^:]*/flow=T/; 1,2p;10,12p" >actual &&
	stream >expect <<-EOF &&
	meta|-|3/3/Master thread|-|-|process|name=MPI Rank 3
	enter|0|3/3/Master thread|-|-|main|+PAPI_TOT_CYC:count=0|solver.c,10,,,10
	enter|401680.8|3/3/Master thread|-|-|MPI_Send|+PAPI_TOT_CYC:count=2008404|MPI
	mark|401880.8|3/3/Master thread|-|-|MpiSend|receiver:=0;comm=MPI_COMM_WORLD;tag:=7;bytes:=4096;peer=0/0;flow=T:m3.0.0.7.0;flow.role=start
	leave|402680.8|3/3/Master thread|1000|time:ns|MPI_Send|+PAPI_TOT_CYC:count=2013404|MPI
	EOF
	test_cmp expect actual
'
test_expect_success 'the directory stands for its anchor' '
	prof-decode "$EXAMPLE" >actual && grep -q ^enter actual && same_stream all actual &&
	(cd "$EXAMPLE" && prof-decode traces.otf2) >actual && same_stream all actual
'
test_expect_success 'a running counter is a metric for reports' '
	prof-topcall --format tsv --metric PAPI_TOT_CYC "$EXAMPLE" >top &&
	grep "^4848${TAB}4848${TAB}24${TAB}tiny_helper" top
'
test_expect_success 'what is not an archive is refused with the cause' '
	fails_with "name its anchor or its directory" prof-decode <"$EXAMPLE/traces.otf2" &&
	writable_copy "$EXAMPLE" two && cp two/traces.otf2 two/other.otf2 &&
	fails_with "two: .*several archives" prof-decode two &&
	fails_with "two/other.def: No such file" prof-decode two/other.otf2 &&
	cp two/traces.otf2 two/anchor &&
	fails_with "must end in .otf2" prof-decode two/anchor &&
	gzip two/traces.otf2 &&
	fails_with "must be a plain file" prof-decode two/traces.otf2.gz
'
test_expect_success 'the stream is the same for any number of threads' '
	otf2-make long solver 19 700 &&
	prof-decode -j1 long >expect &&
	test "$(grep -c "^enter.*tiny_helper" expect)" = 26600 &&
	for jobs in 2 5 14; do
		prof-decode -j$jobs long >actual && test_cmp expect actual || return 1
	done
'
test_expect_success '--shard takes every Nth location' '
	prof-decode --shard 2/2 "$EXAMPLE" >shard &&
	test "$(grep ^enter shard | cut -f3 | cut -d/ -f2 | sort -u | xargs)" = "1 3" &&
	prof-decode --shard 0/2 "$EXAMPLE" >same && test_cmp shard same &&
	for bad in 3/2 1/0 1 x/2; do
		test_expect_code 2 prof-decode --shard $bad "$EXAMPLE" || return 1
	done
'
test_expect_success 'the shards merge to the whole' '
	for k in 1 2 3 4 5; do
		prof-decode --shard $k/5 "$EXAMPLE" >shard.$k || return 1
	done &&
	prof-merge "$EXAMPLE" >expect && prof-merge shard.? >actual &&
	grep -q MPI_Send actual && test_cmp expect actual &&
	grep -h "${TAB}./" shard.? | sort >actual && grep "${TAB}./" all | sort >expect &&
	test_cmp expect actual
'
test_expect_success 'thousands of locations need few descriptors' '
	otf2-make wide solver 2000 1 &&
	(
		ulimit -n 256 &&
		prof-decode -j14 wide >wide.prof &&
		prof-otf2-rewrite -j14 -o direct wide &&
		sort -s -k2,2n wide.prof | prof-otf2-rewrite -j14 -o mixed wide -
	) &&
	test "$(grep -c "^leave.*main" wide.prof)" = 2000 &&
	diff -r -x traces.otf2 wide direct && diff -r -x traces.otf2 wide mixed
'
test_expect_success SHARED 'all 79 kinds of event are decoded' '
	prof-decode "$CASES/otf2/every-record" >every &&
	awk -F"\t" "\$1 != \"meta\" && !/^#/ { print \$1 == \"mark\" ? \$6 : \$1 }" every >kinds &&
	test_line_count = 90 kinds &&
	test "$(sort -u kinds | wc -l)" = 79
'
test_expect_success SHARED 'fields and attributes are readable and exact' '
	grep -F "f32:=0.1;f64:=0.30000000000000004;string=note" every &&
	grep -F "u64:=18000000000000000001;i8:=-100" every &&
	grep "^leave.*init${TAB}region:=1;.*;end.u32:=42${TAB}a.c,10" every &&
	grep -F "handle=fd 3;mode=READ_WRITE;creation=CREATE|TRUNCATE" every &&
	grep -F "program=solver;argument=-n;argument=;argument=a b" every &&
	grep -F "+balance:bytes=-7168;+power:W=0.000333333" every &&
	grep "^sample.*${TAB}1000000${TAB}timer:ns${TAB}main;init$TAB" every &&
	! grep "${TAB}main$TAB.*region" every
'
test_expect_success SHARED 'mapping tables and clock offsets are applied' '
	prof-decode "$CASES/otf2/mapped" >mapped &&
	grep "^enter.*0/1/" mapped | cut -f2,6 >actual &&
	printf "1000000000\tbeta\n1055000000\talpha\n" >expect &&
	test_cmp expect actual
'
test_expect_success SHARED 'peers are those that otf2-print finds' '
	for name in mpi-nonblocking mpi-openmp-cuda mpi-stencil-on-off; do
		otf2-print "$CORPUS/otf2/$name/traces.otf2" |
			perl -lne "print qq(\$1 \$2) if /^MPI_I?(?:SEND|RECV) +(\d+).*?<(\d+)>/" | sort >expect &&
		prof-decode "$CORPUS/otf2/$name" |
			perl -lne "print qq(\$1 \$2) if m{/(\d+)/.*peer=\d+/(\d+)}" | sort >actual &&
		test -s expect && test_cmp expect actual || return 1
	done
'
test_corpus otf2

test_done
