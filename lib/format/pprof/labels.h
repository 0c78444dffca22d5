/* A sample's thread and attrs as pprof's labels. Zeroed is empty. */
#ifndef PROF_FORMAT_PPROF_LABELS_H
#define PROF_FORMAT_PPROF_LABELS_H
#include "base/set.h"
#include "record/attrs.h"
#include "record/thread.h"

/* A tag is the number of a thread with a set of attrs. */
struct prof_pprof_labels {
	struct prof_set tags;
	uint32_t *sorted; /* by tag: the tag that has the same attrs in the order of their keys */
	size_t sorted_capacity;

	struct prof_pprof_label *list;
	size_t capacity;
	struct prof_buf key, scratch, key_scratch;
};

/* PROF_SET_NONE if memory ran out. */
uint32_t prof_pprof_tag(struct prof_pprof_labels *labels, const struct prof_thread *thread,
			struct prof_text attrs);
const struct prof_thread *prof_pprof_tag_thread(const struct prof_pprof_labels *labels,
						uint32_t tag);
/* These append a sample's label fields, and add to the table of strings that they refer to. */
void prof_pprof_put_attr_labels(struct prof_pprof_labels *labels, uint32_t tag,
				struct prof_set *strings, struct prof_buf *to);
/* These two append nothing for empty text. An id becomes a number if it is one. */
void prof_pprof_put_text_label(const char *key, struct prof_text text, struct prof_set *strings,
			       struct prof_buf *to);
void prof_pprof_put_id_label(const char *key, struct prof_text id, struct prof_set *strings,
			     struct prof_buf *to);
void prof_pprof_labels_free(struct prof_pprof_labels *labels);

/* The string's index in the file, whose table is the empty string and then the set. */
static inline int64_t prof_pprof_add_string(struct prof_set *strings, struct prof_text text)
{
	return text.len ? (int64_t)prof_set_add(strings, text.data, text.len) + 1 : 0;
}
#endif
