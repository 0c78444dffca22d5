#!/bin/sh
test_description='the tarball installs a whole product, and uninstalls it'
. "$(dirname "$0")/lib.sh"

test -n "$PROF_SANITIZED" || test_set_prereq PLAIN

# Make cannot include a file whose path has a space, as sharness's directory does.
usr=$(mktemp -d)
cleanup 'rm -rf "$usr"'
ln -s "$usr" usr

test_expect_success PLAIN 'make dist holds all that make install needs' '
	make -s -C "$ROOT" dist &&
	tar -xzf "$ROOT/build/prof-$(prof-decode --version | cut -d " " -f 2).tar.gz" &&
	make -s -C prof-*/ -j "$(nproc)" install CFLAGS=-O0 PREFIX="$usr" &&
	make -s -C prof-*/ install DESTDIR="$PWD/staged" &&
	test -x staged/usr/local/bin/prof-topcall &&
	make -s -C prof-*/ uninstall DESTDIR="$PWD/staged" &&
	find staged ! -type d >left && test_must_be_empty left &&
	rm -rf prof-*/
'
test_expect_success PLAIN 'the programs, manuals and prof.mk work with the source gone' '
	for main in "$ROOT"/cmd/*.c; do
		program=$(basename "$main" .c) &&
		usr/bin/$program --version >/dev/null && test -s usr/share/man/man1/$program.1 || return 1
	done &&
	cp "$DATA/examples/cpu.pb.gz" . &&
	printf "%s\n" "PROFILES = cpu.pb.gz" "include \$(shell pkg-config --variable=makefile prof)" >Makefile &&
	PATH=$usr/bin:/usr/bin:/bin PKG_CONFIG_PATH=$usr/share/pkgconfig make -s report &&
	test -s prof-report/index.html
'
# offers WORD PREVIOUS: what bash completes for prof-topcall.
offers() {
	bash -c '. usr/share/bash-completion/completions/prof-topcall &&
		_prof prof-topcall "$1" "$2" && echo "${COMPREPLY[*]}"' bash "$@"
}
test_expect_success PLAIN 'bash completes options and their values' '
	test "$(offers --call x)" = "--callers --callees" &&
	test "$(offers t --format)" = "text tsv" &&
	test "$(offers ppr --from)" = pprof
'
test_done
