/* Turns a record's name and attrs into the members of an event. Zeroed is empty. */
#ifndef PROF_FORMAT_CHROME_MEMBERS_H
#define PROF_FORMAT_CHROME_MEMBERS_H
#include "format/chrome/event.h"
#include "format/chrome/vocabulary.h"
#include "record/record.h"

#define PROF_CHROME_RENDERINGS 4096

struct prof_chrome_rendering {
	/* Members, each after a comma. Times and ids go at head_len, before `args`. */
	struct prof_buf text;
	size_t head_len;
	unsigned given; /* a bit for each known key that the attrs give or rule out */
	char phase;

	/* What it was made of. */
	const struct prof_name *name;
	enum prof_kind kind;
	struct prof_buf attrs;
};

struct prof_chrome_members {
	/* Traces repeat themselves, so short renderings are kept. */
	struct prof_chrome_rendering kept[PROF_CHROME_RENDERINGS], other;
	struct prof_buf last, extra_args, args, key_scratch, scratch;
};

/* For an enter, leave, mark or `event` meta. Valid until the next call. */
const struct prof_chrome_rendering *prof_chrome_render(struct prof_chrome_members *members,
						       const struct prof_record *rec);
/* Appends `,"key":value`. */
void prof_chrome_put_member(struct prof_chrome_members *members, struct prof_buf *to,
			    const struct prof_attr *attr);
void prof_chrome_members_free(struct prof_chrome_members *members);
#endif
