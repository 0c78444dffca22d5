/* The keys that change what all views show. */
#ifndef PROF_VIEW_ASK_H
#define PROF_VIEW_ASK_H
#include "view/session.h"

/* Each asks the user, and then changes the choice or the search, or not. */
void prof_ask_rule(struct prof_session *session, enum prof_rule rule);
void prof_ask_threads(struct prof_session *session, bool offers_lane);
void prof_ask_window(struct prof_session *session);
/* The model is loaded. */
void prof_ask_metric(struct prof_session *session);
/* True if there is a new search. */
bool prof_ask_search(struct prof_session *session);
void prof_show_help(void);
#endif
