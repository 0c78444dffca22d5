# shellcheck shell=bash disable=SC2016 # the harness expands $BENCH
# Waits and the critical path. has_module is that of over-time.sh.

# These may take four times as long as a plain ranking.
job 'otf2, waits and the critical path' otf2
peer prof-topcall prof-topcall 'prof-topcall otf2'
ours waits 0.25 'prof-wait otf2'
ours 'waits to top' 0.25 'prof-wait otf2 | prof-topcall'
ours path 0.25 'prof-critical otf2'
ours 'path to top' 0.25 'prof-critical otf2 | prof-topcall'
ours 'path, piped' - 'prof-decode otf2 | prof-critical'

job 'two PyTorch ranks, the critical path' "$BENCH/../../../shared/cases/questions"
peer HolisticTraceAnalysis "$(has_module hta)" \
	'python3 $BENCH/peers/time-questions.py hta-critical $BENCH/../../../shared/cases/questions'
ours direct 50 'prof-critical $BENCH/../../../shared/cases/questions/*.json.gz | prof-topcall'
