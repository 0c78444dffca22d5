/* The meta records that more than one format knows. Losing one never changes a number.
 *
 *   format   name=pprof                   starts every decoded input
 *   input    name=trace.json              see record/inputs.h
 *   metric   name=cpu;unit=ns             declares a metric, in the source's order
 *   period   value:=10000000;name=cpu;unit=ns
 *   comment  text=...                     with a thread if it concerns one process
 *   process  name=...                     names the thread column's pid
 *   thread                                the thread column's thread exists, though it may be idle
 *   mapping  module=...;build_id=HEX;start=0x...;limit=0x...;offset=0x...   all but module optional
 *   warning  kind=truncated;count:=1;file=...;text=...   of=samples;remedy=... if it counts those
 *   unread   kind=...;count:=3            parts of the source that became no record
 *   unended  remedy=...                   the file lacks a mark of its end, which it may
 */
#ifndef PROF_RECORD_META_H
#define PROF_RECORD_META_H
#include "record/attrs.h"
#include "record/sink.h"

bool prof_meta_is(const struct prof_record *rec, const char *name);
/* thread may be NULL. */
int prof_put_meta(struct prof_sink *sink, const char *name, const struct prof_thread *thread,
		  struct prof_text attrs, struct prof_error *err);
/* A meta whose only attr is key=text. */
int prof_put_meta_text(struct prof_sink *sink, const char *name, const struct prof_thread *thread,
		       const char *key, struct prof_text text, struct prof_error *err);
int prof_put_meta_metric(struct prof_sink *sink, const struct prof_metric *metric,
			 struct prof_error *err);
int prof_put_meta_period(struct prof_sink *sink, struct prof_value period, struct prof_error *err);
/* A count of 0 does nothing. */
int prof_put_unread(struct prof_sink *sink, const char *kind, uint64_t count,
		    struct prof_error *err);
/* The metric that a `metric` or `period` meta names. */
const struct prof_metric *prof_meta_metric(const struct prof_record *rec);

/* What a decoder found wrong with its input: warns here (see prof_warn) and, as a meta, down the
 * pipe. Kinds are single words: truncated, lost, repaired, unresolved. A count of 0 does nothing.
 */
int prof_put_warning(struct prof_sink *sink, const char *file, const char *kind, uint64_t count,
		     struct prof_error *err, const char *format, ...) PROF_PRINTF(6, 7);
/* The same, with more attrs, spelled out. */
int prof_put_warning_with(struct prof_sink *sink, const char *file, const char *kind,
			  uint64_t count, const char *text, const char *more,
			  struct prof_error *err);
/* Warns of what a `warning` meta says, given the wants of the sink that it goes to. */
void prof_meta_repeat_warning(const struct prof_record *rec, unsigned wants);
#endif
