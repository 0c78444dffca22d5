#include <stdatomic.h>

#include "record/escape.h"
#include "record/interned.h"

#define FRAME_KEY_SIZE offsetof(struct prof_frame, id)
_Static_assert(FRAME_KEY_SIZE == 5 * sizeof(void *) + 28, "a frame's key must have no padding");

/* Padded like any other name, for those who copy by whole vectors. */
static const char lost_text[PROF_PADDING + 1] = "?";
const struct prof_name prof_lost_name = {
	.bare = { .name = &prof_lost_name },
	.text = { lost_text, 1 },
	.escaped = { lost_text, 1 },
};

static _Atomic uint32_t last_frame_id;

bool prof_interned_keep(struct prof_buf *text, struct prof_text *kept)
{
	char *copy = text->len ? prof_pool_alloc(&prof_frame_pool, text->len + PROF_PADDING) : NULL;
	if (copy)
		*kept = (struct prof_text){ memcpy(copy, text->data, text->len), text->len };
	prof_buf_free(text);
	return copy != NULL;
}

static bool complete_name(void *item, struct prof_text key, uint32_t number)
{
	struct prof_name *name = item;
	name->bare.name = name;
	name->bare.id = ++last_frame_id;
	name->id = number;
	name->text = name->escaped = key;
	name->has_comma = memchr(name->text.data, ',', key.len);
	if (!prof_needs_escape(name->text, PROF_ESCAPE_NAME))
		return true;
	struct prof_buf escaped = { 0 };
	prof_escape(&escaped, name->text, PROF_ESCAPE_NAME);
	return prof_interned_keep(&escaped, &name->escaped);
}

static bool complete_frame(void *item, struct prof_text key, uint32_t number)
{
	(void)key, (void)number;
	((struct prof_frame *)item)->id = ++last_frame_id;
	return true;
}

static struct prof_pool names = { .item_size = sizeof(struct prof_name),
				  .has_text_key = true,
				  .complete = complete_name };
struct prof_pool prof_frame_pool = { .item_size = sizeof(struct prof_frame),
				     .complete = complete_frame };

const struct prof_name *prof_name(struct prof_text text)
{
	const struct prof_name *name = prof_pool_intern(&names, text.data, text.len, NULL);
	return name ? name : &prof_lost_name;
}

const struct prof_name *prof_name_or_null(struct prof_text text)
{
	return text.len ? prof_name(text) : NULL;
}

const struct prof_name *prof_name_twin(const struct prof_name *name, uint32_t number)
{
	/* No input can spell an address of ours. */
	const uintptr_t key[] = { (uintptr_t)name, (uintptr_t)&names, number };
	struct prof_name *twin =
		(struct prof_name *)prof_pool_intern(&names, key, sizeof key, NULL);
	if (!twin)
		return name;
	twin->text = name->text;
	twin->escaped = name->escaped;
	twin->has_comma = name->has_comma;
	return twin;
}

void prof_name_set_label(const struct prof_name *name, const struct prof_name *label)
{
	if (name != &prof_lost_name)
		((struct prof_name *)name)->label = label;
}

const struct prof_frame *prof_frame_of_function(const struct prof_frame *frame)
{
	struct prof_site_home home = prof_site_home_of(frame);
	return prof_frame(
		&(struct prof_frame){ .name = frame->name,
				      .file = home.file,
				      .module = home.module,
				      .linkage_name = home.linkage_name,
				      .start_line = home.start_line,
				      .flags = home.flags | (home.file ? PROF_FRAME_DECLARED : 0),
				      .serial = home.serial });
}

const struct prof_frame *prof_frame(const struct prof_frame *frame)
{
	const struct prof_frame *bare = &frame->name->bare;
	if (memcmp(frame, &(struct prof_frame){ .name = frame->name }, FRAME_KEY_SIZE) == 0)
		return bare;
	const struct prof_frame *interned =
		prof_pool_intern(&prof_frame_pool, frame, FRAME_KEY_SIZE, NULL);
	return interned ? interned : bare;
}

static int compare_names(const struct prof_name *a, const struct prof_name *b)
{
	return a == b ? 0 : prof_text_compare(prof_name_text(a), prof_name_text(b));
}

int prof_frame_compare(const struct prof_frame *a, const struct prof_frame *b)
{
	int order;
	if ((a->name != b->name &&
	     (order = prof_text_compare(prof_name_label(a->name), prof_name_label(b->name)))) ||
	    (order = compare_names(a->file, b->file)) || (order = PROF_ORDER(a->line, b->line)) ||
	    (order = compare_names(a->module, b->module)) ||
	    (order = PROF_ORDER(a->address, b->address)) ||
	    (order = PROF_ORDER(a->start_line, b->start_line)) ||
	    (order = PROF_ORDER(a->flags, b->flags)) ||
	    (order = PROF_ORDER(a->column, b->column)) ||
	    (order = compare_names(a->home, b->home)) || (order = PROF_ORDER(a->serial, b->serial)))
		return order;
	return compare_names(a->linkage_name, b->linkage_name);
}

static bool is_bracketed(struct prof_text text)
{
	return prof_text_starts(text, "[") && prof_text_ends(text, "]");
}

const struct prof_name *prof_name_unresolved(struct prof_text module)
{
	module = prof_text_base_name(module);
	if (is_bracketed(module))
		return prof_name(module);
	if (!module.len)
		return prof_name(PROF_TEXT("[unknown]"));
	struct prof_buf text = { 0 };
	prof_buf_putc(&text, '[');
	prof_buf_put_text(&text, module);
	prof_buf_putc(&text, ']');
	const struct prof_name *name = prof_name(prof_buf_text(&text));
	prof_buf_free(&text);
	return name;
}

bool prof_frame_is_unresolved(const struct prof_frame *frame)
{
	struct prof_text name = frame->name->text;
	return is_bracketed(name) || prof_text_is(name, "???") || prof_text_starts(name, "0x") ||
	       prof_text_starts(name, "_0x");
}

void prof_interned_clear(void)
{
	prof_pool_clear(&prof_thread_pool);
	prof_pool_clear(&prof_metric_pool);
	prof_pool_clear(&prof_frame_pool);
	prof_pool_clear(&names);
	last_frame_id = 0;
}
