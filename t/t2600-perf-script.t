#!/bin/sh
test_description='perf script text as input'
. "$(dirname "$0")/lib.sh"

test_corpus perf-script
test_done
