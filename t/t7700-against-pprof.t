#!/bin/sh
test_description='prof-filter and prof-merge agree with pprof'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-surgery.sh"

have pprof PPROF
have go GO

# The self and total cost of every function, from pprof with these arguments.
pprof_rows() {
	pprof -symbolize=none -top -nodefraction=0 -nodecount=0 -sample_index=0 -unit=ns "$@" \
		>pprof.top 2>pprof.err &&
		sed -E '1,/flat%/d; s/ \((partial-)?inline\)$//
			s/^ *(-?[0-9]+)\S* +\S+ +\S+ +(-?[0-9]+)\S* +\S+ +/\1\t\2\t/' pprof.top |
		grep -v "^0${TAB}0$TAB" | sort
}

our_rows() {
	prof-topcall -n 0 --format tsv --metric "$@" >ours.tsv &&
		sed '1d; /(no stack)$/d' ours.tsv | cut -f1,2,4 | grep -v "^0${TAB}0$TAB" | sort
}

# filters_agree FILE METRIC PATTERN...
filters_agree() {
	file=$1 metric=$2 && shift 2 &&
		for pattern; do
			for option in focus ignore hide show show-from prune-from; do
				echo "--$option $pattern" &&
					pprof_rows "-$(echo "$option" | tr - _)=$pattern" "$file" >expect &&
					prof-filter "--$option" "$pattern" "$file" >filtered &&
					our_rows "$metric" filtered >actual &&
					test_cmp expect actual || return 1
			done
		done
}

test_expect_success SHARED,PPROF 'functions, inlined functions, files and modules' '
	filters_agree "$CORPUS/pprof/go-heap.pb.gz" alloc_objects "^io\.ReadFull$" "/flate/" &&
	filters_agree "$CORPUS/pprof/go-cpu-labels.pb.gz" samples "mallocgc|Syscall6" "/parca$" &&
	filters_agree "$CORPUS/pprof/rust-pprof-rs.pb" samples "^main$"
'

# With inlining, pprof then drops frames from the middle of a stack: see prof-filter(1).
test_expect_success SHARED,PPROF 'patterns that match twice in a stack' '
	prof-decode "$CORPUS/pprof/go-heap.pb.gz" | sed -E "s/,io;/,o;/g; s/,io$/,o/" |
	prof-emit-pprof -o not-inlined.pb.gz &&
	filters_agree not-inlined.pb.gz alloc_objects "Read|Write|alloc"
'

test_expect_success SHARED,PPROF 'a merge' '
	set -- "$CORPUS/pprof/go-heap.pb.gz" "$CORPUS/pprof/go-heap-delta.pb.gz" "$CORPUS/pprof/go-heap.pb.gz" &&
	pprof_rows "$@" >expect &&
	test -s expect &&
	prof-merge "$@" >merged &&
	our_rows alloc_objects merged >actual &&
	test_cmp expect actual &&
	prof-emit-pprof merged -o merged.pb.gz &&
	prof-merge --to pprof -o direct "$@" &&
	cmp merged.pb.gz direct &&
	pprof_rows merged.pb.gz >actual &&
	test_cmp expect actual
'

test_expect_success SHARED,PPROF 'a merge keeps the labels that pprof keeps, with their units' '
	for names in "go-cpu-labels.pb.gz go-cpu-labels.pb.gz" "go-heap.pb.gz go-heap-delta.pb.gz" \
		"rust-pprof-rs.pb rust-pprof-rs.pb"; do
		set -- "$CORPUS/pprof/${names% *}" "$CORPUS/pprof/${names#* }" &&
		pprof -symbolize=none -tags "$@" | sort >expect &&
		grep Total expect &&
		prof-merge --to pprof -o direct.pb.gz "$@" &&
		prof-decode "$@" | prof-merge | prof-emit-pprof -o piped.pb.gz &&
		cmp direct.pb.gz piped.pb.gz &&
		pprof -symbolize=none -tags direct.pb.gz | sort >actual &&
		test_cmp expect actual || return 1
	done
'

test_expect_success GO,PPROF 'Go finds the same PGO edges in our merge as in that of pprof' '
	set -- "$DATA/examples/cpu.pb.gz" "$DATA/examples/cpu.pb.gz" &&
	pprof -symbolize=none -proto -output theirs.pgo "$@" &&
	prof-merge "$@" | prof-emit-pprof -o ours.pgo &&
	GOTOOLCHAIN=local go tool preprofile -i theirs.pgo -o expect &&
	GOTOOLCHAIN=local go tool preprofile -i ours.pgo -o actual &&
	test_line_count -gt 3 expect &&
	test_cmp expect actual
'

test_done
