#include "function/table.h"

#include "function/label.h"
#include "function/match.h"

/* Among more homes than this, each is taken for a function, so that the work stays linear. */
#define MOST_COMPARED 64

/* A distinct home. Links and inputs count from 1. */
struct prof_variant {
	struct prof_home home;
	const struct prof_name *function; /* in the input where it was last seen */
	uint32_t input, next;
};

struct prof_family {
	/* Of a name: its variants in the latest input that has it. */
	uint32_t input, first, count;
	uint32_t function_count;
	bool had_functions, is_in_doubt;
	bool has_close_twins; /* two in one file, which a moved line could confuse */

	/* Of a function. */
	uint32_t variant; /* the most telling, of the latest input that has it */
	uint32_t taken_in;
};

static void list_add(struct prof_name_list *list, const struct prof_name *name)
{
	if (PROF_GROW(list->names, list->capacity, list->count + 1))
		list->names[list->count++] = name;
}

/* Valid until one is made for another name. */
static struct prof_family *family_of(const struct prof_functions *functions,
				     const struct prof_name *name)
{
	return &functions->families[name->id];
}

static const struct prof_name *nth_function(const struct prof_name *name, uint32_t number)
{
	return number ? prof_name_twin(name, number) : name;
}

static void take(struct prof_functions *functions, struct prof_variant *variant,
		 const struct prof_name *function)
{
	variant->function = function;
	family_of(functions, function)->variant = (uint32_t)(variant - functions->variants) + 1;
	family_of(functions, function)->taken_in = functions->input + 1;
}

static void take_new(struct prof_functions *functions, struct prof_variant *variant)
{
	const struct prof_name *name = variant->home.name;
	uint32_t number = family_of(functions, name)->function_count;
	const struct prof_name *function = nth_function(name, number);
	if (!PROF_GROW(functions->families, functions->family_capacity, (size_t)function->id + 1)) {
		variant->function = name;
		return;
	}
	family_of(functions, name)->function_count++;
	if (number == 1)
		list_add(&functions->shared, name);
	take(functions, variant, function);
}

/* For a variant that is new to this input. */
static void place(struct prof_functions *functions, struct prof_variant *variant)
{
	struct prof_family *family = family_of(functions, variant->home.name);
	if (family->input != functions->input + 1) {
		family->input = functions->input + 1;
		family->first = family->count = 0;
		family->had_functions = family->function_count > 0;
	}
	bool is_clear = true;
	family->has_close_twins |= family->count >= MOST_COMPARED;
	for (uint32_t link = family->count < MOST_COMPARED ? family->first : 0; link;) {
		struct prof_variant *other = &functions->variants[link - 1];
		prof_home_find_parameters(&other->home);
		prof_home_find_parameters(&variant->home);
		bool differ = prof_homes_differ(&variant->home, &other->home);
		is_clear &= differ;
		family->has_close_twins |=
			differ && other->home.file == variant->home.file && other->home.start_line;
		link = other->next;
	}
	variant->input = family->input;
	variant->next = family->first;
	family->first = (uint32_t)(variant - functions->variants) + 1;
	family->count++;

	const struct prof_name *before = variant->function;
	variant->function = NULL;
	if (is_clear && !family->had_functions) {
		take_new(functions, variant);
	} else if (is_clear && before && !family->has_close_twins &&
		   family_of(functions, before)->taken_in != family->input) {
		take(functions, variant, before);
	} else if (!family->is_in_doubt) {
		family->is_in_doubt = true;
		list_add(&functions->in_doubt, variant->home.name);
	}
}

/* From 1; 0 if memory ran out. */
static uint32_t number_home(struct prof_functions *functions, const struct prof_home *home)
{
	uint32_t count = functions->keys.count;
	if (!PROF_GROW(functions->variants, functions->variant_capacity, (size_t)count + 1) ||
	    !PROF_GROW(functions->families, functions->family_capacity, (size_t)home->name->id + 1))
		return 0;
	uint32_t number = prof_set_add(&functions->keys, home, PROF_HOME_KEY_SIZE);
	if (number == count)
		functions->variants[number].home = *home;
	return number + 1;
}

static bool has_variants(const struct prof_functions *functions, const struct prof_name *name)
{
	return name->id < functions->family_capacity && family_of(functions, name)->input;
}

/* From 1; 0 if memory ran out. Names that follow each other often share a site. */
static uint32_t keep_site(struct prof_functions *functions, const struct prof_site_home *site)
{
	size_t count = functions->site_count;
	if (count && prof_site_homes_equal(site, &functions->sites[count - 1]))
		return (uint32_t)count;
	if (!PROF_GROW(functions->sites, functions->site_capacity, count + 1))
		return 0;
	functions->sites[count] = *site;
	return (uint32_t)++functions->site_count;
}

/* Of a name's only home so far, which was last seen in that input. */
static void make_variant(struct prof_functions *functions, const struct prof_home *home,
			 uint32_t input)
{
	uint32_t number = number_home(functions, home);
	if (!number)
		return;
	(input == functions->input + 1 ? place : take_new)(functions,
							   &functions->variants[number - 1]);
	family_of(functions, home->name)->taken_in = input;
}

/* False if the name has a second home. The first has then become a variant. */
static bool keep_sole_home(struct prof_functions *functions, const struct prof_name *name,
			   const struct prof_site_home *site)
{
	if (!PROF_GROW(functions->sole_homes, functions->sole_capacity, (size_t)name->id + 1))
		return true;
	struct prof_sole_home *sole = &functions->sole_homes[name->id];
	if (!sole->site && has_variants(functions, name))
		return false;
	if (!sole->site && !(sole->site = keep_site(functions, site)))
		return true;
	const struct prof_site_home *first_site = &functions->sites[sole->site - 1];
	if (!prof_site_homes_equal(site, first_site)) {
		struct prof_home first = prof_home_of(name, first_site),
				 home = prof_home_of(name, site);
		if (memcmp(&first, &home, PROF_HOME_KEY_SIZE) != 0) {
			make_variant(functions, &first, sole->input);
			sole->site = 0;
			return false;
		}
	}
	sole->input = functions->input + 1;
	return true;
}

const struct prof_name *prof_functions_find(struct prof_functions *functions,
					    const struct prof_name *name,
					    const struct prof_site_home *site)
{
	if (keep_sole_home(functions, name, site))
		return name;
	struct prof_home home = prof_home_of(name, site);
	uint32_t number = number_home(functions, &home);
	if (!number)
		return name;
	struct prof_variant *variant = &functions->variants[number - 1];
	if (variant->input != functions->input + 1)
		place(functions, variant);
	return variant->function;
}

static int knowledge_of(const struct prof_home *home)
{
	struct prof_text file = prof_name_text(home->file);
	return 16 * !!home->file + 8 * !!home->start_line + 4 * !!home->serial +
	       2 * (home->parameters || prof_text_base_name(file).len < file.len) +
	       !!home->known_module;
}

struct member {
	struct prof_variant *variant;
	struct prof_variant *head; /* the most telling of those that are one function */
};

static int most_telling_first(const void *left, const void *right)
{
	const struct prof_home *a = &((const struct member *)left)->variant->home;
	const struct prof_home *b = &((const struct member *)right)->variant->home;
	int order = knowledge_of(b) - knowledge_of(a);
	if (!order)
		order = prof_text_compare(prof_home_path(a), prof_home_path(b));
	return order ? order : prof_homes_compare_starts(a, b);
}

/* A variant joins a function if there is just one that it may be. */
static void gather(struct member *members, size_t count)
{
	qsort(members, count, sizeof *members, most_telling_first);
	for (size_t i = 0; i < count; i++) {
		struct prof_variant *variant = members[i].variant, *head = NULL;
		unsigned fitting = 0;
		for (size_t j = 0; j < i && count <= MOST_COMPARED; j++) {
			if (members[j].head == members[j].variant &&
			    !prof_homes_differ(&members[j].head->home, &variant->home)) {
				head = members[j].head;
				fitting++;
			}
		}
		members[i].head =
			fitting == 1 && !(head->function && variant->function) ? head : variant;
		if (variant->function)
			members[i].head->function = variant->function;
	}
}

static void match_with_earlier(struct prof_functions *functions, const struct prof_name *name,
			       const struct member *members)
{
	const struct prof_family *family = family_of(functions, name);
	size_t room = (size_t)family->function_count + family->count, count = 0, heads = 0;
	struct prof_candidate *candidates = prof_alloc(room, sizeof *candidates);
	const struct prof_name **earlier = prof_alloc(family->function_count, sizeof *earlier);
	for (uint32_t i = 0; candidates && earlier && i < family->function_count; i++) {
		const struct prof_family *its =
			family_of(functions, earlier[i] = nth_function(name, i));
		if (its->variant && its->taken_in != family->input)
			candidates[count++] = (struct prof_candidate){
				&functions->variants[its->variant - 1].home, &earlier[i], false
			};
	}
	for (uint32_t i = 0; count && i < family->count; i++) {
		struct prof_variant *variant = members[i].variant;
		heads += variant == members[i].head;
		if (variant == members[i].head && !variant->function)
			candidates[count++] =
				(struct prof_candidate){ &variant->home, &variant->function, true };
	}
	bool are_all = family->function_count + heads == count;
	for (size_t i = 0; !(are_all && count == 2) && i < count; i++)
		prof_home_find_parameters((struct prof_home *)candidates[i].home);
	prof_match_candidates(candidates, count, are_all);
	free(candidates);
	free(earlier);
}

static void settle_name(struct prof_functions *functions, const struct prof_name *name)
{
	struct prof_family *family = family_of(functions, name);
	uint32_t count = family->count;
	struct member *members = prof_alloc(count, sizeof *members);
	family->is_in_doubt = false;
	if (!members)
		return;
	for (uint32_t i = 0, link = family->first; link; link = members[i++].variant->next)
		members[i].variant = &functions->variants[link - 1];
	gather(members, count);
	if (family->had_functions)
		match_with_earlier(functions, name, members);
	for (const struct member *each = members; each < members + count; each++) {
		if (each->head != each->variant)
			each->variant->function = each->head->function;
		else if (each->head->function)
			take(functions, each->head, each->head->function);
		else
			take_new(functions, each->head);
	}
	free(members);
}

void prof_functions_settle(struct prof_functions *functions)
{
	for (size_t i = 0; i < functions->in_doubt.count; i++)
		settle_name(functions, functions->in_doubt.names[i]);
	functions->in_doubt.count = 0;
}

void prof_functions_begin_input(struct prof_functions *functions)
{
	functions->input++;
}

static const struct prof_home *home_of(const struct prof_functions *functions,
				       const struct prof_name *function)
{
	uint32_t variant = function->id < functions->family_capacity
				   ? family_of(functions, function)->variant
				   : 0;
	return variant ? &functions->variants[variant - 1].home : NULL;
}

void prof_functions_label(struct prof_functions *functions)
{
	for (size_t i = 0; i < functions->shared.count; i++) {
		const struct prof_name *name = functions->shared.names[i];
		uint32_t count = family_of(functions, name)->function_count;
		struct prof_namesake *namesakes = prof_alloc(count, sizeof *namesakes);
		for (uint32_t n = 0; namesakes && n < count; n++)
			namesakes[n] =
				(struct prof_namesake){ nth_function(name, n),
							home_of(functions, nth_function(name, n)) };
		if (prof_memory_check(&(struct prof_error){ 0 }) == 0 && namesakes)
			prof_label_namesakes(namesakes, count);
		free(namesakes);
	}
}

const struct prof_frame *prof_functions_spell(const struct prof_functions *functions,
					      const struct prof_frame *frame)
{
	const struct prof_home *home = home_of(functions, frame->name);
	if (!home)
		return frame;
	struct prof_site_home site = prof_site_home_of(frame);
	struct prof_home own = prof_home_of(frame->name, &site);
	bool has_moved = prof_homes_differ(home, &own);
	if (!has_moved && frame->name == home->name)
		return frame;
	struct prof_frame spelled = prof_frame_draft(frame);
	spelled.name = home->name;
	if (has_moved) {
		const struct prof_name *place = home->file ? home->file : home->module;
		spelled.home = place == frame->file ? NULL : place;
		spelled.serial = home->start_line ? home->start_line : home->serial;
		spelled.flags &= ~(uint32_t)PROF_FRAME_MOVED;
		spelled.flags |=
			home->start_line || frame->start_line || !home->file ? PROF_FRAME_MOVED : 0;
	}
	return prof_frame(&spelled);
}

void prof_functions_free(struct prof_functions *functions)
{
	for (size_t i = 0; i < functions->shared.count; i++)
		prof_name_set_label(functions->shared.names[i], NULL);
	prof_set_free(&functions->keys);
	free(functions->variants);
	free(functions->families);
	free(functions->in_doubt.names);
	free(functions->shared.names);
	free(functions->sole_homes);
	free(functions->sites);
	*functions = (struct prof_functions){ 0 };
}
