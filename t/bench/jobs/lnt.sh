# shellcheck shell=bash disable=SC2016,SC2154 # the harness expands $BENCH and $OUT, and sets $skipping
# LNT profiles and annotation. LNT is a peer if a checkout is on PYTHONPATH; to read perf.data it
# needs its cPerf module built.
lnt_python=/usr/bin/python3
$lnt_python -c 'import lnt.testing.profile' 2>/dev/null || lnt_python=no-lnt
lnt="$lnt_python \$BENCH/peers/lnt-profile.py"

job 'lnt-v1.lntprof to top' lnt-v1.lntprof
peer "LNT's load" $lnt_python "$lnt top lnt-v1.lntprof"
ours direct 6 'prof-topcall lnt-v1.lntprof'
ours piped - 'prof-decode lnt-v1.lntprof | prof-topcall'

job 'lnt-v1.lntprof to V2' lnt-v1.lntprof
peer "LNT's upgrade" $lnt_python "$lnt upgrade lnt-v1.lntprof \$OUT/theirs.lntprof"
ours direct 3 'prof-emit-lnt lnt-v1.lntprof'
ours piped - 'prof-decode lnt-v1.lntprof | prof-emit-lnt'

job 'perf.data to V2, functions above 0.5%' perf.data
peer "LNT's importer" $lnt_python "$lnt upgrade perf.data \$OUT/theirs.lntprof"
ours direct 2 'prof-emit-lnt --min-share 0.5% perf.data'
ours 'every function' - 'prof-emit-lnt perf.data'

job 'cpu.pb.gz, one function by instruction' cpu.pb.gz
compiler=$(go env GOTOOLDIR 2>/dev/null)/compile
peer 'pprof -disasm' pprof "pprof -symbolize=none -disasm runtime.step $compiler cpu.pb.gz"
ours direct 2 'prof-annotate --function runtime.step cpu.pb.gz'
ours piped - 'prof-decode cpu.pb.gz | prof-annotate --function runtime.step'

job 'allocs.pb.gz, some functions by line' allocs.pb.gz
peer 'pprof -list' pprof 'pprof -symbolize=none -list "^cmd/compile/internal/ssa\.regalloc" allocs.pb.gz'
ours direct 2 'prof-annotate --by line -n 0 --function "^cmd/compile/internal/ssa\.regalloc" allocs.pb.gz'

job 'perf.data, one function by instruction' perf.data
peer 'perf annotate' perf 'perf annotate -f --stdio -i perf.data -s runtime.step'
ours direct 2 'prof-annotate --function "^runtime.step$" perf.data'
