# shellcheck shell=sh
# For the tests of LNT profiles. LNT itself is no Debian package: put a checkout on PYTHONPATH.
PYTHON=/usr/bin/python3
if $PYTHON -c 'import lnt.testing.profile' 2>/dev/null; then
	test_set_prereq LNT
fi

# same_model READER FILE READER FILE [TOLERANCE]
same_model() {
	$PYTHON "$ROOT/t/tools/lnt-model.py" "$@"
}

# v1_of EXPRESSION [PROTOCOL [LEVEL]]: a V1 file that holds the Python value, or these very bytes.
v1_of() {
	$PYTHON -c '
import collections, pickle, sys, zlib
value, protocol, level = [eval(a) for a in (sys.argv[1:] + ["4", "6"][len(sys.argv) - 2:])]
data = value if isinstance(value, bytes) else pickle.dumps(value, protocol)
sys.stdout.buffer.write(zlib.compress(data, level))' "$@"
}
