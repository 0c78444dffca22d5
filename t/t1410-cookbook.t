#!/bin/sh
test_description='each entry of the cookbook prints what the page shows'
. "$(dirname "$0")/lib.sh"

# Entry N becomes N.title, N.sh and N.text.
awk '/^## / { print substr($0, 4) >(++entry ".title") }
	/^```/ { file = file ? "" : entry "." substr($0, 4); next }
	file { print >file }' "$ROOT/man/prof-cookbook.7.md"
cp -R "$DATA/examples" examples

for title in *.title; do
	entry=${title%.title}
	test_expect_success "$(cat "$title")" '
		(cd examples && LC_ALL=C bash -e -o pipefail ../$entry.sh) >actual &&
		test -s actual && test_cmp $entry.text actual
	'
done
test_done
