#!/bin/sh
test_description='damaged input never crashes, hangs, or passes for whole'
. "$(dirname "$0")/lib.sh"

# `make damage` does the same with 50 rounds.
test_expect_success SHARED 'the corpus, cut and with changed bytes' '
	perl "$ROOT/t/tools/damage.pl" 3 "$CORPUS"
'
test_done
