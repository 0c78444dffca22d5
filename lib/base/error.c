#include "base/error.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

void prof_error_set(struct prof_error *err, enum prof_place place, uint64_t position,
		    const char *format, ...)
{
	char cause[sizeof err->cause]; /* the arguments may quote the old cause */
	va_list args;
	va_start(args, format);
	vsnprintf(cause, sizeof cause, format, args);
	va_end(args);
	memcpy(err->cause, cause, sizeof cause);
	err->place = place;
	err->position = position;
	err->file[0] = '\0';
}

void prof_error_describe(const struct prof_error *err, char text[PROF_ERROR_ROOM])
{
	char place[40] = "";
	if (err->place == PROF_PLACE_LINE)
		snprintf(place, sizeof place, ":%" PRIu64, err->position);
	else if (err->place == PROF_PLACE_BYTE)
		snprintf(place, sizeof place, ": byte %" PRIu64, err->position);
	if (err->file[0])
		snprintf(text, PROF_ERROR_ROOM, "%s%s: %s", err->file, place, err->cause);
	else
		snprintf(text, PROF_ERROR_ROOM, "%s", err->cause);
}
