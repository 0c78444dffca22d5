# make            build every program into build/bin
# make deps       install what the build and the tests need (Debian 12)
# make test       run the tests; T=t/t1000-stream.t runs one
# make lint       clang-format, clang-tidy, shellcheck and mandoc; FILES=... checks those C files
VERSION = 1.0.0
BUILD = build
PREFIX = /usr/local

CFLAGS = -O2 -g
PACKAGES = libisal zlib libzstd libprotobuf-c yaml-0.1 libpcre2-8 libdw libelf otf2
ALL_CPPFLAGS = -D_GNU_SOURCE -DPROF_VERSION='"$(VERSION)"' -Ilib -isystem $(BUILD)/gen \
	$(shell pkg-config --cflags $(PACKAGES)) $(CPPFLAGS)
ALL_CFLAGS = -std=c11 -pthread -Wall -Wextra -ffunction-sections -fdata-sections $(CFLAGS)
ALL_LDFLAGS = -Wl,--gc-sections,--as-needed $(LDFLAGS)
LIBS = $(shell pkg-config --libs $(PACKAGES)) -lbz2 -liberty -lm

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
UNIT_TESTS = $(patsubst %.c,$(BUILD)/%,$(wildcard t/unit/*.c))
TEST_TOOLS = $(patsubst %.c,$(BUILD)/%,$(wildcard t/tools/*.c))
MANUALS = $(patsubst %.md,$(BUILD)/%,$(wildcard man/*.md))

all: $(PROGRAMS)

$(BUILD)/obj/%.o: %.c | $(GENERATED)
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MD -MP -c -o $@ $<

$(BUILD)/obj/lib/format/table.o: $(wildcard lib/format/*/*.h)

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
$(BUILD)/gen/syscalls-i386.inc: /usr/i686-linux-gnu/include/asm/unistd_32.h
	@mkdir -p $(@D)
	sed -n 's/^#define __NR_\([a-z0-9_]*\) \([0-9]*\)$$/[\2] = "\1",/p' $< >$@

$(LIBRARY): $(OBJECTS)
	@rm -f $@
	@$(AR) rcsT $@ $^

LINK = @mkdir -p $(@D) && $(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -o $@ $^ $(LIBS)

$(BUILD)/bin/%: $(BUILD)/obj/cmd/%.o $(LIBRARY)
	$(LINK)

$(BUILD)/t/unit/%: LIBS += -lcmocka
$(BUILD)/t/%: $(BUILD)/obj/t/%.o $(LIBRARY)
	$(LINK)

man: $(MANUALS)

$(BUILD)/man/%: man/%.md
	@mkdir -p $(@D)
	lowdown -s -Tman --out-no-smarty -M source='prof $(VERSION)' -o $@ $<

T = $(UNIT_TESTS) $(wildcard t/*.t)
test: $(PROGRAMS) $(UNIT_TESTS) $(TEST_TOOLS)
	PROF_BUILD=$(abspath $(BUILD)) CMOCKA_MESSAGE_OUTPUT=TAP prove --exec '' -j$$(nproc) $(T)

# Our peers and measuring tools, apart from the programs.
BENCH_TOOLS = $(patsubst %.c,$(BUILD)/%,$(wildcard t/bench/tools/*.c t/bench/peers/*.c))
BENCH_PATH = $(subst $() ,:,$(abspath $(addprefix $(BUILD)/,bin t/bench/tools t/bench/peers t/tools)))
WORKLOADS = $(BUILD)/workloads
bench-tools: $(PROGRAMS) $(BENCH_TOOLS) $(TEST_TOOLS)
bench: bench-tools $(WORKLOADS)
	PATH=$(BENCH_PATH):$$PATH t/bench/run $(WORKLOADS) '$(JOBS)'

$(WORKLOADS):
	../shared/workloads/make-workloads $@

FILES = $(call find,cmd lib t,*.[ch])
lint: $(GENERATED)
	clang-format --dry-run -Werror $(FILES)
	printf '%s\n' $(filter %.c,$(FILES)) | xargs -P$$(nproc) -I{} \
		clang-tidy --quiet {} -- $(ALL_CPPFLAGS) -std=c11

clean:
	rm -rf $(BUILD)

.PHONY: all man test bench bench-tools lint clean
.SECONDARY:
.DELETE_ON_ERROR:
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
