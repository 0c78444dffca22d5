#!/bin/sh
test_description='streams that prof 1.0.0 wrote read whole, and give the numbers that they gave then

data/stored/top.tsv has the rows of its prof-topcall. None of these files is ever to be made again.'
. "$(dirname "$0")/lib.sh"

for stored in "$DATA"/stored/*.prof; do
	name=$(basename "$stored")
	test_expect_success "$name gives its numbers by name, also behind a filter" '
		grep "^$name$TAB" "$DATA/stored/top.tsv" >expect &&
		prof-decode --strict "$stored" >again &&
		for input in "$stored" again; do
			for metric in $(cut -f 2 expect | uniq); do
				prof-topcall --strict --by name -n 0 --format tsv --metric $metric "$input" >top &&
				sed "1d; s|^|$name$TAB$metric$TAB|" top || return 1
			done >actual &&
			test_cmp expect actual || return 1
		done
	'
	test_expect_success "$name keeps the columns of every record" '
		grep -v -e "^#" -e ^meta "$stored" | cut -f 1-6,8 >expect &&
		prof-decode --full-sites again >full &&
		grep -v -e "^#" -e ^meta full | cut -f 1-6,8 | sed "s/$TAB-*$//" >actual &&
		test_line_count -gt 1 expect && test_cmp expect actual
	'
done
test_expect_success 'its inlined code splits no function' '
	prof-topcall --format tsv "$DATA/stored/callgrind.prof" | grep "^35${TAB}38${TAB}3${TAB}work$"
'
test_expect_success 'its arrows, counters and embedded profile are still written' '
	prof-emit-chrome --strict "$DATA/stored/chrome.prof" >out.json &&
	jq -e "[.traceEvents[].ph] | contains([\"s\", \"f\", \"C\", \"P\"])" out.json &&
	prof-topcall --metric cpu --by name --format tsv out.json | grep "^60000${TAB}60000${TAB}.*get$" &&
	prof-emit-chrome "$DATA/stored/otf2.prof" | jq -e "[.traceEvents[].ph] | contains([\"s\", \"f\"])"
'
test_done
