#include "format/index/walk.h"

#include <unistd.h>

#include "base/progress.h"

#define MOST_BLOCK_BYTES (2 * PROF_MAX_LINE)

static int fail_damaged(uint64_t offset, struct prof_error *err)
{
	return prof_fail_byte(err, offset,
			      "the index or its block is damaged; zstdcat gives what can be read");
}

static bool read_frame(const struct prof_input *in, uint64_t offset, uint64_t size,
		       struct prof_buf *to)
{
	to->len = 0;
	if (offset > in->size || size > in->size - offset || !prof_buf_reserve(to, size) ||
	    pread(in->fd, to->data, size, (off_t)offset) != (ssize_t)size)
		return false;
	to->len = size;
	return true;
}

static bool descend(struct prof_index_walk *walk, const struct prof_index_part *part)
{
	struct prof_index_node *node = &walk->nodes[walk->depth];
	walk->offsets[walk->depth] = part->offset;
	walk->next[walk->depth++] = 0;
	return read_frame(walk->in, part->offset, part->size, &walk->own.frame) &&
	       prof_index_node_read(node, &walk->own.zstd, prof_buf_text(&walk->own.frame),
				    walk->cell_width > 0) &&
	       (walk->depth == 1 ? node->count == 1 : node->level + 1 == node[-1].level);
}

/* Rounded down, as is the time that it may count from. */
static prof_wide time_of(const struct prof_moment *moment, int64_t least)
{
	return (prof_wide)moment->time.whole + (moment->relative ? least : 0);
}

static uint64_t key_of(const struct prof_thread *thread)
{
	return thread ? thread->id + 1 : 0;
}

static int follow_request(struct prof_index_walk *walk, const struct prof_request *request,
			  struct prof_error *err)
{
	const struct prof_index_part *whole = walk->nodes[0].parts;
	int64_t least = INT64_MAX;
	for (size_t i = 0; i < whole->range_count; i++) {
		const struct prof_thread *thread = whole->ranges[i].thread;
		int is_wanted = request->wants_thread
					? request->wants_thread(request->context, thread, err)
					: 1;
		if (is_wanted < 0)
			return -1;
		if (!is_wanted)
			prof_map_put(&walk->unwanted, key_of(thread), true);
		least = PROF_MIN(least, whole->ranges[i].first);
	}
	bool has_start = request->start.given && !walk->nodes[0].mixes_clocks;
	bool has_end = request->end.given && !walk->nodes[0].mixes_clocks;
	walk->first = has_start ? (int64_t)PROF_MIN(time_of(&request->start, least), INT64_MAX)
				: INT64_MIN;
	walk->last = has_end ? (int64_t)PROF_MIN(time_of(&request->end, least) + 1, INT64_MAX)
			     : INT64_MAX;
	walk->needs_all = !has_start && !has_end && !request->wants_thread;
	return prof_memory_check(err) < 0 ? -1 : 1;
}

int prof_index_open(struct prof_index_walk *walk, const struct prof_input *in,
		    const struct prof_request *request, struct prof_error *err)
{
	*walk = (struct prof_index_walk){ .in = in, .cell_width = request->cell_width };
	struct prof_index_part root;
	bool has_index =
		!in->seekable && in->size > PROF_INDEX_TRAILER_SIZE &&
		read_frame(in, in->size - PROF_INDEX_TRAILER_SIZE, PROF_INDEX_TRAILER_SIZE,
			   &walk->own.frame) &&
		prof_index_trailer_read(prof_buf_text(&walk->own.frame), in->size, &root) &&
		descend(walk, &root);
	return has_index ? follow_request(walk, request, err) : 0;
}

static bool meets(const struct prof_index_walk *walk, const struct prof_thread *thread,
		  int64_t first, int64_t last)
{
	return first <= walk->last && last >= walk->first &&
	       !prof_map_get(&walk->unwanted, key_of(thread));
}

static bool is_needed(const struct prof_index_walk *walk, const struct prof_index_part *part)
{
	if (walk->needs_all || !part->digest.data)
		return true;
	for (size_t i = 0; i < part->picture.count; i++) {
		const struct prof_strip *strip = &part->picture.strips[i];
		if (meets(walk, strip->thread, strip->start, strip->end) &&
		    prof_strip_cell_width(strip) > walk->cell_width)
			return true;
	}
	for (size_t i = 0; walk->cell_width <= 0 && i < part->range_count; i++)
		if (meets(walk, part->ranges[i].thread, part->ranges[i].first,
			  part->ranges[i].last))
			return true;
	return false;
}

/* 1 with the next block or digest, which lasts until the next call, or 0 at the end. Each frame
 * lies after those before it and before its node's, so none is read twice. */
static int next_part(struct prof_index_walk *walk, const struct prof_index_part **part,
		     bool *is_block, struct prof_error *err)
{
	while (walk->depth) {
		size_t at = walk->depth - 1;
		struct prof_index_node *node = &walk->nodes[at];
		if (walk->next[at] == node->count) {
			prof_index_node_free(node);
			walk->passed = walk->offsets[--walk->depth];
			continue;
		}
		*part = &node->parts[walk->next[at]++];
		uint64_t offset = (*part)->offset;
		if (offset < walk->passed || offset >= walk->offsets[at])
			return fail_damaged(walk->offsets[at], err);
		*is_block = is_needed(walk, *part);
		if (!*is_block || !node->level) {
			walk->passed = offset + 1;
			return prof_progress_show(walk->in->name, offset, walk->in->size, err) < 0
				       ? -1
				       : 1;
		}
		if (!descend(walk, *part))
			return fail_damaged(offset, err);
	}
	return 0;
}

static int take(void *context, const struct prof_task *task, struct prof_buf *text,
		uint64_t *lines_before, struct prof_error *err)
{
	struct prof_index_walk *walk = context;
	const struct prof_index_part *part;
	bool is_block;
	int more = next_part(walk, &part, &is_block, err);
	if (more <= 0)
		return more;
	walk->slots[task->slot] =
		(struct prof_index_place){ part->offset, is_block ? part->size : 0 };
	text->len = 0;
	if (!is_block)
		prof_buf_put_text(text, part->digest);
	*lines_before = walk->lines;
	walk->lines += part->lines;
	return 1;
}

static int load(void *context, const struct prof_task *task, struct prof_buf *text,
		struct prof_error *err)
{
	struct prof_index_walk *walk = context;
	struct prof_index_reader *reader = &walk->workers[task->worker];
	struct prof_index_place place = walk->slots[task->slot];
	if ((place.size && !(read_frame(walk->in, place.offset, place.size, &reader->frame) &&
			     prof_index_unpack(&reader->zstd, prof_buf_text(&reader->frame),
					       MOST_BLOCK_BYTES, text))) ||
	    !prof_text_ends(prof_buf_text(text), "\n"))
		return fail_damaged(place.offset, err);
	memset(text->data + text->len, 0, PROF_PADDING);
	return 0;
}

struct prof_block_source prof_index_source(struct prof_index_walk *walk)
{
	return (struct prof_block_source){ walk, take, load };
}

int prof_index_sketch(struct prof_index_walk *walk, struct prof_picture *picture,
		      struct prof_error *err)
{
	const struct prof_index_part *part;
	bool is_block;
	int more;
	while ((more = next_part(walk, &part, &is_block, err)) > 0)
		if (!is_block)
			prof_picture_add(picture, &part->picture);
	return more;
}

static void free_reader(struct prof_index_reader *reader)
{
	ZSTD_freeDCtx(reader->zstd);
	prof_buf_free(&reader->frame);
}

void prof_index_close(struct prof_index_walk *walk)
{
	while (walk->depth)
		prof_index_node_free(&walk->nodes[--walk->depth]);
	prof_map_free(&walk->unwanted);
	free_reader(&walk->own);
	for (size_t i = 0; i < PROF_MAX_JOBS; i++)
		free_reader(&walk->workers[i]);
}
