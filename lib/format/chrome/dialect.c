#include "format/chrome/dialect.h"

#include "base/find.h"
#include "base/hash.h"
#include "format/chrome/flow-events.h"
#include "format/chrome/vocabulary.h"
#include "trace/clock.h"

static bool is_verbatim(const struct prof_record *rec)
{
	struct prof_text rest = rec->attrs;
	if (rec->kind == PROF_META)
		return prof_meta_is(rec, PROF_CHROME_SYSTRACE_META) ||
		       (prof_meta_is(rec, PROF_CHROME_TRACE_META) &&
			prof_chrome_is_verbatim_member(prof_text_cut(&rest, ':')));
	return rec->kind == PROF_MARK && rec->depth == 1 && rec->attrs.len &&
	       prof_chrome_is_profile_name(rec->stack[0]->name->text) &&
	       prof_chrome_is_verbatim_event(prof_text_starts(rec->attrs, "ph=P;"), rec->attrs);
}

static bool describes_process(const struct prof_record *meta)
{
	struct prof_attr name;
	return prof_meta_is(meta, PROF_CHROME_EVENT_META) &&
	       prof_attrs_find(meta->attrs, "name", &name) &&
	       !prof_text_starts(name.value, "thread_");
}

static bool describes_file(const struct prof_record *meta, struct prof_text key)
{
	(void)key;
	return prof_meta_is(meta, PROF_CHROME_TRACE_META);
}

/* A span's `ph` goes too: as X events, spans of equal length would lose their nesting. */
static bool tells_time(struct prof_text key, const struct prof_record *rec)
{
	if (prof_text_is(key, "ph"))
		return prof_is_span(rec);
	prof_text_skip(&key, PROF_CHROME_END_PREFIX);
	return prof_text_is(key, "tts") || prof_text_is(key, "tdur") || prof_text_is(key, "dur");
}

static bool forget_times(struct prof_record *rec, struct prof_buf *attrs)
{
	/* A viewer would draw a CPU profile at its true length. */
	if (rec->kind != PROF_MARK && !prof_is_span(rec))
		return !prof_text_starts(rec->attrs, PROF_CHROME_EMBEDDED);
	struct prof_attr attr;
	attrs->len = 0;
	for (struct prof_text rest = rec->attrs; prof_attrs_next(&rest, &attr);)
		if (!tells_time(attr.key, rec))
			prof_attrs_append(attrs, attr.whole);
	/* Viewers reject an X without it. */
	if (rec->kind == PROF_MARK && prof_text_starts(rec->attrs, "ph=X"))
		prof_attrs_append(attrs, PROF_TEXT("dur:=0"));
	rec->attrs = prof_buf_text(attrs);
	return true;
}

const char *prof_chrome_meta_of_member(struct prof_buf *attrs)
{
	struct prof_attr attr;
	struct prof_num base;
	if (!prof_attrs_find(prof_buf_text(attrs), PROF_CHROME_BASE_TIME, &attr) ||
	    prof_num_parse(attr.value, 0, &base) >= PROF_PARSE_RANGE)
		return PROF_CHROME_TRACE_META;
	attrs->len = 0;
	prof_attrs_add_clock(attrs, prof_unix_clock(base));
	return PROF_CLOCK_META;
}

static const char *upgrade(const struct prof_record *meta, struct prof_buf *attrs)
{
	if (prof_meta_is(meta, "unended") && !meta->attrs.len) {
		prof_buf_puts(attrs, PROF_CHROME_UNENDED);
		return "unended";
	}
	if (!prof_meta_is(meta, PROF_CHROME_TRACE_META) ||
	    !prof_text_starts(meta->attrs, PROF_CHROME_BASE_TIME))
		return NULL;
	prof_buf_put_text(attrs, meta->attrs);
	return prof_chrome_meta_of_member(attrs);
}

/* The digits that follow a quoted key and its colon; empty if there are none. */
__attribute__((always_inline)) static inline struct prof_text number_after(struct prof_text attrs,
									   const char *key)
{
	const char *at = prof_find_word(attrs, key);
	uint64_t number;
	const char *stop =
		at ? prof_scan_uint(at + strlen(key), attrs.data + attrs.len, &number) : NULL;
	return stop ? prof_text_between(at + strlen(key), stop) : PROF_TEXT("");
}

/* PyTorch's traces are often stripped of their flow events. A launch and its kernel still share a
 * correlation. */
static struct prof_hints hints(const struct prof_record *rec)
{
	struct prof_text rest = rec->attrs;
	struct prof_hints found = { 0 };
	if (rec->kind != PROF_ENTER || !prof_text_skip(&rest, "ph=X;cat="))
		return found;
	struct prof_text cat = prof_text_cut(&rest, ';');
	if (prof_text_is(cat, "cpu_op")) {
		struct prof_text forward = number_after(rest, "\"Fwd thread id\":");
		if (forward.len)
			found.bits =
				prof_text_is(forward, "0") ? PROF_HINT_FORWARD : PROF_HINT_BACKWARD;
		return found;
	}
	if (prof_text_is(cat, "cuda_runtime") || prof_text_is(cat, "cuda_driver") ||
	    prof_text_is(cat, "Runtime"))
		found.bits = PROF_HINT_LAUNCHES;
	else if (prof_text_is(cat, "kernel") || prof_text_starts(cat, "gpu_mem") ||
		 prof_text_is(cat, "Kernel") || prof_text_starts(cat, "Mem"))
		found.bits = PROF_HINT_LAUNCHED | PROF_HINT_ON_DEVICE;
	if (found.bits)
		found.key = number_after(rest, "\"correlation\":");
	return found.key.len ? found : (struct prof_hints){ 0 };
}

/* The older phases, which do not nest, know an operation by its name too. */
static struct prof_mark_sense sense(const struct prof_record *mark)
{
	struct prof_mark_sense sense = { 0 };
	char phase = prof_chrome_phase_of(mark->attrs);
	if (phase ? strchr("stf", phase) != NULL : prof_text_starts(mark->attrs, PROF_CHROME_BOUND))
		sense.kind = PROF_SENSE_ONLY_FLOW;
	else if (phase == 'C')
		sense.kind = PROF_SENSE_OF_PROCESS;
	if (!phase || !strchr("benSTpF", phase) ||
	    !prof_chrome_async_id(mark, &sense.operation, &sense.is_global))
		return sense;
	struct prof_text name = mark->stack[0]->name->text;
	if (!strchr("ben", phase))
		sense.operation ^= prof_hash(name.data, name.len);
	sense.kind = strchr("bS", phase)   ? PROF_SENSE_BEGIN
		     : strchr("eF", phase) ? PROF_SENSE_END
					   : PROF_SENSE_STEP;
	return sense;
}

const struct prof_dialect prof_chrome_dialect = {
	.sense = sense,
	.is_verbatim = is_verbatim,
	.describes_process = describes_process,
	.describes_file = describes_file,
	.forget_times = forget_times,
	.upgrade = upgrade,
	.hints = hints,
};
