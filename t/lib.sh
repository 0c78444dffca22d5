# shellcheck shell=sh
# Loaded by every test script: puts the build on PATH and starts sharness in a scratch directory.
ROOT=$(cd "$(dirname "$0")/.." && pwd)
PROF_BUILD=${PROF_BUILD:-$ROOT/build}
SHARED=${PROF_SHARED:-$ROOT/../shared}
CORPUS=$SHARED/corpus
CORPUS_MORE=$SHARED/corpus-more
CASES=$SHARED/cases
DATA=$ROOT/t/data
NO_RECORDS=$DATA/no-records.prof
TAB=$(printf '\t')
PATH=$PROF_BUILD/bin:$PROF_BUILD/t/tools:$PATH
unset MAKEFLAGS MAKELEVEL # a make inside a test is not part of the one that runs the tests
export ROOT PROF_BUILD CORPUS CORPUS_MORE CASES DATA NO_RECORDS TAB PATH

# shellcheck disable=SC2034 # sharness reads these
chain_lint=t SHARNESS_TEST_DIRECTORY=$PROF_BUILD/scratch
mkdir -p "$SHARNESS_TEST_DIRECTORY"
# shellcheck disable=SC1091
. /usr/share/sharness/sharness.sh

if test -d "$CORPUS"; then
	test_set_prereq SHARED
fi
if test -n "$PROF_SANITIZED"; then
	# Not 1, which a test may expect.
	export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1
	test_set_prereq SANITIZED
fi

# have PROGRAM PREREQ: sets the prerequisite if the program is installed.
have() {
	if command -v "$1" >/dev/null; then
		test_set_prereq "$2"
	fi
}

# stream: standard input with each | turned into a tab, for streams and TSV typed in a test.
stream() {
	tr '|' '\t'
}

# same_stream A B: equal but for the names of the files that they were decoded from.
same_stream() {
	sed "/^meta.*${TAB}input${TAB}name=[^;]*\$/d" "$1" >stream.a &&
		sed "/^meta.*${TAB}input${TAB}name=[^;]*\$/d" "$2" >stream.b &&
		test_cmp stream.a stream.b
}

# test_line_count OPERATOR COUNT FILE
test_line_count() {
	test "$(wc -l <"$3")" "$1" "$2" || {
		echo "$3 should have $1 $2 lines:" && cat "$3" && return 1
	} >&2
}

# fails_with PATTERN COMMAND...: it exits 1 and prints one line, which matches.
fails_with() {
	pattern=$1 && shift &&
		test_expect_code 1 "$@" 2>stderr &&
		cat stderr >&2 &&
		test_line_count -eq 1 stderr &&
		grep -q -e "$pattern" stderr
}

# corpus_of NAME: the corpus that has this folder or file.
corpus_of() {
	if test -e "$CORPUS/$1"; then echo "$CORPUS"; else echo "$CORPUS_MORE"; fi
}

# matches_expected FILE [INPUT]: the rows of the corpus's expected.tsv for FILE hold for INPUT (by
# default the file itself), both given to prof-topcall and piped through prof-decode.
matches_expected() {
	input=${2:-$(corpus_of "$1")/$1}
	awk -F'\t' -v file="$1" '$1 == file' "$(corpus_of "$1")/expected.tsv" >expected.rows &&
		prof-decode "$input" >expected.prof &&
		cut -f2 expected.rows | sort -u >expected.metrics &&
		while read -r metric; do
			prof-topcall -n 0 --by name --format tsv --metric "$metric" "$input" >direct.tsv &&
				prof-topcall -n 0 --by name --format tsv --metric "$metric" <expected.prof >piped.tsv &&
				test_cmp direct.tsv piped.tsv &&
				perl "$ROOT/t/tools/check-expected.pl" "$metric" expected.rows direct.tsv ||
				return 1
		done <expected.metrics
}

# test_corpus FOLDER: one test of matches_expected for each file that has rows.
test_corpus() {
	if ! test_have_prereq SHARED; then
		test_expect_success SHARED "the $1 corpus gives the expected values" false
		return
	fi
	# shellcheck disable=SC2013 # the names have no spaces
	for corpus_file in $(cut -f1 "$(corpus_of "$1")/expected.tsv" | grep "^$1/" | sort -u); do
		test_expect_success "$corpus_file gives the expected values" "matches_expected $corpus_file"
	done
}

# for_each_input TITLE FUNCTION: one test for each readable file of the corpora and of the examples.
for_each_input() {
	read_formats=$(prof-decode --help | sed -n 's/^Formats: //p')
	test_have_prereq SHARED || test_expect_success SHARED "the corpus: $1" false
	for input_path in "$DATA"/examples/*.* "$CORPUS"/*/* "$CORPUS"/tensorflow/*/run_meta; do
		case $input_path in
		*/licenses/* | */tensorflow/[cg]pu | */tensorflow/text | *.yaml | *\**) ;;
		*) test_expect_success "${input_path#"$CORPUS"/} $1" "$2 '$input_path'" ;;
		esac
	done
	for read_format in $read_formats; do
		for input_path in "$CORPUS_MORE/$read_format"/*; do
			test ! -f "$input_path" ||
				test_expect_success "${input_path#"$CORPUS_MORE"/} $1" "$2 '$input_path'"
		done
	done
}

# lacks INPUT NEED: data/lacks.tsv says so of this file of the corpus or the examples.
lacks() {
	while IFS=$TAB read -r lacks_pattern lacks_words; do
		# shellcheck disable=SC2254 # it is a pattern
		case $1 in
		*/$lacks_pattern)
			case " $lacks_words " in *" $2 "*) test "$2" != - && return ;; esac
			break
			;;
		esac
	done <"$DATA/lacks.tsv"
	return 1
}

# refusal_for NEED: what a program says of an input that lacks it.
refusal_for() {
	case $1 in
	lines) echo 'no record can be grouped by line' ;;
	source) echo 'no record has a line' ;;
	threads) echo 'no record can be grouped by thread' ;;
	spans) echo 'the input has no spans' ;;
	stacks) echo 'needs stacks' ;;
	times) echo 'has \(no\|a\) time' ;;
	plus) echo 'cannot hold the negative cost' ;;
	esac
}

# first_is NAME COMMAND...: the first row of the report that it writes is of that function.
first_is() {
	first_name=$1 && shift &&
		"$@" --format json >first.json &&
		test "$(jq -r '.rows[0].name' first.json)" = "$first_name"
}

# total_of ARGUMENT...: the total that prof-topcall gives.
total_of() {
	prof-topcall --format json "$@" >total.json && jq .total total.json
}

# samples COLUMNS ARGUMENT...: these columns of the samples that prof-decode gives, joined by |.
samples() {
	columns=$1 && shift &&
		prof-decode "$@" >samples.prof &&
		grep '^sample' samples.prof | cut -f"$columns" | tr '\t' '|'
}
