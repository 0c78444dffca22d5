#include "symbol/chain.h"

void prof_chain_free(struct prof_chain *chain)
{
	free(chain->room);
}

bool prof_chain_grow(struct prof_chain *chain)
{
	if (chain->depth > PROF_MAX_DEPTH ||
	    !PROF_GROW(chain->room, chain->capacity, chain->depth + 1))
		return false;
	memmove(chain->room + chain->capacity - chain->depth, chain->room,
		chain->depth * sizeof *chain->room);
	return true;
}

int prof_chain_finish(struct prof_chain *chain, struct prof_record *rec, struct prof_error *err)
{
	if (chain->depth > PROF_MAX_DEPTH)
		return prof_fail(err, "a stack has more than %d frames", PROF_MAX_DEPTH);
	rec->depth = chain->depth;
	rec->stack = chain->depth ? chain->room + chain->capacity - chain->depth : NULL;
	chain->depth = 0;
	return 0;
}
