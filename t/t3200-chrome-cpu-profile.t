#!/bin/sh
test_description='the CPU profile inside a DevTools trace'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-chrome.sh"

trace >in.json <<\EOF
{"name":"ProfileChunk","ph":"P","id":"0x1","pid":1,"tid":9,"ts":300,"args":{"data":{"timeDeltas":[30,-10,40],"cpuProfile":{"samples":[2,3,2]}}}}
{"name":"Profile","ph":"P","id":"0x1","pid":1,"tid":1,"ts":100,"args":{"data":{"startTime":100}}}
{"name":"ProfileChunk","ph":"P","id":"0x1","pid":1,"tid":9,"ts":200,"args":{"data":{"cpuProfile":{"nodes":[{"id":1,"callFrame":{"functionName":"(root)"}},{"id":2,"parent":1,"callFrame":{"functionName":"main"}},{"id":3,"parent":2,"callFrame":{"functionName":"work"}}],"samples":[3]},"timeDeltas":[5]}}}
{"name":"RunTask","ph":"X","pid":1,"tid":1,"ts":100,"dur":500}
