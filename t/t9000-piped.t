#!/bin/sh
test_description='given a file, each program writes what it writes behind prof-decode'
. "$(dirname "$0")/lib.sh"

# What the command needs of its input, and the command. Two needs have the refusal of the first.
cat >commands <<'EOF'
- prof-decode
- prof-decode --no-sites
- prof-topcall -n 0 --format tsv
lines prof-topcall -n 0 --by line
threads prof-topcall -n 0 --by thread
- prof-topcall --tree
- prof-topcall --callers .
- prof-stat --format json
source prof-annotate --by line
- prof-calls
spans,cost prof-busy --overlap a --format tsv
times prof-topcall --every 1s --format tsv
spans prof-flatten
stacks prof-filter --hide e.*e --fold-recursion
stacks prof-filter --focus a
times prof-cut --start +1us
times prof-shift --to-zero --by 1ms
- prof-rename --simplify
- prof-merge
- prof-merge --timeline
- prof-emit-folded
- prof-emit-pprof
- prof-emit-callgrind
times prof-emit-chrome
times prof-emit-perfetto
plus prof-emit-lnt
- prof-emit-flame
- prof-emit-dot
EOF

agrees() {
	prof-decode "$1" >stream 2>/dev/null && grep -q "^meta.*${TAB}format$TAB" stream || return 1
	while read -r need command; do
		set -f
		# shellcheck disable=SC2086 # the command is several words
		if lacks "$1" "${need%,*}" || lacks "$1" "${need#*,}"; then
			need=${need%,*}
			fails_with "$(refusal_for "$need")" $command "$1" >direct &&
				fails_with "$(refusal_for "$need")" $command <stream >piped
		else
			$command "$1" >direct 2>/dev/null && $command <stream >piped 2>/dev/null &&
				cmp direct piped && { test -s direct || lacks "$1" cost; }
		fi
		status=$?
		set +f
		test "$status" = 0 || { echo "failed: $command" && return 1; }
	done <commands
}

for_each_input 'is the same direct and piped' agrees
test_done
