/* prof-view: what its views share, and what each offers. There is one session in a process. */
#ifndef PROF_VIEW_SESSION_H
#define PROF_VIEW_SESSION_H
#include "view/model.h"
#include "view/widgets.h"

struct prof_session {
	struct prof_run *run;
	struct prof_subject subject, base; /* the base has no path if there is none */
	struct prof_given_options input_options;
	struct prof_choice choice;
	struct prof_model model;

	const struct prof_name
		*function;	     /* under the cursor, or NULL; it passes from view to view */
	struct prof_pattern *search; /* or NULL */
	uint8_t *matches;	     /* of the search, by name, plus one */
	size_t match_capacity;
	struct prof_buf status;	 /* the last row, as the view spells it */
	struct prof_buf message; /* replaces it until the next key */
	struct prof_buf summary; /* starts the second row */
};

/* Errors go to the run's. A view keeps its state in its own file. */
struct prof_pane {
	const char *title;
	bool needs_model;
	/* When it comes into sight. It may be NULL. */
	int (*enter)(struct prof_session *session);
	/* Also sets the session's function and status. */
	int (*draw)(struct prof_session *session);
	int (*press)(struct prof_session *session, struct prof_key key);
	/* Goes to the next match of the search: 1, or 0 if there is none. */
	int (*find)(struct prof_session *session, bool forward);
	/* Adds the programs that give what it shows. */
	void (*spell)(struct prof_session *session, struct prof_buf *to);
	/* The choice has changed, or the session ends. */
	void (*forget)(void);
};

extern const struct prof_pane prof_top_pane, prof_tree_pane, prof_bottom_up_pane, prof_calls_pane,
	prof_flame_pane, prof_source_pane, prof_timeline_pane;

/* Set the run, the subjects' paths and the input options. It returns when the user quits, and has
 * appended the pipelines that they asked for to the run's output. */
int prof_session_run(struct prof_session *session);

/* For views. */
bool prof_session_matches(void *session, const struct prof_name *name);
void prof_session_say(struct prof_session *session, const char *format, ...) PROF_PRINTF(2, 3);
/* These take effect after the key. */
void prof_session_show(const struct prof_pane *pane);
void prof_session_choose(struct prof_session *session, const struct prof_choice *choice);

/* Appends a line: the filters of the choice, and then the program with its options. With a base,
 * `comparer` reads both sides, unless it is NULL; the program then follows only a stream. */
void prof_session_spell(const struct prof_session *session, const struct prof_choice *choice,
			const char *comparer, const char *program, struct prof_buf *to);
/* Appends a program and an option whose pattern is the function under the cursor. */
const char *prof_session_aim(const struct prof_session *session, const char *start,
			     struct prof_buf *to);

/* The timeline's part in choosing. True if the input has spans; -1 on failure. */
int prof_timeline_has_spans(struct prof_session *session);
/* The window that it shows and the thread under its cursor, if it has been drawn. */
void prof_timeline_offer(struct prof_choice *choice, struct prof_buf *thread_pattern);
void prof_timeline_close(void);
#endif
