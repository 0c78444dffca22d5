#!/bin/sh
test_description='every probe sees every file, and only the right one is sure of it'
. "$(dirname "$0")/lib.sh"

# The probes for any JSON, protocol buffer and text are loose, and so come after their rivals.
is_told() {
	case $1 in
	*/gperftools-legacy.cpu) format=gperftools ;;
	*/run_meta) format=tensorflow ;;
	*) format=$(basename "$(dirname "$1")") ;;
	esac
	probes "$1" >accepting && cat accepting &&
		{ test "$format" = examples || test "$(head -n 1 accepting)" = "$format"; } &&
		test -s accepting && ! sed 1d accepting | grep -v -x -e chrome -e pprof -e folded
}

for_each_input 'is told from all other formats' is_told

test_expect_success 'our own manual and sources are no profiles' '
	for file in "$ROOT"/man/prof-formats*.md "$ROOT"/lib/format/dump/*.c "$DATA"/planted/*; do
		test_expect_code 1 prof-decode "$file" >stream || return 1
	done
'
test_done
