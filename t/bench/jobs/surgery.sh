# shellcheck shell=bash disable=SC2016 # the harness expands $OUT, and the rest is awk's
# Flattening, merging, cutting, filtering and renaming.

job 'chrome-py.json, flattened, to JSON' chrome-py.json
peer 'panopticon --flatten' panopticon 'panopticon -f chrome-py.json -o /dev/null'
ours direct 12 'prof-flatten chrome-py.json | prof-emit-chrome'

job 'pprof-parts merged to pprof' pprof-parts
peer 'pprof -proto' pprof 'pprof -symbolize=none -proto pprof-parts/*'
ours direct 2.5 'prof-merge --to pprof pprof-parts/*'
ours piped - 'prof-merge pprof-parts/* | prof-emit-pprof'

job '100 ms cut from chrome-be.json, to JSON' chrome-be.json
peer 'Node, JSON.parse' node 'node "$BENCH/peers/chrome-cut.js" chrome-be.json 200000 100000'
ours direct 15 'prof-cut --start +200ms --for 100ms chrome-be.json | prof-emit-chrome'

# against_mawk TITLE INPUT AWK COMMAND: both work on the input's saved stream, in which FROM and
# UNTIL stand for the ends of the second tenth of its time.
against_mawk() {
	job "$1" "$2"
	# shellcheck disable=SC2154 # the harness's
	[ -z "$skipping" ] || return 0
	local saved=$OUT/$2.prof from until
	[ -e "$saved" ] || prof-decode "$2" -o "$saved"
	read -r from until < <(prof-stat --format json "$2" |
		jq -r '.time | ((.["end"] - .start) / 10) as $d | "\(.start + $d | floor) \(.start + 2 * $d | floor)"')
	local program=${3//FROM/$from} command=${4//FROM/$from}
	local mawk="mawk -F'\t' -v OFS='\t' '${program//UNTIL/$until}'"
	peer mawk mawk "$mawk $saved"
	peer 'mawk, from a pipe' mawk "cat $saved | $mawk"
	ours direct 2 "${command//UNTIL/$until} $saved"
	ours 'from a pipe' - "cat $saved | ${command//UNTIL/$until}"
}

for input in perf.script otf2; do
	against_mawk "the saved stream of $input, cut" $input \
		'$2 >= FROM && $2 < UNTIL' 'prof-cut --start FROMns --end UNTILns'
	against_mawk "the saved stream of $input, renamed" $input \
		'{ gsub(/runtime\.|solver::/, "", $6) } 1' "prof-rename -e 's/runtime\.|solver:://g'"
done
against_mawk 'the saved stream of perf.script, filtered' perf.script \
	'$6 ~ /mallocgc/' 'prof-filter --focus mallocgc'
against_mawk 'the saved stream of otf2, filtered' otf2 \
	'$6 !~ /assemble/' 'prof-filter --hide assemble'
