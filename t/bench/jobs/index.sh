# shellcheck shell=bash disable=SC2016,SC2154 # the harness expands $OUT and $BENCH, and sets skipping
# The indexed stream, and prof-view on it.

# view FILE
view() {
	[ -n "$skipping" ] || python3 "$BENCH/tools/view-latency.py" "$1" 80 24
	[ -n "$skipping" ] || python3 "$BENCH/tools/view-latency.py" "$1" 200 50
}

job 'index: chrome-be.json packed' chrome-be.json
peer 'prof-decode | zstd -1 -T2' zstd 'prof-decode chrome-be.json | zstd -1 -T2 -fq -o $OUT/plain.zst'
ours direct 1 'prof-decode chrome-be.json -o $OUT/indexed.zst'
[ -n "$skipping" ] || stat -c '  %s bytes in %n' chrome-be.json "$OUT"/{plain,indexed}.zst

job 'index: chrome-be.json, packed, to top' chrome-be.json
[ -n "$skipping" ] || prof-decode chrome-be.json -o "$OUT/indexed.zst"
peer 'from the JSON' prof-topcall 'prof-topcall chrome-be.json'
ours direct 1 'prof-topcall $OUT/indexed.zst'

job 'index: 10 ms cut from otf2' otf2
[ -n "$skipping" ] || prof-decode otf2 -o "$OUT/indexed.zst"
peer 'from the archive' prof-cut 'prof-cut --start 5s --for 10ms otf2'
ours direct 25 'prof-cut --start 5s --for 10ms $OUT/indexed.zst'
ours relative 25 'prof-cut --start +5s --for 10ms $OUT/indexed.zst'
view "$OUT/indexed.zst"

# The same run ten times, one after another on the same threads.
job 'index: 10 ms cut from ten times otf2' otf2
if [ -z "$skipping" ]; then
	prof-decode otf2 -o "$OUT/indexed.zst"
	for turn in {0..9}; do
		prof-shift --by $((12 * turn))s "$OUT/indexed.zst" | grep -v '^#\|^meta'
	done | prof-decode -o "$OUT/tenfold.zst"
fi
peer 'from a tenth of it' prof-cut 'prof-cut --start 5s --for 10ms $OUT/indexed.zst'
ours direct 0.5 'prof-cut --start 65s --for 10ms $OUT/tenfold.zst'
view "$OUT/tenfold.zst"

job 'index: 4000 MB of X events in prof-view'
[ -n "$skipping" ] || make-trace 4000000 8 | prof-decode -o "$OUT/indexed.zst"
view "$OUT/indexed.zst"
rm -f "$OUT"/*.zst
