/* An input's metas, kept apart by the process or thread that they describe, so that each piece gets
 * only those that concern it. Zeroed is empty. */
#ifndef PROF_FILTER_SPLIT_DESCRIPTIONS_H
#define PROF_FILTER_SPLIT_DESCRIPTIONS_H
#include "base/map.h"
#include "record/queue.h"

struct prof_descriptions {
	struct prof_queue general;
	struct prof_subject {
		struct prof_queue metas;
		bool has_records;
	} * subjects;
	size_t count, capacity;
	struct prof_map by_identity; /* their numbers, from 1 */
};

/* Numbers of subjects, in any order and with repeats. Zeroed is empty; free the numbers. */
struct prof_subject_list {
	uint32_t *numbers;
	size_t count, capacity;
};

int prof_descriptions_add(struct prof_descriptions *all, struct prof_store *store,
			  const struct prof_record *meta, struct prof_error *err);
/* These add to the list, and return false if memory ran out: a thread that has a record, with its
 * process; and all subjects that have none. */
bool prof_subjects_add(struct prof_subject_list *list, struct prof_descriptions *all,
		       const struct prof_thread *thread);
bool prof_subjects_add_idle(struct prof_subject_list *list, const struct prof_descriptions *all);
/* Puts their metas, in the order in which the subjects appeared. */
int prof_subjects_describe(struct prof_subject_list *list, const struct prof_descriptions *all,
			   struct prof_store *store, struct prof_sink *sink,
			   struct prof_error *err);
void prof_descriptions_free(struct prof_descriptions *all);
#endif
