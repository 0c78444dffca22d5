#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "trace/timeline.h"

#define ENTRIES 60000
#define TRACKS 3
#define BUDGET ((uint64_t)128 << 20)

static struct prof_error err;

/* Steps short and long, forth and back, with many ties. */
static struct prof_sort_key nth_key(uint32_t n)
{
	static const int64_t scales[] = { 1, 1, -1, INT32_MAX, INT64_MIN / 16, INT64_MAX / 16 };
	uint64_t bits = prof_hash_int(n);
	return (struct prof_sort_key){
		{ (int64_t)(bits % 16) * scales[(bits >> 8) % 6], (int64_t)(bits >> 16 & 1) },
		{ (int64_t)((bits >> 24) % 3) - 1, (int64_t)(bits >> 32 & 1) },
	};
}

/* Lengths on both sides of what a head holds, and some longer than an extent. */
static size_t nth_length(uint32_t n)
{
	return sizeof n + (n % 9973 ? n % 70 : 100000);
}

static void check_track(const struct prof_sorter *sorter, const char *owner, uint32_t track)
{
	struct prof_sort_reader reader;
	const struct prof_sort_entry *entry;
	uint32_t count = 0, last = 0, n;
	assert_int_equal(prof_sort_open(&reader, sorter, owner, &err), 0);
	for (; prof_sort_next(&reader, &entry, &err) > 0; count++, last = n) {
		memcpy(&n, entry->bytes.data, sizeof n);
		struct prof_sort_key key = nth_key(n), before = nth_key(last);
		assert_int_equal(n % TRACKS, track);
		assert_int_equal(entry->bytes.len, nth_length(n));
		assert_memory_equal(&entry->key, &key, sizeof key);
		assert_true(!count || prof_sort_key_less(&before, &key) ||
			    (!prof_sort_key_less(&key, &before) && last < n));
	}
	prof_sort_close(&reader);
	assert_int_equal(count, ENTRIES / TRACKS);
}

static void sorts_stably_in_any_budget(void **state)
{
	(void)state;
	static const uint64_t budgets[] = { 1, 1 << 20, BUDGET };
	static char owners[TRACKS], bytes[1 << 17];
	for (size_t i = 0; i < PROF_COUNT_OF(budgets); i++) {
		struct prof_sorter sorter = { 0 };
		prof_sort_budget = budgets[i];
		for (uint32_t n = 0; n < ENTRIES; n++) {
			struct prof_sort_key key = nth_key(n);
			struct prof_text text = { memcpy(bytes, &n, sizeof n), nth_length(n) };
			assert_int_equal(
				prof_sorter_add(&sorter, &owners[n % TRACKS], &key, text, &err), 0);
		}
		assert_int_equal(prof_sorter_flush(&sorter, &err), 0);
		assert_int_equal(sorter.store.is_open, budgets[i] < BUDGET);
		for (uint32_t track = 0; track < TRACKS; track++)
			check_track(&sorter, &owners[track], track);
		prof_sorter_free(&sorter);
	}
}

static struct prof_buf lines;

static int put_line(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *error)
{
	(void)sink;
	(void)error;
	prof_buf_printf(&lines, "%s %d %.*s %.*s %.*s\n", prof_kind_names[rec->kind],
			(int)rec->time.whole, PROF_QUOTE(rec->thread->column),
			PROF_QUOTE(rec->stack[0]->name->text), PROF_QUOTE(rec->attrs));
	return 0;
}

static const struct event {
	enum prof_interval_kind kind;
	unsigned flags;
	int64_t tid, start, end;
	const char *name, *attrs;
	uint64_t group;
} events[] = {
	{ PROF_INTERVAL_END, 0, 1, 50, 50, "outer", "rc:=0", 0 },
	{ PROF_INTERVAL_SPAN, 0, 1, 20, 30, "inner", "", 0 },
	{ PROF_INTERVAL_END, 0, 2, 45, 45, "request", "", 7 },
	{ PROF_INTERVAL_SPAN, 0, 1, 40, 60, "crossing", "", 0 },
	{ PROF_INTERVAL_POINT, 0, 1, 25, 25, "tick", "", 0 },
	{ PROF_INTERVAL_BEGIN, 0, 1, 15, 15, "request", "", 7 },
	{ PROF_INTERVAL_BEGIN, 0, 1, 10, 10, "outer", "a=b", 0 },
	{ PROF_INTERVAL_META, PROF_INTERVAL_UNTIMED | PROF_INTERVAL_NAMES_THREAD, 1, 0, 0, "thread",
	  "", 0 },
};

static struct prof_interval interval_of(const struct event *event)
{
	const char *thread_name = event->flags & PROF_INTERVAL_NAMES_THREAD ? "main" : "";
	return (struct prof_interval){
		.kind = event->kind,
		.flags = event->flags,
		.times = { prof_num_of(event->start), prof_num_of(event->end) },
		.thread = prof_thread_numbered(9, event->tid, prof_text_of(thread_name)),
		.frame = prof_frame_named(prof_text_of(event->name)),
		.attrs = prof_text_of(event->attrs),
		.group = event->group,
	};
}

/* The first events come singly, and the rest in a batch. */
static void builds_alike_however_it_is_fed(void **state)
{
	(void)state;
	struct prof_sink sink = { .put = put_line };
	for (size_t singles = 0; singles <= PROF_COUNT_OF(events); singles++) {
		struct prof_timeline timeline = { .sink = &sink };
		struct prof_timeline_batch batch = { 0 };
		for (size_t i = 0; i < PROF_COUNT_OF(events); i++) {
			struct prof_interval interval = interval_of(&events[i]);
			if (i < singles)
				assert_int_equal(prof_timeline_add(&timeline, &interval, &err), 0);
			else
				prof_timeline_batch_add(&batch, &interval);
		}
		assert_int_equal(prof_timeline_take(&timeline, &batch, &err), 0);
		assert_int_equal(prof_timeline_finish(&timeline, &err), 0);
		assert_string_equal(prof_buf_string(&lines),
				    "meta 0 9/1/main thread \n"
				    "enter 10 9/1/main outer a=b\n"
				    "enter 20 9/1/main inner \n"
				    "mark 25 9/1/main tick \n"
				    "leave 30 9/1/main inner \n"
				    "enter 40 9/1~1/main crossing \n"
				    "leave 50 9/1/main outer a=b;end.rc:=0\n"
				    "leave 60 9/1~1/main crossing \n"
				    "enter 15 9/1~2/main request \n"
				    "leave 45 9/1~2/main request end.tid=2\n");
		prof_timeline_batch_free(&batch);
		prof_timeline_free(&timeline);
		prof_buf_free(&lines);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sorts_stably_in_any_budget),
		cmocka_unit_test(builds_alike_however_it_is_fed),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
