# shellcheck shell=bash
# Loaded by the benchmarks: a scratch directory $OUT, and measure.
export LC_ALL=C
OUT=$(mktemp -d)
export OUT BENCH
trap 'rm -rf "$OUT"' EXIT

# measure COMMAND: sets $seconds to the best wall time of up to BENCH_RUNS runs, stopping once they
# have taken BENCH_SECONDS, $cpu_seconds to that run's processor time, and $mebibytes to the peak
# memory of its largest process.
measure() {
	local figures
	figures=$(stopwatch "${BENCH_RUNS:-5}" "${BENCH_SECONDS:-2}" "$1" 2>"$OUT/stderr") || return 1
	# shellcheck disable=SC2034 # for the caller
	read -r seconds mebibytes cpu_seconds <<<"$figures"
}
