# shellcheck shell=sh
# For the tests of Chrome traces.

# trace: standard input, one event a line, as a JSON array.
trace() {
	sed '1s/^/[/; $!s/$/,/; $s/$/]/'
}

# events FILE: the trace's events in one spelling and order.
events() {
	python3 "$ROOT/t/tools/chrome-events.py" "$1"
}

# decodes_to COLUMNS ARGUMENT...: these columns of the records, metas aside, are standard input.
decodes_to() {
	stream >expect &&
		columns=$1 && shift &&
		prof-decode "$@" >decoded 2>stderr &&
		grep -v -e '^meta' -e '^#' decoded | cut -f"$columns" >actual &&
		test_cmp expect actual
}

# survives FILE [OPTION...]: direct and through the stream, it is written back with the same events.
survives() {
	events "$1" >events.before &&
		prof-emit-chrome "$@" >direct.json &&
		prof-decode "$@" >survivor.prof &&
		prof-emit-chrome <survivor.prof >piped.json &&
		test_cmp direct.json piped.json &&
		events direct.json >events.after &&
		test_cmp events.before events.after
}

# folded ARGUMENT...: the stacks that have a cost, in byte order.
folded() {
	prof-emit-folded "$@" >unsorted.folded && grep -v ' 0$' unsorted.folded | LC_ALL=C sort
}

# folds_to FILE LINE...: without a word, given the file and piped, these are the stacks with a cost.
folds_to() {
	folding=$1 && shift &&
		printf '%s\n' "$@" >expect &&
		folded --strict "$folding" >actual 2>stderr &&
		test_cmp expect actual &&
		prof-decode --strict "$folding" >folding.prof 2>>stderr &&
		folded --strict <folding.prof >actual 2>>stderr &&
		test_cmp expect actual &&
		test_must_be_empty stderr
}

# edges ['PHASE NAME TIME'...]: a trace of these events, or of those on standard input.
edges() {
	if test $# = 0; then cat; else printf '%s\n' "$@"; fi |
		awk '{ printf "{\"ph\":\"%s\",\"name\":\"%s\",\"ts\":%s,\"args\":{\"n\":%d}}\n", $1, $2, $3, NR }' |
		trace
}
