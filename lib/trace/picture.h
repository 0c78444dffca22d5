/* What threads were doing, in a fixed number of cells: the overview of an indexed stream, and the
 * timeline on a screen. A cell shows the stack at its middle. If there is none, it faintly shows
 * one from elsewhere in its time, so that nothing brief is lost from sight. */
#ifndef PROF_TRACE_PICTURE_H
#define PROF_TRACE_PICTURE_H
#include "analysis/stack-tree.h"

/* A cell is twice a node of the picture's stacks, plus this. */
#define PROF_FAINT 1u

/* The spans of one thread, or its samples of one metric. */
struct prof_strip {
	const struct prof_thread *thread; /* or NULL */
	const struct prof_metric *metric; /* NULL for spans */
	int64_t start, end;		  /* the cells share these nanoseconds; start < end */
	uint32_t count;
	uint32_t *cells;
	/* If set, a painter notes here where one span ends and the next may look like more of it:
	 * for each cell, the least depth of a wide span that ended just before its middle; or 0. */
	uint32_t *seams;
};

/* Zero it, and set the stacks, which several pictures may share. */
struct prof_picture {
	struct prof_stack_tree *stacks; /* of frames without sites */
	struct prof_strip *strips;
	size_t count, capacity;
	struct prof_map by_key;
	uint32_t *cells;
};

/* The strip of the thread, under any of its names, or NULL. */
struct prof_strip *prof_picture_find(const struct prof_picture *picture,
				     const struct prof_thread *thread,
				     const struct prof_metric *metric);
/* Makes or widens the strip that is like this one, and adds to its count. It may move the others.
 * NULL if memory ran out. */
struct prof_strip *prof_picture_cover(struct prof_picture *picture, const struct prof_strip *like);
/* Gives each strip its `count` of empty cells. */
int prof_picture_prime(struct prof_picture *picture, struct prof_error *err);
/* Paints the strips that both have. */
void prof_picture_add(struct prof_picture *picture, const struct prof_picture *from);
/* Keeps the stacks. */
void prof_picture_free(struct prof_picture *picture);

/* In nanoseconds. */
static inline double prof_strip_cell_width(const struct prof_strip *strip)
{
	return (double)((uint64_t)strip->end - (uint64_t)strip->start) / strip->count;
}

/* How long a sample is drawn, in nanoseconds: its value if that is a time, and else 0. */
double prof_sample_width(const struct prof_value *value);

/* Paints records, for which it takes spelled stacks too. Zero it, and choose a picture. */
struct prof_painter {
	struct prof_picture *picture;
	struct prof_spans spans;
	const struct prof_track *latest;
	uint64_t turn; /* counts the pictures */
	struct prof_buf scratch;
};

/* The spans that are open stay so. */
void prof_painter_choose(struct prof_painter *painter, struct prof_picture *picture);
int prof_painter_put(struct prof_painter *painter, const struct prof_record *rec,
		     struct prof_error *err);
/* True if a span between these times, within the thread's latest, would not show. */
bool prof_painter_misses(const struct prof_painter *painter, const struct prof_thread *thread,
			 struct prof_num start, struct prof_num end);
void prof_painter_free(struct prof_painter *painter);
#endif
