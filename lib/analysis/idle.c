#include "analysis/idle.h"

/* The idle loop is this near the root of a kernel's stack. */
#define IDLE_LOOP_DEPTH 8

/* What a name says of a sample, by where it stands. */
enum sign {
	KNOWN = 1,
	AS_LEAF = 2,
	AS_ROOT = 4,
	AS_CALLER = 8,
	AS_TASK = 16,
};

struct idle {
	struct prof_sink sink;
	struct prof_num *cost;
	uint8_t *signs; /* by the name's id */
	size_t sign_capacity;
};

/* "swapper" or "swapper/3", or with the "-0/0" that stackcollapse-perf.pl --tid adds. */
static bool is_idle_task(struct prof_text name)
{
	return prof_text_skip(&name, "swapper") &&
	       (!name.len ||
		(strchr("/-", name.data[0]) && strspn(name.data, "/-?0123456789") == name.len));
}

static unsigned find_signs(struct prof_text name)
{
	/* Where Linux waits, for samples that have neither callers nor a thread. */
	static const char *const halts[] = {
		"acpi_idle_do_entry",  "acpi_processor_ffh_cstate_enter",
		"acpi_safe_halt",      "arch_cpu_idle",
		"cpu_do_idle",	       "cpuidle_enter_state",
		"default_idle",	       "default_idle_call",
		"intel_idle",	       "intel_idle_ibrs",
		"intel_idle_irq",      "mwait_idle",
		"native_safe_halt",    "poll_idle",
		"pv_native_safe_halt",
	};
	if (prof_text_is(name, "(idle)"))
		return AS_LEAF;
	if (is_idle_task(name))
		return AS_ROOT | AS_TASK;
	name.len -= prof_text_ends(name, "_[k]") ? 4 : 0;
	for (size_t i = 0; i < PROF_COUNT_OF(halts); i++)
		if (prof_text_is(name, halts[i]))
			return AS_LEAF;
	return prof_text_is(name, "cpu_startup_entry") ? AS_CALLER : 0;
}

PROF_OUT_OF_LINE static unsigned learn(struct idle *idle, const struct prof_name *name)
{
	if (!PROF_GROW(idle->signs, idle->sign_capacity, name->id + 1))
		return 0;
	return idle->signs[name->id] = (uint8_t)(KNOWN | find_signs(name->text));
}

static inline bool says(struct idle *idle, const struct prof_name *name, unsigned sign)
{
	unsigned signs = name->id < idle->sign_capacity ? idle->signs[name->id] : 0;
	return (signs ? signs : learn(idle, name)) & sign;
}

static bool is_idle(struct idle *idle, const struct prof_record *rec)
{
	const struct prof_thread *thread = rec->thread;
	if (thread && says(idle, thread->name, AS_TASK) && prof_text_is(thread->tid->text, "0"))
		return true;
	if (!rec->depth)
		return false;
	if (says(idle, rec->stack[rec->depth - 1]->name, AS_LEAF))
		return true;
	/* A thread that has a name has been told by it. */
	if ((thread && thread->name->text.len) || rec->kind == PROF_ARC || rec->graph)
		return false;
	for (uint32_t i = 0; i < PROF_MIN(rec->depth, IDLE_LOOP_DEPTH); i++)
		if (says(idle, rec->stack[i]->name, i ? AS_CALLER : AS_CALLER | AS_ROOT))
			return true;
	return false;
}

/* Such as net:netif_receive_skb, which counts work in whichever task an interrupt finds. */
static bool is_tracepoint(const struct prof_metric *metric)
{
	struct prof_text event = metric->name->text;
	prof_text_cut(&event, ':');
	return event.len && prof_text_holds(event, "_");
}

static int put(struct prof_sink *self, const struct prof_record *rec, struct prof_error *err)
{
	struct idle *idle = (struct idle *)self;
	if (rec->kind == PROF_META || !is_idle(idle, rec) || is_tracepoint(rec->values[0].metric))
		return prof_sink_put(self->next, rec, err);
	if (rec->kind == PROF_SAMPLE && !prof_num_add(idle->cost, rec->values[0].amount))
		return prof_fail_overflow(err);
	return 0;
}

static void release(struct prof_sink *self)
{
	free(((struct idle *)self)->signs);
}

struct prof_sink *prof_without_idle(struct prof_num *cost, struct prof_sink *next)
{
	static const struct prof_sink methods = { .put = put, .release = release };
	struct idle *idle = prof_filter_new(sizeof *idle, &methods, next);
	if (idle)
		idle->cost = cost;
	return (struct prof_sink *)idle;
}
