/* probes FILE: the formats whose probes accept the file, in the order of their table. */
#include <stdio.h>

#include "format/format.h"

int main(int argc, char **argv)
{
	if (argc != 2)
		return 2;
	struct prof_input in;
	struct prof_error err = { 0 };
	bool is_read = prof_input_open(&in, argv[1], &err) == 0 &&
		       (in.is_directory || prof_input_fill(&in, PROF_PROBE_SIZE, &err) >= 0);
	for (const struct prof_format *const *row = prof_formats; is_read && *row; row++)
		if (((*row)->reads_directories || !in.is_directory) && (*row)->probe(&in))
			puts((*row)->name);
	prof_input_close(&in);
	return !is_read;
}
