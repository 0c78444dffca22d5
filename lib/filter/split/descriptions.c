#include "filter/split/descriptions.h"

#include "format/dialect.h"

/* These return -1 if memory ran out. */
static int64_t subject_of(struct prof_descriptions *all, const struct prof_thread *identity)
{
	uint64_t number = prof_map_get(&all->by_identity, identity->id);
	if (!number && PROF_GROW(all->subjects, all->capacity, all->count + 1) &&
	    prof_map_put(&all->by_identity, identity->id, all->count + 1))
		number = ++all->count;
	return (int64_t)number - 1;
}

static int64_t process_of(struct prof_descriptions *all, const struct prof_thread *thread)
{
	return subject_of(all, prof_thread_process(thread));
}

/* Its process comes before it. */
static int64_t thread_of(struct prof_descriptions *all, const struct prof_thread *thread)
{
	return process_of(all, thread) < 0
		       ? -1
		       : subject_of(all, prof_thread_without_lane(thread)->identity);
}

int prof_descriptions_add(struct prof_descriptions *all, struct prof_store *store,
			  const struct prof_record *meta, struct prof_error *err)
{
	if (!meta->thread)
		return prof_queue_add(store, &all->general, meta, err);
	int64_t number =
		(prof_meta_describes_thread(meta) ? thread_of : process_of)(all, meta->thread);
	return number < 0 ? prof_fail_memory(err)
			  : prof_queue_add(store, &all->subjects[number].metas, meta, err);
}

static bool append(struct prof_subject_list *list, int64_t number)
{
	if (number < 0 || !PROF_GROW(list->numbers, list->capacity, list->count + 1))
		return false;
	list->numbers[list->count++] = (uint32_t)number;
	return true;
}

bool prof_subjects_add(struct prof_subject_list *list, struct prof_descriptions *all,
		       const struct prof_thread *thread)
{
	if (!append(list, process_of(all, thread)) || !append(list, thread_of(all, thread)))
		return false;
	for (size_t i = list->count - 2; i < list->count; i++)
		all->subjects[list->numbers[i]].has_records = true;
	return true;
}

bool prof_subjects_add_idle(struct prof_subject_list *list, const struct prof_descriptions *all)
{
	for (size_t i = 0; i < all->count; i++)
		if (!all->subjects[i].has_records && !append(list, (int64_t)i))
			return false;
	return true;
}

static int compare_numbers(const void *a, const void *b)
{
	return PROF_ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

int prof_subjects_describe(struct prof_subject_list *list, const struct prof_descriptions *all,
			   struct prof_store *store, struct prof_sink *sink, struct prof_error *err)
{
	if (list->count)
		qsort(list->numbers, list->count, sizeof *list->numbers, compare_numbers);
	for (size_t i = 0; i < list->count; i++)
		if ((!i || list->numbers[i] != list->numbers[i - 1]) &&
		    prof_queue_replay(store, &all->subjects[list->numbers[i]].metas, sink, err) < 0)
			return -1;
	return 0;
}

void prof_descriptions_free(struct prof_descriptions *all)
{
	prof_queue_free(&all->general);
	for (size_t i = 0; i < all->count; i++)
		prof_queue_free(&all->subjects[i].metas);
	free(all->subjects);
	prof_map_free(&all->by_identity);
}
