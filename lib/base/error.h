/* Failures. A function that can fail returns -1 and says why in a prof_error. It gives what it
 * knows: callers further out add the position and the file where those are still missing. */
#ifndef PROF_BASE_ERROR_H
#define PROF_BASE_ERROR_H
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define PROF_PRINTF(string, first) __attribute__((format(printf, string, first)))

enum prof_place {
	PROF_PLACE_UNKNOWN,
	PROF_PLACE_LINE,
	PROF_PLACE_BYTE,
	PROF_PLACE_NONE, /* no position applies */
};

struct prof_error {
	enum prof_place place;
	uint64_t position;
	char file[1024];
	char cause[1024];
};

void prof_error_set(struct prof_error *err, enum prof_place place, uint64_t position,
		    const char *format, ...) PROF_PRINTF(4, 5);

/* Each has the value -1, in plain sight of the compiler and the static analyser. */
#define prof_fail(err, ...) (prof_error_set(err, PROF_PLACE_UNKNOWN, 0, __VA_ARGS__), prof_failed())
#define prof_fail_line(err, line, ...) \
	(prof_error_set(err, PROF_PLACE_LINE, line, __VA_ARGS__), prof_failed())
#define prof_fail_byte(err, offset, ...) \
	(prof_error_set(err, PROF_PLACE_BYTE, offset, __VA_ARGS__), prof_failed())
/* For a cause that concerns a whole file: one being written, say. */
#define prof_fail_file(err, path, ...) \
	(prof_error_set(err, PROF_PLACE_NONE, 0, __VA_ARGS__), prof_error_in(err, path))
#define prof_fail_memory(err) prof_fail(err, "out of memory")

static inline int prof_failed(void)
{
	return -1;
}

/* Adds the position unless the error has one. Returns -1. */
static inline int prof_error_at(struct prof_error *err, enum prof_place place, uint64_t position)
{
	if (err->place == PROF_PLACE_UNKNOWN) {
		err->place = place;
		err->position = position;
	}
	return -1;
}

/* Adds the file unless the error has one. Returns -1. */
static inline int prof_error_in(struct prof_error *err, const char *path)
{
	if (!err->file[0])
		snprintf(err->file, sizeof err->file, "%s", path);
	return -1;
}

#define PROF_ERROR_ROOM (sizeof(struct prof_error) + 64)
/* "FILE:LINE: cause" or "FILE: byte N: cause". It needs no memory, which may have run out. */
void prof_error_describe(const struct prof_error *err, char text[PROF_ERROR_ROOM]);
#endif
