#!/bin/sh
test_description='every input, in every output format, reads back with its total'
. "$(dirname "$0")/lib.sh"

# totals FILE: each metric's total, in nanoseconds or bytes where the unit is a time or a size.
totals() {
	prof-merge "$1" 2>/dev/null | prof-stat --format json 2>/dev/null | jq -r '.metrics[].total'
}

# holds_total FORMAT INPUT: the default metric's total is among those read back, to within rounding.
# Otherwise the emitter must have refused, or warned.
holds_total() {
	rm -rf converted
	if ! "prof-emit-$1" "$2" -o converted 2>said; then
		test_line_count -eq 1 said && echo "$1 refuses: $(cat said)"
		return
	fi
	test -s converted || test -d converted || test "$wanted" != 0 || return 0 # no folded stacks
	prof-decode converted >/dev/null || return 1
	totals converted | awk -v want="$wanted" '($1 - want) ^ 2 <= 1 + (want * 1e-12) ^ 2 { found = 1 }
		END { exit !(found || want == 0) }' && return
	grep -v -x -F -f decoder.said said | grep ': warning: ' || {
		echo "$1: $wanted became $(totals converted) without a warning"
		return 1
	}
}

converts() {
	metric=$(prof-topcall --format json "$1" 2>/dev/null | jq -r '.metric // ""') &&
		wanted=$(prof-merge "$1" 2>/dev/null | prof-topcall --format json ${metric:+--metric "$metric"} | jq .total) &&
		for format in folded pprof callgrind lnt chrome otf2; do
			prof-decode "$1" 2>&1 >/dev/null | sed "s/^prof-decode/prof-emit-$format/" >decoder.said &&
				holds_total "$format" "$1" || return 1
		done
}

for_each_input 'keeps its total in every format' converts
test_done
