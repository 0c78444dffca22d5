#include "format/perf-script/frame.h"

#include <ctype.h>

#include "base/words.h"
#include "record/sink.h"

#define INLINED "(inlined)"

static const char *find(struct prof_text text, const char *string)
{
	return memmem(text.data, text.len, string, strlen(string));
}

struct prof_text prof_script_without_extras(struct prof_text text)
{
	static const char *const labels[] = { " ABI:", " ilen:", " insn:" };
	if (prof_text_ends(text, ")"))
		return text;
	for (size_t i = 0; i < PROF_COUNT_OF(labels); i++) {
		const char *label = find(text, labels[i]);
		if (label)
			text = prof_text_between(text.data, label);
	}
	return text;
}

bool prof_script_read_source(struct prof_text line, struct prof_script_source *source)
{
	line = prof_text_trim(prof_script_without_extras(line));
	*source = (struct prof_script_source){ .inlined = prof_text_ends(line, " " INLINED) };
	if (source->inlined)
		line.len -= sizeof INLINED;
	const char *discriminator = find(line, " (discriminator ");
	if (discriminator)
		line = prof_text_between(line.data, discriminator);

	/* Without a line table perf prints "MODULE[ADDRESS]" or "SYMBOL+OFFSET". */
	size_t digits = prof_trailing_digits(line);
	struct prof_text file = { line.data, line.len - digits };
	if (!digits || !prof_text_ends(file, ":"))
		return prof_text_ends(file, digits ? "+" : "]") || prof_text_is(line, "??:?");
	file.len--;
	uint64_t number;
	if (prof_parse_uint((struct prof_text){ file.data + file.len + 1, digits }, &number) &&
	    number <= INT32_MAX)
		source->line = (int32_t)number;
	if (!prof_text_is(file, "??"))
		source->file = file;
	return true;
}

const char *prof_script_find_module(struct prof_text text)
{
	const char *path = find(text, " (/");
	return path ? path : find(text, " ([");
}

/* Takes "(MODULE)" off the text that follows the address. Both the symbol and the module may hold
 * parentheses, and further fields may follow a module. */
static struct prof_text cut_module(struct prof_text *text)
{
	const char *start = text->data, *close = start + text->len - 1;
	if (!prof_text_ends(*text, ")")) {
		const char *path = prof_script_find_module(*text);
		close = path ? find(prof_text_between(path, close + 1), ") ") : NULL;
		if (!close)
			return PROF_TEXT("");
	}
	size_t level = 0;
	for (const char *at = close; at > start; at--) {
		level += (*at == ')') - (*at == '(');
		if (level)
			continue;
		if (!prof_is_blank(at[-1]))
			break;
		text->len = (size_t)(at - start);
		return prof_text_between(at + 1, close);
	}
	return PROF_TEXT("");
}

/* Takes "+0xOFFSET" off the end. */
static bool cut_offset(struct prof_text *text, uint64_t *offset)
{
	struct prof_text rest = *text;
	while (rest.len && isxdigit((unsigned char)rest.data[rest.len - 1]))
		rest.len--;
	if (!prof_text_ends(rest, "+0x") ||
	    !prof_parse_hex(prof_text_between(rest.data + rest.len, text->data + text->len),
			    offset))
		return false;
	text->len = rest.len - strlen("+0x");
	return true;
}

/* The last arrow of "La;::f->Lb;::g", or NULL. PHP's "A->f" and C++'s operator are no such. */
static const char *last_java_arrow(struct prof_text symbol)
{
	for (size_t i = symbol.len; i > 3; i--) {
		const char *arrow = symbol.data + i - 3;
		if (arrow[0] != '-' || arrow[1] != '>')
			continue;
		struct prof_text caller = prof_text_between(symbol.data, arrow);
		struct prof_text callee = prof_text_between(arrow + 2, symbol.data + symbol.len);
		bool is_java = isalpha((unsigned char)arrow[2]) && find(callee, "::") &&
			       find(caller, "::");
		return is_java ? arrow : NULL;
	}
	return NULL;
}

static const struct prof_frame *intern(struct prof_frame frame, const struct prof_name *name,
				       unsigned wants, struct prof_script_stack *stack)
{
	frame.name = name;
	if (wants & PROF_WANT_SITES || frame.flags & PROF_FRAME_INLINED || !frame.module)
		return prof_frame_as_wanted(&frame, wants);
	uint64_t key = prof_map_pair(frame.module->id, name->id);
	const struct prof_frame *found = prof_map_get_pointer(&stack->functions, key);
	if (!found)
		prof_map_put(&stack->functions, key,
			     (uintptr_t)(found = prof_frame_of_function(&frame)));
	return found;
}

/* Pushes the inlined methods, and leaves their host in *symbol. */
static int push_java(struct prof_text *symbol, struct prof_frame site, unsigned wants,
		     struct prof_script_stack *stack, struct prof_error *err)
{
	site.flags |= PROF_FRAME_INLINED;
	for (const char *arrow; (arrow = last_java_arrow(*symbol));) {
		struct prof_text callee = prof_text_between(arrow + 2, symbol->data + symbol->len);
		if (prof_script_push(stack, intern(site, prof_name(callee), wants, stack), err) < 0)
			return -1;
		*symbol = prof_text_between(symbol->data, arrow);
	}
	return 0;
}

int prof_script_read_frames(struct prof_text text, unsigned wants, struct prof_script_stack *stack,
			    struct prof_error *err)
{
	struct prof_text symbol = prof_text_trim(prof_text_cut(&text, '\n'));
	struct prof_frame site = { 0 };
	struct prof_script_source source = { 0 };
	uint64_t offset;
	if (!prof_parse_hex(prof_first_word(&symbol), &site.address))
		return prof_fail(err, "a frame does not start with an address");
	if (text.len)
		prof_script_read_source(text, &source);
	symbol = prof_script_without_extras(symbol);
	struct prof_text module = cut_module(&symbol);
	symbol = prof_text_trim(symbol);
	cut_offset(&symbol, &offset);
	if (cut_offset(&module, &site.address)) /* -F +dsoff */
		site.flags = PROF_FRAME_OFFSET;

	bool inlined = source.inlined || prof_text_is(module, "inlined");
	if (inlined || prof_text_is(module, "[unknown]"))
		module.len = 0;
	if (wants & (PROF_WANT_SITES | PROF_WANT_HOMES) &&
	    !prof_text_equal(module, prof_name_text(stack->module)))
		stack->module = prof_name_or_null(module);
	site.module = stack->module;
	if (wants & PROF_WANT_SITES) {
		site.file = prof_name_or_null(source.file);
		site.line = source.line;
		/* Unless perf was told to show inlined frames, the line may be one of theirs. */
		site.flags |=
			(inlined ? PROF_FRAME_INLINED : 0) | (site.file ? PROF_FRAME_BORROWED : 0);
		stack->has_met_inlined |= inlined;
	}
	if (prof_text_ends(module, ".map") && push_java(&symbol, site, wants, stack, err) < 0)
		return -1;
	bool is_unknown = !symbol.len || prof_text_is(symbol, "[unknown]");
	const struct prof_name *name =
		is_unknown ? prof_name_unresolved(module) : prof_name(symbol);
	return prof_script_push(stack, intern(site, name, wants, stack), err);
}

static void find_hosts(const struct prof_frame **stack, size_t depth)
{
	for (size_t i = 0; i < depth; i++) {
		if (!(stack[i]->flags & PROF_FRAME_INLINED) || stack[i]->module)
			continue;
		/* perf also says "inlined" of a function whose name in the debugging information
		 * is not its symbol's. No frame at the same address then follows. */
		struct prof_frame frame = prof_frame_draft(stack[i]);
		if (i && stack[i - 1]->address == frame.address)
			frame.module = stack[i - 1]->module;
		else
			frame.flags &= ~(uint32_t)PROF_FRAME_INLINED;
		stack[i] = prof_frame(&frame);
	}
}

void prof_script_finish_stack(struct prof_script_stack *stack)
{
	const struct prof_frame **frames = stack->frames;
	for (size_t low = 0, high = stack->depth; low + 1 < high; low++, high--) {
		const struct prof_frame *frame = frames[low];
		frames[low] = frames[high - 1];
		frames[high - 1] = frame;
	}
	if (stack->has_met_inlined)
		find_hosts(frames, stack->depth);
}
