#!/bin/sh
test_description='every input, in every output format, reads back with its total'
. "$(dirname "$0")/lib.sh"

# totals FILE: each metric's total, in nanoseconds or bytes where the unit is a time or a size.
totals() {
	prof-merge "$1" 2>/dev/null | prof-stat --format json 2>/dev/null | jq -r '.metrics[].total'
}

# holds_total FORMAT INPUT: the default metric's total is among those read back, to within rounding.
holds_total() {
	rm -rf converted
	options='' slack=1 total=$wanted
	case $1 in
	chrome) need=times options=${metric:+--metric $metric} ;;
	perfetto) need=times slack=$(prof-decode "$2" 2>/dev/null | grep -c .) ;; # each time is rounded
	otf2) need=times slack=$(prof-decode "$2" 2>/dev/null | grep -c -v '^sample') ;; # each time is rounded
	lnt) need=plus ;;
	folded) need=- total=$(jq .total top.json) ;; # it has no unit to convert
	*) need=- ;;
	esac
	if lacks "$2" "$need"; then
		fails_with "$(refusal_for "$need")\|OTF2 holds events in time" "prof-emit-$1" "$2" -o converted
		return
	fi
	# shellcheck disable=SC2086 # no metric here has a space
	"prof-emit-$1" $options "$2" -o converted 2>said || return 1
	if lacks "$2" cost; then
		test -e converted && ! totals converted | grep -v -x 0
	elif test "$1" = callgrind && lacks "$2" plus; then
		grep "is split into _plus and _minus" said && test -n "$(totals converted)"
	elif test "$1" = chrome && test "$unit" != ns; then # widths are times, so only the stacks remain
		prof-decode converted | grep -q "^enter"
	else
		totals converted | awk -v want="$total" -v slack="$slack" \
			'($1 - want) ^ 2 <= slack ^ 2 + (want * 1e-12) ^ 2 { found = 1 } END { exit !found }'
	fi
}

converts() {
	prof-topcall --format json "$1" >top.json 2>/dev/null && jq -e 'has("total")' top.json &&
		metric=$(jq -r '.metric // ""' top.json) && unit=$(jq -r .unit top.json) &&
		wanted=$(prof-merge "$1" 2>/dev/null | prof-topcall --format json ${metric:+--metric "$metric"} | jq .total) &&
		for format in folded pprof callgrind lnt chrome perfetto otf2; do
			holds_total "$format" "$1" && continue
			echo "$format: $wanted became $(totals converted)"
			return 1
		done
}

for_each_input 'keeps its total in every format' converts
test_done
