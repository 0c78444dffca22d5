#!/bin/sh
test_description='the manual agrees with --help, and its examples run'
. "$(dirname "$0")/lib.sh"

# options_in_help PROGRAM FIRST LAST: the long options between two headings.
options_in_help() {
	"$1" --help | sed -n "/^$2/,/^$3/p" | sed -n 's/^  \(-.,\|   \) \(--[a-z0-9-]*\).*/\2/p' | sort -u
}

# options_in_page PAGE: those that its OPTIONS sections define.
options_in_page() {
	awk '/^# / { inside = /OPTIONS$/ } inside && /^: / { print term } { term = $0 }' "$1" |
		grep -o -e '--[a-z0-9-]*' | sort -u
}

options_in_help prof-decode Common Formats >shared.options

test_expect_success 'prof(7) defines the options that all programs share' '
	options_in_page "$ROOT/man/prof.7.md" >actual &&
	test_cmp shared.options actual
'
for main in "$ROOT"/cmd/*.c; do
	program=$(basename "$main" .c)
	test_expect_success "$program has a version, and a page with its own options" '
		$program --version | grep -x "$program [0-9.]*" &&
		options_in_help $program Options Formats | comm -23 - shared.options >expect &&
		options_in_page "$ROOT/man/$program.1.md" | comm -23 - shared.options >actual &&
		test_cmp expect actual &&
		grep -q "$program(1)" "$ROOT/man/prof.7.md"
	'
done

# As if prof.mk were installed.
printf '%s\n' "makefile=$ROOT/lib/prof.mk" 'Name: prof' 'Description: prof' 'Version: 0' >prof.pc
PKG_CONFIG_PATH=$PWD
export PKG_CONFIG_PATH

for page in "$ROOT"/man/*.md; do
	name=$(basename "$page" .md)
	sed -n '/^```sh$/,/^```$/{/^```/!p;}' "$page" >"$name.sh"
	test -s "$name.sh" || continue
	test_expect_success "the examples of $name run" '
		cp -R "$DATA/examples" "$name" && touch copied && sleep 0.02 &&
		(cd "$name" && bash -e -o pipefail "../$name.sh" >../output) &&
		{ test -s output || test -n "$(find "$name" -type f -size +0 -newer copied)"; }
	'
done
test_done
