#!/bin/sh
test_description='prof-gate keeps its rate of false alarms, and its power'
. "$(dirname "$0")/lib.sh"

# The cases are those of t/tools/simulate-gate.c. t/bench/gate/simulate has the whole grid.

# regressions CASE CONDITION: the percent of regressions in 2000 trials meets the condition.
regressions() {
	echo "$1" >case &&
		simulate-gate 1 2000 <case >rates &&
		cat rates &&
		awk "{ good = NF == 10 && \$9 $2 } END { exit !good }" rates
}

while read -r trial; do
	test_expect_success "identical builds, at most 2%: $trial" 'regressions "$trial 0 0" "<= 2"'
done <<'EOF'
20 4 1 normal 10 10
20 4 30 normal 10 10
2 2 1 normal 25 2
3 3 8 normal 2 25
30 2 1 normal 2 25
2 30 1 normal 25 2
30 2 8 apart 2 25
3 3 30 uneven 25 2
10 10 1 same-median 25 2
10 3 8 only-slower 30 30
12 4 8 spiky 2 2
20 20 8 spiky 10 3
2 2 4 20-samples 10 10
10 2 30 100-samples 10 10
EOF

while read -r least trial; do
	test_expect_success "a slower build, at least $least%: $trial" 'regressions "$trial" ">= $least"'
done <<'EOF'
86 5 5 1 normal 5 5 0 20
86 5 5 30 5000-samples 3 3 20 0
80 10 10 30 spiky 4 4 20 0
95 30 2 1 normal 5 5 0 100
EOF

test_expect_success 'one run a side is never a regression, and never a pass' '
	echo "1 30 8 normal 10 10 0 100" >case &&
	simulate-gate 1 100 <case >rates &&
	grep " 0.00 100.00$" rates
'

test_done
