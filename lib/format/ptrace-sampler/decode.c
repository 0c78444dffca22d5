#include <inttypes.h>

#include "base/words.h"
#include "format/ptrace-sampler/ptrace-sampler.h"
#include "record/mappings.h"
#include "symbol/chain.h"
#include "symbol/space.h"

#define PERIOD_COMMENT "samples taken every "

static const char *const system_calls[] = {
#include "syscalls-i386.inc"
};

struct decoder {
	struct prof_sink *sink;
	struct prof_symbolizer symbolizer;
	struct prof_space space;
	struct prof_chain chain;
	struct prof_buf name;
	const struct prof_name *vdso;
	struct prof_map unknown_numbers; /* by address, from 1 */
	const struct prof_frame **unknown;
	size_t unknown_capacity;

	bool has_pid;
	uint64_t pid;
	struct prof_value values[2]; /* the count, and the period once it is known */
	uint32_t value_count;
};

/* What stands before an event's addresses. */
struct heading {
	struct prof_text time, tid;
	uint64_t eax, original_eax; /* UINT64_MAX if absent */
};

static bool probe(const struct prof_input *in)
{
	for (struct prof_text rest = prof_input_window(in); rest.data;) {
		struct prof_text line = prof_text_trim(prof_text_cut(&rest, '\n'));
		struct prof_mapping mapping;
		bool executable;
		if (!line.len || line.data[0] == '#')
			continue;
		if (prof_text_skip(&line, "M: "))
			return prof_mapping_parse_line(line, &mapping, &executable);
		if (prof_text_skip(&line, "E: "))
			return prof_text_starts(line, "t=") ||
			       (line.len && prof_is_digit(line.data[0]) &&
				memchr(line.data, '\t', line.len));
		if (!prof_text_skip(&line, "T: ") || !prof_is_digits(line))
			return false;
	}
	return false;
}

static int read_comment(struct decoder *decoder, struct prof_text text, struct prof_error *err)
{
	text = prof_text_trim(text);
	if (!prof_text_skip(&text, PERIOD_COMMENT))
		return 0;
	struct prof_value *period = &decoder->values[1];
	if (prof_num_parse(prof_first_word(&text), 3, &period->amount) != PROF_PARSE_PLAIN ||
	    period->amount.whole < 0 || !prof_text_is(text, " usec"))
		return prof_fail(err, "the period is not a number of microseconds");
	period->metric = prof_metric(PROF_TEXT("wall"), PROF_TEXT("ns"));
	decoder->value_count = 2;
	return prof_put_meta_period(decoder->sink, *period, err);
}

/* The first thread that is named stands for the process. */
static int find_thread(struct decoder *decoder, struct prof_text text,
		       const struct prof_thread **thread, struct prof_error *err)
{
	uint64_t tid;
	if (!prof_parse_uint(text, &tid) || tid > INT64_MAX)
		return prof_fail(err, "thread is not a number: %.*s", PROF_QUOTE(text));
	if (!decoder->has_pid)
		decoder->pid = tid;
	decoder->has_pid = true;
	*thread = prof_thread_numbered((int64_t)decoder->pid, (int64_t)tid, PROF_TEXT(""));
	return 0;
}

/* The meta lets a thread that has no sample be shown. */
static int read_thread(struct decoder *decoder, struct prof_text text, struct prof_error *err)
{
	const struct prof_thread *thread;
	if (find_thread(decoder, prof_text_trim(text), &thread, err) < 0)
		return -1;
	return prof_put_meta(decoder->sink, "thread", thread, PROF_TEXT(""), err);
}

static int read_mapping(struct decoder *decoder, struct prof_text text, struct prof_error *err)
{
	struct prof_mapping mapping;
	bool executable;
	if (!prof_mapping_parse_line(prof_text_trim(text), &mapping, &executable))
		return prof_fail(err, "mapping is not a line of /proc/PID/maps");
	if (!mapping.module)
		return 0;
	bool is_file = mapping.module->text.data[0] != '[';
	struct prof_module_key key = { .kind = is_file ? PROF_MODULE_FILE : PROF_MODULE_NONE,
				       .path = mapping.module };
	struct prof_module *module = prof_symbolizer_module(&decoder->symbolizer, &key);
	if (!module)
		return prof_fail_memory(err);
	module->trusted = true; /* the format has nothing to check a file against */
	prof_space_map(&decoder->space, mapping.start, mapping.limit, mapping.offset, module);
	prof_map_free(&decoder->unknown_numbers);
	return 0;
}

/* "t=1.5;p=7;r_eax=f0", or in the old style only the time. */
static int read_heading(struct prof_text text, struct heading *heading, struct prof_error *err)
{
	*heading = (struct heading){ .eax = UINT64_MAX, .original_eax = UINT64_MAX };
	if (!text.len || !memchr(text.data, '=', text.len)) {
		heading->time = text;
		return 0;
	}
	while (text.data) {
		struct prof_text field = prof_text_cut(&text, ';');
		bool is_read = true;
		if (prof_text_skip(&field, "t="))
			heading->time = field;
		else if (prof_text_skip(&field, "p="))
			heading->tid = field;
		else if (prof_text_skip(&field, "r_eax="))
			is_read = prof_parse_hex(field, &heading->eax);
		else if (prof_text_skip(&field, "r_oeax="))
			is_read = prof_parse_hex(field, &heading->original_eax);
		if (!is_read)
			return prof_fail(err, "register is not hexadecimal: %.*s",
					 PROF_QUOTE(field));
	}
	return 0;
}

/* Inside the kernel the number is in orig_eax. Before the thread gets there, it is in eax. */
static void name_system_call(struct prof_buf *name, const struct heading *heading)
{
	uint64_t number = heading->original_eax;
	if (number > INT32_MAX)
		number = heading->eax ? heading->eax : UINT64_MAX;
	if (number > INT32_MAX)
		prof_buf_puts(name, "SYS_unknown");
	else if (number < PROF_COUNT_OF(system_calls) && system_calls[number])
		prof_buf_printf(name, "SYS_%s", system_calls[number]);
	else
		prof_buf_printf(name, "SYS_%" PRIu64, number);
}

static void name_unknown(struct prof_buf *name, uint64_t address, const struct prof_region *region)
{
	prof_buf_printf(name, "_0x%08" PRIx64, address);
	if (region) {
		prof_buf_putc(name, '_');
		prof_buf_put_text(name, prof_text_base_name(region->module->key.path->text));
	}
}

/* Takes its name from the decoder's buffer, and empties that. */
static const struct prof_frame *make_frame(struct decoder *decoder, uint64_t address,
					   const struct prof_region *region)
{
	struct prof_frame frame = { .name = prof_name(prof_buf_text(&decoder->name)),
				    .address = address };
	decoder->name.len = 0;
	if (region) {
		frame.module = region->module->key.path;
		frame.address += region->shift;
		frame.flags = prof_module_has_offsets(region->module) ? PROF_FRAME_OFFSET : 0;
	}
	return prof_frame_as_wanted(&frame, decoder->symbolizer.wants);
}

static int add_unknown(struct decoder *decoder, uint64_t address, const struct prof_region *region,
		       struct prof_error *err)
{
	size_t number = prof_map_get(&decoder->unknown_numbers, address);
	if (!number) {
		number = decoder->unknown_numbers.count + 1;
		if (!PROF_GROW(decoder->unknown, decoder->unknown_capacity, number) ||
		    !prof_map_put(&decoder->unknown_numbers, address, number))
			return prof_fail_memory(err);
		name_unknown(&decoder->name, address, region);
		decoder->unknown[number - 1] = make_frame(decoder, address, region);
	}
	prof_chain_add_caller(&decoder->chain, decoder->unknown[number - 1]);
	return 0;
}

static int add_frames(struct decoder *decoder, uint64_t address, const struct heading *heading,
		      struct prof_error *err)
{
	struct prof_symbolizer *symbolizer = &decoder->symbolizer;
	const struct prof_region *region = prof_space_find(&decoder->space, address);
	if (!region)
		return add_unknown(decoder, address, NULL, err);
	struct prof_module *module = region->module;
	if (!module->announced &&
	    prof_symbolizer_announce(symbolizer, module, decoder->sink, err) < 0)
		return -1;
	bool is_leaf = !decoder->chain.depth;
	if (is_leaf && module->key.path == decoder->vdso) {
		name_system_call(&decoder->name, heading);
		prof_chain_add_caller(&decoder->chain, make_frame(decoder, address, region));
		return 0;
	}
	union prof_found found = prof_symbolizer_find(symbolizer, module, address + region->shift,
						      is_leaf ? 0 : PROF_LOOKUP_CALLER);
	if (!found.resolved)
		return add_unknown(decoder, address, region, err);
	prof_chain_add_found(&decoder->chain, symbolizer, found);
	return 0;
}

static int read_event(struct decoder *decoder, struct prof_text text, struct prof_error *err)
{
	struct heading heading;
	struct prof_record rec = { .kind = PROF_SAMPLE,
				   .has_time = true,
				   .values = decoder->values,
				   .value_count = decoder->value_count,
				   .attrs = PROF_TEXT("") };
	if (read_heading(prof_first_word(&text), &heading, err) < 0 ||
	    (heading.tid.data && find_thread(decoder, heading.tid, &rec.thread, err) < 0))
		return -1;
	if (!heading.time.len || prof_num_parse(heading.time, 9, &rec.time) != PROF_PARSE_PLAIN)
		return prof_fail(err, "time is not a number: %.*s", PROF_QUOTE(heading.time));

	for (struct prof_text word; (word = prof_first_word(&text)).len;) {
		uint64_t address;
		/* A star notes a missing frame pointer; with a plus, that it was found again. */
		if (word.data[0] == '*' && word.len == 1)
			rec.attrs = PROF_TEXT("doubtful:=true");
		if (word.data[0] == '*')
			continue;
		if (!prof_parse_hex(word, &address))
			return prof_fail(err, "address is not hexadecimal: %.*s", PROF_QUOTE(word));
		if (add_frames(decoder, address, &heading, err) < 0)
			return -1;
	}
	if (prof_chain_finish(&decoder->chain, &rec, err) < 0)
		return -1;
	return prof_sink_put(decoder->sink, &rec, err);
}

static int read_line(struct decoder *decoder, struct prof_text line, struct prof_error *err)
{
	line = prof_text_trim(line);
	if (prof_text_skip(&line, "E:"))
		return read_event(decoder, line, err);
	if (prof_text_skip(&line, "M:"))
		return read_mapping(decoder, line, err);
	if (prof_text_skip(&line, "T:"))
		return read_thread(decoder, line, err);
	if (!line.len || prof_text_skip(&line, "#"))
		return read_comment(decoder, line, err);
	return prof_fail(err, "line starts with none of E:, M:, T: and #");
}

/* An address has eight digits, so a shorter last word shows where the sampler was killed. */
static bool is_cut(const struct prof_input *in, struct prof_text line)
{
	uint64_t address;
	struct prof_text last = prof_last_word(&line);
	return in->line_unended && (last.len < 8 || !prof_parse_hex(last, &address));
}

static int read_lines(struct decoder *decoder, struct prof_input *in, struct prof_error *err)
{
	struct prof_text line;
	int more;
	while ((more = prof_input_line(in, &line, err)) > 0)
		if (!is_cut(in, line) && read_line(decoder, line, err) < 0)
			return prof_error_at(err, PROF_PLACE_LINE, in->line);
	if (more < 0 ||
	    prof_put_warning(decoder->sink, in->name, "truncated", in->line_unended, err,
			     "the last line has no newline and may be cut short") < 0)
		return -1;
	return prof_symbolizer_report(&decoder->symbolizer, in->name, decoder->sink, err);
}

static int decode(struct prof_input *in, const struct prof_request *request, struct prof_sink *sink,
		  struct prof_error *err)
{
	struct decoder decoder = {
		.sink = sink,
		.symbolizer = { .wants = sink->wants,
				.lines = true,
				.may_lack_lines = !request->lines,
				.style = PROF_DEMANGLE_SIGNATURE },
		.vdso = prof_name(PROF_TEXT("[vdso]")),
		.values[0] = { prof_metric_samples(), prof_num_of(1) },
		.value_count = 1,
	};
	int result = read_lines(&decoder, in, err);
	prof_buf_free(&decoder.name);
	prof_map_free(&decoder.unknown_numbers);
	free(decoder.unknown);
	prof_chain_free(&decoder.chain);
	prof_space_free(&decoder.space);
	prof_symbolizer_release(&decoder.symbolizer);
	return result;
}

const struct prof_format prof_ptrace_sampler_format = {
	.name = "ptrace-sampler",
	.probe = probe,
	.decode = decode,
	.options = "lines symfs",
	.is_lines = true,
};
