/* Names and frames. Both are interned: equal ones are one pointer, valid for the whole run, with
 * a small dense id to index arrays by. Ids depend on thread timing, so never order output by them.
 * Interning is safe from any thread and never returns NULL (see base/memory.h). */
#ifndef PROF_RECORD_FRAME_H
#define PROF_RECORD_FRAME_H
#include "base/buf.h"

enum prof_frame_flag {
	PROF_FRAME_INLINED = 1,	  /* into the frame before it */
	PROF_FRAME_OFFSET = 2,	  /* the address is an offset in the module's file */
	PROF_FRAME_FOLDED = 4,	  /* the linker folded several functions into this address */
	PROF_FRAME_BORROWED = 8,  /* the file may be that of code which was inlined here */
	PROF_FRAME_DECLARED = 16, /* in `file`, which in a call graph does not go without saying */
	PROF_FRAME_MOVED = 32,	  /* from another build, of the function that starts at `serial` */
	PROF_FRAME_GROUPED = 64,  /* the name stands for a group of functions, wherever they are */
};

/* A function's name and a site in it. NULL and 0 mean unknown. */
struct prof_frame {
	const struct prof_name *file, *module, *linkage_name;
	const struct prof_name *home; /* declares the function, if `file` does not */
	uint64_t address;
	int32_t line, start_line, column;
	uint32_t flags;
	/* From here on is all that most sinks read of a stack's frames: one cache line of each. */
	const struct prof_name *name;
	int32_t serial; /* parts functions that agree in name, home and start line */

	/* Interning sets these. */
	uint32_t id;
	const struct prof_site_text *_Atomic site_text;
};

/* Any interned string: a function, a path, a thread's name. */
struct prof_name {
	struct prof_frame bare;	       /* the frame with this name and no site */
	struct prof_text text;	       /* followed by NUL */
	struct prof_text escaped;      /* as it stands in the stack column */
	const struct prof_name *label; /* see prof_name_label */
	uint32_t id;
	bool has_comma;
};

const struct prof_name *prof_name(struct prof_text text);
/* NULL for empty text, as a frame's file, module and linkage_name want it. */
const struct prof_name *prof_name_or_null(struct prof_text text);
/* Another name with the same text, one for each number: that of a function's namesake. */
const struct prof_name *prof_name_twin(const struct prof_name *name, uint32_t number);
/* For use when no other thread runs. NULL takes the label away. */
void prof_name_set_label(const struct prof_name *name, const struct prof_name *label);
/* Interns a copy of *frame, which needs a name. */
const struct prof_frame *prof_frame(const struct prof_frame *frame);

/* A copy to change and intern. Assignment would race with a thread that sets site_text. */
static inline struct prof_frame prof_frame_draft(const struct prof_frame *frame)
{
	struct prof_frame draft = { 0 };
	memcpy(&draft, frame, offsetof(struct prof_frame, id));
	return draft;
}

static inline const struct prof_frame *prof_frame_named(struct prof_text name)
{
	return &prof_name(name)->bare;
}

static inline bool prof_frame_has_site(const struct prof_frame *frame)
{
	return frame != &frame->name->bare;
}

/* The file that declares the frame's function, or NULL. */
static inline const struct prof_name *prof_frame_home(const struct prof_frame *frame)
{
	return frame->home || frame->flags & PROF_FRAME_BORROWED ? frame->home : frame->file;
}

/* The part of a site that says which function it is in. */
struct prof_site_home {
	const struct prof_name *file, *module, *linkage_name;
	int32_t start_line, serial;
	uint32_t flags;
};

static inline struct prof_site_home prof_site_home_of(const struct prof_frame *frame)
{
	struct prof_site_home home = {
		.file = prof_frame_home(frame),
		.module = frame->module,
		.linkage_name = frame->linkage_name,
		.start_line = frame->start_line,
		.serial = frame->serial,
		.flags = frame->flags & (PROF_FRAME_GROUPED | PROF_FRAME_MOVED),
	};
	/* The module of inlined code is its host's, so by itself it is no home. */
	if (frame->flags & PROF_FRAME_INLINED && !home.file)
		home.module = NULL;
	/* A source file from a symbol table has no directory, so this is another build's module. */
	if (frame->flags & PROF_FRAME_MOVED && !frame->file && home.file &&
	    prof_text_holds(home.file->text, "/")) {
		home.module = home.file;
		home.file = NULL;
	}
	return home;
}

static inline bool prof_site_homes_equal(const struct prof_site_home *a,
					 const struct prof_site_home *b)
{
	return a->file == b->file && a->module == b->module && a->linkage_name == b->linkage_name &&
	       a->start_line == b->start_line && a->serial == b->serial && a->flags == b->flags;
}

/* What to show for a function: its name, with a qualifier if it has namesakes. */
static inline struct prof_text prof_name_label(const struct prof_name *name)
{
	return (name->label ? name->label : name)->text;
}

/* Empty for NULL. */
static inline struct prof_text prof_name_text(const struct prof_name *name)
{
	return name ? name->text : PROF_TEXT("");
}

/* Orders by content: the label, then the site. */
int prof_frame_compare(const struct prof_frame *a, const struct prof_frame *b);

/* The name of an unknown function in a module: "[libc.so.6]", "[vdso]", or "[unknown]". */
const struct prof_name *prof_name_unresolved(struct prof_text module);
/* True for such names, and for other tools' spellings: "???", "0x7f00", "_0x7f00_libc.so". */
bool prof_frame_is_unresolved(const struct prof_frame *frame);

/* The interned frame with only what tells its function from others: see PROF_WANT_HOMES. */
const struct prof_frame *prof_frame_of_function(const struct prof_frame *frame);

/* Forgets every name, frame, thread and metric. For tests that do many runs in one process. */
void prof_interned_clear(void);
#endif
