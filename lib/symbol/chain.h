/* A stack that is built from its leaf outwards, as samplers record it. Zeroed is empty. */
#ifndef PROF_SYMBOL_CHAIN_H
#define PROF_SYMBOL_CHAIN_H
#include "symbol/symbolizer.h"

struct prof_chain {
	const struct prof_frame **room; /* the stack is at its end */
	size_t depth, capacity;
};

void prof_chain_free(struct prof_chain *chain);
/* Makes room in a full chain. */
bool prof_chain_grow(struct prof_chain *chain);
/* Points the record at the stack, and empties the chain. Fails if it is too deep. */
int prof_chain_finish(struct prof_chain *chain, struct prof_record *rec, struct prof_error *err);

/* NULL if it is empty. */
static inline const struct prof_frame *prof_chain_outermost(const struct prof_chain *chain)
{
	return chain->depth ? chain->room[chain->capacity - chain->depth] : NULL;
}

static inline void prof_chain_add_caller(struct prof_chain *chain, const struct prof_frame *frame)
{
	if (chain->depth < chain->capacity || prof_chain_grow(chain))
		chain->room[chain->capacity - ++chain->depth] = frame;
}

static inline void prof_chain_add_found(struct prof_chain *chain,
					const struct prof_symbolizer *symbolizer,
					union prof_found found)
{
	for (size_t i = found.depth; i--;)
		prof_chain_add_caller(chain, symbolizer->frames[found.first + i]);
}
#endif
