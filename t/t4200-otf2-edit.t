#!/bin/sh
test_description='prof-otf2-rewrite takes the events of an edited stream'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-otf2.sh"

# edit SED-SCRIPT [ARCHIVE]: rewrites the archive, by default the example, as out/.
edit() {
	rm -rf out && prof-decode "${2:-$EXAMPLE}" >events &&
		grep -Ev "^meta.*$TAB(clock|input)$TAB" events | sed "$1" >edited &&
		prof-otf2-rewrite -o out "${2:-$EXAMPLE}" edited
}

test_expect_success 'grep removes a region with its counters, and keeps its definition' '
	prof-decode "$EXAMPLE" | grep -v tiny_helper >slim &&
	prof-otf2-rewrite --strict -o out "$EXAMPLE" - <slim && is_sound out &&
	test "$(grep -c "^ENTER" sound.txt)" = 52 && test "$(grep -c "^METRIC " sound.txt)" = 104 &&
	grep "^REGION.*tiny_helper" sound.txt && ! grep "^ENTER.*tiny_helper" sound.txt &&
	prof-decode out >actual && same_stream slim actual
'
test_expect_success 'the length follows the events' '
	edit "/${TAB}main$TAB/d" && is_sound out && grep "Length: 3777606," sound.txt &&
	edit "s/^leave${TAB}[0-9.]*\(.*main\)/leave${TAB}9000000\1/" && is_sound out &&
	grep "Length: 22500000," sound.txt &&
	edit "s/^enter${TAB}0$TAB/enter${TAB}-40$TAB/" && is_sound out &&
	grep "Global Offset: 6999999999999900," sound.txt
'
test_expect_success 'an empty stream leaves only definitions' '
	prof-otf2-rewrite -o none "$EXAMPLE" - <"$NO_RECORDS" &&
	printed none >actual && test "$(grep -c "# Events: 0," actual)" = 4
'
test_expect_success 'a new name gets a definition, and an old one is reused' '
	edit "s/relax/smooth/; s/tiny_helper/time_step/; s/Master thread/boss/" && is_sound out &&
	grep "^REGION 6 Name: \"smooth\".*File: \"solver.c\".*Begin: 50" sound.txt &&
	test "$(grep -c "^REGION" sound.txt)" = 7 &&
	test "$(grep -c "^ENTER.*\"time_step\" <1>" sound.txt)" = 36 &&
	grep "^LOCATION 2 Name: \"boss\"" sound.txt
'
test_expect_success 'fields, counters and new attrs are written as edited' '
	edit "s/tag:=7/tag:=8;why=halo;weight:=0.5/; s/count=0$TAB/count=1;+faults:count=3$TAB/" &&
	is_sound out &&
	test "$(grep -c "Tag: 8," sound.txt)" = 24 &&
	grep "(\"why\" <0>; STRING; \"halo\" <[0-9]*>), (\"weight\" <1>; DOUBLE; 0.5)" sound.txt &&
	grep "\"PAPI_TOT_CYC\" <0>; UINT64; 1)" sound.txt && grep "\"faults\" <1>; INT64; 3)" sound.txt
'
test_expect_success 'several streams, such as shards, make one archive' '
	prof-decode --shard 1/2 "$EXAMPLE" >one && prof-decode --shard 2/2 "$EXAMPLE" | gzip >two &&
	prof-otf2-rewrite -o joined "$EXAMPLE" two one && same_archive "$EXAMPLE" joined
'
while IFS='|' read -r script message; do
	test_expect_success "refused with its line: $message" '
		fails_with "edited:$message" edit "$script" && test ! -e out
	' </dev/null
done <<EOF
17s/MPI_COMM_WORLD/nowhere/|17: comm=nowhere: does not name one defined COMM
17s/comm=[A-Z_]*/comm:=9/|17: comm:=9: does not name
17s/tag:=7/tag:=4294967296/|17: tag:=4294967296: not a valid UINT32
17s/tag:=7;//|17: MpiSend needs the attr tag
10s/0.0.Master/0\/77\/Master/|10: thread 0/77/Master thread is not a location
10s/+PAPI/region:=99;+PAPI/|10: region:=99: does not name
10s/count=[0-9]*/count=-1/|10: the value of PAPI_TOT_CYC:count does not fit
11s/${TAB}1000$TAB/${TAB}1$TAB/|11: time runs backwards on thread 0/0/Master thread
17s/^mark${TAB}[0-9.]*/mark${TAB}5/|17: time runs backwards
8s/^enter${TAB}0/enter${TAB}-9000000000000000/|8: the time is outside
EOF
test_expect_success SHARED 'a region that shares its name keeps its other fields when renamed' '
	edit "/region:=2/s/${TAB}init$TAB/${TAB}setup$TAB/" "$CASES/otf2/every-record" &&
	printed out >actual && ! grep INVALID actual &&
	grep "^REGION  *4  *Name: \"setup\".*USER, Flags: {PHASE}, File: \"b.cpp\"" actual &&
	test "$(grep -c "^ENTER.*\"init\" <1>" actual)" = 2
'
test_expect_success SHARED 'an edited value counts, not its raw reading' '
	edit "s/power:W=0.000333333/power:W=0.002/" "$CASES/otf2/every-record" &&
	printed out >actual && grep "3 Values.*\"power\" <2>; DOUBLE; 2)" actual
'
test_expect_success SHARED 'an edited sample gets its own context and period' '
	edit "/^sample/{s/main;init/main;other/; s/1000000/250/}" "$CASES/otf2/every-record" &&
	printed out >actual && ! grep INVALID actual &&
	grep "^CALLING_CONTEXT_SAMPLE.*\"other@a.c:14\"" actual &&
	prof-decode out >actual && grep "${TAB}250${TAB}timer:ns${TAB}main;other" actual
'

test_done
