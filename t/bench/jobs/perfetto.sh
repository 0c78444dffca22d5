# shellcheck shell=bash disable=SC2016,SC2154 # the harness expands $OUT and $BENCH, and sets skipping
# Reading Perfetto traces.

job 'chromium.pftrace to top' chromium.pftrace
peer 'Perfetto (wasm)' "${TP_DIR:+node}" 'node $BENCH/../../../shared/judges/trace-processor.js chromium.pftrace \
	"select name, sum(dur) from slice group by 1 order by 2 desc limit 20"'
ours direct 25 'prof-topcall chromium.pftrace'
ours piped 12 'prof-decode chromium.pftrace | prof-topcall'

# Joined traces are a trace. Memory should stay under 256 MiB.
job 'ten times chromium.pftrace to top' chromium.pftrace
[ -n "$skipping" ] || for _ in {1..10}; do cat chromium.pftrace; done >"$OUT/ten.pftrace"
ours direct - 'prof-topcall $OUT/ten.pftrace'
ours piped - 'prof-decode $OUT/ten.pftrace | prof-topcall'
rm -f "$OUT/ten.pftrace"
