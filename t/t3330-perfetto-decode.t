#!/bin/sh
test_description='reading Perfetto traces'
. "$(dirname "$0")/lib.sh"

test_corpus perfetto

test_done
