/* "@MAP[KEY, KEY]: VALUE", where a key that is a stack has a line for each frame. */
#include "base/words.h"
#include "format/dump/prints.h"
#include "record/attrs.h"

struct reader {
	struct prof_dump dump;
	struct prof_prints prints;
	const struct prof_name *map;
	bool has_stack;	    /* the entry has one, if only an empty one */
	size_t first_depth; /* of its first stack, once that has ended */
};

static bool probe(const struct prof_input *in)
{
	struct prof_text rest = prof_input_window(in), line;
	bool is_open = false;
	for (size_t indent; prof_dump_next_line(&rest, &line, &indent);) {
		if (is_open && indent && line.len)
			return true;
		if (line.len)
			is_open = !indent && line.data[0] == '@' && prof_text_holds(line, "[") &&
				  (prof_text_ends(line, "[") || prof_text_ends(line, ","));
	}
	return false;
}

/* In perf mode a line is "ADDRESS NAME+OFFSET (MODULE)". */
static void add_frame(struct prof_dump *dump, struct prof_text line)
{
	struct prof_text symbol = line, first = prof_first_word(&symbol), module = PROF_TEXT("");
	uint64_t address;
	if (!symbol.len || first.len < 4 || !prof_parse_hex(first, &address)) {
		prof_dump_add_symbol(dump, line, module);
		return;
	}
	symbol = prof_text_trim(symbol);
	const char *open = memrchr(symbol.data, '(', symbol.len);
	if (open && open > symbol.data && open[-1] == ' ' && prof_text_ends(symbol, ")")) {
		module = prof_text_between(open + 1, symbol.data + symbol.len - 1);
		symbol = prof_text_between(symbol.data, open - 1);
	}
	prof_dump_add_symbol(dump, symbol, module);
}

/* True if the kernel's stacks start there. */
static bool is_kernel_entry(const struct prof_frame *root)
{
	static const char *const starts[] = {
		"entry_SYS",	  "entry_INT80", "asm_", "ret_from_fork", "secondary_startup",
		"common_startup", "el0",	 "el1",	 "page_fault",	  "apic_timer_interrupt"
	};
	for (size_t i = 0; i < PROF_COUNT_OF(starts); i++)
		if (prof_text_starts(root->name->text, starts[i]))
			return true;
	return false;
}

/* The number of "N", or of stats()'s "count N, average N, total N". */
static bool read_value(struct prof_text text, struct prof_num *value)
{
	if (prof_text_holds(text, "total"))
		text = prof_text_ends(text, " }")
			       ? prof_last_word(&(struct prof_text){ text.data, text.len - 2 })
			       : prof_last_word(&text);
	return prof_num_parse(prof_text_trim(text), 0, value) == PROF_PARSE_PLAIN;
}

static int close_entry(struct reader *r, struct prof_text value, struct prof_error *err)
{
	struct prof_dump *dump = &r->dump;
	struct prof_num amount;
	if (!r->has_stack || !read_value(value, &amount)) {
		dump->unread_count++;
		prof_dump_drop(dump);
		return 0;
	}
	if (r->first_depth && r->first_depth < dump->depth &&
	    is_kernel_entry(dump->frames[dump->depth - 1]))
		prof_dump_raise(dump, r->first_depth);
	return prof_prints_add(&r->prints, r->map, dump, amount, err);
}

/* What stands before, between or after stacks. An empty key at its edge belongs to one of those. */
static int read_keys(struct reader *r, struct prof_text keys, struct prof_error *err)
{
	struct prof_text value = { 0 };
	for (size_t i = keys.len; !value.data && i-- > 1;) {
		if (keys.data[i - 1] == ']' && keys.data[i] == ':') {
			value = prof_text_between(keys.data + i + 1, keys.data + keys.len);
			keys.len = i - 1;
		}
	}
	r->first_depth = r->first_depth ? r->first_depth : r->dump.depth;
	while (keys.data) {
		struct prof_text key = prof_text_trim(prof_text_cut(&keys, ','));
		if (key.len)
			prof_attrs_add_text(&r->dump.attrs, PROF_TEXT("key"), key);
		r->has_stack |= !key.len;
	}
	return value.data ? close_entry(r, value, err) : 0;
}

static int read_line(struct prof_dump *dump, struct prof_text line, size_t indent,
		     struct prof_error *err)
{
	struct reader *r = (struct reader *)dump;
	if (!indent && prof_text_starts(line, "@") && prof_text_holds(line, "[")) {
		dump->unread_count += dump->is_open;
		prof_dump_drop(dump);
		dump->is_open = true;
		r->map = prof_name(prof_text_cut(&line, '['));
		r->has_stack = false;
		r->first_depth = 0;
		return read_keys(r, line, err);
	}
	if (!dump->is_open) {
		if (line.len)
			prof_prints_end(&r->prints);
		return 0;
	}
	if (!line.len)
		return 0;
	if (!indent)
		return read_keys(r, line, err);
	add_frame(dump, line);
	return 0;
}

static int end(struct prof_dump *dump, struct prof_error *err)
{
	dump->is_cut = dump->is_open;
	prof_dump_drop(dump);
	return prof_prints_put(&((struct reader *)dump)->prints, dump, err);
}

static int decode(struct prof_input *in, const struct prof_request *request, struct prof_sink *sink,
		  struct prof_error *err)
{
	(void)request;
	static const struct prof_dump_syntax syntax = {
		"samples:count", "map with a stack as its key and a number as its value", read_line,
		end
	};
	struct reader r = { .dump.wants = PROF_WANT_SITES }; /* entries differ in them */
	int result = prof_dump_read(&r.dump, &syntax, in, sink, err);
	prof_prints_free(&r.prints);
	return result;
}

const struct prof_format prof_bpftrace_format = {
	.name = "bpftrace",
	.probe = probe,
	.decode = decode,
	.is_lines = true,
};
