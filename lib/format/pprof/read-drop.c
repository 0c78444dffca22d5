/* drop_frames and keep_frames: the functions that a profile asks to have cut off its stacks. */
#include "format/pprof/reader.h"

static struct prof_pattern *compile(struct prof_text source, struct prof_error *err)
{
	return prof_pattern_new(source, PROF_PATTERN_WHOLE, err);
}

int prof_pprof_prepare_drop(struct prof_pprof_reader *reader, struct prof_sink *sink,
			    struct prof_error *err)
{
	struct prof_text drop, keep;
	if (prof_pprof_string(reader, reader->header->drop_frames, &drop, err) < 0 ||
	    prof_pprof_string(reader, reader->header->keep_frames, &keep, err) < 0)
		return -1;
	if (!drop.len)
		return 0;
	struct prof_error why = { 0 };
	if ((!keep.len || (reader->keep = compile(keep, &why))) &&
	    (reader->drop = compile(drop, &why)))
		return 0;
	return prof_put_warning(sink, reader->name, "repaired", 1, err,
				"drop_frames is ignored: %s", why.cause);
}

/* The patterns see a name without its arguments, and without the dot that PowerPC puts first. */
static struct prof_text simplified(struct prof_text name)
{
	prof_text_skip(&name, ".");
	for (struct prof_text rest = name; rest.len;) {
		if (prof_text_skip(&rest, "(anonymous namespace)") ||
		    prof_text_skip(&rest, "operator()"))
			continue;
		if (rest.data[0] == '(')
			return prof_text_between(name.data, rest.data);
		rest.data++;
		rest.len--;
	}
	return name;
}

int prof_pprof_drops(const struct prof_pprof_reader *reader, struct prof_text name,
		     struct prof_error *err)
{
	if (!reader->drop || !name.len)
		return 0;
	name = simplified(name);
	int dropped = prof_pattern_match(reader->drop, name, err);
	if (dropped <= 0 || !reader->keep)
		return dropped;
	int kept = prof_pattern_match(reader->keep, name, err);
	return kept < 0 ? -1 : !kept;
}
