#include "format/otf2/dialect.h"

#include "base/find.h"

/* Only these cannot finish without the others, and only if they move data: a scan needs no later
 * rank, a count may be 0 for some pairs, and freeing a handle is local in practice. */
static bool binds_strictly(struct prof_text attrs)
{
	static const char *const operations[] = { "ALLREDUCE", "BCAST",	  "REDUCE", "ALLGATHER",
						  "ALLTOALL",  "SCATTER", "GATHER" };
	static const char converted[] = "args:={\"operation\":\"";
	const char *in_args = prof_find_word(attrs, converted);
	if (in_args)
		attrs = prof_text_between(in_args + strlen(converted), attrs.data + attrs.len);
	else if (!prof_text_skip(&attrs, "operation="))
		return true;
	struct prof_text operation = prof_text_cut(&attrs, in_args ? '"' : ';');
	for (size_t i = 0; i < PROF_COUNT_OF(operations); i++)
		if (prof_text_is(operation, operations[i]))
			return !prof_find_word(attrs, ";received:=0;") &&
			       !prof_find_word(attrs, "\"received\":0,");
	return prof_text_is(operation, "BARRIER");
}

static struct prof_hints hints(const struct prof_record *rec)
{
	struct prof_hints found = { 0 };
	struct prof_text name = rec->depth ? rec->stack[0]->name->text : PROF_TEXT("");
	if (rec->kind == PROF_ENTER) {
		/* Before OTF2 3.0 a stream was a location of its host's group. */
		if (rec->thread && prof_text_starts(rec->thread->name->text, "CUDA["))
			found.bits = PROF_HINT_ON_DEVICE;
	} else if (prof_text_is(name, "MpiRecv") || prof_text_is(name, "MpiIrecv")) {
		found.bits = PROF_HINT_MESSAGE;
	} else if (prof_text_is(name, "MpiSend")) {
		found.bits = PROF_HINT_MESSAGE | PROF_HINT_BLOCKS;
		found.key = prof_find_after(rec->attrs, ";peer=", ';');
	} else if (prof_text_is(name, "MpiIsend")) {
		found = (struct prof_hints){ PROF_HINT_MESSAGE,
					     prof_find_after(rec->attrs, ";peer=", ';'),
					     prof_find_after(rec->attrs, ";request:=", ';') };
	} else if (prof_text_is(name, "MpiIsendComplete")) {
		struct prof_text rest = rec->attrs;
		found.bits = prof_text_skip(&rest, "request:=") ? PROF_HINT_SENT : 0;
		found.request = prof_text_cut(&rest, ';');
	} else if ((prof_text_is(name, "MpiCollectiveEnd") ||
		    prof_text_is(name, "NonBlockingCollectiveComplete")) &&
		   !binds_strictly(rec->attrs)) {
		found.bits = PROF_HINT_LOOSE;
	}
	return found;
}

const struct prof_dialect prof_otf2_dialect = { .hints = hints };
