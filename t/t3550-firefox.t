#!/bin/sh
test_description='reading the profiles of Firefox and samply'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-native.sh"

test_corpus firefox
test_corpus gecko

# samply PROGRAM: a profile with three samples in work, under main, as samply saves it.
samply() {
	start=$(readelf -lW "$1" | awk '$1 == "LOAD" { print $3; exit }') &&
		jq -n --arg path "$PWD/$1" --arg id "$(build_id "$1")" \
			--argjson main $(($(address_of "$1" main 4) - start)) \
			--argjson work $(($(address_of "$1" work 4) - start)) '{
		meta: {interval: 1, startTime: 0, preprocessedProfileVersion: 49},
		libs: [{name: "app", debugName: "app", path: $path, codeId: $id,
			breakpadId: "00112233445566778899AABBCCDDEEFF0"}],
		threads: [{pid: "7", tid: "8", name: "worker", processName: "app",
			stringArray: ["0x1", "0x2", "app", "frame"],
			resourceTable: {length: 1, lib: [0], name: [2]},
			funcTable: {length: 2, name: [0, 1], resource: [0, 0]},
			frameTable: {length: 2, func: [0, 1], address: [$main, $work]},
			stackTable: {length: 2, frame: [0, 1], prefix: [null, 0]},
			samples: {length: 3, stack: [1, null, 1], time: [1, 2, 3.5], weight: [1, 1, 2]},
			markers: {length: 3, name: [3, 2, 2], phase: [1, 0, 0], startTime: [1, 2, 9],
				endTime: [4, null, null], data: [{type: "Text", n: 5}, null, null]}}]}'
}

for linking in '-pie' '-no-pie' '-pie -fuse-ld=lld'; do
	test_expect_success "addresses are looked up in a program linked with $linking, also later" '
		gcc -g -pthread -Wl,--build-id $linking "$DATA/text/subject.c" -o app &&
		samply app >profile.json &&
		stacks_are "main;work main;work" prof-decode profile.json &&
		mv app away &&
		prof-decode profile.json >raw.prof 2>stderr && grep "app" stderr &&
		mv away app &&
		stacks_are "main;work main;work" prof-symbolize raw.prof
	'
done
test_expect_success 'samples keep their times, thread and weights' '
	printf "%s\n" "1000000|7/8/worker|1" "3500000|7/8/worker|2" >expect &&
	samples 2-4 profile.json >actual &&
	test_cmp expect actual
'
test_expect_success 'markers are spans and marks' '
	stream >expect <<-\EOF &&
	enter|1000000|frame|args:={"type":"Text","n":5}
	mark|2000000|app
	leave|4000000|frame|args:={"type":"Text","n":5}
	mark|9000000|app
	EOF
	prof-decode profile.json | grep -v "^meta\|^sample\|^#" | cut -f1,2,6,7 >actual &&
	test_cmp expect actual
'
test_expect_success 'saved symbols serve where the program is gone' '
	rm app && gzip profile.json &&
	zcat profile.json.gz | jq ".threads[0].frameTable.address as \$at | {
		string_table: [\"outer\", \"inner\"],
		data: [{debug_name: \"app\", debug_id: \"00112233-4455-6677-8899-aabbccddeeff\",
			symbol_table: [{symbol: 0}, {symbol: 1}],
			known_addresses: [[\$at[0], 0], [\$at[1], 1]]}]}" >profile.json.syms.json &&
	stacks_are "outer;inner outer;inner" prof-decode --strict profile.json.gz
'
test_expect_success 'an index outside its table, and a stack that is its own caller, are errors' '
	zcat profile.json.gz | jq ".threads[0].samples.stack[0] = 9" >far.json &&
	fails_with "^prof-topcall: far.json: byte [0-9]*: " prof-topcall far.json &&
	zcat profile.json.gz | jq ".threads[0].stackTable.prefix[1] = 1" >loop.json &&
	fails_with "^prof-topcall: loop.json: byte [0-9]*: " prof-topcall loop.json
'
test_done
