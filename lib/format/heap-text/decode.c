/* A header, a record for each stack, and a map of the memory that its addresses are in. */
#include <math.h>

#include "base/note.h"
#include "base/words.h"
#include "format/heap-metrics.h"
#include "format/heap-text/heap-text.h"
#include "format/memory-map.h"
#include "format/text-frame.h"
#include "record/meta.h"
#include "symbol/locate.h"

#define HEADER "heap profile:"
#define JEMALLOC_HEADER "heap_v2/"
/* An allocator's own calls go no deeper. */
#define MOST_ALLOCATOR_FRAMES 24

struct counts {
	struct pair {
		uint64_t objects, bytes;
	} in_use, ever;
};

struct reader {
	struct prof_sink *sink;
	bool is_jemalloc, is_go, has_totals, measures_allocations;
	double period; /* in bytes; 0 if every allocation was recorded */
	struct counts totals;
	uint64_t objects_seen;

	bool is_due; /* a record has been read, and not yet put */
	struct counts counts;
	struct prof_text addresses;
	struct prof_chain chain;
	struct prof_memory_map map;
	struct prof_value values[PROF_HEAP_MEASURES];
};

static bool is_header(struct prof_text text)
{
	return prof_text_starts(text, HEADER) || prof_text_starts(text, JEMALLOC_HEADER);
}

static bool probe(const struct prof_input *in)
{
	return is_header(prof_text_trim(prof_input_window(in)));
}

static bool take_number(struct prof_text *rest, char end, uint64_t *number)
{
	return prof_parse_uint(prof_text_trim(prof_text_cut(rest, end)), number) && rest->data;
}

/* "OBJECTS: BYTES [OBJECTS: BYTES]" */
static bool take_counts(struct prof_text *rest, struct counts *counts)
{
	return take_number(rest, ':', &counts->in_use.objects) &&
	       take_number(rest, '[', &counts->in_use.bytes) &&
	       take_number(rest, ':', &counts->ever.objects) &&
	       take_number(rest, ']', &counts->ever.bytes);
}

static int read_header(struct reader *r, struct prof_text line, struct prof_error *err)
{
	r->is_jemalloc = prof_text_starts(line, JEMALLOC_HEADER);
	if (!r->is_jemalloc && (!prof_text_skip(&line, HEADER) || !take_counts(&line, &r->totals) ||
				!prof_text_is(prof_first_word(&line), "@")))
		return prof_fail(err, "expected " HEADER " N: N [N: N] @ KIND");
	r->has_totals = !r->is_jemalloc;
	struct prof_text rate = prof_text_trim(line), kind = prof_text_cut(&rate, '/');
	uint64_t period = 0;
	r->is_go = prof_text_is(kind, "heap") && rate.data;
	bool is_sampled = r->is_go || prof_text_ends(kind, "_v2");
	if (is_sampled && (!rate.data || !prof_parse_uint(rate, &period)))
		return prof_fail(err, "the profile is sampled, but its period is missing");
	period /= r->is_go ? 2 : 1;
	r->period = period > 1 ? (double)period : 0;
	/* The other kinds repeat what is in use. */
	r->measures_allocations = r->is_go || r->is_jemalloc || prof_text_is(kind, "heapprofile") ||
				  r->totals.ever.bytes != r->totals.in_use.bytes;
	return 0;
}

/* An allocation is sampled with a chance that grows with its size. pprof drops the fractions. */
static bool unsample(const struct reader *r, struct pair pair, struct prof_value *space_and_objects)
{
	if (!r->period || !pair.objects || !pair.bytes) {
		space_and_objects[0].amount.whole = (int64_t)pair.bytes;
		space_and_objects[1].amount.whole = (int64_t)pair.objects;
		return pair.bytes <= INT64_MAX && pair.objects <= INT64_MAX;
	}
	const double amounts[] = { (double)pair.bytes, (double)pair.objects };
	double scale = 1 / (1 - exp(-amounts[0] / amounts[1] / r->period));
	for (size_t i = 0; i < PROF_COUNT_OF(amounts); i++)
		if (!prof_num_from_double(floor(amounts[i] * scale + (r->is_jemalloc ? 0.5 : 0)),
					  &space_and_objects[i].amount))
			return false;
	return true;
}

static bool is_allocator(const struct prof_frame *frame)
{
	static const char *const names[] = { "malloc",	      "calloc",	       "realloc",
					     "mallocx",	      "rallocx",       "memalign",
					     "aligned_alloc", "posix_memalign" };
	static const char *const starts[] = { "operator new", "je_",   "_rjem_",	"tc_",
					      "tcmalloc::",   "__rg_", "prof_backtrace" };
	struct prof_text module = prof_text_base_name(prof_name_text(frame->module));
	bool is_one =
		prof_text_starts(module, "libjemalloc") || prof_text_starts(module, "libtcmalloc");
	for (size_t i = 0; i < PROF_COUNT_OF(names); i++)
		is_one |= prof_text_is(frame->name->text, names[i]);
	for (size_t i = 0; i < PROF_COUNT_OF(starts); i++)
		is_one |= prof_text_starts(frame->name->text, starts[i]);
	return is_one;
}

/* The allocator would otherwise have all the self cost. */
static void drop_allocator(struct prof_record *rec)
{
	uint32_t first =
		rec->depth > MOST_ALLOCATOR_FRAMES ? rec->depth - MOST_ALLOCATOR_FRAMES : 1;
	while (first < rec->depth && !is_allocator(rec->stack[first]))
		first++;
	rec->depth = PROF_MIN(first, rec->depth);
}

static int put_record(struct reader *r, struct prof_error *err)
{
	if (!r->is_due)
		return 0;
	r->is_due = false;
	r->objects_seen += r->counts.in_use.objects;
	bool has_allocations = r->measures_allocations && r->totals.ever.objects;
	if (!unsample(r, r->counts.in_use, &r->values[PROF_INUSE_SPACE]) ||
	    !unsample(r, r->counts.ever, &r->values[PROF_ALLOC_SPACE]))
		return prof_fail(err, "a count is too large");
	bool has_names = r->chain.depth;
	for (struct prof_text word; !has_names && (word = prof_first_word(&r->addresses)).len;) {
		uint64_t address;
		if (!prof_parse_hex(word, &address))
			return prof_fail(err, "'%.*s' is no address", PROF_QUOTE(word));
		prof_memory_map_add_caller(&r->map, address - 1, &r->chain);
	}
	struct prof_record rec = { .kind = PROF_SAMPLE,
				   .values = &r->values[PROF_INUSE_SPACE],
				   .value_count = has_allocations ? 4 : 2 };
	if (prof_chain_finish(&r->chain, &rec, err) < 0)
		return -1;
	if (!has_names)
		drop_allocator(&rec);
	return prof_sink_put(r->sink, &rec, err);
}

/* "@ ADDRESSES", then "t*: COUNTS", then the same by thread. The file's own sum comes first. */
static int read_jemalloc_line(struct reader *r, struct prof_text line, struct prof_error *err)
{
	if (prof_text_skip(&line, "@")) {
		r->addresses = line;
		return 0;
	}
	if (!prof_text_skip(&line, "t*:"))
		return prof_text_starts(line, "t") || prof_text_starts(line, "f:")
			       ? 0
			       : prof_fail(err, "expected @ ADDRESSES, or a thread's counts");
	if (!take_counts(&line, r->has_totals ? &r->counts : &r->totals))
		return prof_fail(err, "expected t*: N: N [N: N]");
	r->is_due = r->has_totals;
	r->has_totals = true;
	return put_record(r, err);
}

static int read_line(struct reader *r, struct prof_text line, struct prof_error *err)
{
	struct prof_frame frame;
	if (r->is_due && prof_go_frame(line, &frame))
		prof_chain_add_caller(&r->chain, prof_frame_as_wanted(&frame, r->sink->wants));
	if (!line.len || line.data[0] == '#')
		return 0;
	if (r->is_jemalloc)
		return read_jemalloc_line(r, line, err);
	if (put_record(r, err) < 0)
		return -1;
	if (!take_counts(&line, &r->counts) || !prof_text_is(prof_first_word(&line), "@"))
		return prof_fail(err, "expected N: N [N: N] @ ADDRESSES");
	r->addresses = line;
	r->is_due = true;
	return r->is_go ? 0 : put_record(r, err);
}

/* Takes the map off the end of the text. */
static struct prof_text cut_map(struct prof_text *text)
{
	static const char *const headings[] = { "\nMAPPED_LIBRARIES:", "\n--- Memory map: ---" };
	const char *end = text->data + text->len;
	for (size_t i = 0; i < PROF_COUNT_OF(headings); i++) {
		const char *at = memmem(text->data, text->len, headings[i], strlen(headings[i]));
		text->len = at ? (size_t)(at - text->data) : text->len;
	}
	return prof_text_between(text->data + text->len, end);
}

static int read_records(struct reader *r, struct prof_input *in, struct prof_text rest,
			struct prof_error *err)
{
	for (bool has_header = false; rest.len;) {
		struct prof_text line = prof_text_trim(prof_text_cut(&rest, '\n'));
		in->line++;
		if (line.len && (has_header ? read_line : read_header)(r, line, err) < 0)
			return -1;
		has_header |= line.len > 0;
	}
	return put_record(r, err);
}

static int read_profile(struct reader *r, struct prof_input *in, struct prof_error *err)
{
	struct prof_text file = prof_input_window(in), records = file, map = cut_map(&records);
	struct prof_text trimmed = prof_text_trim(file);
	if (prof_text_holds(trimmed, "\n" HEADER) || prof_text_holds(trimmed, "\n" JEMALLOC_HEADER))
		return prof_fail_file(err, in->name,
				      "holds a second profile; give each as a file of its own");
	prof_heap_values(r->values, PROF_ALLOC_SPACE, PROF_ALLOC_OBJECTS);
	if (prof_put_heap_metrics(r->sink, r->values, PROF_INUSE_SPACE, PROF_INUSE_OBJECTS, err) <
		    0 ||
	    prof_memory_map_read(&r->map, map, r->sink, err) < 0 ||
	    read_records(r, in, records, err) < 0)
		return -1;
	if (r->map.mappings.count && !prof_symfs && !(r->sink->wants & PROF_WANT_UNRESOLVED))
		prof_note("%s: has addresses and no names; --symfs / looks them up in this "
			  "machine's programs",
			  in->name);
	bool lacks_records = !r->is_go && !map.len && r->objects_seen < r->totals.in_use.objects;
	if (prof_put_warning(r->sink, in->name, "truncated",
			     lacks_records || !prof_text_ends(file, "\n"), err,
			     "the profile is cut short") < 0)
		return -1;
	return prof_symbolizer_report(&r->map.symbolizer, in->name, r->sink, err);
}

static int decode(struct prof_input *in, const struct prof_request *request, struct prof_sink *sink,
		  struct prof_error *err)
{
	if (prof_input_fill_all(in, err) < 0)
		return -1;
	struct reader r = { .addresses = PROF_TEXT(""),
			    .sink = sink,
			    .map.symbolizer = { .wants = PROF_WANT_SITES,
						.lines = request->lines } };
	int result = read_profile(&r, in, err);
	prof_memory_map_free(&r.map);
	prof_chain_free(&r.chain);
	in->at = in->end;
	return result;
}

const struct prof_format prof_heap_text_format = {
	.name = "heap-text",
	.probe = probe,
	.decode = decode,
	.options = "lines symfs",
	.is_lines = true,
};
