#!/bin/sh
test_description='given a file, each program writes what it writes behind prof-decode'
. "$(dirname "$0")/lib.sh"

cat >commands <<'EOF'
prof-decode
prof-decode --no-sites
prof-topcall -n 0 --format tsv
prof-topcall -n 0 --by line
prof-topcall -n 0 --by thread
prof-topcall --tree
prof-topcall --callers .
prof-stat --format json
prof-annotate --by line
prof-calls
prof-flatten
prof-filter --hide e.*e --fold-recursion
prof-filter --focus a
prof-cut --start +1us
prof-rename --simplify
prof-merge
prof-merge --timeline
prof-emit-folded
prof-emit-pprof
prof-emit-callgrind
prof-emit-chrome
prof-emit-lnt
prof-emit-flame
prof-emit-dot
EOF

# A program may refuse an input, but then it does so either way.
agrees() {
	prof-decode "$1" >stream 2>/dev/null || return 1
	while read -r command; do
		set -f
		$command "$1" >direct 2>/dev/null
		direct=$?
		$command <stream >piped 2>/dev/null
		piped=$?
		set +f
		case $direct,$piped in
		0,0) cmp direct piped ;;
		*) test "$direct,$piped" = 1,1 ;;
		esac || {
			echo "$command: status $direct and $piped"
			return 1
		}
	done <commands
}

for_each_input 'is the same direct and piped' agrees
test_done
