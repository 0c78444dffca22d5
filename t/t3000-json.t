#!/bin/sh
test_description='the JSON reader agrees with Python, wherever its buffer ends'
. "$(dirname "$0")/lib.sh"

test_expect_success 'whole, cut, damaged and loosely written documents in memory' '
	python3 "$ROOT/t/tools/json-documents.py" 1000 &&
	test "$(grep -c "^cut" expect)" -gt 500 &&
	test "$(grep -c "^bad" expect)" -gt 500 &&
	json-tokens 0 <documents >in-memory &&
	sed "s/ at [0-9]*//g" in-memory >actual &&
	test_cmp expect actual
'

for piece in 1 5 37; do
	test_expect_success "the same, with the same offsets, arriving $piece bytes at a time" "
		json-tokens $piece <documents >actual &&
		test_line_count -ge 3000 actual &&
		test_cmp in-memory actual
	"
done

test_expect_success 'an error is placed at the byte that is wrong' '
	for document in "[1,2 3]" "{\"a\" 1}" "[1,]" "[tru]" "[\"a\"q\"]" "[01]" "{} x" "[1,"
	do
		printf "%s" "$document" | od -An -tx1 | tr -d " " || return 1
	done >documents &&
	json-tokens 1 <documents >columns &&
	cut -f1 columns >actual &&
	printf "%s at %s\n" bad 5 bad 5 bad 3 bad 1 bad 4 bad 1 bad 3 cut 3 >expect &&
	test_cmp expect actual
'

test_done
