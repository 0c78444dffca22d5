# shellcheck shell=sh
# Loaded after lib.sh by the tests of the programs that turn a stream into a stream.

self_costs() {
	perl "$ROOT/t/tools/self-costs.pl" "$@"
}

# totals STREAM...: the sum of each metric.
totals() {
	self_costs "$@" >totals.costs &&
		awk '{ sum[$1] += $NF } END { for (m in sum) print m, sum[m] }' totals.costs | sort
}

# for_seeds COUNT FUNCTION [ARGUMENT...]: calls it with a new random trace in the file "trace".
for_seeds() {
	seeds=$1 && shift &&
		for seed in $(seq "$seeds"); do
			{ test -f "trace.$seed" ||
				perl "$ROOT/t/tools/random-trace.pl" "$seed" >"trace.$seed"; } &&
				cp "trace.$seed" trace && "$@" && continue
			echo "failed with seed $seed"
			return 1
		done
}

# gives COMMAND...: its records are those on standard input, where | stands for a tab.
gives() {
	stream >expect &&
		"$@" >output </dev/null &&
		sed '/^#/d' output >actual &&
		test_cmp expect actual
}

# costs_are COMMAND...: its output has the self costs on standard input.
costs_are() {
	cat >expect &&
		"$@" >output </dev/null &&
		self_costs output >actual &&
		test_cmp expect actual
}
