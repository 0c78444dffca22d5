# shellcheck shell=bash disable=SC2016 # the harness expands $OUT and $BENCH
# Reading and rewriting OTF2.

job 'otf2 to text' otf2
peer otf2-print otf2-print 'otf2-print otf2/traces.otf2'
ours direct 8 'prof-decode otf2'

job 'otf2 to top' otf2
peer otf-profiler otf-profiler 'otf-profiler -i otf2/traces.otf2 --dot -o $OUT/profile'
peer 'bare libotf2 read loop' otf2-loop 'otf2-loop otf2/traces.otf2'
ours direct 2.5 'prof-topcall otf2'
ours piped 1 'prof-decode otf2 | prof-topcall'

# Python would take minutes on the large trace.
fresh='rm -rf $OUT/copy &&'
job 'otf2-small copied' otf2-small
peer python3-otf2 /usr/bin/python3 \
	"$fresh /usr/bin/python3 \$BENCH/peers/otf2-copy.py otf2-small/traces.otf2 \$OUT/copy"
ours direct 100 "$fresh prof-otf2-rewrite -o \$OUT/copy otf2-small"
ours 'through the stream' 30 \
	"$fresh prof-decode otf2-small | prof-otf2-rewrite -o \$OUT/copy otf2-small -"

job 'otf2 copied' otf2
peer 'bare libotf2 copy loop' otf2-loop "$fresh otf2-loop otf2/traces.otf2 \$OUT/copy"
ours direct 1 "$fresh prof-otf2-rewrite -o \$OUT/copy otf2"
ours 'through the stream' - "$fresh prof-decode otf2 | prof-otf2-rewrite -o \$OUT/copy otf2 -"
