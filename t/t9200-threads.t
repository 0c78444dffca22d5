#!/bin/sh
test_description='the output is the same for any number of threads'
. "$(dirname "$0")/lib.sh"

test_expect_success 'make inputs of many blocks' '
	mkdir in && python3 "$ROOT/t/bench/generate.py" plain 6000 in &&
	for format in folded pprof callgrind lnt; do prof-emit-$format in/stream-samples -o in/$format || return 1; done &&
	prof-decode -j 5 in/stream-spans -o in/indexed.zst &&
	prof-emit-chrome in/stream-spans -o in/chrome &&
	prof-emit-otf2 in/stream-spans -o in/otf2
'
for input in in/*; do
	test_expect_success "${input#in/}" '
		for command in prof-decode "prof-topcall -n 0" prof-emit-pprof prof-merge "prof-filter --estimate --hide 7" \
			"prof-rename --simplify"; do
			$command -j 1 $input >one 2>one.err &&
			$command -j 5 $input >five 2>five.err &&
			test -s one && cmp one five && test_cmp one.err five.err || return 1
		done
	'
done
test_expect_success 'waits and the critical path are found alike' '
	for program in prof-wait prof-critical; do
		$program -j 1 "$DATA/wait/chain" >one 2>&1 && $program -j 5 "$DATA/wait/chain" >five 2>&1 &&
		grep -q ^sample one && test_cmp one five || return 1
	done
'
test_expect_success 'an OTF2 archive is copied alike' '
	prof-otf2-rewrite -j 1 -o one.otf2 in/otf2 && prof-decode one.otf2 >one &&
	prof-otf2-rewrite -j 5 -o five.otf2 in/otf2 && prof-decode five.otf2 >five &&
	test -s one && same_stream one five
'
test_done
