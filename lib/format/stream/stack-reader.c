/* Two things spare most frames the search for a separator and the hashing. A stack mostly starts
 * as the one before it did. And a function mostly calls what it called last time, so each frame
 * remembers the one that followed it, and a right guess costs only a comparison.
 *
 * Where only homes are wanted, a guess has holes for the digits of the line, address and column, so
 * that one fits most sites of a function. A guess with dittos fits only after a frame that agrees.
 */
#include "format/stream/stack-reader.h"

#include "base/scan.h"
#include "record/escape.h"
#include "record/site.h"

/* Beyond so many frames the guesses cost more memory and cache than they save. */
#define MOST_GUESSES ((uint32_t)1 << 17)
#define RECENT_FRAMES PROF_BUFFER_SIZE(8192)
#define HOLE '\0'

struct prof_stack_guess {
	const struct prof_frame *frame;
	const char *name, *site;
	uint16_t name_len, site_len;
	uint32_t frame_id : 29, has_holes : 1, dittos : 2;
};

struct prof_entry_starts {
	uint32_t name, site;
};

/* What is left of a column; NULL if the line has none. */
struct cursor {
	const char *at, *end;
};

/* As prof_padded_equal, without a call or a branch for the length of a usual path. */
static inline bool goes_on_with(struct cursor column, const char *text, uint32_t len)
{
	if (column.end - column.at < (ptrdiff_t)len)
		return false;
	if (len <= PROF_VECTOR_SIZE)
		return (uint32_t)__builtin_ctz(~prof_vector_bits(prof_vector_at(column.at) ==
								 prof_vector_at(text))) >= len;
	if (len > 4 * PROF_VECTOR_SIZE)
		return memcmp(column.at, text, len) == 0;
	prof_vector same = prof_vector_at(column.at) == prof_vector_at(text);
#pragma GCC unroll 3
	for (uint32_t i = 1; i < 4; i++) {
		uint32_t at = PROF_MIN(i * PROF_VECTOR_SIZE, len - PROF_VECTOR_SIZE);
		same &= prof_vector_at(column.at + at) == prof_vector_at(text + at);
	}
	return prof_vector_bits(same) == UINT16_MAX;
}

/* The end of the next entry if that is this text, or else NULL. */
static inline const char *past_entry(struct cursor column, const char *text, uint32_t len)
{
	if (!goes_on_with(column, text, len))
		return NULL;
	column.at += len;
	return column.at == column.end || *column.at == ';' ? column.at : NULL;
}

/* The same for a site with holes. Its length is known, so the next entry need not wait for this. */
static inline const char *past_site(struct cursor column, const char *site, uint32_t len)
{
	if (column.end - column.at < (ptrdiff_t)len)
		return NULL;
	for (uint32_t at = 0; at < len; at += 2 * PROF_VECTOR_SIZE) {
		uint64_t fit = 0;
#pragma GCC unroll 2
		for (uint32_t i = 0; i < 2 * PROF_VECTOR_SIZE; i += PROF_VECTOR_SIZE) {
			prof_vector seen = prof_vector_at(column.at + at + i),
				    ours = prof_vector_at(site + at + i);
			fit |= (uint64_t)prof_vector_bits(
				       (seen == ours) |
				       ((ours == HOLE) & (seen > ',') & (seen != ';')))
			       << i;
		}
		if (fit != UINT32_MAX && at + (uint32_t)__builtin_ctzll(~fit) < len)
			return NULL;
	}
	column.at += len;
	return column.at == column.end || *column.at == ';' ? column.at : NULL;
}

static inline struct prof_text next_entry(struct cursor column)
{
	const char *end = prof_padded_find(column.at, column.end, ';');
	return prof_text_between(column.at, end);
}

static const struct prof_name *read_name(struct prof_stack_reader *reader, struct prof_text text)
{
	if (prof_padded_find(text.data, text.data + text.len, '\\') < text.data + text.len)
		text = prof_unescape(text, &reader->scratch);
	return prof_name(text.len ? text : PROF_TEXT("(anonymous)"));
}

static const struct prof_frame *read_site(struct prof_stack_reader *reader,
					  const struct prof_name *name, struct prof_text site,
					  struct prof_error *err)
{
	if (!site.len)
		return &name->bare;
	uint64_t key = prof_hash(site.data, site.len) + name->id;
	const struct prof_frame *frame = prof_map_get_pointer(&reader->by_site, key);
	if (frame && frame->name == name && prof_text_equal(prof_site_text(frame), site))
		return frame;
	frame = prof_site_parse(name, site, NULL, &reader->scratch, err);
	if (reader->by_site.count == MOST_GUESSES)
		prof_map_free(&reader->by_site);
	if (frame)
		prof_map_put(&reader->by_site, key, (uintptr_t)frame);
	return frame;
}

/* The site with its second, fourth and seventh fields as holes, or else left empty. */
static void blank_numbers(struct prof_buf *to, struct prof_text site, bool as_holes)
{
	char *at = (to->len = 0, prof_buf_reserve(to, site.len + 1));
	for (unsigned field = 1; at && site.data; field++) {
		struct prof_text text = prof_text_cut(&site, ',');
		if (field != 2 && field != 4 && field != 7)
			at = mempcpy(at, text.data, text.len);
		else if (as_holes)
			at = (char *)memset(at, HOLE, text.len) + text.len;
		to->len = (size_t)(at - to->data);
		*at++ = ',';
	}
}

/* A guess compares with our own spelling, so another spelling cannot be one. */
static struct prof_stack_guess guess_of(const struct prof_frame *frame, struct prof_text name,
					struct prof_text site, bool is_our_site)
{
	bool is_usable = is_our_site && frame->name->escaped.len == name.len &&
			 PROF_MAX(name.len, site.len) <= UINT16_MAX;
	return (struct prof_stack_guess){
		.frame = frame,
		.name = is_usable ? frame->name->escaped.data : NULL,
		.site = site.len ? site.data : frame->name->escaped.data,
		.name_len = (uint16_t)name.len,
		.site_len = (uint16_t)site.len,
		.frame_id = frame->id % MOST_GUESSES,
	};
}

static inline bool can_follow(const struct prof_frame *frame, unsigned dittos,
			      const struct prof_frame *before)
{
	return !dittos || (before && !(dittos & ~prof_site_agreement(frame, before)));
}

static int look_up_pattern(struct prof_stack_reader *reader, struct prof_text name_text,
			   struct prof_text site, const struct prof_frame *before,
			   struct prof_stack_guess *found, struct prof_error *err)
{
	const struct prof_name *name = read_name(reader, name_text);
	bool has_holes = reader->wants_only_homes;
	unsigned dittos = prof_site_dittos(site);
	if (has_holes)
		blank_numbers(&reader->blanked, site, true);
	struct prof_text text = has_holes ? prof_buf_text(&reader->blanked) : site;
	uint32_t pattern = prof_set_add(&reader->patterns, text.data, text.len);
	if (pattern == PROF_SET_NONE)
		return prof_fail_memory(err);
	uint64_t key = prof_map_pair(pattern, name->id);
	const struct prof_frame *frame = prof_map_get_pointer(&reader->by_pattern, key);
	if (!frame || !can_follow(frame, dittos, before)) {
		if (has_holes)
			blank_numbers(&reader->blanked, site, false);
		text = has_holes ? prof_buf_text(&reader->blanked) : site;
		if (!(frame = prof_site_parse(name, text, before, &reader->scratch, err)))
			return -1;
		prof_map_put(&reader->by_pattern, key, (uintptr_t)frame);
	}
	*found = guess_of(frame, name_text, reader->patterns.keys[pattern],
			  !memchr(site.data, HOLE, site.len));
	found->has_holes = has_holes;
	found->dittos = dittos;
	return 0;
}

static int look_up_frame(struct prof_stack_reader *reader, struct prof_text name_text,
			 struct prof_text site, struct prof_stack_guess *found,
			 struct prof_error *err)
{
	const struct prof_name *name = read_name(reader, name_text);
	const struct prof_frame *frame = read_site(reader, name, site, err);
	if (!frame)
		return -1;
	struct prof_text our_site = site.len ? prof_site_text(frame) : site;
	*found = guess_of(frame, name_text, our_site, our_site.len == site.len);
	return 0;
}

/* If the guess is right, moves the cursors to the ends of their entries. */
__attribute__((always_inline)) static inline bool is_right(const struct prof_stack_guess *guess,
							   const struct prof_frame *before,
							   struct cursor *stack,
							   struct cursor *sites)
{
	const char *name_end =
		guess->name ? past_entry(*stack, guess->name, guess->name_len) : NULL;
	if (!name_end || (sites->at ? 0 : guess->site_len))
		return false;
	const char *site_end = !sites->at ? NULL
			       : guess->has_holes
				       ? past_site(*sites, guess->site, guess->site_len)
				       : past_entry(*sites, guess->site, guess->site_len);
	if (sites->at && (!site_end || !can_follow(guess->frame, guess->dittos, before)))
		return false;
	stack->at = name_end;
	sites->at = site_end;
	return true;
}

/* Reads the next entries without a guess, and moves the cursors likewise. NULL on failure. */
static inline const struct prof_stack_guess *read_frame(struct prof_stack_reader *reader,
							const struct prof_frame *before,
							struct cursor *stack, struct cursor *sites,
							struct prof_error *err)
{
	struct prof_text name = next_entry(*stack);
	struct prof_text site = sites->at ? next_entry(*sites) : (struct prof_text){ name.data, 0 };
	uint64_t print =
		prof_padded_fingerprint(name) +
		8191 * (reader->wants_only_homes ? site.len : prof_padded_fingerprint(site));
	struct prof_stack_guess *recent = &reader->recent[prof_hash_int(print) % RECENT_FRAMES];
	if (is_right(recent, before, stack, sites))
		return recent;
	stack->at += name.len;
	sites->at = sites->at ? sites->at + site.len : NULL;
	int result = site.len && (reader->wants_only_homes || prof_site_dittos(site))
			     ? look_up_pattern(reader, name, site, before, recent, err)
			     : look_up_frame(reader, name, site, recent, err);
	return result < 0 ? NULL : recent;
}

/* How many frames the columns share with the latest ones, not counting the last of those. */
static inline uint32_t count_shared(const struct prof_stack_reader *reader, struct prof_text stack,
				    struct prof_text sites)
{
	if (reader->last_depth < 2 || !reader->is_in_block || !sites.len != !reader->last_sites.len)
		return 0;
	size_t in_stack = prof_padded_shared(stack, reader->last_stack);
	size_t in_sites = prof_padded_shared(sites, reader->last_sites);
	uint32_t low = 0;
	for (uint32_t count = reader->last_depth; count > 1; count -= count / 2) {
		struct prof_entry_starts start = reader->starts[low + count / 2];
		low += ((start.name <= in_stack) & (start.site <= in_sites)) * (count / 2);
	}
	return low;
}

PROF_OUT_OF_LINE static int deepen(struct prof_stack_reader *reader, uint32_t depth,
				   struct prof_error *err)
{
	if (depth == PROF_MAX_DEPTH)
		return prof_fail(err, "the stack is deeper than the limit of %d", PROF_MAX_DEPTH);
	size_t need = PROF_MIN(2 * (size_t)depth + 64, PROF_MAX_DEPTH);
	if (!PROF_GROW(reader->frames, reader->frame_capacity, need) ||
	    !PROF_GROW(reader->starts, reader->start_capacity, need))
		return prof_fail_memory(err);
	reader->frame_capacity = need;
	return 0;
}

/* 1 if the sites do not pair with the frames. */
static inline int read_frames(struct prof_stack_reader *reader, struct prof_text stack,
			      struct prof_text sites, struct prof_error *err)
{
	uint32_t depth = count_shared(reader, stack, sites);
	struct prof_entry_starts start =
		depth ? reader->starts[depth] : (struct prof_entry_starts){ 0, 0 };
	const struct prof_frame *before = depth ? reader->frames[depth - 1] : NULL;
	uint32_t slot = depth ? before->id % MOST_GUESSES : 0;
	reader->last_depth = 0;
	for (; start.name <= stack.len; depth++) {
		if (start.site > sites.len)
			return 1;
		if (depth == reader->frame_capacity && deepen(reader, depth, err) < 0)
			return -1;
		if (!PROF_GROW(reader->guesses, reader->guess_capacity, slot + 1))
			return prof_fail_memory(err);
		struct cursor name = { stack.data + start.name, stack.data + stack.len },
			      site = { NULL, NULL };
		if (sites.len)
			site = (struct cursor){ sites.data + start.site, sites.data + sites.len };
		struct prof_stack_guess *guess = &reader->guesses[slot];
		/* First frames vary too much to guess: they are the names of spans too. But a
		 * call graph has many lines for each function. */
		if ((!depth && !(sites.len && reader->wants_only_homes)) ||
		    !is_right(guess, before, &name, &site)) {
			const struct prof_stack_guess *found =
				read_frame(reader, before, &name, &site, err);
			if (!found)
				return -1;
			if (found->dittos && !depth)
				return 1;
			*guess = *found;
		}
		reader->frames[depth] = before = guess->frame;
		reader->starts[depth] = start;
		start.name = (uint32_t)(name.at - stack.data) + 1;
		start.site = sites.len ? (uint32_t)(site.at - sites.data) + 1 : 0;
		slot = guess->frame_id;
	}
	if (sites.len && start.site <= sites.len)
		return 1;
	reader->last_depth = depth;
	reader->last_stack = stack;
	reader->last_sites = sites;
	return 0;
}

int prof_stack_read(struct prof_stack_reader *reader, struct prof_text stack,
		    struct prof_text sites, struct prof_record *rec, struct prof_error *err)
{
	if (!reader->recent &&
	    !(reader->recent = prof_alloc(RECENT_FRAMES, sizeof *reader->recent)))
		return prof_fail_memory(err);
	int unpaired = stack.len ? read_frames(reader, stack, sites, err) : sites.len > 0;
	reader->ignored_sites += unpaired > 0;
	sites.len = 0;
	if (unpaired < 0 || (unpaired && stack.len && read_frames(reader, stack, sites, err) < 0))
		return -1;
	rec->stack = reader->frames;
	rec->depth = stack.len ? reader->last_depth : 0;
	return 0;
}

void prof_stack_reader_free(struct prof_stack_reader *reader)
{
	free(reader->frames);
	free(reader->starts);
	free(reader->guesses);
	free(reader->recent);
	prof_map_free(&reader->by_site);
	prof_buf_free(&reader->scratch);
	prof_buf_free(&reader->blanked);
	prof_set_free(&reader->patterns);
	prof_map_free(&reader->by_pattern);
}
