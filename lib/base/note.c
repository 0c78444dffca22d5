#include "base/note.h"

#include <pthread.h>
#include <stdarg.h>

#include "base/set.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct prof_set texts;
static struct prof_note *notes;
static size_t note_count, note_capacity;

static void add_text(struct prof_note note)
{
	pthread_mutex_lock(&lock);
	uint32_t index = PROF_GROW(notes, note_capacity, note_count + 1)
				 ? prof_set_add(&texts, note.text, strlen(note.text))
				 : PROF_SET_NONE;
	if (index != PROF_SET_NONE) {
		notes[index].is_warning |= note.is_warning;
		notes[index].is_cut |= note.is_cut;
		notes[index].text = texts.keys[index].data;
		if (__builtin_add_overflow(notes[index].count, note.count, &notes[index].count))
			notes[index].count = UINT64_MAX;
		note_count = texts.count;
	}
	pthread_mutex_unlock(&lock);
}

PROF_PRINTF(2, 0)
static void add(struct prof_note note, const char *format, va_list args)
{
	if (note.is_warning && !note.count)
		return;
	char text[2048];
	vsnprintf(text, sizeof text, format, args);
	note.text = text;
	add_text(note);
}

void prof_note(const char *format, ...)
{
	va_list args;
	va_start(args, format);
	add((struct prof_note){ 0 }, format, args);
	va_end(args);
}

void prof_warn(uint64_t count, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	add((struct prof_note){ .is_warning = true, .count = count }, format, args);
	va_end(args);
}

void prof_warn_cut(uint64_t count, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	add((struct prof_note){ .is_warning = true, .is_cut = true, .count = count }, format, args);
	va_end(args);
}

const struct prof_note *prof_notes(size_t *count)
{
	*count = note_count;
	return notes;
}

void prof_notes_retract(size_t count)
{
	struct prof_set old_texts = texts;
	struct prof_note *old = notes;
	size_t old_count = note_count;
	texts = (struct prof_set){ 0 };
	notes = NULL;
	note_count = note_capacity = 0;
	for (size_t i = 0; i < old_count; i++)
		if (i < count || !old[i].is_warning)
			add_text(old[i]);
	prof_set_free(&old_texts);
	free(old);
}

void prof_notes_clear(void)
{
	prof_set_free(&texts);
	free(notes);
	notes = NULL;
	note_count = note_capacity = 0;
}
