# shellcheck shell=bash disable=SC2016 # the harness expands $BENCH
# Linking. HolisticTraceAnalysis is a peer if the python3 on PATH has it.

# These may take four times as long as a plain ranking.
job 'otf2, linked' otf2
peer prof-topcall prof-topcall 'prof-topcall otf2'
ours direct 0.25 'prof-link otf2'
ours 'a cut that follows' 0.25 'prof-cut --start +4s --for 1s --follow otf2'
ours 'the slowest steps' 0.25 'prof-cut --during time_step --slowest 10 otf2'

job 'two PyTorch ranks, kernels by their launchers' "$BENCH/../../../shared/cases/questions"
peer HolisticTraceAnalysis "$(python3 -c 'import hta' 2>/dev/null && echo python3 || echo no-hta)" \
	'python3 $BENCH/peers/hta-launchers.py $BENCH/../../../shared/cases/questions'
ours direct 50 'prof-link --key args.correlation $BENCH/../../../shared/cases/questions/*.json.gz |
	prof-filter --attr cat=kernel | prof-topcall --sort total'
