# shellcheck shell=bash disable=SC2016 # the harness expands $OUT
# Time off the processor, from a fresh recording of the whole system, which needs root.

job 'context switches to time off the processor'
# shellcheck disable=SC2154 # the harness's
if [ -z "$skipping" ] && ! perf record -q --no-bpf-event -a -g -m 64M -o "$OUT/sched.data" \
	-e sched:sched_switch -e sched:sched_waking -- \
	taskset -c 0 perf bench sched pipe -l 250000 >/dev/null; then
	echo '  skipped: perf could not record'
	skipping=t
fi
peer 'perf sched timehist' perf 'perf sched timehist -f -i "$OUT/sched.data" --max-stack 127'
peer 'perf sched timehist, without stacks' perf \
	'perf sched timehist -f -i "$OUT/sched.data" --no-call-graph'
peer 'prof-topcall' prof-topcall 'prof-topcall "$OUT/sched.data"'
ours direct 2 'prof-offcpu "$OUT/sched.data"'
ours 'to top' 2 'prof-offcpu "$OUT/sched.data" | prof-topcall'
ours piped - 'prof-decode "$OUT/sched.data" | prof-offcpu'
