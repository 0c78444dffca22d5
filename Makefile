# make               build every program into build/bin
# make deps GOAL     first install the Debian packages that GOAL needs, if any are missing
# make demo          report on a small real profile
# make test          run the tests; T=t/t1000-stream.t runs one
# make lint          check formatting, C, shell and manuals; FILES=... checks only those C files
# make install       under PREFIX and DESTDIR; also uninstall, and dist for a tarball
# make bench         also bench-matrix, fuzz and damage: see prof-bench(7)
VERSION = 1.1.0
BUILD = build
PREFIX = /usr/local
CFLAGS = -O2 -g

asked = $(filter $(1),$(MAKECMDGOALS))
ifeq ($(MAKELEVEL)$(call asked,clean uninstall),0)
MAKEFLAGS += -j$(shell nproc)
endif

all:

# Packages

BUILD_PACKAGES = gcc libc6-dev binutils pkg-config lowdown libisal-dev zlib1g-dev libzstd-dev \
	libbz2-dev libprotobuf-c-dev protobuf-c-compiler libyaml-dev libpcre2-dev libxxhash-dev \
	libdw-dev libelf-dev libiberty-dev libotf2-trace-dev libsqlite3-dev libncurses-dev linux-libc-dev-i386-cross
TEST_PACKAGES = perl sharness libcmocka-dev g++ python3 python3-yaml jq zstd mawk gawk valgrind \
	linux-perf ninja-build otf2-tools protobuf-compiler graphviz libxml2-utils chromium parallel time \
	lld clang dwz xz-utils strace nodejs sqlite3 default-jdk-headless heaptrack gdb libjemalloc-dev tmux
LINT_PACKAGES = clang-format clang-tidy shellcheck mandoc libopenmpi-dev
FUZZ_PACKAGES = clang libclang-rt-14-dev
BENCH_PACKAGES = clang uftrace nodejs python3-otf2 openjdk-17-source unzip

PACKAGES = $(BUILD_PACKAGES) $(if $(call asked,demo all install),,$(TEST_PACKAGES)) \
	$(if $(call asked,test),$(TEST_PACKAGES)) $(if $(call asked,lint),$(LINT_PACKAGES)) \
	$(if $(call asked,fuzz),$(FUZZ_PACKAGES)) $(if $(call asked,bench),$(BENCH_PACKAGES))
INSTALLED = $(shell dpkg-query -W -f '$${db:Status-Status}:$${Package} ')
MISSING = $(patsubst installed:%,%,$(filter-out $(INSTALLED),$(sort $(PACKAGES:%=installed:%))))
APT = $(if $(filter 0,$(shell id -u)),,sudo) env DEBIAN_FRONTEND=noninteractive apt-get -q

deps:
	$(if $(MISSING),$(APT) update && $(APT) install -y --no-install-recommends $(MISSING),@:)

# Building

MODULES = libisal zlib libzstd libprotobuf-c yaml-0.1 libpcre2-8 libdw libelf otf2 ncursesw
ALL_CPPFLAGS = -D_GNU_SOURCE -DPROF_VERSION='"$(VERSION)"' -Ilib -isystem $(BUILD)/gen \
	$(shell pkg-config --cflags-only-I $(MODULES)) $(CPPFLAGS)
# On x86, GCC clears each record with `rep stos`, and loads as one vector the halves of a number
# that were just stored apart. Both stall for longer than a record's whole work.
X86_FLAGS = -mmemset-strategy=unrolled_loop:256:noalign,libcall:-1:noalign -fno-tree-slp-vectorize
TUNING = $(shell $(CC) $(X86_FLAGS) -fsyntax-only -xc /dev/null 2>/dev/null && echo $(X86_FLAGS))
ALL_CFLAGS = -std=c11 -pthread -Wall -Wextra -ffunction-sections -fdata-sections $(TUNING) $(CFLAGS)
ALL_LDFLAGS = -Wl,--gc-sections,--as-needed $(LDFLAGS)
LIBS = $(shell pkg-config --libs $(MODULES)) -lbz2 -liberty -lm

find = $(sort $(shell find $(1) -name '$(2)'))
PROTOS := $(call find,lib,*.proto)
ASSETS := $(call find,lib,*.js) $(call find,lib,*.css)
GENERATED_SOURCES = $(PROTOS:lib/%.proto=$(BUILD)/gen/%.pb-c.c)
GENERATED = $(GENERATED_SOURCES) $(ASSETS:lib/%=$(BUILD)/gen/%.inc) $(BUILD)/gen/syscalls-i386.inc
LIBRARY_SOURCES := $(call find,lib,*.c)
OBJECTS = $(LIBRARY_SOURCES:%.c=$(BUILD)/obj/%.o) $(GENERATED_SOURCES:.c=.o)
LIBRARY = $(BUILD)/libprof.a
NAMES = $(basename $(notdir $(wildcard cmd/*.c)))
PROGRAMS = $(NAMES:%=$(BUILD)/bin/%)
MANUALS = $(patsubst %.md,$(BUILD)/%,$(wildcard man/*.md))

all: $(PROGRAMS)
man: $(MANUALS)

$(GENERATED) $(MANUALS): | $(call asked,deps)

$(BUILD)/obj/%.o: %.c Makefile | $(GENERATED)
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MD -MP -c -o $@ $<

$(BUILD)/gen/%.o: $(BUILD)/gen/%.c | $(GENERATED)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -c -o $@ $<

$(BUILD)/gen/%.pb-c.c: lib/%.proto
	@mkdir -p $(@D)
	protoc-c -Ilib --c_out=$(BUILD)/gen $<

# A script or style sheet as the bytes of an array initialiser.
$(BUILD)/gen/%.inc: lib/%
	@mkdir -p $(@D)
	od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' >$@

# Rows of `[3] = "read",` from the kernel's i386 headers, whatever the host.
I386_SYSCALLS = /usr/i686-linux-gnu/include/asm/unistd_32.h
$(BUILD)/gen/syscalls-i386.inc:
	@mkdir -p $(@D)
	sed -n 's/^#define __NR_\([a-z0-9_]*\) \([0-9]*\)$$/[\2] = "\1",/p' $(I386_SYSCALLS) >$@

$(LIBRARY): $(OBJECTS)
	@rm -f $@
	@$(AR) rcsT $@ $^

LINK = $(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -o $@ $^ $(LIBS)

$(BUILD)/bin/%: $(BUILD)/obj/cmd/%.o $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK)

$(BUILD)/t/unit/%: LIBS += -lcmocka
$(BUILD)/t/%: $(BUILD)/obj/t/%.o $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK)

$(BUILD)/t/fuzz/target: $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard t/fuzz/*.c)) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) -fsanitize=fuzzer

$(BUILD)/man/%: man/%.md
	@mkdir -p $(@D)
	lowdown -s -Tman --out-no-smarty -M source='prof $(VERSION)' -o $@ $<

$(BUILD)/prof.bash: lib/completion.awk $(PROGRAMS)
	for program in $(PROGRAMS); do $$program --help; done | awk -f $< >$@

clean:
	rm -rf $(BUILD)

# Using

TOOL_FOLDERS = $(addprefix $(BUILD)/,bin t/tools t/bench/tools t/bench/peers)
WITH_PATH = PATH="$$(realpath -m $(TOOL_FOLDERS) | paste -sd :):$$PATH"

demo: | $(call asked,deps)
	@echo 'Building...' && $(MAKE) --silent --no-print-directory all
	@$(WITH_PATH) $(MAKE) --silent --no-print-directory -f t/demo.mk PROF_DIR=$(BUILD)/demo

DATA = $(DESTDIR)$(PREFIX)/share
SHARED_FILES = lib/prof.mk $(wildcard lib/prof-*)
manual_path = $(DATA)/man/man$(subst .,,$(suffix $(1)))/$(notdir $(1))

install: $(PROGRAMS) $(MANUALS) $(BUILD)/prof.bash
	install -D -t '$(DESTDIR)$(PREFIX)/bin' $(PROGRAMS)
	install -D -m 644 -t '$(DATA)/prof' $(SHARED_FILES) $(BUILD)/prof.bash
	$(foreach page,$(MANUALS),install -D -m 644 $(page) '$(call manual_path,$(page))' &&) :
	install -d '$(DATA)/pkgconfig' '$(DATA)/bash-completion/completions'
	for name in $(NAMES); do ln -sf ../../prof/prof.bash '$(DATA)/bash-completion/completions/'$$name; done
	printf '%s\n' 'prefix=$(PREFIX)' 'makefile=$${prefix}/share/prof/prof.mk' '' 'Name: prof' \
		'Description: Unix filters for profiles and traces' 'Version: $(VERSION)' \
		>'$(DATA)/pkgconfig/prof.pc'

uninstall:
	rm -f $(foreach name,$(NAMES),'$(DESTDIR)$(PREFIX)/bin/$(name)' '$(DATA)/bash-completion/completions/$(name)')
	rm -f $(foreach page,$(MANUALS),'$(call manual_path,$(page))') '$(DATA)/pkgconfig/prof.pc'
	rm -rf '$(DATA)/prof'

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/prof-$(VERSION).tar.gz --sort=name --owner=0 --group=0 \
		--transform 's,^,prof-$(VERSION)/,S' Makefile README.md LICENSE cmd lib t man \
		.ci .clang-format .clang-tidy .gitignore .shellcheckrc

# Checking

programs_in = $(patsubst %.c,$(BUILD)/%,$(wildcard $(1:=/*.c)))
UNIT_TESTS = $(call programs_in,t/unit)
TEST_TOOLS = $(call programs_in,t/tools)
PROVE = PROF_BUILD='$(abspath $(BUILD))' CMOCKA_MESSAGE_OUTPUT=TAP \
	PERL_TEST_HARNESS_DUMP_TAP=$(BUILD)/tap prove --exec '' --directives -j$$(nproc)

T = $(UNIT_TESTS) $(wildcard t/*.t)
test: $(PROGRAMS) $(UNIT_TESTS) $(TEST_TOOLS)
	@rm -rf $(BUILD)/tap
	$(PROVE) $(T)

# After `make test`, on a machine that has every judge.
check-skips:
	awk -v sanitized='$(PROF_SANITIZED)' -f t/tools/check-skips.awk t/expected-skips.tsv \
		$$(find $(BUILD)/tap -type f)

FILES = $(call find,cmd lib t,*.[ch])
SCRIPTS = .ci/run $(call find,lib t,*.t) $(call find,lib t,*.sh) \
	$(filter-out %.t %.sh,$(shell grep -rlI '^.!/bin/.*sh$$' t))
lint: lint-c lint-shell lint-manuals

lint-c: $(GENERATED)
	clang-format --dry-run -Werror $(FILES)
	printf '%s\n' $(filter %.c,$(FILES)) | xargs -r -P$$(nproc) -I{} \
		clang-tidy --quiet {} -- $(ALL_CPPFLAGS) -std=c11 -fno-caret-diagnostics

lint-shell: | $(call asked,deps)
	shellcheck $(filter-out %.t,$(SCRIPTS))
	shellcheck --exclude=SC2016,SC2034,SC2317 $(filter %.t,$(SCRIPTS))

lint-manuals: $(MANUALS)
	mandoc -Tlint -Werror $^

WORKLOADS = $(BUILD)/workloads
$(WORKLOADS): | $(call asked,deps)
	../shared/workloads/make-workloads $@ || { rm -rf $@; false; }

bench-tools: $(PROGRAMS) $(TEST_TOOLS) $(call programs_in,t/bench/tools t/bench/peers)

bench: bench-tools $(WORKLOADS)
	$(WITH_PATH) t/bench/run $(WORKLOADS) '$(JOBS)'

bench-matrix: bench-tools
	$(WITH_PATH) t/bench/matrix $(BUILD)/matrix '$(JOBS)'

FUZZ_SECONDS = 600
FUZZ_CFLAGS = -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all \
	-DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
fuzzer: | $(call asked,deps)
	$(MAKE) BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(FUZZ_CFLAGS)' $(BUILD)/fuzz/t/fuzz/target

fuzz: fuzzer $(PROGRAMS) $(TEST_TOOLS)
	$(WITH_PATH) t/fuzz/run $(BUILD) $(FUZZ_SECONDS) $(FORMATS)

damage: $(PROGRAMS) $(TEST_TOOLS)
	$(WITH_PATH) perl t/tools/damage.pl 50 ../shared/corpus

.PHONY: all man deps clean demo install uninstall dist test check-skips lint lint-c lint-shell lint-manuals \
	bench-tools bench bench-matrix fuzzer fuzz damage
.SECONDARY:
.DELETE_ON_ERROR:
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
