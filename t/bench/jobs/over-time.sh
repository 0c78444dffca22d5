# shellcheck shell=bash disable=SC2016 # the harness expands $BENCH
# Busy time and intervals. Pipit and HolisticTraceAnalysis are peers if the python3 on PATH has them.
has_module() {
	if python3 -c "import $1" 2>/dev/null; then echo python3; else echo "no-$1"; fi
}
questions='python3 $BENCH/peers/time-questions.py'

# These may take four times as long as a plain ranking.
job 'otf2, busy time and intervals' otf2
peer prof-topcall prof-topcall 'prof-topcall otf2'
ours busy 0.25 'prof-busy otf2'
ours overlap 0.25 'prof-busy --by input --overlap smooth otf2'
ours 'every 100 ms' 0.25 'prof-topcall --every 100ms otf2'
ours 'every 1 ms' 0.25 'prof-topcall --every 1ms otf2'

job 'otf2-small, time in MPI' otf2-small
peer "Pipit's idle_time" "$(has_module pipit)" "$questions pipit-idle otf2-small"
ours direct 50 "prof-busy --overlap '^MPI_(Recv|Allreduce)' otf2-small"
ours piped - "prof-decode otf2-small | prof-busy --overlap '^MPI_(Recv|Allreduce)'"

job 'otf2-small in 60 intervals' otf2-small
peer "Pipit's time_profile" "$(has_module pipit)" "$questions pipit-intervals otf2-small"
ours direct 50 'prof-topcall -n 0 --every 9.75ms otf2-small'
ours piped - 'prof-decode otf2-small | prof-topcall -n 0 --every 9.75ms'

job 'two PyTorch ranks, idle time and overlap' "$BENCH/../../../shared/cases/questions"
peer HolisticTraceAnalysis "$(has_module hta)" \
	"$questions hta-overlap \$BENCH/../../../shared/cases/questions"
ours direct 50 'prof-busy --overlap ^nccl $BENCH/../../../shared/cases/questions/*.json.gz'
