/* Well-known files that we do not read. */
#ifndef PROF_FORMAT_FOREIGN_H
#define PROF_FORMAT_FOREIGN_H
#include "base/error.h"
#include "base/text.h"

struct prof_foreign {
	const char *starts, *holds; /* how the file begins, and what comes soon after */
	const char *what;
	const char *advice; /* or NULL */
};

/* What a file with this beginning seems to be, or NULL. Its signs are too weak to overrule a
 * decoder that succeeds, and without `starts` even one that fails. */
const struct prof_foreign *prof_foreign_like(struct prof_text start);
int prof_foreign_fail(const struct prof_foreign *foreign, struct prof_error *err);
#endif
