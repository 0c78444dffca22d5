# Rules for reports on profiles, for GNU make 4.3 or later. prof.mk(7) is the manual.
# Only PROF_DIR must be set before this file is included: prerequisites are expanded a second time.
PROF_DIR ?= prof-report
PROF_TITLE ?= Profiles
PROF_OUTPUTS ?= flame.svg top.txt top.tsv $(if $(PROF_BASELINE),diff.svg diff.txt diff.tsv)

SHELL := bash
.SHELLFLAGS := -o pipefail -c
.DELETE_ON_ERROR:
.SECONDEXPANSION:
.PHONY: report merge gate prof-changed

prof_home := $(dir $(lastword $(MAKEFILE_LIST)))
prof_dir := $(patsubst ./%,%,$(PROF_DIR:/=))
prof_merged := $(prof_dir)/merged.prof.gz
prof_index := $(prof_dir)/index.html

define prof_newline


endef
prof_lines = $(subst $() ,$(prof_newline),$(strip $1))
prof_quote = '$(subst ','\'',$1)'
# A path that starts with a dash would be an option.
prof_file = $(call prof_quote,$(patsubst -%,./-%,$1))
prof_plain = $(patsubst ./%,%,$(subst $(CURDIR)/,,$1))
prof_same = $(and $(findstring x$1,x$2),$(findstring x$2,x$1))
prof_write = $(shell mkdir -p $(call prof_file,$(dir $1)))$(file >$1,$2)

# A profile's name inside PROF_DIR is its path, kept from leading out of there; and back.
prof_name = $(subst ../,_up/,$(patsubst /%,_root/%,$(patsubst ./%,%,$(1:/=))))
prof_path = $(patsubst _merged,$(prof_merged),$(subst _up/,../,$(patsubst _root/%,/%,$1)))
prof_base = $(subst %,$(notdir $1),$(or $(PROF_BASELINE),$(error a diff needs PROF_BASELINE)))
# A directory's own time stays when a file in it is written again.
prof_inputs = $1 $(wildcard $(addsuffix /*,$1))
prof_names = $(if $(PROF_MERGE),_merged) $(call prof_name,$(PROFILES))

report: $(prof_index)
merge: $(prof_merged)

# Each variable that shapes an output has a file, which is touched only when its value changes.
prof_setting = $(addprefix $(prof_dir)/.settings/,$1)
prof_is_current = $(call prof_same,$(strip $($1)),$(strip $(file <$(call prof_setting,$1))))
prof_variables := PROF_FLAGS PROF_METRIC PROF_TOP_FLAGS PROF_FLAME_FLAGS PROF_DOT_FLAGS \
	PROF_DIFF_FLAGS PROF_BASELINE PROF_MERGE_FLAGS PROF_OUTPUTS PROF_TITLE prof_names prof_parts \
	PROF_GATE_BASE PROF_GATE_NEW PROF_GATE_FLAGS PROF_THROUGH

$(call prof_setting,$(prof_variables)): $$(if $$(call prof_is_current,$$(@F)),,prof-changed)
	@$(call prof_write,$@,$(call prof_lines,$($(@F))))

# Outputs

prof_metric = $(if $(PROF_METRIC),--metric $(call prof_quote,$(PROF_METRIC)))
prof_top = prof-topcall $(prof_metric) $(PROF_TOP_FLAGS)
prof_flame = prof-emit-flame $(prof_metric) --title $(call prof_quote,$<) $(PROF_FLAME_FLAGS)
prof_through = $(if $(PROF_THROUGH),--through $(call prof_quote,$(PROF_THROUGH)))
prof_diff = prof-diff $(prof_metric) $(prof_through) $(PROF_DIFF_FLAGS)
# The options of prof-diff that a differential flame graph has too.
prof_pairing = $(filter --normalize --new-metric=%,$(subst --new-metric ,--new-metric=,$(strip $(PROF_DIFF_FLAGS))))
prof_base_file = $(call prof_file,$(call prof_base,$<))

# A recording may be named as an output is: app.callgrind.out, beside the program app. A
# prerequisite that nothing makes keeps a pattern rule away from it.
prof_readable := %.stacks.folded %.pprof.pb.gz %.callgrind.out %.chrome.json
prof_listed = $(call prof_plain,$(PROFILES) $(PROF_MERGE) $(if $(PROF_BASELINE),$(foreach p,$(PROFILES),$(call prof_base,$p))))
prof_is_program = $(if $(call prof_is_otf2,$1),,$(shell test -x $(call prof_file,$1) && echo yes))
prof_spare = $(if $(and $(filter $(prof_readable),$(wildcard $@)), \
	$(filter $(call prof_plain,$@),$(prof_listed))$(call prof_is_program,$1)),$(prof_dir)/.never)
# What a failure must not leave to pass for new; but not what could be someone's recording.
prof_outdated = $(filter-out $(addprefix $<,$(subst %,,$(prof_readable))),$@) \
	$(patsubst %.dot,%.svg,$(filter %.graph.dot,$@)) $(if $(filter $@,$(prof_files)),$(prof_index))
prof_remove = rm -f $(foreach path,$1,$(call prof_file,$(path)))
# For programs that write only to standard output: a killed one must not leave half a file.
prof_into_target = >$(call prof_file,$@.part) && mv $(call prof_file,$@.part) $(call prof_file,$@) || \
	{ $(call prof_remove,$@.part $@); false; }

# $(call prof_rule,SUFFIX,COMMAND,SETTINGS,NEEDS_BASE): the output inside PROF_DIR, and beside the
# profile.
define prof_rule
$(prof_dir)/%.$1: $$$$(call prof_inputs,$$$$(call prof_path,$$$$*) $(if $4,$$$$(call prof_base,$$$$*))) \
		$(call prof_setting,PROF_FLAGS PROF_METRIC $3) $$$$(call prof_spare,$$$$(call prof_path,$$$$*))
	$(prof_recipe)
%.$1: % $$$$(call prof_inputs,$$$$* $(if $4,$$$$(call prof_base,$$$$*))) \
		$(call prof_setting,PROF_FLAGS PROF_METRIC $3) $$$$(call prof_spare,$$$$*)
	$(prof_recipe)
endef
define prof_recipe
@mkdir -p $$(call prof_file,$$(@D)) && $$(call prof_remove,$$(prof_outdated))
	$$(strip $2 $$(if $$(filter $(prof_merged),$$<),,$$(PROF_FLAGS))) $$(call prof_file,$$<) -o $$(call prof_file,$$@)
endef
prof_output = $(eval $(call prof_rule,$1,$2,$3))
prof_comparison = $(eval $(call prof_rule,$1,$2 $$(prof_base_file),$3 PROF_BASELINE PROF_THROUGH,base))

$(call prof_output,top.txt,$$(prof_top),PROF_TOP_FLAGS)
$(call prof_output,top.md,$$(prof_top) --format markdown,PROF_TOP_FLAGS)
$(foreach format,tsv csv json, \
	$(call prof_output,top.$(format),$$(prof_top) -n 0 --format $(format),PROF_TOP_FLAGS))
$(call prof_output,flame.svg,$$(prof_flame),PROF_FLAME_FLAGS)
$(call prof_output,chart.svg,$$(prof_flame) --chart,PROF_FLAME_FLAGS)
$(call prof_output,graph.dot,prof-emit-dot $$(prof_metric) $$(PROF_DOT_FLAGS),PROF_DOT_FLAGS)
$(call prof_output,stacks.folded,prof-emit-folded $$(prof_metric))
$(call prof_output,pprof.pb.gz,prof-emit-pprof)
$(call prof_output,callgrind.out,prof-emit-callgrind)
$(call prof_output,chrome.json,prof-emit-chrome)
$(call prof_output,perfetto.pftrace,prof-emit-perfetto)
$(call prof_comparison,diff.txt,$$(prof_diff),PROF_DIFF_FLAGS)
$(call prof_comparison,diff.md,$$(prof_diff) --format markdown,PROF_DIFF_FLAGS)
$(foreach format,tsv csv json, \
	$(call prof_comparison,diff.$(format),$$(prof_diff) -n 0 --format $(format),PROF_DIFF_FLAGS))
$(call prof_comparison,diff.svg,$$(prof_flame) $$(prof_through) $$(prof_pairing) --base, \
	PROF_FLAME_FLAGS PROF_DIFF_FLAGS)

%.graph.svg: %.graph.dot
	dot -Tsvg <$(call prof_quote,$<) $(prof_into_target)

prof_files = $(foreach name,$(prof_names),$(addprefix $(prof_dir)/$(name).,$(PROF_OUTPUTS)))

# The profiles are named too, so that a missing one is reported as itself.
$(prof_index): $$(PROFILES) $$(prof_files) $$(if $$(PROF_GATE_NEW),$$(prof_gate_files)) \
		$(call prof_setting,prof_names PROF_OUTPUTS PROF_TITLE PROF_GATE_NEW)
	$(if $(strip $(prof_names) $(PROF_GATE_NEW)),,$(error nothing to report on: set PROFILES))
	bash $(prof_home)prof-index.sh $(prof_dir) $(call prof_quote,$(PROF_TITLE)) \
		$(if $(PROF_GATE_NEW),gate,'') $(PROF_OUTPUTS) <$(call prof_setting,prof_names) $(prof_into_target)

# The gate. A bad verdict is a result like any other, so only the goal fails, when all is written.

prof_gate_dir := $(prof_dir)/gate
prof_gate_files := $(addprefix $(prof_gate_dir)/,verdict.txt comment.md junit.xml changes.md diff.svg)
prof_gate_settings := $(call prof_setting,PROF_FLAGS PROF_METRIC PROF_THROUGH PROF_GATE_FLAGS)
prof_runs = $(or $(PROF_GATE_$1),$(error the gate needs PROF_GATE_$1))
prof_run_files = $(foreach run,$(call prof_runs,$1),$(call prof_file,$(run)))
prof_gate_start = mkdir -p $(prof_gate_dir) && $(call prof_remove,$(prof_gate_files) $(prof_index))
prof_gate = prof-gate $(PROF_FLAGS) $(prof_metric) $(prof_through) $(PROF_GATE_FLAGS) \
	--base $(call prof_run_files,BASE) --new $(call prof_run_files,NEW)
# $(call prof_mean,SIDE)
prof_mean = for run in $(call prof_run_files,$1); do \
	prof-decode $(PROF_FLAGS) "$$run" $(if $(PROF_THROUGH),| sh -c $(call prof_quote,$(PROF_THROUGH))) || exit; \
	done | prof-merge --scale 1/$(words $(call prof_runs,$1)) -o $(prof_gate_dir)/$2.prof.zst
prof_means = $(prof_metric) $(filter --normalize,$(PROF_GATE_FLAGS)) \
	$1 $(prof_gate_dir)/base.prof.zst $(prof_gate_dir)/new.prof.zst

gate: $(prof_gate_files) $(prof_index)
	@cat $(prof_gate_dir)/verdict.txt && exit "$$(cat $(prof_gate_dir)/status)"

$(prof_gate_files) &: $$(call prof_inputs,$$(PROF_GATE_BASE) $$(PROF_GATE_NEW)) \
		$(prof_gate_settings) $(call prof_setting,PROF_GATE_BASE PROF_GATE_NEW)
	@$(prof_gate_start)
	$(prof_gate) -o $(prof_gate_dir)/verdict.txt; status=$$?; \
		echo $$status >$(prof_gate_dir)/status; ((status != 1 && status != 2 && status < 5))
	@for file in comment.md junit.xml; do $(prof_gate) -o $(prof_gate_dir)/$$file 2>/dev/null; \
		test $$? = "$$(cat $(prof_gate_dir)/status)" || exit; done
	@$(call prof_mean,BASE,base)
	@$(call prof_mean,NEW,new)
	prof-diff -n 10 $(call prof_means) -o $(prof_gate_dir)/changes.md
	prof-emit-flame --title 'Mean of the new runs against the base' $(call prof_means,--base) \
		-o $(prof_gate_dir)/diff.svg

# Merging. Each part is reduced by a one-line script, which any launcher can run.

prof_is_otf2 = $(filter %.otf2,$1)$(wildcard $1/*.otf2)
prof_shards = $(if $(PROF_SHARDS),$(addsuffix -of-$(PROF_SHARDS),$(shell seq $(PROF_SHARDS))))
prof_parts_of = $(addsuffix /$(call prof_name,$1).prof.gz,$(addprefix $(prof_dir)/parts/, \
	$(or $(if $(call prof_is_otf2,$1),$(prof_shards)),whole)))
prof_parts = $(foreach input,$(or $(PROF_MERGE),$(PROFILES)),$(call prof_parts_of,$(input)))
prof_check_merge = $(if $(filter $(call prof_plain,$(prof_merged)),$(call prof_plain,$(or $(PROF_MERGE),$(PROFILES)))), \
	$(error $(prof_merged) would be merged into itself))
# These take the stem SHARD/NAME.
prof_shard = $(firstword $(subst /, ,$1))
prof_part_input = $(call prof_path,$(patsubst $(call prof_shard,$1)/%,%,$1))
prof_shard_flag = $(addprefix --shard ,$(subst -of-,/,$(filter-out whole,$(call prof_shard,$1))))
prof_merge = prof-merge $(PROF_MERGE_FLAGS)$(if $(filter --sc% --ti%,$(PROF_MERGE_FLAGS)), \
	$(error PROF_MERGE_FLAGS would apply --scale or --timeline twice))

prof_job = part=$(call prof_file,$(@:.sh=)); test "$$part" -nt "$$0" || { rm -f "$$part"; \
	$(prof_merge) $(PROF_FLAGS) $(call prof_shard_flag,$*) -o "$$part" $(call prof_file,$<); }

# A new script outdates all that was made from its part, even if the launcher never runs it.
.PRECIOUS: $(prof_dir)/parts/%.prof.gz.sh
$(prof_dir)/parts/%.prof.gz.sh: $$(call prof_inputs,$$(call prof_part_input,$$*)) \
		$(call prof_setting,PROF_FLAGS PROF_MERGE_FLAGS)
	@$(prof_check_merge)$(call prof_write,$@,$(prof_job))
	@$(call prof_remove,$(@:.sh=) $(prof_merged) $(if $(PROF_MERGE),$(prof_index)))

# GNU parallel spreads jobs over its machines only if it is given them all at once.
prof_in_batch = $(filter parallel,$(notdir $(firstword $(PROF_LAUNCHER))))

$(prof_dir)/parts/batch: $$(addsuffix .sh,$$(prof_parts))
	$(call prof_write,$@.list,$(call prof_lines,$?))
	$(PROF_LAUNCHER) sh :::: $@.list
	@touch $@

$(prof_dir)/parts/%.prof.gz: $(prof_dir)/parts/%.prof.gz.sh | $$(if $$(prof_in_batch),$(prof_dir)/parts/batch)
	@test $(call prof_quote,$@) -nt $(call prof_quote,$<) || \
		$(PROF_LAUNCHER) sh $(if $(prof_in_batch),:::) $(call prof_quote,$<) </dev/null

$(prof_merged): $$(or $$(PROF_MERGE),$$(PROFILES)) $$(prof_parts) $(call prof_setting,prof_parts)
	$(if $(strip $(prof_parts)),,$(error nothing to merge: set PROF_MERGE))
	@$(prof_check_merge)rm -f $@
	$(prof_merge) --files-from $(call prof_setting,prof_parts) -o $@
