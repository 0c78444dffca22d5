#include "symbol/build-id.h"

#include <ctype.h>
#include <elf.h>
#include <stdio.h>

#define PERF_ID_DIGITS 40

struct prof_build_id prof_build_id_of(const void *bytes, size_t len)
{
	struct prof_build_id id = { 0 };
	for (size_t i = 0; i < len && i < sizeof id.hex / 2; i++)
		snprintf(id.hex + 2 * i, 3, "%02x", ((const unsigned char *)bytes)[i]);
	return id;
}

struct prof_build_id prof_build_id_parse(struct prof_text hex)
{
	struct prof_build_id id = { 0 };
	/* The id becomes part of paths, so nothing but digits may pass. */
	for (size_t i = 0; i < hex.len && i < sizeof id.hex - 1; i++) {
		unsigned char digit = hex.data[i];
		id.hex[i] = isxdigit(digit) ? tolower(digit) : '_';
	}
	return id;
}

static size_t padded(uint32_t len)
{
	return ((size_t)len + 3) & ~(size_t)3;
}

struct prof_build_id prof_build_id_from_notes(const char *path)
{
	char notes[8192];
	size_t len = 0;
	FILE *file = fopen(path, "re");
	if (file) {
		len = fread(notes, 1, sizeof notes, file);
		fclose(file);
	}
	Elf32_Nhdr note;
	for (size_t at = 0; at + sizeof note <= len;) {
		memcpy(&note, notes + at, sizeof note);
		size_t name = at + sizeof note, content = name + padded(note.n_namesz);
		at = content + padded(note.n_descsz);
		if (at <= len && note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof "GNU" &&
		    memcmp(notes + name, "GNU", sizeof "GNU") == 0)
			return prof_build_id_of(notes + content, note.n_descsz);
	}
	return (struct prof_build_id){ 0 };
}

bool prof_build_id_matches(const struct prof_build_id *recorded, const struct prof_build_id *actual)
{
	size_t len = strlen(recorded->hex);
	return len && strncmp(recorded->hex, actual->hex, len + (len != PERF_ID_DIGITS)) == 0;
}
