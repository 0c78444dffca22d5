#!/bin/sh
test_description='finding the right file for a module, and the right name in it'
. "$(dirname "$0")/lib.sh"
. "$ROOT/t/lib-native.sh"
have ld.lld LLD
have clang CLANG
have dwz DWZ
have xz XZ

# sampled_in FILE OFFSET...: a recording of /gone/app, which was FILE, with a sample at each.
sampled_in() {
	{
		echo "event cpu-clock" &&
			echo "build-id $(build_id "$1") /gone/app" &&
			echo "mmap 1 1 0x70000000 0x10000000 0 /gone/app" && shift &&
			for offset; do
				echo "sample 2 1 1 1 $((0x70000000 + offset))"
			done
	} | recording --file
}

# install_as FILE PATH
install_as() {
	mkdir -p "$(dirname "$2")" && cp "$1" "$2"
}

id_path() {
	build_id "$1" | sed 's|..|.build-id/&/|'
}

test_expect_success 'set up' '
	cc -g -no-pie -Wl,--build-id -o app "$DATA/native/family.c" &&
	cc -g -O1 -no-pie -Wl,--build-id -o rebuilt "$DATA/native/family.c" &&
	objcopy --only-keep-debug app app.debug &&
	strip -o stripped app &&
	sampled_in app "$(offset_of app spin 4)" "$(offset_of app use_plugin 4)" >app.data
'

test_expect_success '--symfs finds a module by its path or its name' '
	stacks_are "[app] [app]" prof-decode app.data &&
	install_as app root/gone/app &&
	stacks_are "spin use_plugin" prof-decode --strict --symfs root app.data &&
	install_as app flat/app &&
	stacks_are "spin use_plugin" prof-decode --strict --symfs flat app.data &&
	test_expect_code 2 prof-decode --symfs nowhere app.data
'

test_expect_success 'a file with another build id is never used' '
	install_as rebuilt wrong/gone/app &&
	stacks_are "[app] [app]" prof-decode --symfs wrong app.data &&
	grep "another build.*/gone/app" stderr
'

test_expect_success 'without a build id, a file that is not the mapped one is used only under --symfs' '
	recording >plain.data <<-EOF &&
	event cpu-clock
	mmap 1 1 0 0x10000000 0 app
	sample 2 1 1 1 $(offset_of app spin)
	EOF
	stacks_are "[app]" prof-decode plain.data &&
	grep "no build id" stderr &&
	stacks_are spin prof-decode --symfs . plain.data
'

test_expect_success 'two builds at one path keep their own names, also through a stream' '
	install_as app "both/$(id_path app).debug" &&
	install_as rebuilt "both/$(id_path rebuilt).debug" &&
	recording >both.data <<-EOF &&
	event cpu-clock
	mmap 1 1 0 0x10000000 0 /gone/app $(build_id app)
	mmap 1 2 0 0x10000000 0 /gone/app $(build_id rebuilt)
	sample 2 1 1 1 $(offset_of app in_child)
	sample 3 2 2 1 $(offset_of rebuilt main)
	sample 4 1 1 1 $(offset_of app farewell)
	EOF
	stacks_are "in_child main farewell" prof-decode --symfs both both.data &&
	prof-decode both.data >both.prof &&
	stacks_are "in_child main farewell" prof-symbolize --symfs both both.prof
'

test_expect_success 'a path with two build ids in the header has none' '
	recording >doubt.data <<-EOF &&
	event cpu-clock
	build-id $(build_id rebuilt) app
	build-id $(build_id app) app
	mmap 1 1 0 0x10000000 0 app
	sample 2 1 1 1 $(offset_of app spin)
	EOF
	stacks_are "[app]" prof-decode doubt.data
'

test_expect_success 'a file without program headers, as perf inject --jit writes' '
	mkdir headless &&
	perl -0777 -pe "substr(\$_, 32, 8) = pack q(Q), 0; substr(\$_, 56, 2) = pack q(S), 0" app >headless/app &&
	stacks_are "spin use_plugin" prof-decode --symfs headless app.data
'

test_expect_success "perf's cache is used" '
	install_as app "cache/$(id_path app)/elf" &&
	stacks_are "spin use_plugin" env PERF_BUILDID_DIR=cache prof-decode app.data &&
	mkdir home && mv cache home/.debug &&
	stacks_are "spin use_plugin" env HOME=home prof-decode app.data
'

test_expect_success 'a debug file is found by build id, and serves even alone' '
	install_as stripped by-id/gone/app &&
	stacks_are "[app] [app]" prof-decode --symfs by-id app.data &&
	install_as app.debug "by-id/usr/lib/debug/$(id_path app).debug" &&
	column 6,8 prof-decode --lines --symfs root app.data >whole &&
	grep "family.c,[1-9]" whole &&
	column 6,8 prof-decode --lines --symfs by-id app.data | test_cmp whole - &&
	rm by-id/gone/app &&
	column 6,8 prof-decode --lines --symfs by-id app.data | test_cmp whole -
'

test_expect_success 'a debug link is followed, to the right file only' '
	mkdir -p linked/gone &&
	objcopy --add-gnu-debuglink=app.debug stripped linked/gone/app &&
	install_as rebuilt linked/gone/app.debug &&
	stacks_are "[app] [app]" prof-decode --symfs linked app.data &&
	install_as app.debug linked/gone/.debug/app.debug &&
	stacks_are "spin use_plugin" prof-decode --symfs linked app.data
'

test_expect_success 'without build ids, a debug link goes by its checksum' '
	mkdir summed &&
	objcopy -R .note.gnu.build-id --add-gnu-debuglink=app.debug stripped summed/app &&
	cp app.debug summed &&
	stacks_are spin prof-decode --symfs summed plain.data &&
	echo >>summed/app.debug &&
	stacks_are "[app]" prof-decode --symfs summed plain.data
'

test_expect_success XZ 'symbols that are packed inside a stripped file' '
	xz <app.debug >mini.xz && mkdir mini &&
	objcopy --add-section .gnu_debugdata=mini.xz stripped mini/app &&
	stacks_are "spin use_plugin" prof-decode --symfs mini app.data
'

test_expect_success LLD 'code whose address and offset differ within a page' '
	mkdir lld alone &&
	cc -g -fuse-ld=lld -Wl,--build-id=sha1 -o lld/app "$DATA/native/family.c" &&
	sampled_in lld/app "$(offset_of lld/app spin)" "$(offset_of lld/app main)" >lld.data &&
	stacks_are "spin main" prof-decode --symfs lld lld.data &&
	objcopy --only-keep-debug lld/app alone/app &&
	stacks_are "spin main" prof-decode --symfs alone lld.data
'

test_expect_success 'a caller is looked up before its return address, and a leaf at its own' '
	start=$(offset_of app use_plugin) &&
	recording >edge.data <<-EOF &&
	event cpu-clock
	mmap 1 1 0 0x10000000 0 /gone/app $(build_id app)
	sample 2 1 1 1 $start $start
	sample 3 1 1 1 k 0xffff0000 u $start
	EOF
	stacks_are "after_exec;use_plugin use_plugin;[unknown]" prof-decode --symfs root edge.data
'

test_expect_success 'PLT entries have the names that objdump gives them' '
	for flags in "" "-fcf-protection -Wl,-z,now,-z,ibtplt"
	do
		test -z "$flags" || test_have_prereq X86_64 || continue &&
		cc $flags -Wl,--build-id -o flat/app "$DATA/native/family.c" &&
		objdump -dF flat/app | sed -n "s/^[0-9a-f]* <\(.*@plt\)> (File Offset: \(.*\)):/\1 \2/p" >stubs &&
		grep dlopen@plt stubs &&
		sampled_in flat/app $(cut -d" " -f2 stubs) >plt.data &&
		stacks_are "$(cut -d" " -f1 stubs)" prof-decode --symfs flat plt.data || return 1
	done
'

test_expect_success 'lines and inlined frames are those of addr2line, for DWARF 4 and 5' '
	for version in 4 5
	do
		c++ -O2 -gdwarf-$version -pthread -Wl,--build-id -o flat/app "$DATA/native/shapes.cc" &&
		objdump --disassemble=_ZN6shapes5tallyEi flat/app |
			sed -n "s/^ *\([0-9a-f]*\):\t.*\t.*/0x\1/p" >addresses &&
		addr2line -aie flat/app <addresses |
			awk "/^0x/ { print s; s = \"\"; next } { sub(/.*\//, \"\", \$1); s = \$1 \";\" s } END { print s }" |
			sed 1d >expect &&
		test_line_count -gt 200 expect &&
		grep -q ";.*;.*;.*;" expect &&
		sampled_in flat/app $(cat addresses) >lines.data &&
		column 8 prof-decode --full-sites --lines --symfs flat lines.data |
			sed -E "s|[^,;]*/([^,;]*),([0-9]*),[^;]*;?|\1:\2;|g" >actual &&
		test_cmp expect actual || return 1
	done
'

test_expect_success 'C++ names are demangled, and keep their linkage name and first line' '
	column 6,8 prof-decode --lines --symfs flat lines.data >frames &&
	line=$(grep -n "void tally" "$DATA/native/shapes.cc" | cut -d: -f1) &&
	grep -q "^shapes::tally;std::vector<int, std::allocator<int> >::push_back[;$TAB]" frames &&
	grep -q "$TAB[^;]*,$line,,[0-9]*,_ZN6shapes5tallyEi;[^;]*,i," frames
'

test_expect_success 'inlined lambdas are told apart by where they are written' '
	cat >lambdas.cc <<-\EOF &&
	volatile int sink;
	int main() {
		[](int i) { sink = i; }(1);
		[](int i) { sink = i + sink; }(2);
	}
	EOF
	mkdir lambdas &&
	for options in -g "-g -gsplit-dwarf"; do
		c++ -O2 $options -c -o lambdas/app.o lambdas.cc &&
		c++ -Wl,--build-id -o lambdas/app lambdas/app.o &&
		start=$(($(offset_of lambdas/app main))) &&
		sampled_in lambdas/app $(seq $start $((start + 24))) >lambdas.data &&
		column 6 prof-decode --lines --symfs lambdas lambdas.data >stacks &&
		grep -Fx "main;{lambda lambdas.cc:3}::operator()" stacks &&
		grep -Fx "main;{lambda lambdas.cc:4}::operator()" stacks || return 1
	done
'

test_expect_success 'split DWARF gives the same frames' '
	mkdir split &&
	c++ -O2 -g -gsplit-dwarf -c -o split/app.o "$DATA/native/shapes.cc" &&
	c++ -pthread -Wl,--build-id -o split/app split/app.o &&
	sampled_in split/app $(cat addresses) >split.data &&
	column 6,8 prof-decode --strict --lines --symfs split split.data >split.frames &&
	grep -q "^shapes::tally;" split.frames &&
	sed "s|[^;$TAB]*/shapes.cc||g" split.frames >actual &&
	sed "s|[^;$TAB]*/shapes.cc||g" frames | test_cmp - actual
'

test_expect_success DWZ 'so does DWARF that dwz has shared, and none is used without the shared file' '
	cp -r flat shared && cp flat/app shared/twin &&
	(cd shared && dwz -m common.debug app twin) &&
	column 6,8 prof-decode --lines --symfs shared lines.data >actual &&
	test_cmp frames actual &&
	cp app.debug shared/common.debug &&
	column 6 prof-decode --lines --symfs shared lines.data | uniq >actual &&
	echo shapes::tally | test_cmp - actual
'

# inner has its return address in x30. outer saved its own, here with a signature in the top bits.
test_expect_success CLANG,LLD 'a stack from 64-bit ARM is unwound' '
	mkdir arm &&
	clang --target=aarch64-linux-gnu -O1 -g -fomit-frame-pointer -fuse-ld=lld -nostdlib -static \
		-Wl,-e,begin,--build-id=sha1 -o arm/app "$DATA/native/bare.c" &&
	text=$(readelf -lW arm/app | awk "/LOAD.*R E/ { print \$3, 4096, \$2 }") &&
	recording >arm.data <<-EOF &&
	feature 6 aarch64
	event cpu-clock adds=0x3000 regs=0x1c0000000
	mmap 1 1 $text /gone/app $(build_id arm/app)
	words 2 1 1 1  2 $(address_of arm/app outer 8) 0x7000 $(address_of arm/app inner 4) \
		32 $(($(address_of arm/app begin 8) + (0x2a << 48))) 0 0 0 32
	EOF
	stacks_are "begin;outer;inner" prof-decode --symfs arm arm.data
'

test_expect_success 'a corrupt or special file leaves frames unresolved' '
	mkdir odd &&
	head -c 40 app >odd/app &&
	stacks_are "[app] [app]" prof-decode --symfs odd app.data &&
	rm odd/app && mkfifo odd/app &&
	stacks_are "[app] [app]" prof-decode --symfs odd app.data &&
	rm odd/app &&
	for seed in $(seq 40)
	do
		perl -0777 -pe "srand $seed; for my \$n (1 .. 150) { substr(\$_, rand length, 1) = chr rand 256 }" \
			app >odd/app &&
		column 6 prof-decode --lines --symfs odd plain.data >actual &&
		test_line_count = 1 actual || return 1
	done
'

test_expect_success 'no debuginfod client is loaded, whatever the environment says' '
	install_as stripped bare/app &&
	env DEBUGINFOD_URLS="file://$PWD/by-id" LD_DEBUG=files prof-decode --lines --symfs bare app.data \
		>/dev/null 2>loaded &&
	grep libdw loaded &&
	! grep -e libdebuginfod -e libcurl loaded &&
	nm -D "$PROF_BUILD/bin/prof-decode" >imports &&
	! grep dwfl_ imports
'

test_expect_success 'a JIT map names anonymous code, and its later lines win' '
	mkdir -p jit/tmp &&
	printf "%s\n" "5000 100 stale" "0x5100 0x20 JS:*draw app.js:3" "nonsense" "5000 80 fresh" \
		>jit/tmp/perf-7.map &&
	printf "event a\nmmap 1 7 0x5000 0x1000 0x5000 //anon\nsample 2 7 7 1 0x5010 0x5120 0x5900\n" |
		recording >jit.data &&
	echo "[perf-7.map];JS:*draw app.js:3;fresh" >expect &&
	column 6 prof-decode --symfs jit jit.data | test_cmp expect -
'

test_expect_success 'set up a kernel' '
	kernel_id=00112233445566778899aabbccddeeff00112233 &&
	stream >kallsyms <<-\EOF &&
	ffffffff81000000 T _text
	ffffffff81000100 T asm_exc_page_fault
	ffffffff81000200 t before
	ffffffff81000300 T hidden_alias
	ffffffff81000300 T copy_page
	ffffffff81000400 T _etext
	ffffffff81000500 D jiffies
	ffffffffc0001040 t disk_write|[my_disk]
	ffffffffc0001000 t disk_read|[my_disk]
	ffffffffc0009000 t moved_since|[other]
	EOF
	recording >kernel.data <<-EOF &&
	event cpu-clock
	build-id $kernel_id [kernel.kallsyms] kernel
	kernel 0xffffffff9a000000 0x400 0xffffffff9a000000 [kernel.kallsyms]_text
	kernel 0xffffffffc0001000 0x1000 0 /lib/modules/1/my-disk.ko.xz
	kernel 0xffffffffc0009000 0x1000 0 /lib/modules/1/net.ko
	sample 1 1 1 1 k 0xffffffff9a000310 0xffffffff9a000300
	sample 2 1 1 1 k 0xffffffff9a000110 0xffffffff9a000300
	sample 3 1 1 1 k 0xffffffff9a000410
	sample 4 1 1 1 k 0xffffffffc0001050 0xffffffffc0001010 0xffffffffc0009010
	EOF
	named="before;copy_page copy_page;asm_exc_page_fault [kernel.kallsyms] [net.ko];disk_read;disk_write"
'

test_expect_success 'kallsyms from another boot names the kernel, and drivers that have not moved' '
	install_as kallsyms "kcache/.build-id/00/${kernel_id#00}/kallsyms" &&
	stacks_are "$named" env PERF_BUILDID_DIR=kcache prof-decode kernel.data
'

test_expect_success 'kallsyms under --symfs is used unless it is of another kernel' '
	install_as kallsyms system/proc/kallsyms &&
	stacks_are "$named" prof-decode --symfs system kernel.data &&
	prof-decode kernel.data >kernel.prof &&
	stacks_are "$named" prof-symbolize --symfs system kernel.prof &&
	mkdir -p system/sys/kernel &&
	objcopy -O binary -j .note.gnu.build-id app system/sys/kernel/notes &&
	column 6 prof-decode --symfs system kernel.data >actual &&
	! grep copy_page actual
'

test_expect_success 'vmlinux and a driver are found by build id' '
	cc -c -o driver.o "$DATA/native/family.c" &&
	mkdir built && ld -r --build-id -o built/net.ko driver.o &&
	install_as app "built/$(id_path app).debug" &&
	recording >built.data <<-EOF &&
	event cpu-clock
	build-id $(build_id app) /usr/src/vmlinux kernel
	build-id $(build_id built/net.ko) /lib/modules/1/net.ko kernel
	kernel 0x90000000 0x1000 0x90000000 [kernel.kallsyms]_start
	kernel 0xa0000000 0x1000 0 /lib/modules/1/net.ko
	sample 1 1 1 1 k $((0x90000000 + $(address_of app main) - $(address_of app _start)))
	sample 2 1 1 1 k $((0xa0000000 + $(address_of built/net.ko farewell)))
	EOF
	stacks_are "main farewell" prof-decode --lines --symfs built built.data &&
	grep "main.*family.c" column.prof
'

test_expect_success 'a BPF program is named by its own record' '
	recording >bpf.data <<-EOF &&
	event cpu-clock
	record 17 0xa000 0x100000040 $(perl -e "print unpack q(Q), q(bpf_f) . qq(\0) x 3") 0 0 1
	sample 1 1 1 1 k 0xa010
	EOF
	stacks_are bpf_f prof-decode bpf.data
'

test_expect_success 'DWARF that zstd packed gives lines, from the program or its debug file' '
	mkdir zstd zstd-apart &&
	cc -g -no-pie -Wl,--build-id,--compress-debug-sections=zstd -o zstd/app "$DATA/native/family.c" &&
	readelf -t zstd/app | grep ZSTD &&
	sampled_in zstd/app "$(offset_of zstd/app spin 4)" >zstd.data &&
	addr2line -e zstd/app "$(address_of zstd/app spin 4)" | tr : , >expect &&
	objcopy --only-keep-debug --compress-debug-sections=zstd zstd/app zstd.debug &&
	install_as zstd.debug "zstd-apart/$(id_path zstd/app).debug" &&
	strip -o zstd-apart/app zstd/app &&
	for root in zstd zstd-apart; do
		column 8 prof-decode --strict --lines --symfs $root zstd.data >sites &&
		cut -d, -f1,2 sites | test_cmp expect - || return 1
	done
'

test_expect_success 'lines that cannot be had are a warning, or an error where rows need them' '
	mkdir plain damaged &&
	strip -g -o plain/app zstd/app &&
	stacks_are spin prof-decode --lines --symfs plain zstd.data &&
	grep "no lines (no debug information): /gone/app" stderr &&
	fails_with "no record can be grouped by line.*--symfs.*: function, module, thread, process$" \
		prof-topcall --by line --symfs plain zstd.data &&
	perl -0777 -pe "s/\x28\xb5\x2f\xfd/XXXX/g" zstd/app >damaged/app &&
	stacks_are spin prof-decode --lines --symfs damaged zstd.data &&
	grep "no lines (its debug information cannot be read): /gone/app" stderr &&
	prof-decode --symfs zstd zstd.data >named.prof &&
	echo "sample|-|-|1|cpu-clock:ns|f|-|f.c,3" | stream >>named.prof &&
	fails_with "no lines (not found): /gone/app" prof-topcall --strict --by line named.prof
'

test_expect_success 'a path in a profile leads neither out of --symfs nor through a link to a map' '
	mkdir -p inside/tmp inside/bin &&
	cp app inside/bin/kept &&
	echo "5000 80 secret" >perf-8.map &&
	ln -s ../../perf-8.map inside/tmp/perf-7.map &&
	stream >paths.prof <<-EOF &&
	sample|-|-|1|n:count|???|-|,,/tmp/../bin/kept,$(address_of app spin)
	sample|-|-|1|n:count|???|-|,,/tmp/../../app,$(address_of app spin)
	sample|-|-|1|n:count|???|-|,,/../perf-8.map,0x5010
	sample|-|-|1|n:count|???|-|,,/tmp/perf-7.map,0x5010
	EOF
	stacks_are "spin ??? ??? ???" prof-symbolize --symfs inside paths.prof
'

test_expect_success 'a long name is demangled, and a hostile one is left as it is' '
	long=_ZN$(seq -f 9name%05g 300 | tr -d "\n")E &&
	mkdir long &&
	objcopy --redefine-sym spin="$long" app long/app &&
	stacks_are "$(seq -f name%05g -s :: 300) use_plugin" prof-decode --symfs long app.data &&
	echo "${long}i 1" >names &&
	stacks_are "$(seq -f name%05g -s :: 300)(int)" prof-rename --demangle names &&
	perl -e "for my \$n (150, 1000, 100000, 3000000) {
		print qq(_Z1f\$_ 1\n) for q(P) x \$n . q(i), q(1aI) x \$n . q(i) . q(E) x \$n,
			q(IiEv) . q(1aIRT_E) x \$n, q(DT) . q(ng) x \$n . q(Li1EE);
		print q(_R), q(Nv) x \$n, qq(B_ 1\n);
	}" >hostile &&
	column 6 prof-rename --demangle hostile >names &&
	test_line_count = 20 names &&
	test "$(tail -n 5 names | grep -c ^_)" = 5
'

test_done
