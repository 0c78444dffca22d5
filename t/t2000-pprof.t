#!/bin/sh
test_description='reading pprof profiles'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-pprof.sh"

# tiny TEXT: a valid profile with more fields, as tiny.pb.
tiny() {
	echo 'string: ["", "samples", "count", "f"] sample_type { type: 1 unit: 2 }
	      function { id: 1 name: 3 } location { id: 1 line { function_id: 1 } }' "$1" |
		pprof_from_text >tiny.pb
}

test_corpus pprof

test_expect_success 'samples keep all values, labels, sites and inlined frames' '
	pprof_from_text <"$DATA/pprof/everything.txtpb" >everything.pb &&
	cat >expect <<-\EOF &&
	30|wall:ms|main;work;helper|+alloc:count=1;+alloc#3:bytes=9223372036854775807;route=/a\x3bb;size:=64;size.unit=bytes;size:=-5|main.c,5,/bin/app,0x1100,3,o,2,main;-,22,-,0x1200,20,of,,_Z4workv;main.c,41,/bin/app,0x1200,40,iof
	-10|wall:ms|main;odd\x3bname\x09\xff|+alloc:count=0;+alloc#3:bytes=0;route=|main.c,5,/bin/app,0x1100,3,o,2,main;,-1
	1|wall:ms|[x.so];[x.so]|+alloc:count=0;+alloc#3:bytes=0|,,/lib/x.so,0x10,,o;,,/lib/x.so,0x8f0010
	0|wall:ms|[unknown];(anonymous main.c:60)|+alloc:count=0;+alloc#3:bytes=0|,,,0x900010;main.c,61,,0x1234,60
	2|wall:ms|-|+alloc:count=0;+alloc#3:bytes=-1
	EOF
	samples 4- everything.pb >actual &&
	test_cmp expect actual
'
test_expect_success 'the description becomes metas' '
	cat >expect <<-\EOF &&
	format|name=pprof
	input|name=everything.pb
	metric|name=wall;unit=ms
	metric|name=alloc;unit=count
	metric|name=alloc#3;unit=bytes;pprof_type=alloc;pprof_unit=B
	period|value:=10;name=wall;unit=ms
	profile|start:=1700000000123456789;duration:=2500000000;default_metric=wall;doc_url=https://example.com/help
	comment|text=first remark
	comment|text=first remark
	mapping|module=/bin/app;build_id=abc123;start=0x555000;limit=0x559000;offset=0x1000;has=nl
	mapping|module=/lib/x.so;start=0x7f0000;limit=0x7f8000;offset=0x0
	mapping|module=/lib/x.so;start=0x8f0000;limit=0x8f8000;offset=0x0
	mapping|module=;start=0x900000;limit=0x901000;offset=0x0
	EOF
	grep ^meta samples.prof | cut -f6- | tr "\t" "|" >actual &&
	test_cmp expect actual
'
test_expect_success 'the default metric is the last, unless the file names another' '
	samples 5 "$DATA/examples/cpu.pb.gz" | sort -u >actual &&
	samples 5 "$DATA/examples/heap.pb.gz" | sort -u >>actual &&
	printf "cpu:ns\nalloc_space:bytes\n" >expect &&
	test_cmp expect actual
'
test_expect_success 'drop_frames and keep_frames cut stacks' '
	pprof_from_text <"$DATA/pprof/drop-frames.txtpb" >drop.pb &&
	cat >expect <<-\EOF &&
	1|main
	2|main;work
	4|main;alloc_kept;inner
	8|alloc(int);inner
	16|main;not_alloc;inner
	EOF
	samples 4,6 drop.pb >actual &&
	test_cmp expect actual
'
test_expect_success PPROF 'pprof cuts them at the same places' '
	survives_pprof drop.pb
'
test_expect_success 'a drop_frames that is no pattern drops nothing, with a warning' '
	tiny "string: \"(\" drop_frames: 4 sample { location: [1, 1] value: 1 }" &&
	samples 6 tiny.pb >actual 2>stderr &&
	echo "f;f" >expect &&
	test_cmp expect actual &&
	grep "drop_frames is ignored" stderr
'
test_expect_success 'a line number that is too large is reported' '
	tiny "location { id: 2 line { function_id: 1 line: 5000000000 } }" &&
	test_expect_code 1 prof-decode --strict tiny.pb 2>stderr >out &&
	grep "does not fit in 32 bits" stderr
'
test_expect_success 'a location can hold many inlined frames' '
	tiny "location { id: 2 $(seq -f "line { function_id: 1 line: %g }" 9) }
	      sample { location: [1, 2, 1] value: 1 }" &&
	echo ";,9;,8,,,,i;,7,,,,i;,6,,,,i;,5,,,,i;,4,,,,i;,3,,,,i;,2,,,,i;,1,,,,i;" >expect &&
	samples 8 tiny.pb >actual &&
	test_cmp expect actual
'
test_expect_success 'many samples keep their order on any number of threads, from a pipe too' '
	tiny "$(seq -f "sample { location: [1, 1] value: %g }" 4000)" &&
	seq 4000 >expect &&
	samples 4 -j1 tiny.pb >actual &&
	test_cmp expect actual &&
	gzip <tiny.pb | samples 4 -j5 >actual &&
	test_cmp expect actual
'

while IFS='|' read -r fields cause; do
	test_expect_success "refused: $cause" "
		tiny '$fields' &&
		fails_with '^prof-topcall: tiny.pb: byte [0-9]*: .*$cause' prof-topcall tiny.pb
	"
done <<'EOF'
sample { location: 2 value: 1 }|there is no location 2
sample { location: 0 value: 1 }|there is no location 0
sample { location: 1 value: [1, 2] }|a sample has 2 values for 1 sample types
sample { location: 1 }|a sample has 0 values for 1 sample types
sample { value: 1 label { key: 4 num: 1 } }|string 4 is not among the 4 there
location { id: 2 line { function_id: 9 } }|there is no function 9
function { id: 2 name: -1 }|string -1 is not among
function { name: 3 }|a function has no id
comment: 70|string 70 is not among
EOF

test_expect_success 'two files joined with cat are refused' '
	cat "$DATA/examples/cpu.pb.gz" "$DATA/examples/cpu.pb.gz" >twice.pb.gz &&
	fails_with "byte [0-9]*: two mappings have the id 1: .* cat" prof-topcall twice.pb.gz
'
test_expect_success 'a file that is cut anywhere is refused, and -o is left alone' '
	gzip -dc "$DATA/examples/cpu.pb.gz" >cpu.pb &&
	echo old >out &&
	for size in $(seq 40 397 $(($(wc -c <cpu.pb) - 1))); do
		head -c "$size" cpu.pb >cut.pb &&
		fails_with "^prof-topcall: cut.pb: byte [0-9]*: cut short" prof-topcall -o out cut.pb ||
		return 1
	done &&
	head -c 3000 "$DATA/examples/cpu.pb.gz" >cut.pb.gz &&
	fails_with "^prof-topcall: cut.pb.gz: byte [0-9]*: .*cut" prof-topcall -o out cut.pb.gz &&
	test "$(cat out)" = old
'
test_expect_success 'text is not taken for pprof' '
	for line in "\n\nmain 1" "2nd;x 1" "\"! a quoted name that is long enough\" 1" "px 1"; do
		printf "$line\n" >text &&
		prof-decode text >out &&
		grep "format.name=folded" out || return 1
	done &&
	printf "hi\n\n" >text &&
	fails_with "not a known profile" prof-topcall text
'
test_done
