#include "format/index/builder.h"

#include <math.h>

#include "format/stream/line.h"
#include "trace/clock.h"

/* A part's strips share so many cells. */
#define BLOCK_CELLS 128
#define NODE_CELLS 1024
#define FEWEST_CELLS 4
#define MOST_CELLS 256
/* A longer digest saves too little, and makes the nodes above it slow to read. */
#define MOST_BLOCK_DIGEST PROF_BUFFER_SIZE(64 << 10)
#define MOST_DIGEST PROF_BUFFER_SIZE(4 << 20)

static struct prof_index_part *begin_part(struct prof_index_builder *self, uint32_t level,
					  uint64_t size)
{
	struct prof_index_node *node = &self->levels[level].node;
	struct prof_index_part *part = &node->parts[node->count++];
	node->level = level;
	*part = (struct prof_index_part){ .offset = self->offset,
					  .size = size,
					  .picture.stacks = &node->stacks };
	self->offset += size;
	prof_map_free(&self->ranges);
	return part;
}

static void add_range(struct prof_index_builder *self, struct prof_index_part *part,
		      struct prof_index_range more)
{
	uint64_t key = more.thread ? more.thread->id + 1 : 0;
	uint64_t number = prof_map_get(&self->ranges, key);
	if (number) {
		struct prof_index_range *range = &part->ranges[number - 1];
		range->first = PROF_MIN(range->first, more.first);
		range->last = PROF_MAX(range->last, more.last);
	} else if (PROF_GROW(part->ranges, part->range_capacity, part->range_count + 1)) {
		part->ranges[part->range_count++] = more;
		prof_map_put(&self->ranges, key, part->range_count);
	}
}

/* So far each strip's count says how much there is to show in it. */
static void share_cells(struct prof_picture *picture, uint64_t cells)
{
	uint64_t total = 1;
	for (size_t i = 0; i < picture->count; i++)
		total += picture->strips[i].count;
	for (size_t i = 0; i < picture->count; i++) {
		uint64_t share = cells * picture->strips[i].count / total + 1;
		picture->strips[i].count =
			(uint32_t)PROF_MIN(PROF_MAX(share, FEWEST_CELLS), MOST_CELLS);
	}
}

/* A picture of pictures must not seem finer than any of them. */
static void coarsen(struct prof_picture *whole, const struct prof_picture *part)
{
	for (size_t i = 0; i < part->count; i++) {
		const struct prof_strip *from = &part->strips[i];
		struct prof_strip *to = prof_picture_find(whole, from->thread, from->metric);
		if (to && prof_strip_cell_width(to) < prof_strip_cell_width(from))
			to->count = (uint32_t)fmax(to->count * prof_strip_cell_width(to) /
							   prof_strip_cell_width(from),
						   1);
	}
}

/* The level keeps the digest for the part above, even if it is too long to be stored. */
static int add_digest(struct prof_index_builder *self, struct prof_index_level *level,
		      const struct prof_noted_text *whole, struct prof_error *err)
{
	size_t start = level->digests.text.len;
	int has_digest = whole ? prof_digest(&self->digester, whole, &level->digests, err) : 0;
	size_t len = level->digests.text.len - start;
	if (has_digest > 0 && len <= (level->node.level ? MOST_DIGEST : MOST_BLOCK_DIGEST))
		level->node.parts[level->node.count - 1].digest = prof_arena_copy(
			&level->node.digests,
			(struct prof_text){ level->digests.text.data + start, len });
	level->lacks_digest |= has_digest <= 0 || len > MOST_DIGEST;
	if (level->lacks_digest)
		prof_noted_free(&level->digests);
	return has_digest < 0 ? -1 : 0;
}

static void note_owner(struct prof_index_builder *self, const struct prof_noted_line *line)
{
	size_t id = line->thread ? line->thread->identity->id + 1 : 0;
	if (!PROF_GROW(self->owners, self->owner_capacity, id + 1))
		return;
	struct prof_index_owner *owner = &self->owners[id];
	self->mixes_threads |=
		owner->header && (owner->header != self->headers || owner->input != line->input);
	*owner = (struct prof_index_owner){ self->headers, line->input };
}

static inline bool are_alike(const struct prof_noted_line *a, const struct prof_noted_line *b)
{
	return a->thread == b->thread && a->input == b->input && prof_line_is_span(a) &&
	       prof_line_is_span(b);
}

/* Takes in the line and those like it that follow, and returns the next. */
static const struct prof_noted_line *measure(struct prof_index_builder *self,
					     struct prof_index_part *part,
					     const struct prof_noted_line *line,
					     const struct prof_noted_line *end)
{
	if (line->role == PROF_LINE_CLOCK) {
		self->mixes_clocks |= self->clock && self->clock != line->clock;
		self->clock = line->clock;
	}
	self->digester.has_switches |= prof_line_is_switch(line);
	self->headers += line->role == PROF_LINE_HEADER;
	const struct prof_noted_line *next = line + 1;
	if (!prof_line_has_time(line))
		return next;
	struct prof_index_range range = { line->thread, line->time.whole, line->time.whole };
	for (; next < end && are_alike(line, next); next++) {
		range.first = PROF_MIN(range.first, next->time.whole);
		range.last = PROF_MAX(range.last, next->time.whole);
	}
	add_range(self, part, range);
	note_owner(self, line);
	self->has_dates |= prof_is_unix_time(prof_num_of(range.last));
	bool is_sample = prof_line_is_sample(line);
	double width = is_sample ? fmin(prof_sample_width(&line->value), 0x1p62) : 0;
	struct prof_strip strip = { line->thread,
				    is_sample ? line->value.metric : NULL,
				    PROF_MIN(range.first, INT64_MAX - 1),
				    0,
				    (uint32_t)(next - line),
				    .cells = NULL };
	if (__builtin_add_overflow(range.last, (int64_t)width + 1, &strip.end))
		strip.end = INT64_MAX;
	if (is_sample || prof_line_is_span(line))
		prof_picture_cover(&part->picture, &strip);
	return next;
}

/* Most spans are too brief to show. Unless other lines are amid theirs, they are passed over. */
static size_t past_unseen(const struct prof_index_builder *self,
			  const struct prof_noted_text *block, size_t first, size_t *alike_end)
{
	const struct prof_noted_line *lines = block->lines;
	size_t end = self->digester.links[first + 1].partner;
	if (end <= first)
		return first;
	for (*alike_end = PROF_MAX(*alike_end, first + 1);
	     *alike_end < end && are_alike(&lines[first], &lines[*alike_end]);)
		++*alike_end;
	return end <= *alike_end && prof_painter_misses(&self->painter, lines[first].thread,
							lines[first].time, lines[end - 1].time)
		       ? end
		       : first;
}

/* After the block's digest was made. */
static int paint(struct prof_index_builder *self, const struct prof_noted_text *block,
		 struct prof_error *err)
{
	struct prof_record rec = { .has_time = true };
	const char *text = block->text.data;
	for (size_t i = 0, next = 0, alike_end = 0; i < block->count;
	     text += block->lines[i++].len) {
		const struct prof_noted_line *line = &block->lines[i];
		if (i < next || i < (next = past_unseen(self, block, i, &alike_end)))
			continue;
		if (prof_line_is_span(line)) {
			rec.kind = line->role == PROF_LINE_ENTER ? PROF_ENTER : PROF_LEAVE;
			rec.stack = &line->frame;
		} else if (prof_line_is_sample(line)) {
			struct prof_line split;
			prof_line_split((struct prof_text){ text, line->len - 1 }, &split);
			rec.kind = PROF_SAMPLE;
			rec.spelled_stack = split.columns[PROF_STACK_COLUMN];
			rec.values = &line->value;
		} else {
			continue;
		}
		rec.depth = rec.kind != PROF_SAMPLE;
		rec.time = line->time;
		rec.thread = line->thread;
		rec.input = line->input;
		if (prof_painter_put(&self->painter, &rec, err) < 0)
			return -1;
	}
	return 0;
}

static int write_node(struct prof_index_builder *self, uint32_t level, struct prof_buf *frames,
		      uint64_t *size, struct prof_error *err)
{
	size_t start = frames->len;
	int result = prof_index_node_write(&self->levels[level].node, &self->zstd, frames, err);
	*size = frames->len - start;
	return result;
}

/* Writes a level's node, and makes it a part of the one above. */
static int close_level(struct prof_index_builder *self, uint32_t number, struct prof_buf *frames,
		       struct prof_error *err)
{
	struct prof_index_level *level = &self->levels[number];
	const struct prof_index_part *parts = level->node.parts, *end = parts + level->node.count;
	uint64_t size;
	if (write_node(self, number, frames, &size, err) < 0)
		return -1;
	struct prof_index_part *whole = begin_part(self, number + 1, size);
	for (const struct prof_index_part *part = parts; part < end; part++) {
		whole->lines += part->lines;
		for (size_t i = 0; i < part->range_count; i++)
			add_range(self, whole, part->ranges[i]);
		for (size_t i = 0; i < part->picture.count; i++)
			prof_picture_cover(&whole->picture, &part->picture.strips[i]);
	}
	share_cells(&whole->picture, NODE_CELLS);
	for (const struct prof_index_part *part = parts; part < end; part++)
		coarsen(&whole->picture, &part->picture);
	if (prof_picture_prime(&whole->picture, err) < 0 ||
	    add_digest(self, level + 1, level->lacks_digest ? NULL : &level->digests, err) < 0)
		return -1;
	for (const struct prof_index_part *part = parts; part < end; part++)
		prof_picture_add(&whole->picture, &part->picture);
	prof_index_node_free(&level->node);
	level->digests.text.len = level->digests.count = 0;
	level->lacks_digest = false;
	return 0;
}

int prof_index_add(struct prof_index_builder *self, const struct prof_noted_text *block,
		   struct prof_buf *frames, struct prof_error *err)
{
	struct prof_index_part *part = begin_part(self, 0, frames->len);
	part->lines = block->count;
	for (const struct prof_noted_line *line = block->lines, *end = line + block->count;
	     line < end;)
		line = measure(self, part, line, end);
	prof_painter_choose(&self->painter, &part->picture);
	share_cells(&part->picture, BLOCK_CELLS);
	if (prof_picture_prime(&part->picture, err) < 0 ||
	    add_digest(self, self->levels, block, err) < 0 || paint(self, block, err) < 0)
		return -1;
	for (uint32_t level = 0; self->levels[level].node.count == PROF_INDEX_FAN_OUT; level++)
		if (close_level(self, level, frames, err) < 0)
			return -1;
	return prof_memory_check(err);
}

int prof_index_finish(struct prof_index_builder *self, struct prof_buf *frames,
		      struct prof_error *err)
{
	uint32_t top = PROF_INDEX_LEVELS - 1;
	while (top && !self->levels[top].node.count)
		top--;
	for (uint32_t level = 0; level <= top; level++)
		if (self->levels[level].node.count && close_level(self, level, frames, err) < 0)
			return -1;
	struct prof_index_node *root = &self->levels[top + 1].node;
	root->mixes_clocks = self->mixes_clocks || (self->clock && self->has_dates);
	root->mixes_threads = self->mixes_threads;
	struct prof_index_part place = { .offset = self->offset };
	if (write_node(self, top + 1, frames, &place.size, err) < 0)
		return -1;
	prof_index_trailer_write(&place, frames);
	return prof_memory_check(err);
}

void prof_index_builder_free(struct prof_index_builder *self)
{
	for (size_t i = 0; i < PROF_INDEX_LEVELS; i++) {
		prof_index_node_free(&self->levels[i].node);
		prof_noted_free(&self->levels[i].digests);
	}
	prof_digester_free(&self->digester);
	prof_painter_free(&self->painter);
	prof_map_free(&self->ranges);
	ZSTD_freeCCtx(self->zstd);
	free(self->owners);
}
