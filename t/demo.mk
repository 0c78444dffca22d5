# What `make demo` runs, from the top of the tree, with the programs on PATH.
PROF_TITLE = prof demo
PROFILES = t/data/examples/cpu.pb.gz t/data/examples/perf.script t/data/examples/trace.json
PIPELINE = prof-decode t/data/examples/cpu.pb.gz | grep -v bgsweep | prof-topcall -n 10

demo: report
	@printf '\n$$ %s\n' '$(PIPELINE)'
	@$(PIPELINE)
	@echo
	@echo 'Flame graph: $(PROF_DIR)/t/data/examples/cpu.pb.gz.flame.svg'
	@echo 'Report:      $(PROF_DIR)/index.html'

.PHONY: demo
include lib/prof.mk
