#!/bin/sh
test_description='heap profiles: a diff of two finds the leak, whatever recorded them'
. "$(dirname "$0")/lib.sh"
have go GO

for folder in heaptrack massif dhat heapprofile heap-text; do
	test_corpus $folder
done

BLOCK=65536

# Each records ROUNDS rounds of a planted leak in the file TOOL.ROUNDS.
record_heaptrack() { heaptrack -o out ./leak "$1" && mv out.zst "heaptrack.$1"; }
record_massif() { valgrind --tool=massif --massif-out-file="massif.$1" ./leak "$1"; }
record_dhat() { valgrind --tool=dhat --dhat-out-file="dhat.$1" ./leak "$1"; }
record_jemalloc() {
	MALLOC_CONF=prof:true,prof_final:true,lg_prof_sample:12,prof_prefix:out \
		LD_PRELOAD=libjemalloc.so.2 ./leak "$1" && mv out.*.heap "jemalloc.$1"
}
record_node() {
	node --heap-prof --heap-prof-interval 4096 --heap-prof-name "node.$1" \
		"$DATA/planted/leak.js" "$1"
}
record_go() { ./leak-go "$1" heap 1 >"go.$1"; }

# finds_leak TOOL [OPTION...]: `leak` has grown by nine rounds of 20 blocks, and `steady` has not.
finds_leak() {
	tool=$1 && shift && "record_$tool" 1 && "record_$tool" 10 &&
		prof-diff -n 0 --format json "$@" "$tool.1" "$tool.10" >diff.json &&
		jq -e --argjson grown $((9 * 20 * BLOCK)) '
			def change($name): .rows[] | select(.name | test("^(main.)?" + $name + "$")) |
				.total_change / $grown;
			(change("leak") - 1 | fabs) < 0.1 and (change("steady") | fabs) < 0.01' diff.json
}

# cost_of FUNCTION ARGUMENT...
cost_of() {
	cost_name=$1 && shift && prof-topcall -n 0 --format json "$@" >top.json &&
		jq --arg name "$cost_name" '[.rows[] | select(.name == $name).total] | add // 0' top.json
}

test_expect_success 'build' 'gcc -g "$DATA/planted/leak.c" -o leak'
for tool in heaptrack massif dhat node; do
	test_expect_success "$tool finds the leak" "finds_leak $tool"
done
test_expect_success 'jemalloc finds the leak, and is not itself blamed' '
	finds_leak jemalloc --symfs / && first_is steady prof-topcall --symfs / jemalloc.10
'
test_expect_success GO 'Go finds the leak' '
	GOCACHE=$PROF_BUILD/go-cache go build -o leak-go "$DATA/planted/leak.go" && finds_leak go
'
for tool in heaptrack dhat; do
	test_expect_success "$tool counts every block, in the same metrics" '
		test "$(cost_of leak -m inuse_space $tool.10)" = $((200 * BLOCK)) &&
		test "$(cost_of leak -m inuse_objects $tool.10)" = 200 &&
		test "$(cost_of steady -m peak_space $tool.10)" = $((400 * BLOCK)) &&
		test "$(cost_of churn -m alloc_space $tool.10)" = $((1000 * BLOCK)) &&
		test "$(cost_of churn -m alloc_objects $tool.10)" = 1000 &&
		test "$(cost_of churn -m inuse_space $tool.10)" = 0
	'
done
test_expect_success 'heaptrack_print counts the same calls' '
	ln -s heaptrack.10 judged.zst && heaptrack_print judged.zst >printed &&
	grep "^calls to allocation functions: $(total_of -m alloc_objects heaptrack.10) " printed
'
test_expect_success 'massif: a heap that outgrows the marked peak counts at its largest' '
	peak=$(awk -F= "/^mem_heap_B/ { bytes = \$2 } /^heap_tree=peak/ { print bytes }" massif.10) &&
	test "$(total_of massif.10)" -gt $((peak + 150 * BLOCK))
'
test_expect_success 'a cut recording gives a warning, and joined ones an error' '
	zstd -dc <heaptrack.10 | head -n 1500 >cut && prof-topcall cut 2>stderr &&
	grep "cut: the recording is cut short" stderr &&
	cat heaptrack.1 heaptrack.10 >two &&
	fails_with "two:[0-9]*: a second recording" prof-topcall two &&
	cat massif.1 massif.10 >two &&
	fails_with "two:[0-9]*: a second profile" prof-topcall two
'
test_done
