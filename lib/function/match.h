/* Finds the functions of one name in a later input among those of the earlier ones. Between builds
 * directories, lines and the names of programs change, but seldom the order within a file. */
#ifndef PROF_FUNCTION_MATCH_H
#define PROF_FUNCTION_MATCH_H
#include "function/home.h"

struct prof_candidate {
	const struct prof_home *home;
	const struct prof_name **function; /* a later one's is NULL until it is matched */
	bool is_later;
};

/* It reorders the candidates. `are_all` says that the name has no other functions. */
void prof_match_candidates(struct prof_candidate *candidates, size_t count, bool are_all);
#endif
