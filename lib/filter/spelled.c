#include "filter/spelled.h"

#include "base/note.h"

int prof_spelled_read(struct prof_stack_reader *reader, struct prof_record *rec,
		      struct prof_error *err)
{
	if (prof_stack_read(reader, rec->spelled_stack, rec->spelled_sites, rec, err))
		return -1;
	rec->spelled_stack.len = rec->spelled_sites.len = 0;
	if (reader->ignored_sites)
		prof_warn(1, PROF_IGNORED_SITES);
	reader->ignored_sites = 0;
	return 0;
}
