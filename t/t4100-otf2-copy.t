#!/bin/sh
test_description='prof-otf2-rewrite copies without loss, and puts the copy in place whole'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-otf2.sh"

# copies_exactly DIR: both directly and through the stream.
copies_exactly() {
	rm -rf direct piped &&
		prof-otf2-rewrite --strict -o direct "$1/traces.otf2" && same_archive "$1" direct &&
		prof-decode "$1" >events &&
		prof-otf2-rewrite --strict -o piped "$1" - <events && same_archive "$1" piped
}

test_expect_success 'the example is copied exactly' 'copies_exactly "$EXAMPLE"'
for hertz in 1000 999999999 1000000000 1000000001 2394456789 10000000000 1000000000000; do
	test_expect_success "odd names, floats and ticks are copied exactly at $hertz Hz" '
		otf2-make odd$hertz oddities $hertz && copies_exactly odd$hertz &&
		cmp odd$hertz/traces/0.evt piped/traces/0.evt
	'
done
if test_have_prereq SHARED; then
	for archive in "$CASES"/otf2/*/ "$CORPUS"/otf2/*/; do
		test_expect_success "$(basename "$archive") is copied exactly" 'copies_exactly "$archive"'
	done
fi
test_expect_success SHARED 'the floats of every-record are the ones that were written' '
	copies_exactly "$CASES/otf2/every-record" &&
	grep "float:3dcccccd double:3fd3333333333334" copy.bits &&
	grep "4:20000000000001 8:fffffffffffffff9 10:3fd5555555555555" copy.bits
'
test_expect_success SHARED 'markers, snapshots and thumbnails are copied' '
	copies_exactly "$CASES/otf2/extras" &&
	for file in traces.marker traces.0.thumb traces/1.snap; do
		cmp "$CASES/otf2/extras/$file" direct/$file && cmp direct/$file piped/$file || return 1
	done
'
test_expect_success SHARED 'any edit drops snapshots and thumbnails, and says so' '
	sed "s/^enter${TAB}50000000/enter${TAB}51000000/" events >edited &&
	prof-otf2-rewrite -o moved "$CASES/otf2/extras" edited 2>err &&
	grep "dropped a snapshot" err && grep "dropped a thumbnail" err &&
	is_sound moved && grep "Number of snapshots 0" sound.txt &&
	test ! -e moved/traces/1.snap && test ! -e moved/traces.0.thumb &&
	otf2-marker moved/traces.otf2 >markers && test_cmp "$CASES/otf2/extras.markers.txt" markers &&
	fails_with snapshot prof-otf2-rewrite --strict -o strict "$CASES/otf2/extras" edited &&
	test ! -e strict
'
test_expect_success 'a shard is copied with the other locations empty' '
	prof-otf2-rewrite --shard 2/4 -o shard "$EXAMPLE" && is_sound shard &&
	test "$(grep -c "# Events: 0," sound.txt)" = 3
'
test_expect_success 'a stream too large for memory goes through TMPDIR' '
	otf2-make large solver 4 30000 &&
	prof-decode large | prof-otf2-rewrite --sort-memory 1MiB -o spilled large - &&
	diff -r -x traces.otf2 large spilled &&
	prof-decode large 2>/dev/null |
	fails_with TMPDIR env TMPDIR=missing prof-otf2-rewrite --sort-memory 1MiB -o unspilled large - &&
	test ! -e unspilled
'
test_expect_success 'the source is never written over' '
	writable_copy "$EXAMPLE" own && ln -s own alias &&
	for source in own own/traces.otf2 alias/ ./own/../alias/traces.otf2; do
		fails_with "both an input and the output" prof-otf2-rewrite --force -o own $source &&
		fails_with "both an input and the output" prof-emit-otf2 --force -o alias $source || return 1
	done &&
	for file in traces.def traces/0.evt; do
		fails_with "both an input and the output" prof-topcall -o own/$file alias || return 1
	done &&
	diff -r "$EXAMPLE" own
'
test_expect_success 'nor is any other input, named or redirected' '
	writable_copy "$EXAMPLE" holder && prof-decode "$EXAMPLE" >events &&
	cp events holder/traces.marker && cp events holder/traces/7.evt &&
	fails_with "traces.marker: is both" prof-emit-otf2 -f -o holder holder/traces.marker &&
	fails_with "7.evt: is both" prof-emit-otf2 -f -o holder <holder/traces/7.evt &&
	fails_with "7.evt: is both" prof-otf2-rewrite -f -o holder "$EXAMPLE" - <holder/traces/7.evt &&
	test_cmp events holder/traces.marker && test_cmp events holder/traces/7.evt
'
test_expect_success 'files among those of the locations stay, and so does what links point to' '
	for program in prof-emit-otf2 prof-otf2-rewrite; do
		writable_copy "$EXAMPLE" mixed && mkdir mixed/traces/sub &&
		for file in traces/notes.txt traces/sub/0.evt traces/0.evt.old traces/my.def traces.1x.thumb; do
			cp events mixed/$file || return 1
		done &&
		ln -s ../../events mixed/traces/8.evt && ln -s ../events mixed/traces.marker &&
		$program -f -o mixed "$EXAMPLE" && is_sound mixed &&
		(cd mixed && cat traces/notes.txt traces/sub/0.evt traces/0.evt.old traces/my.def traces.1x.thumb) >kept &&
		cat events events events events events | test_cmp - kept &&
		test -s events && test ! -h mixed/traces/8.evt && test ! -h mixed/traces.marker || return 1
	done &&
	mv mixed/traces elsewhere && ln -s ../elsewhere mixed/traces && cp -r elsewhere before &&
	prof-emit-otf2 -f -o mixed events && is_sound mixed && diff -r before elsewhere &&
	mkdir mixed/traces.marker && echo mine >mixed/traces.marker/notes &&
	fails_with "traces.marker is in the way" prof-emit-otf2 -f -o mixed events
'
test_expect_success 'another archive is replaced only with --force, and only the archive' '
	echo mine >own/notes && echo stale >own/traces.marker && echo stale >own/traces/9.evt &&
	fails_with "own: holds an archive already; --force" prof-otf2-rewrite -o own odd1000 &&
	prof-otf2-rewrite --force -o own odd1000 && same_archive odd1000 own &&
	test "$(cd own && find . -type f | sort | xargs)" = \
		"./notes ./traces.def ./traces.otf2 ./traces/0.def ./traces/0.evt"
'
test_expect_success 'a directory named traces that is no archive is safe from --force' '
	mkdir -p work/traces && echo mine >work/traces/notes &&
	fails_with "traces is in the way" prof-otf2-rewrite --force -o work "$EXAMPLE" &&
	test -f work/traces/notes
'
test_expect_success 'the directory may exist, be the current one, or end in a slash' '
	mkdir empty && (cd empty && prof-otf2-rewrite -o . "$EXAMPLE") && same_archive "$EXAMPLE" empty &&
	prof-otf2-rewrite -o new/ "$EXAMPLE" && same_archive "$EXAMPLE" new &&
	fails_with "not a directory" prof-otf2-rewrite -o own/notes "$EXAMPLE"
'
test_expect_success 'a failed input leaves the old archive and nothing else' '
	printf "error\t-\t-\t-\t-\tprof-decode\tmessage=gone\n" >failed &&
	fails_with gone prof-otf2-rewrite --force -o own "$EXAMPLE" failed &&
	same_archive odd1000 own && test -z "$(find . -name ".prof-*")"
'
# The library cannot be closed after a failed write, which a sanitizer takes for a leak.
test_expect_success 'a failed write is one line and leaves nothing' '
	for blocks in 100 9000 17000; do
		(
			trap "" XFSZ && ulimit -f $blocks &&
			fails_with "full: cannot write the archive" \
				env ASAN_OPTIONS=detect_leaks=0 prof-otf2-rewrite -o full large
		) &&
		test ! -e full && test -z "$(find . -name ".prof-*")" || return 1
	done
'
test_expect_success 'misuse is status 2' '
	test_expect_code 2 prof-otf2-rewrite "$EXAMPLE" &&
	test_expect_code 2 prof-otf2-rewrite -o out &&
	test_expect_code 2 prof-otf2-rewrite -o - "$EXAMPLE"
'

test_done
