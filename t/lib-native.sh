# shellcheck shell=sh
# For the tests of symbols and native recordings. HOME is the scratch directory, so perf's cache is
# empty unless a test fills it.
unset PERF_BUILDID_DIR
if test "$(uname -m)" = x86_64; then
	test_set_prereq X86_64
fi

# recording [--file|--pipe]: see t/tools/make-perf-data.pl.
recording() {
	perl "$ROOT/t/tools/make-perf-data.pl" "$@"
}

build_id() {
	readelf -n "$1" | sed -n 's/.*Build ID: //p'
}

# address_of FILE SYMBOL [PLUS]: its link-time address.
address_of() {
	printf '0x%x' $((0x$(nm "$1" | awk -v name="$2" '$3 == name { print $1; exit }') + ${3:-0}))
}

# offset_of FILE SYMBOL [PLUS]: its offset in the file.
offset_of() {
	printf '0x%x' $(($(objdump -F --disassemble="$2" "$1" |
		sed -n 's/^[0-9a-f]* <.*File Offset: \(0x[0-9a-f]*\)):$/\1/p') + ${3:-0}))
}

# column N COMMAND...: that column of the samples that it writes. Its messages go to `stderr`.
column() {
	number=$1 && shift &&
		"$@" >column.prof 2>stderr &&
		awk -F'\t' '$1 == "sample"' column.prof | cut -f"$number"
}

# totals_are FILE METRIC=TOTAL...: prof-topcall gives these, from the file and from its stream. The
# first metric is the default, and has its unit.
totals_are() {
	totals_file=$1 && shift &&
		prof-decode "$totals_file" >totals.prof &&
		for totals_input in "$totals_file" totals.prof; do
			prof-topcall --format json "$totals_input" >totals.json &&
				jq -r '"\(.metric):\(.unit)=\(.total)"' totals.json >totals.actual &&
				echo "$1" | test_cmp - totals.actual &&
				for totals_pair; do
					prof-topcall --format json -m "${totals_pair%=*}" "$totals_input" >totals.json &&
						test "$(jq .total totals.json)" = "${totals_pair##*=}" || return 1
				done || return 1
		done
}

# stacks_are 'STACK...' COMMAND...
stacks_are() {
	echo "$1" | tr -s ' \t' '\n' | sed '/^$/d' >expect && shift &&
		column 6 "$@" >actual &&
		test_cmp expect actual
}
