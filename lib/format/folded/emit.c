#include "format/folded/emit.h"

#include "analysis/cost.h"
#include "analysis/estimate.h"
#include "analysis/stacks.h"
#include "base/note.h"
#include "base/scan.h"
#include "function/filter.h"
#include "record/escape.h"

struct folded {
	struct prof_sink sink;
	struct prof_output *out;
	bool per_thread;
	struct prof_metric_choice choice;
	struct prof_stacks stacks; /* a tag is 0, or a thread's name: its number here, plus one */
	struct prof_set thread_names;
	struct prof_set spellings; /* of the names that had to change */
	uint64_t clashes;	   /* names that are now spelled like another */
};

static int put(struct prof_sink *self, const struct prof_record *rec, struct prof_error *err)
{
	struct folded *folded = (struct folded *)self;
	if (rec->kind != PROF_SAMPLE)
		return 0;
	uint32_t tag = 0;
	if (folded->per_thread && rec->thread) {
		const struct prof_thread *thread = rec->thread;
		struct prof_text name =
			thread->name->text.len ? thread->name->text : thread->column;
		tag = prof_set_add(&folded->thread_names, name.data, name.len) + 1;
	}
	return prof_stacks_add(&folded->stacks, rec, tag, err) < 0 ? -1 : 0;
}

/* The format has no escapes. By custom a semicolon becomes a colon; what would end the line or
 * make a comment of it is spelled \xHH. */
static struct prof_text spell(struct folded *folded, struct prof_text name)
{
	struct prof_buf spelled = { 0 };
	size_t copied = 0;
	for (size_t i = 0; i < name.len; i++) {
		unsigned char c = (unsigned char)name.data[i];
		if (c >= ' ' && c != ';' && (c != '#' || i))
			continue;
		prof_buf_put(&spelled, name.data + copied, i - copied);
		if (c == ';')
			prof_buf_putc(&spelled, ':');
		else
			prof_escape_byte(&spelled, (char)c);
		copied = i + 1;
	}
	if (!copied)
		return name;
	prof_buf_put(&spelled, name.data + copied, name.len - copied);
	uint32_t known = folded->spellings.count;
	uint32_t number = prof_set_add(&folded->spellings, spelled.data, spelled.len);
	prof_buf_free(&spelled);
	folded->clashes += number < known;
	return number == PROF_SET_NONE ? name : folded->spellings.keys[number];
}

/* The frames' names, then the threads'. */
static struct prof_text *spell_names(struct folded *folded)
{
	const struct prof_stacks *stacks = &folded->stacks;
	struct prof_text *names =
		prof_alloc((size_t)stacks->frame_count + folded->thread_names.count, sizeof *names);
	for (uint32_t i = 0; names && i < stacks->frame_count; i++)
		names[i] = spell(folded, prof_name_label(stacks->frames[i]->name));
	for (uint32_t i = 0; folded->spellings.count && i < stacks->frame_count; i++) {
		struct prof_text name = prof_name_label(stacks->frames[i]->name);
		folded->clashes +=
			prof_set_find(&folded->spellings, name.data, name.len) != PROF_SET_NONE;
	}
	for (uint32_t i = 0; names && i < folded->thread_names.count; i++)
		names[stacks->frame_count + i] = spell(folded, folded->thread_names.keys[i]);
	return names;
}

static void put_line(struct folded *folded, const struct prof_text *names, uint32_t row)
{
	struct prof_buf *line = &folded->out->buf;
	struct prof_stack stack = prof_stacks_get(&folded->stacks, row);
	struct prof_num sum = prof_sums_get(&folded->stacks.sums, row, 0);
	if (prof_num_is_zero(sum))
		return;
	if (stack.tag) {
		prof_buf_put_text(line, names[folded->stacks.frame_count + stack.tag - 1]);
		prof_buf_putc(line, ';');
	}
	if (!stack.depth)
		prof_buf_puts(line, PROF_NO_STACK " ");
	for (uint32_t i = 0; i < stack.depth; i++) {
		struct prof_text name = names[stack.frames[i]];
		char *to = prof_buf_reserve(line, name.len + 1);
		if (!to)
			return;
		*prof_padded_copy(to, name) = i + 1 < stack.depth ? ';' : ' ';
		line->len += name.len + 1;
	}
	prof_buf_put_num(line, sum);
	prof_buf_putc(line, '\n');
}

static int finish(struct prof_sink *self, struct prof_error *err)
{
	struct folded *folded = (struct folded *)self;
	struct prof_text *names = spell_names(folded);
	uint32_t *rows = prof_stacks_sorted(&folded->stacks);
	int result = names && rows ? prof_memory_check(err) : prof_fail_memory(err);
	for (uint32_t i = 0; result == 0 && i < prof_stacks_count(&folded->stacks); i++) {
		prof_stacks_prefetch(&folded->stacks, rows + i,
				     prof_stacks_count(&folded->stacks) - i);
		put_line(folded, names, rows[i]);
		result = prof_output_drain(folded->out, err);
	}
	prof_warn(folded->clashes,
		  "two names became one, as folded stacks cannot hold a semicolon, "
		  "a control character or a leading #");
	free(names);
	free(rows);
	return result;
}

static void release(struct prof_sink *self)
{
	struct folded *folded = (struct folded *)self;
	prof_stacks_free(&folded->stacks);
	prof_set_free(&folded->thread_names);
	prof_set_free(&folded->spellings);
}

struct prof_sink *prof_folded_new(const struct prof_folded_options *options,
				  struct prof_output *out)
{
	static const struct prof_sink methods = { .put = put,
						  .finish = finish,
						  .release = release };
	struct folded *folded = prof_sink_new(sizeof *folded, &methods);
	if (!folded)
		return NULL;
	folded->out = out;
	folded->per_thread = options->per_thread;
	folded->choice.wanted = options->metric;
	folded->stacks.by_name = true;
	return prof_if_by_function(
		&options->grouping, NULL,
		prof_cost_of_one(&folded->choice,
				 options->per_thread ? prof_estimate_by_thread_new(&folded->sink)
						     : prof_estimate_new(&folded->sink)));
}

struct prof_sink *prof_folded_writer_new(struct prof_output *out)
{
	return prof_folded_new(&(struct prof_folded_options){ 0 }, out);
}
