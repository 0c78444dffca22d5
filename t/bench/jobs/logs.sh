# shellcheck shell=bash disable=SC2016,SC2154 # the harness expands $OUT and $BENCH, and sets skipping
# Reading ftrace's text and ninja's log.

job '2 million lines of ftrace to top'
[ -n "$skipping" ] || make-log ftrace 2000000 >"$OUT/ftrace.txt"
peer 'Perfetto (wasm)' "${TP_DIR:+node}" 'node $BENCH/../../../shared/judges/trace-processor.js $OUT/ftrace.txt \
	"select name, sum(dur) from slice group by 1 order by 2 desc limit 20"'
ours direct 2 'prof-topcall $OUT/ftrace.txt'
ours piped 2 'prof-decode $OUT/ftrace.txt | prof-topcall'

job '20 million lines of ftrace to top'
[ -n "$skipping" ] || make-log ftrace 20000000 >"$OUT/ftrace.txt"
ours direct - 'prof-topcall $OUT/ftrace.txt'
ours piped - 'prof-decode $OUT/ftrace.txt | prof-topcall'
rm -f "$OUT/ftrace.txt"

job 'a ninja log of 500,000 outputs to Chrome JSON'
[ -n "$skipping" ] || make-log ninja 500000 >"$OUT/ninja_log"
peer ninjatracing ninjatracing 'ninjatracing $OUT/ninja_log'
ours direct 2 'prof-emit-chrome $OUT/ninja_log'
ours piped 2 'prof-decode $OUT/ninja_log | prof-emit-chrome'

job 'a ninja log of 500,000 outputs to top'
[ -n "$skipping" ] || make-log ninja 500000 >"$OUT/ninja_log"
peer 'mawk and sort' mawk 'mawk -F"\t" "{ last[\$4] = \$2 - \$1 } END { for (output in last) print last[output], output }" \
	$OUT/ninja_log | sort -rn | sed -n 1,20p'
ours direct 2 'prof-topcall $OUT/ninja_log'
ours piped - 'prof-decode $OUT/ninja_log | prof-topcall'
rm -f "$OUT/ninja_log"
