#!/bin/sh
test_description='damaged input never crashes, hangs, or passes for whole'
. "$(dirname "$0")/lib.sh"

# libotf2 leaks when it refuses an anchor file.
echo leak:libopen-trace-format2 >suppressions
LSAN_OPTIONS=suppressions=suppressions:print_suppressions=0
export LSAN_OPTIONS

# `make damage` does the same with 50 rounds.
test_expect_success SHARED 'the corpus, cut and with changed bytes' '
	perl "$ROOT/t/tools/damage.pl" 3 "$CORPUS"
'
test_done
