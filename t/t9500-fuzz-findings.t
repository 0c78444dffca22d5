#!/bin/sh
test_description='what fuzzing has found stays fixed; some of it shows only under the sanitizers'
. "$(dirname "$0")/lib.sh"

test_expect_success 'an LNT profile without counters is a valid stream' '
	cat >none.yaml <<-\EOF &&
	counters: {}
	functions:
	  f: {data: [[{}, 16, nop]]}
	EOF
	prof-decode --from lnt none.yaml >out &&
	prof-decode out | grep "^sample${TAB}-${TAB}-${TAB}0${TAB}samples:count${TAB}f${TAB}"
'
test_expect_success 'a span left open, with no attrs at all, is written to Chrome' '
	cat >open.json <<-\EOF &&
	{"shared": {"frames": [{"name": "f"}]}, "profiles": [{"type": "evented", "unit": "seconds",
	 "startValue": 0, "endValue": 2, "events": [{"type": "O", "at": 0, "frame": 0}]}]}
	EOF
	prof-emit-chrome open.json >out.json &&
	prof-topcall --format tsv out.json | grep "^2000000000${TAB}"
'
test_done
