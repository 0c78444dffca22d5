#!/bin/sh
test_description='speedscope, in a browser, shows what prof-emit-chrome wrote

SPEEDSCOPE names the directory of its npm package.'
. "$(dirname "$0")/lib.sh"
page=$SPEEDSCOPE/dist/release/index.html
if test -f "$page"; then
	have chromium SPEEDSCOPE
fi

# shows FILE: the text of its sandwich view, each piece between bars, is in `shown`.
shows() {
	prof-emit-chrome "$1" >out.json &&
		printf 'speedscope.loadFileFromBase64("out.json", "%s")' "$(base64 -w0 out.json)" >load.js &&
		sandbox=$(test "$(id -u)" != 0 || echo --no-sandbox) &&
		chromium --headless ${sandbox:+"$sandbox"} --enable-unsafe-swiftshader --disable-quic \
			--use-angle=swiftshader --no-first-run --disable-sync --disable-component-update \
			--disable-background-networking --user-data-dir="$PWD/browser" --enable-logging=stderr \
			--virtual-time-budget=5000 --dump-dom \
			"file://$page#localProfilePath=$(echo "$PWD" | sed 's/ /%20/g')/load.js&view=sandwich" \
			>dom 2>console &&
		sed 's/<[^>]*>/|/g' dom | tr -s '|' | grep 'Symbol Name' >shown &&
		cat shown >&2 &&
		! grep -e 'Doing nothing' -e 'still open' console
}

test_expect_success SPEEDSCOPE 'a trace has its threads, names and times' '
	shows "$DATA/examples/trace.json" &&
	grep -F "(1/4)" shown &&
	grep "server (pid [0-9]*), worker-3" shown &&
	grep -F "|2.82s (100%)|515.00µs (0.02%)|main|" shown
'

test_expect_success SPEEDSCOPE 'a flame chart has the cost of its samples, and each lane a track' '
	stream >in <<-\EOF &&
	sample|0|1/1/main|10|cpu:ms|run;a;f
	sample|10000000|1/1/main|30|cpu:ms|run;f
	sample|40000000|1/1/main|60|cpu:ms|run;a
	enter|0|1/2~1/io|-|-|read
	enter|1000000|1/2~2/io|-|-|write
	leave|2000000|1/2~1/io|-|-|read
	leave|3000000|1/2~2/io|-|-|write
	EOF
	shows in &&
	grep -F "(1/3)" shown &&
	grep -F "|70.00ms (70%)|60.00ms (60%)|a|40.00ms (40%)|40.00ms (40%)|f|" shown
'

test_done
