# shellcheck shell=bash
job 'perf.script to folded' perf.script
peer inferno-collapse-perf inferno-collapse-perf 'inferno-collapse-perf perf.script'
peer stackcollapse-perf.pl stackcollapse-perf.pl 'stackcollapse-perf.pl perf.script'
ours direct 4 'prof-emit-folded perf.script'
ours piped 3 'prof-decode perf.script | prof-emit-folded'

job 'perf.script to top' perf.script
peer inferno-collapse-perf inferno-collapse-perf 'inferno-collapse-perf perf.script'
ours direct - 'prof-topcall perf.script'
ours piped - 'prof-decode perf.script | prof-topcall'

job 'callgrind.out to top' callgrind.out
peer callgrind_annotate callgrind_annotate 'callgrind_annotate callgrind.out'
ours direct 50 'prof-topcall callgrind.out'
ours piped 20 'prof-decode callgrind.out | prof-topcall'

job 'allocs.pb.gz to callgrind' allocs.pb.gz
peer 'pprof -callgrind' pprof 'pprof -callgrind allocs.pb.gz'
ours direct 10 'prof-emit-callgrind allocs.pb.gz'
ours piped 6 'prof-decode allocs.pb.gz | prof-emit-callgrind'

job 'callgrind.out to callgrind (target: 256 MiB)' callgrind.out
ours direct - 'prof-emit-callgrind callgrind.out'
ours piped - 'prof-decode callgrind.out | prof-emit-callgrind'
