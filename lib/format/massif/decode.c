/* Snapshots are states, so only one counts. Its tree is inverted: children are callers. */
#include <inttypes.h>

#include "base/note.h"
#include "base/words.h"
#include "format/heap-metrics.h"
#include "format/massif/massif.h"
#include "format/text-frame.h"
#include "record/meta.h"
#include "symbol/chain.h"

#define BELOW_THRESHOLD "(below threshold)"
#define PEAK_INACCURACY 1.01 /* massif marks a new peak only when it is this much higher */

struct snapshot {
	int64_t bytes;
	double weight; /* what massif's peak goes by: with the overhead and the stacks */
	bool is_peak;
	uint64_t line;	      /* before its tree */
	struct prof_buf tree; /* its lines */
};

struct level {
	struct prof_frame draft;
	const struct prof_frame *frame; /* as seen from the caller that is being read */
	uint64_t children_left;
	int64_t bytes_left;
};

struct reader {
	struct prof_sink *sink;
	struct snapshot current, best;
	bool is_in_tree, has_unit, is_unfinished;
	int64_t most_bytes;
	uint64_t snapshot_count;

	struct prof_value values[PROF_HEAP_MEASURES];
	struct level *levels; /* from the tree's root, which is no frame */
	size_t depth, capacity;
	struct prof_chain chain;
};

static bool probe(const struct prof_input *in)
{
	struct prof_text text = prof_text_trim(prof_input_window(in));
	return prof_text_starts(text, "desc:") && prof_text_holds(text, "\ntime_unit:");
}

/* What a node has beyond its children is a stack that ends there. */
static int close_level(struct reader *r, struct prof_error *err)
{
	struct level *level = &r->levels[--r->depth];
	if (level->bytes_left < 0)
		return prof_fail(err, "callers have more bytes than the function that they call");
	if (!level->bytes_left)
		return 0;
	level->frame = r->depth ? prof_frame_as_wanted(&level->draft, r->sink->wants) : NULL;
	for (size_t i = 1; i <= r->depth; i++)
		prof_chain_add_caller(&r->chain, r->levels[i].frame);
	r->values[PROF_PEAK_SPACE].amount.whole = level->bytes_left;
	struct prof_record rec = { .kind = PROF_SAMPLE, .values = r->values, .value_count = 1 };
	return prof_chain_finish(&r->chain, &rec, err) < 0 ? -1 : prof_sink_put(r->sink, &rec, err);
}

/* "nCHILDREN: BYTES FRAME" */
static int read_node(struct reader *r, struct prof_text line, struct prof_error *err)
{
	struct level level = { 0 };
	struct prof_text children = prof_text_cut(&line, ':');
	if (!line.data || !prof_text_skip(&children, "n") ||
	    !prof_parse_uint(children, &level.children_left) ||
	    !prof_parse_int(prof_first_word(&line), &level.bytes_left) || level.bytes_left < 0)
		return prof_fail(err, "expected nCHILDREN: BYTES FRAME");
	if (!PROF_GROW(r->levels, r->capacity, r->depth + 1))
		return prof_fail_memory(err);
	line = prof_text_trim(line);
	level.draft = prof_valgrind_frame(prof_text_starts(line, "in ") ? PROF_TEXT(BELOW_THRESHOLD)
									: line);
	if (r->depth) {
		struct level *callee = &r->levels[r->depth - 1];
		struct prof_frame draft = prof_frame_draft(&callee->draft);
		draft.flags |=
			prof_valgrind_is_inlined(&draft, &level.draft) ? PROF_FRAME_INLINED : 0;
		callee->frame = prof_frame_as_wanted(&draft, r->sink->wants);
		callee->children_left--;
		callee->bytes_left = PROF_MAX(callee->bytes_left, -1) - level.bytes_left;
	}
	r->levels[r->depth++] = level;
	while (r->depth && !r->levels[r->depth - 1].children_left)
		if (close_level(r, err) < 0)
			return -1;
	return 0;
}

static int put_tree(struct reader *r, struct prof_error *err)
{
	uint64_t number = r->best.line;
	bool has_root = false;
	for (struct prof_text rest = prof_buf_text(&r->best.tree); rest.len;) {
		struct prof_text line = prof_text_cut(&rest, '\n');
		number++;
		if (!line.len)
			continue;
		if (has_root && !r->depth)
			return prof_fail_line(err, number,
					      "the tree has more nodes than it counts");
		has_root = true;
		if (read_node(r, line, err) < 0)
			return prof_error_at(err, PROF_PLACE_LINE, number);
	}
	return r->depth || !has_root ? prof_fail_line(err, number, "the tree is cut short") : 0;
}

/* Massif looks for a peak only when memory is freed, so a leak at the end rises above it. */
static void end_tree(struct reader *r)
{
	r->is_in_tree = false;
	r->current.weight *= r->current.is_peak ? PEAK_INACCURACY : 1;
	if (!r->best.line || r->current.weight > r->best.weight) {
		struct snapshot replaced = r->best;
		r->best = r->current;
		r->current = replaced;
	}
}

static int read_line(struct reader *r, struct prof_text line, uint64_t number,
		     struct prof_error *err)
{
	int64_t bytes;
	line = prof_text_trim(line);
	if (r->is_in_tree && (!line.len || line.data[0] == 'n')) {
		prof_buf_put_text(&r->current.tree, line);
		prof_buf_putc(&r->current.tree, '\n');
		return 0;
	}
	if (r->is_in_tree)
		end_tree(r);
	if (prof_text_starts(line, "time_unit:")) {
		if (r->has_unit)
			return prof_fail(err, "a second profile; give each as a file of its own");
		r->has_unit = true;
	} else if (prof_text_starts(line, "snapshot=")) {
		r->snapshot_count++;
		r->is_unfinished = true;
	} else if (prof_text_skip(&line, "mem_heap_B=")) {
		if (!prof_parse_int(line, &r->current.bytes))
			return prof_fail(err, "mem_heap_B is no number");
		r->most_bytes = PROF_MAX(r->most_bytes, r->current.bytes);
		r->current.weight = (double)r->current.bytes;
	} else if ((prof_text_skip(&line, "mem_heap_extra_B=") ||
		    prof_text_skip(&line, "mem_stacks_B=")) &&
		   prof_parse_int(line, &bytes)) {
		r->current.weight += (double)bytes;
	} else if (prof_text_skip(&line, "heap_tree=")) {
		r->is_unfinished = false;
		r->current.is_peak = prof_text_is(line, "peak");
		r->is_in_tree = r->current.is_peak || prof_text_is(line, "detailed");
		r->current.line = number;
		r->current.tree.len = 0;
	}
	return 0;
}

static int read_profile(struct reader *r, struct prof_input *in, struct prof_error *err)
{
	struct prof_text line;
	int more;
	while ((more = prof_input_line(in, &line, err)) > 0)
		if (read_line(r, line, in->line, err) < 0)
			return -1;
	if (more < 0)
		return -1;
	if (r->is_in_tree)
		end_tree(r);
	if (!r->best.line)
		return prof_fail(err, "no snapshot has a tree; record with --detailed-freq=1");
	if ((double)r->most_bytes > (double)r->best.bytes * PEAK_INACCURACY)
		prof_note("%s: the snapshot that counts has %" PRId64
			  " bytes, and the largest %" PRId64
			  "; record with --detailed-freq=1 for a tree of each",
			  in->name, r->best.bytes, r->most_bytes);
	if (prof_put_heap_metrics(r->sink, r->values, PROF_PEAK_SPACE, PROF_PEAK_SPACE, err) < 0 ||
	    put_tree(r, err) < 0 ||
	    prof_put_unread(r->sink, "snapshot", PROF_MAX(r->snapshot_count, 1) - 1, err) < 0)
		return -1;
	return prof_put_warning(r->sink, in->name, "truncated",
				in->line_unended || r->is_unfinished, err,
				"the last snapshot is not whole, so the peak may be missing");
}

static int decode(struct prof_input *in, const struct prof_request *request, struct prof_sink *sink,
		  struct prof_error *err)
{
	(void)request;
	struct reader r = { .sink = sink };
	int result = read_profile(&r, in, err);
	prof_buf_free(&r.current.tree);
	prof_buf_free(&r.best.tree);
	prof_chain_free(&r.chain);
	free(r.levels);
	return result;
}

const struct prof_format prof_massif_format = {
	.name = "massif",
	.probe = probe,
	.decode = decode,
	.is_lines = true,
};
