#!/bin/sh
test_description='reading the step statistics of TensorFlow'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-pprof.sh"

# encode MESSAGE: from protobuf's text format.
encode() {
	protoc -I"$ROOT/lib" -I"$DATA/tensorflow" --encode="$1" tensorflow.proto
}

# as_case FILE...: pprof files as the rows of a case's expected.tsv.
as_case() {
	for file; do
		prof-decode --full-sites "$file" >case.prof &&
			perl -F'\t' -lane '
				$device = $1 if $F[5] eq "comment" && $F[6] =~ /^text=Device \d+ of \d+: (.*)/;
				next if $F[0] ne "sample";
				%attr = map { split /=/ } split /;/, $F[6];
				@names = split /;/, $F[5];
				@sites = map { tr/,/:/r } split /;/, $F[7];
				pop @names eq $attr{node_name} && keys %attr == 4 or die "odd sample: $_";
				print join "\t", $device, @attr{"node_name", "op_type", "+count:count"}, $F[3],
					$attr{"+op_time:ns"}, join(";", map { "$_@" . shift @sites } @names) || "-";
			' case.prof || return 1
	done
}

test_corpus tensorflow

for name in one-node two-devices; do
	test_expect_success SHARED "$name gives the corrected profiles, directly and piped" '
		case=$CASES/tensorflow/$name &&
		prof-emit-pprof --split "$name" --ops "$case.ops.yaml" "$case.pb" >list &&
		as_case "$name"/* >rows &&
		sort rows >actual &&
		sed 1d "$case.expected.tsv" | sort >expect &&
		test_cmp expect actual &&
		prof-decode --ops "$case.ops.yaml" "$case.pb" >case.prof &&
		prof-emit-pprof --split piped <case.prof >list &&
		diff -r "$name" piped &&
		rm -r piped
	'
done
test_expect_success SHARED,PPROF 'pprof reads one-node as the original test has it, in nanoseconds' '
	test "$(ls one-node)" = deviceA.pb.gz &&
	raw one-node/deviceA.pb.gz >all &&
	grep -v "^Period\|^mapping\|0x0" all | sed "s/^ *//" >actual &&
	cat >expect <<-\EOF &&
	Comment: Device 1 of 1: deviceA
	count/count all_time/nanoseconds[dflt] op_time/nanoseconds
	1 4000 2000
	node_name:[Add/123] op_type:[add]
	EOF
	test_cmp expect actual
'
test_expect_success SHARED 'a device gets nothing of another' '
	pprof_to_text two-devices/device_GPU_0.pb.gz >text &&
	grep "Device 2 of 2" text &&
	! grep "loop/Add\|CPU" text
'

test_expect_success 'a run is a sample, typed by its graph or else its label' '
	encode RunMetadata >run.pb <<-\EOF &&
	step_stats {
	  dev_stats { device: "idle" }
	  dev_stats { device: "cpu" thread_names { key: 7 value: "pool" }
	    node_stats { node_name: "_SOURCE" all_end_rel_micros: 99 }
	    node_stats { node_name: "a" all_start_micros: 10 op_start_rel_micros: 1 op_end_rel_micros: 3
	                 all_end_rel_micros: 5 thread_id: 7 timeline_label: "a = _MklMatMul(x)" }
	    node_stats { node_name: "b" all_start_micros: 12 all_start_nanos: 12500 all_end_rel_micros: 6
	                 all_end_rel_nanos: 6250 thread_id: 7 timeline_label: "[cpu 4B] b = Add(a, a)" }
	    node_stats { node_name: "c" all_start_micros: 20 all_end_rel_micros: 1 thread_id: 8 }
	    node_stats { node_name: "d:Relu#id=3#" all_start_micros: 21 all_end_rel_micros: 1 }
	    node_stats { node_name: "e" all_start_micros: 22 all_end_rel_micros: 1 }
	  }
	}
	partition_graphs { node { name: "a" op: "MatMul" } }
	function_graphs { partition_graphs { node { name: "c" op: "Cast" } } }
	EOF
	cat >expect <<-\EOF &&
	10000|cpu/7/pool|5000|all_time:ns|a|+count:count=1;+op_time:ns=2000;node_name=a;op_type=MatMul
	12500|cpu/7/pool|6250|all_time:ns|b|+count:count=1;+op_time:ns=0;node_name=b;op_type=Add
	20000|cpu/8/|1000|all_time:ns|c|+count:count=1;+op_time:ns=0;node_name=c;op_type=Cast
	21000|cpu//|1000|all_time:ns|d:Relu#id=3#|+count:count=1;+op_time:ns=0;node_name=d:Relu#id=3#;op_type=Relu
	22000|cpu//|1000|all_time:ns|e|+count:count=1;+op_time:ns=0;node_name=e
	EOF
	samples 2- run.pb >actual &&
	test_cmp expect actual &&
	grep "text=Device 2 of 2: cpu" samples.prof
'
test_expect_success '--spans gives a timeline, with a lane for runs that cross' '
	prof-decode --spans run.pb >spans.prof &&
	grep "^leave" spans.prof | cut -f2-4,6 | tr "\t" "|" | sort >actual &&
	cat >expect <<-\EOF &&
	15000|cpu/7/pool|5000|a
	18750|cpu/7~1/pool|6250|b
	21000|cpu/8/|1000|c
	22000|cpu//|1000|d:Relu#id=3#
	23000|cpu//|1000|e
	EOF
	test_cmp expect actual &&
	grep "^enter.*node_name=a;op_type=MatMul" spans.prof
'
test_expect_success 'runs that overlap without a known thread keep all of their time as spans' '
	encode RunMetadata >inside.pb <<-\EOF &&
	step_stats { dev_stats { device: "cpu"
	  node_stats { node_name: "long" all_start_micros: 10 all_end_rel_micros: 50 }
	  node_stats { node_name: "short" all_start_micros: 20 all_end_rel_micros: 5 } } }
	EOF
	printf "long 50000\nshort 5000\n" >expect &&
	prof-emit-folded --spans inside.pb >actual &&
	test_cmp expect actual
'
test_expect_success 'stream:all keeps only what no other stream has' '
	kernel="node_stats { node_name: \"k\" all_start_micros: 5 all_end_rel_micros: 2 }" &&
	encode RunMetadata >gpu.pb <<-EOF &&
	step_stats {
	  dev_stats { device: "/gpu:0/stream:all" $kernel
	              node_stats { node_name: "own" all_start_micros: 9 all_end_rel_micros: 1 } }
	  dev_stats { device: "/gpu:0/stream:3" $kernel }
	  dev_stats { device: "/gpu:1/stream:all" $kernel }
	}
	EOF
	printf "k 4000\nown 1000\n" >expect &&
	prof-emit-folded gpu.pb >actual &&
	test_cmp expect actual &&
	printf "k 6000\nown 1000\n" >expect &&
	prof-emit-folded --stream-all gpu.pb >actual &&
	test_cmp expect actual
'
test_expect_success SHARED 'a copy counts once, though memcpy repeats its stream; two steps in one input count twice' '
	file=$CORPUS/tensorflow/gpu/run_meta &&
	prof-emit-folded --strict "$file" >actual &&
	grep -x "MEMCPYHtoD 2000" actual &&
	awk "{ print \$1, 2 * \$2 }" actual >expect &&
	cat "$file" "$file" | prof-emit-folded --strict >actual &&
	test_cmp expect actual
'
test_expect_success SHARED 'a real stream:all is left out whole' '
	prof-decode "$CORPUS/tensorflow/gpu/run_meta" >gpu.prof &&
	grep "Device 4 of 7: /gpu:0/stream:12" gpu.prof &&
	! grep stream:all gpu.prof
'

# has_ops FILE...: with them, a and b get the stacks and the type that each kind of file below holds.
has_ops() {
	for file; do
		set -- "$@" --ops "$file" && shift
	done &&
		samples 6-8 "$@" run.pb >all &&
		sed -n '1,2s/+[^;]*;//gp' all >actual &&
		cat >expect <<-\EOF &&
			main;net;a|node_name=a;op_type=Mine|m.py,9;n.py,4;
			main;b|node_name=b;op_type=Add|m.py,9;
		EOF
		test_cmp expect actual
}

test_expect_success '--ops reads YAML, as JSON and with a BOM and CRLF too' '
	cat >ops.yaml <<-\EOF &&
	ops:
	  a:
	    type: Mine
	    traceback: [[m.py, 9, main], [n.py, 4, net, x = y], [l.py, 7, _apply_op_helper], [g.py, 2, new]]
	  b: {type: null, traceback: [[m.py, 9, main]]}
	EOF
	has_ops ops.yaml &&
	{ printf "\357\273\277" && sed "s/\$/\r/" ops.yaml; } >windows.yaml &&
	has_ops windows.yaml &&
	cat >ops.json <<-\EOF &&
	{"ops": {"a": {"type": "Mine", "traceback": [["m.py", 9, "main"], ["n.py", 4, "net"]]},
	         "b": {"type": "Add", "traceback": [["m.py", 9, "main"]]}}}
	EOF
	has_ops ops.json
'
test_expect_success '--ops reads a GraphDef, alone or wrapped, and a GraphDebugInfo' '
	info="file: [\"m.py\", \"n.py\"]
	      frame_by_id { id: 11 frame { line: 9 function: \"main\" } }
	      frame_by_id { id: 0 frame { file_index: 1 line: 4 function: \"net\" } }
	      frame_by_id { id: 13 frame { function: \"apply_op\" } }
	      stack_by_id { id: 1 stack { frame_id: [11, 0, 13, 11] } }
	      stack_by_id { id: 2 stack { frame_id: 0 } }
	      stack_id { name: \"a@other\" id: 2 } stack_id { name: \"a@\" id: 1 }
	      stack { name: \"b@step\" stack { frame { line: 9 function: \"main\" } } }" &&
	node="node { name: \"a\" op: \"Mine\" }" &&
	meta="meta_info_def { version: \"1\" stripped_op_list { node { name: \"Mine\" } } }
	      graph_def { $node debug_info { $info } }" &&
	echo "$node debug_info { $info }" | encode GraphDef >graph.pb &&
	has_ops graph.pb &&
	echo "$meta" | encode MetaGraphDef >meta.pb &&
	has_ops meta.pb &&
	echo "version: 1 meta_graph { $meta }" | encode SavedModel >saved.pb &&
	has_ops saved.pb &&
	echo "$node" | encode GraphDef >types.pb &&
	echo "$info" | encode prof.tf.GraphDebugInfo >info.pb &&
	has_ops types.pb info.pb
'
test_expect_success 'an op that two functions make in different places gets no traceback' '
	encode prof.tf.GraphDebugInfo >twice.pb <<-\EOF &&
	file: "m.py"
	stack { name: "a@f" stack { frame { line: 1 function: "f" } } }
	stack { name: "a@g" stack { frame { line: 2 function: "g" } } }
	EOF
	test "$(samples 6 --ops twice.pb run.pb | head -n 1)" = a
'
test_expect_success '--ops reads an OpLogProto, old and new' '
	encode prof.tf.OpLogProto >log.pb <<-\EOF &&
	entry { name: "a" code_def { trace { file_id: 0 line: 9 function_id: 1 start_line: -1 }
	                             trace { file_id: 2 line: 4 function_id: 3 } } }
	entry { name: "b" code_def { trace { file: "m.py" line: 9 function: "main" } } }
	string { number: 0 text: "m.py" } string { number: 1 text: "main" }
	string { number: 2 text: "n.py" } string { number: 3 text: "net" }
	EOF
	has_ops log.pb types.pb
'
test_expect_success SHARED 'a real log without tracebacks changes nothing' '
	prof-decode --ops "$CORPUS/tensorflow/gpu/tfprof_log" "$CORPUS/tensorflow/gpu/run_meta" >actual &&
	grep "node_name=Conv2D_1" actual &&
	test_cmp gpu.prof actual
'
test_expect_success 'a bad --ops file is named, with the place' '
	printf "ops:\n  a:\n    traceback: [[f, x, g]]\n" >bad.yaml &&
	fails_with "^prof-topcall: bad.yaml:3: \"x\" is not a line number" \
		prof-topcall --ops bad.yaml run.pb &&
	head -c 30 graph.pb >cut.pb &&
	fails_with "^prof-topcall: cut.pb: byte [0-9]*: cut short" prof-topcall --ops cut.pb run.pb &&
	fails_with "^prof-topcall: run.pb: byte 0: --ops takes" prof-topcall --ops run.pb run.pb &&
	fails_with "^prof-topcall: absent: cannot open" prof-topcall --ops absent run.pb
'
test_expect_success 'the text format gets a message that says how to convert it' '
	printf "# step 1\nstep_stats {\n  dev_stats {\n" >run.pbtxt &&
	fails_with "run.pbtxt:1: .*text_format.Parse(text, RunMetadata())" prof-topcall run.pbtxt &&
	printf "node {\n  name: \"a\"\n" >graph.pbtxt &&
	fails_with "graph.pbtxt:1: .*GraphDef()" prof-topcall --ops graph.pbtxt run.pb
'
test_expect_success 'cut files, false times and files without statistics are refused' '
	head -c 100 gpu.pb >cut.pb &&
	fails_with "^prof-topcall: cut.pb: byte 0: cut short" prof-topcall cut.pb &&
	echo "step_stats { dev_stats { device: \"d\" node_stats { all_end_rel_micros: 9000000000000000000 } } }" |
		encode RunMetadata >long.pb &&
	fails_with "^prof-topcall: long.pb: byte 9: .*does not fit" prof-topcall long.pb &&
	echo "partition_graphs { }" | encode RunMetadata >none.pb &&
	fails_with "no step statistics" prof-topcall --from tensorflow none.pb
'
test_done
