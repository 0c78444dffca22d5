#!/bin/sh
test_description='reading the files of cProfile and profile'
. "$(dirname "$0")/lib.sh"

test_corpus pstats

# agrees FILE: each function has the calls, self time and total that Python's pstats gives.
agrees() {
	prof-topcall -n 0 --format json "$1" >top.json && python3 - "$1" <<-\EOF
		import json, pstats, sys
		rows = {row["name"]: row for row in json.load(open("top.json"))["rows"]}
		stats = {key[2]: value for key, value in pstats.Stats(sys.argv[1]).stats.items()}
		for name in "burn", "depth", "main":
		    _, calls, own, total, _ = stats[name]
		    row = rows[name]
		    assert row["calls"] == calls, row
		    assert abs(row["self"] - own * 1e9) < 5 and abs(row["total"] - total * 1e9) < 5, row
	EOF
}

for module in cProfile profile; do
	test_expect_success "$module: the hot function is first, with Python's own numbers" '
		python3 -m $module -o $module.out "$DATA/planted/planted.py" &&
		first_is burn prof-topcall $module.out &&
		agrees $module.out
	'
done
test_expect_success 'calls are counted by caller' '
	prof-decode cProfile.out >stream &&
	grep "^arc.*${TAB}main;depth$TAB.*calls.*=7[;$TAB]" stream &&
	grep "^arc.*${TAB}depth;depth$TAB.*calls.*=70[;$TAB]" stream
'
test_expect_success 'code in the file is refused, and not run' '
	python3 - <<-\EOF &&
	import marshal
	code = compile("open(\"ran\", \"w\")", "", "exec")
	marshal.dump({("a.py", 1, "f"): code}, open("code.out", "wb"))
	EOF
	fails_with "^prof-topcall: code.out: byte [0-9]*: " prof-topcall code.out &&
	test ! -e ran
'
test_expect_success 'a cut file, and a second one after the first, are errors' '
	head -c 200 cProfile.out >cut.out &&
	fails_with "cut.out: byte [0-9]*: .*cut short" prof-topcall cut.out &&
	cat cProfile.out cProfile.out >two.out &&
	fails_with "two.out: byte $(wc -c <cProfile.out): " prof-topcall two.out
'
test_done
