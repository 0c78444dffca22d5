/* Some records keep their source's own keys, so that it can be written back. What the filters need
 * to know of those they ask here, and each format answers from its own folder. */
#ifndef PROF_FORMAT_DIALECT_H
#define PROF_FORMAT_DIALECT_H
#include "record/meta.h"

enum prof_hint {
	/* Of a flow's mark. A message has both ends unless one is lost; a send's key is the PID/TID
	 * that it goes to. */
	PROF_HINT_MESSAGE = 1,
	PROF_HINT_BLOCKS = 2, /* the send may last until its receive has begun */
	/* Of a collective's mark: the member may finish before some others have begun. */
	PROF_HINT_LOOSE = 4,
	PROF_HINT_SENT = 8, /* of any mark: the thread's send with this request is complete */
	/* The rest are of an enter. A launch sets off the work in its input that has its key. */
	PROF_HINT_LAUNCHES = 16,
	PROF_HINT_LAUNCHED = 32,
	PROF_HINT_ON_DEVICE = 64, /* its thread is a stream of a GPU */
	/* An operator of a model in training. The thread of the forward ones sleeps while another
	 * thread runs the backward ones. */
	PROF_HINT_FORWARD = 128,
	PROF_HINT_BACKWARD = 256,
};

/* What a source tells of who waits for whom, beyond its flows and collectives. */
struct prof_hints {
	unsigned bits;
	struct prof_text key;
	struct prof_text request; /* of a send that does not block */
};

/* What a mark is, for a viewer that can draw more than instants. */
struct prof_mark_sense {
	enum prof_sense {
		PROF_SENSE_PLAIN,
		PROF_SENSE_ONLY_FLOW,  /* no event of its own: it puts a span into a flow */
		PROF_SENSE_OF_PROCESS, /* a counter's reading, whichever thread took it */
		/* Of an asynchronous operation. */
		PROF_SENSE_BEGIN,
		PROF_SENSE_STEP,
		PROF_SENSE_END,
	} kind;
	uint64_t operation; /* its id within its `cat`, and unless is_global its process */
	bool is_global;
	bool has_bare_end; /* which need not repeat the name and `cat` */
};

/* Any of these may be NULL. They are shown every format's records, since lines stand alone. */
struct prof_dialect {
	bool (*is_verbatim)(const struct prof_record *rec);
	bool (*describes_process)(const struct prof_record *meta);
	bool (*describes_file)(const struct prof_record *meta, struct prof_text key);
	bool (*forget_times)(struct prof_record *rec, struct prof_buf *attrs);
	const char *(*upgrade)(const struct prof_record *meta, struct prof_buf *attrs);
	struct prof_hints (*hints)(const struct prof_record *rec);
	struct prof_mark_sense (*sense)(const struct prof_record *mark);
};

/* Ends in NULL. */
extern const struct prof_dialect *const prof_dialects[];

/* A mark or meta that holds, in its source's form, what is in the stream as samples too. No filter
 * can edit it, and a part cannot be read: see PROF_WANT_NO_VERBATIM. */
bool prof_is_verbatim(const struct prof_record *rec);
/* False if the meta has no thread, or describes the whole of that thread's process. */
bool prof_meta_describes_thread(const struct prof_record *meta);
/* True if its attr with this key is not true of a sum of files. An empty key asks about all. */
bool prof_meta_describes_file(const struct prof_record *meta, struct prof_text key);
/* For a record that gets a made-up time: takes out the attrs that tell the real one, building the
 * rest in `attrs`. False if the record is nothing but timing. */
bool prof_forget_times(struct prof_record *rec, struct prof_buf *attrs);
/* Puts a meta of a stream that an earlier release may have written, in today's form. */
int prof_put_upgraded(struct prof_sink *sink, const struct prof_record *meta,
		      struct prof_error *err);
/* For an enter or a mark. The texts point into its attrs. */
struct prof_hints prof_hints_of(const struct prof_record *rec);
struct prof_mark_sense prof_sense_of(const struct prof_record *mark);
#endif
