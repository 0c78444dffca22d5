/* Spells the stacks of samples, and of each only the frames that the one before did not start with.
 * The text lasts only for the call, so `next` must be a sink that writes it at once. */
#ifndef PROF_FILTER_LINK_SPELLER_H
#define PROF_FILTER_LINK_SPELLER_H
#include "record/sink.h"

struct prof_sink *prof_speller_new(struct prof_sink *next);
#endif
