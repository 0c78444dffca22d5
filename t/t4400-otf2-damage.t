#!/bin/sh
test_description='a damaged OTF2 archive gives one line of ours'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-otf2.sh"

# refused PATTERN: bad/ by the decoder and by the copier, which leaves nothing.
refused() {
	fails_with "^prof-topcall: bad/$1" timeout 20 prof-topcall bad &&
		fails_with "^prof-otf2-rewrite: bad/$1" timeout 20 prof-otf2-rewrite -o out bad &&
		test ! -e out
}

# offset_of FILE PERL-PATTERN
offset_of() {
	perl -0777 -ne "/$2/s or die; print \$-[0]" "$1"
}

test_expect_success 'a missing event file names its location' '
	writable_copy "$EXAMPLE" bad && rm bad/traces/2.evt &&
	refused "traces/2.evt: location 2 (Master thread): No such file" &&
	mkfifo bad/traces/2.evt && refused "traces/2.evt: location 2 .*not a regular file"
'
test_expect_success 'so does one that is cut, within a chunk or between two' '
	otf2-make long solver 2 4000 &&
	for size in 0 1 19 1000 262144 524288 700000; do
		writable_copy long bad && truncate -s $size bad/traces/1.evt &&
		refused "traces/1.evt: byte $size: location 1 (Master thread): the file is cut" || return 1
	done
'
test_expect_success 'a lost chunk is noticed' '
	writable_copy long bad && tail -c +262145 long/traces/1.evt >bad/traces/1.evt &&
	refused "traces/1.evt: .*location 1 .*events end here"
'
test_expect_success 'a cut or missing anchor or definitions file is named' '
	for file in traces.otf2 traces.def traces/0.def; do
		for size in 0 5 19; do
			writable_copy "$EXAMPLE" bad && truncate -s $size bad/$file &&
			refused "$file: byte" || return 1
		done
	done &&
	rm bad/traces.def && refused "traces.def: No such file"
'
test_expect_success 'a count that would take the library past its buffer is refused' '
	writable_copy "$EXAMPLE" bad &&
	group=$(offset_of bad/traces.def "\x01\x04\x00\x01\x01\x01\x02\x01\x03") &&
	poke bad/traces.def $group "\004\377\377\377\017" && refused "traces.def: byte .*damaged" &&
	writable_copy "$EXAMPLE" bad &&
	properties=$(($(offset_of bad/traces.otf2 otf2-make) + 11)) &&
	poke bad/traces.otf2 $properties "\0\0\0\200" && refused "traces.otf2: byte .*damaged"
'
test_expect_success 'an event that refers to nothing is refused' '
	writable_copy "$EXAMPLE" bad &&
	poke bad/traces/3.evt $(offset_of bad/traces/3.evt "\x0c\x01\x01\x05") "\014\001\143" &&
	refused "traces/3.evt: location 3 (Master thread), event 4: REGION 99 is not defined"
'
test_expect_success 'an unknown record is damage, unless the archive is newer' '
	writable_copy "$EXAMPLE" bad &&
	poke bad/traces/0.evt $(offset_of bad/traces/0.evt "\x0e.\x01\x01\x00\x01\x07") "\310" &&
	refused "traces/0.evt: byte .*damaged" &&
	poke bad/traces.otf2 10 "\001" &&
	prof-decode bad >events 2>err && grep "newer OTF2 version was skipped" err &&
	test "$(grep -c MpiSend events)" = 11 &&
	fails_with newer prof-otf2-rewrite --strict -o out bad
'
test_expect_success 'empty local definitions may be missing' '
	writable_copy "$EXAMPLE" bad && rm bad/traces/*.def &&
	prof-otf2-rewrite --strict -o whole bad && same_archive "$EXAMPLE" whole
'
test_expect_success SHARED 'missing ones that others have draw a warning' '
	writable_copy "$CORPUS/otf2/mpi-ping-pong" bad && rm bad/traces/1.def &&
	fails_with "lacks the .def file" prof-topcall --strict bad
'
# The library leaks when it refuses an anchor.
test_expect_success SHARED 'seeded cuts and changed bytes end in time, with at most one line' '
	mkdir -p corpus/otf2 &&
	ln -s "$CASES/otf2/every-record" "$CASES/otf2/mapped" "$CORPUS/otf2/mpi-ping-pong-papi" . &&
	for archive in every-record mapped mpi-ping-pong-papi; do
		writable_copy $archive/ corpus/otf2/$archive &&
		prof-decode corpus/otf2/$archive >undamaged && grep -q ^enter undamaged || return 1
	done &&
	ASAN_OPTIONS=detect_leaks=0 perl "$ROOT/t/tools/damage.pl" 12 corpus otf2
'

test_done
