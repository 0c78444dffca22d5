#include "format/lnt/lnt.h"
#include "run/run.h"
#include "symbol/disassembly.h"

static struct prof_lnt_options lnt;

static const struct prof_option options[] = {
	{ 0, "format", "v2|v1|yaml", prof_option_choice, &lnt.encoding, "the encoding (v2)" },
	{ 0, "min-share", "PERCENT", prof_option_percent, &lnt.min_share,
	  "keep only the functions above this share of some total" },
	PROF_OBJDUMP_OPTION(&lnt.objdump),
	{ 0 },
};

static int check(struct prof_run *run, struct prof_error *err)
{
	(void)err;
	if (lnt.encoding == PROF_LNT_YAML)
		run->product = PROF_WRITES_TEXT;
	return 0;
}

static const struct prof_command command = {
	.name = "prof-emit-lnt",
	.summary = "write a profile for LLVM's LNT, with disassembly",
	.product = PROF_WRITES_BINARY,
	.options = options,
	.input_options = "symfs",
	.check = check,
};

int main(int argc, char **argv)
{
	struct prof_run run;
	if (!prof_run_parse(&run, &command, argc, argv))
		return run.status;
	return prof_run(&run, prof_lnt_emitter_new(&lnt, run.out));
}
