/* An LNT profile as all of its encodings have it: totals, functions with their percentage of each
 * total, and rows of code with their percentage of the function. Readers fill one in, writers and
 * records.c read it. Rows are loaded a function at a time. Zeroed is empty. */
#ifndef PROF_FORMAT_LNT_MODEL_H
#define PROF_FORMAT_LNT_MODEL_H
#include "base/map.h"
#include "record/frame.h"

/* One profile, or one section of it, unpacked. */
#define PROF_LNT_MAX_UNPACKED ((size_t)1 << 30)
#define PROF_LNT_TOO_LARGE "more than 1 GiB when unpacked"
/* The meta that carries a disassembly format other than "raw", as its attr `format`. */
#define PROF_LNT_FORMAT_META "disassembly"

struct prof_lnt_counter {
	const struct prof_name *name;
	bool has_total;
	struct prof_num total;
};

struct prof_lnt_share {
	uint32_t counter;
	double percent;
};

struct prof_lnt_shares {
	struct prof_lnt_share *items;
	size_t count, capacity;
};

/* Part of a prof_lnt_shares. */
struct prof_lnt_range {
	size_t first, end;
};

struct prof_lnt_function {
	const struct prof_name *name;
	struct prof_lnt_range shares;
};

struct prof_lnt_row {
	uint64_t address;
	struct prof_text text;
	struct prof_lnt_range shares;
};

struct prof_lnt_code {
	struct prof_lnt_row *rows;
	size_t count, capacity;
	struct prof_lnt_shares shares;
	struct prof_arena texts; /* for text that lies nowhere else */
};

struct prof_lnt_model {
	const struct prof_name *disassembly_format; /* NULL is "raw" */
	bool single_precision;

	struct prof_lnt_counter *counters;
	struct prof_lnt_function *functions;
	size_t counter_count, function_count;
	struct prof_lnt_shares shares;

	/* Adds a function's rows to empty code. It may add counters. */
	int (*add_code)(void *source, size_t function, struct prof_lnt_code *code,
			struct prof_error *err);
	void *source;

	struct prof_map counter_by_name;
	size_t counter_capacity, function_capacity;
};

/* The counter's index, added if need be; or -1. */
int prof_lnt_counter(struct prof_lnt_model *model, struct prof_text name, struct prof_error *err);
/* Fails for a percentage that is not finite. */
int prof_lnt_add_share(struct prof_lnt_shares *shares, uint32_t counter, double percent,
		       struct prof_error *err);
/* Each of these owns the shares that were added since the one before it. */
int prof_lnt_add_function(struct prof_lnt_model *model, struct prof_text name,
			  struct prof_error *err);
int prof_lnt_add_row(struct prof_lnt_code *code, uint64_t address, struct prof_text text,
		     struct prof_error *err);

/* Replaces what code holds with the function's rows. */
int prof_lnt_load_code(const struct prof_lnt_model *model, size_t function,
		       struct prof_lnt_code *code, struct prof_error *err);
struct prof_text prof_lnt_disassembly_format(const struct prof_lnt_model *model);
void prof_lnt_code_free(struct prof_lnt_code *code);
void prof_lnt_model_free(struct prof_lnt_model *model);

/* For places that are no byte or line of the file: puts "PLACE: ", with any byte offset that the
 * error has, before its cause. Returns -1. */
int prof_lnt_error_within(struct prof_error *err, const char *format, ...) PROF_PRINTF(2, 3);
int prof_lnt_error_in_row(struct prof_error *err, const struct prof_lnt_function *function,
			  size_t row);
#endif
