#!/bin/sh
test_description='callgrind, cachegrind and Xdebug as input'
. "$(dirname "$0")/lib.sh"

test_corpus callgrind
test_done
