#include "format/index/node.h"

#include <endian.h>

#include "base/pack.h"
#include "base/set.h"
#include "base/wire.h"
#include "format/index/node.pb-c.h"

#define VERSION 1
#define SKIPPABLE_MAGIC (ZSTD_MAGIC_SKIPPABLE_START + 11)
#define MOST_NODE_BYTES ((size_t)1 << 30)
#define RANGE_FIELDS 3
#define STRIP_FIELDS 5
#define PARTS_FIELD 2
#define TEXTS_FIELD 3

/* All numbers are little-endian. */
struct skippable {
	uint32_t magic, size;
};

struct trailer {
	struct skippable header;
	char name[8];
	uint32_t version, root_size;
	uint64_t root_offset;
};

static struct skippable skippable_of(size_t whole_size)
{
	return (struct skippable){ htole32(SKIPPABLE_MAGIC),
				   htole32((uint32_t)(whole_size - sizeof(struct skippable))) };
}

int prof_index_pack(ZSTD_CCtx **context, struct prof_text content, struct prof_buf *to,
		    struct prof_error *err)
{
	size_t most = ZSTD_compressBound(content.len);
	char *room = prof_buf_reserve(to, most);
	if (!room || (!*context && !(*context = prof_zstd_context_new())))
		return prof_fail_memory(err);
	size_t len = ZSTD_compress2(*context, room, most, content.data, content.len);
	if (ZSTD_isError(len))
		return prof_fail(err, "cannot compress: %s", ZSTD_getErrorName(len));
	to->len += len;
	return 0;
}

bool prof_index_unpack(ZSTD_DCtx **context, struct prof_text frame, size_t most,
		       struct prof_buf *to)
{
	unsigned long long len = ZSTD_getFrameContentSize(frame.data, frame.len);
	to->len = 0;
	if (len > most || !prof_buf_reserve(to, len) ||
	    (!*context && !(*context = prof_memory_obtained(ZSTD_createDCtx(), 1))) ||
	    ZSTD_decompressDCtx(*context, to->data, len, frame.data, frame.len) != len)
		return false;
	to->len = len;
	memset(to->data + len, 0, PROF_PADDING);
	return true;
}

/* Texts are numbered from 1, and 0 is none. */
static uint32_t number_of(struct prof_set *texts, const struct prof_text *text)
{
	return text ? prof_set_add(texts, text->data, text->len) + 1 : 0;
}

static void write_part(const struct prof_index_part *part, struct prof_set *texts,
		       struct prof_buf *to)
{
	const struct prof_picture *picture = &part->picture;
	Prof__Index__Part message = PROF__INDEX__PART__INIT;
	message.offset = part->offset;
	message.size = part->size;
	message.lines = part->lines;
	message.has_digest = part->digest.data != NULL;
	message.digest = (ProtobufCBinaryData){ part->digest.len, (uint8_t *)part->digest.data };
	message.n_ranges = RANGE_FIELDS * part->range_count;
	message.n_strips = STRIP_FIELDS * picture->count;
	message.cells = picture->cells;
	int64_t *next = message.ranges =
		prof_alloc(message.n_ranges + message.n_strips + 1, sizeof *next);
	if (!next)
		return;
	for (size_t i = 0; i < part->range_count; i++) {
		const struct prof_index_range *range = &part->ranges[i];
		*next++ = number_of(texts, range->thread ? &range->thread->column : NULL);
		*next++ = range->first;
		*next++ = range->last;
	}
	message.strips = next;
	for (size_t i = 0; i < picture->count; i++) {
		const struct prof_strip *strip = &picture->strips[i];
		*next++ = number_of(texts, strip->thread ? &strip->thread->column : NULL);
		*next++ = number_of(texts, strip->metric ? &strip->metric->column : NULL);
		*next++ = strip->start;
		*next++ = strip->end;
		*next++ = strip->count;
		message.n_cells += strip->count;
	}
	prof_wire_put_message(to, PARTS_FIELD, &message.base);
	free(message.ranges);
}

static void write_message(const struct prof_index_node *node, struct prof_buf *to)
{
	const struct prof_call_tree *calls = &node->stacks.calls;
	Prof__Index__Node message = PROF__INDEX__NODE__INIT;
	message.has_level = message.has_mixes_clocks = message.has_mixes_threads = true;
	message.level = node->level;
	message.mixes_clocks = node->mixes_clocks;
	message.mixes_threads = node->mixes_threads;
	struct prof_set texts = { 0 };
	message.stacks = prof_alloc(2 * calls->count + 1, sizeof *message.stacks);
	for (size_t i = 1; message.stacks && i < calls->count; i++) {
		message.stacks[message.n_stacks++] = (uint32_t)i - calls->nodes[i].parent;
		message.stacks[message.n_stacks++] =
			number_of(&texts, &node->stacks.by_id[calls->nodes[i].frame]->name->text);
	}
	prof_wire_put_fields(to, &message.base);
	for (size_t i = 0; i < node->count; i++)
		write_part(&node->parts[i], &texts, to);
	for (uint32_t i = 0; i < texts.count; i++)
		prof_wire_put_bytes(to, TEXTS_FIELD, texts.keys[i]);
	prof_set_free(&texts);
	free(message.stacks);
}

int prof_index_node_write(const struct prof_index_node *node, ZSTD_CCtx **context,
			  struct prof_buf *to, struct prof_error *err)
{
	struct prof_buf message = { 0 };
	size_t start = to->len;
	write_message(node, &message);
	prof_buf_put(to, &(struct skippable){ 0 }, sizeof(struct skippable));
	int result = prof_memory_check(err) < 0
			     ? -1
			     : prof_index_pack(context, prof_buf_text(&message), to, err);
	struct skippable header = skippable_of(to->len - start);
	if (result == 0)
		memcpy(to->data + start, &header, sizeof header);
	prof_buf_free(&message);
	return result;
}

struct reading {
	struct prof_index_node *node;
	const Prof__Index__Node *message;
	uint32_t *stacks; /* ours, by the file's; NULL without pictures */
	bool is_damaged;
};

/* NULL data for none. */
static struct prof_text text_of(struct reading *r, int64_t number)
{
	r->is_damaged |= (uint64_t)number > r->message->n_texts;
	return number && !r->is_damaged ? prof_wire_text(r->message->texts[number - 1])
					: (struct prof_text){ 0 };
}

static const struct prof_thread *thread_of(struct reading *r, int64_t number)
{
	struct prof_text column = text_of(r, number);
	return column.data ? prof_thread_parse(column) : NULL;
}

static bool read_stacks(struct reading *r)
{
	size_t count = r->message->n_stacks / 2;
	if (!(r->stacks = prof_alloc(count + 1, sizeof *r->stacks)))
		return false;
	for (size_t i = 1; i <= count; i++) {
		const uint32_t *pair = &r->message->stacks[2 * (i - 1)];
		struct prof_text name = text_of(r, pair[1]);
		if (!pair[0] || pair[0] > i || !name.data)
			return false;
		r->stacks[i] = prof_stack_tree_push(&r->node->stacks, r->stacks[i - pair[0]],
						    prof_frame_named(name));
		if (r->stacks[i] == PROF_NO_CALL_NODE)
			return false;
	}
	return true;
}

static bool read_picture(struct reading *r, const Prof__Index__Part *from,
			 struct prof_picture *picture)
{
	size_t cell_count = 0;
	picture->stacks = &r->node->stacks;
	for (size_t i = 0; i < from->n_strips / STRIP_FIELDS; i++) {
		const int64_t *row = &from->strips[STRIP_FIELDS * i];
		struct prof_text metric = text_of(r, row[1]);
		const struct prof_strip strip = { thread_of(r, row[0]),
						  metric.data ? prof_metric_parse(metric) : NULL,
						  row[2],
						  row[3],
						  (uint32_t)row[4],
						  .cells = NULL };
		if (strip.start >= strip.end || !strip.count ||
		    (cell_count += strip.count) > from->n_cells ||
		    !prof_picture_cover(picture, &strip))
			return false;
	}
	if (prof_picture_prime(picture, &(struct prof_error){ 0 }) < 0)
		return false;
	for (size_t i = 0; i < cell_count; i++) {
		uint32_t cell = from->cells[i];
		if (cell == PROF_FAINT || cell / 2 > r->message->n_stacks / 2)
			return false;
		picture->cells[i] = 2 * r->stacks[cell / 2] + (cell & PROF_FAINT);
	}
	return true;
}

static bool read_part(struct reading *r, const Prof__Index__Part *from)
{
	struct prof_index_part *part = &r->node->parts[r->node->count++];
	*part = (struct prof_index_part){ .offset = from->offset,
					  .size = from->size,
					  .lines = from->lines };
	if (from->has_digest)
		part->digest = prof_arena_copy(&r->node->digests, prof_wire_text(from->digest));
	for (size_t i = 0; i + RANGE_FIELDS <= from->n_ranges; i += RANGE_FIELDS) {
		if (!PROF_GROW(part->ranges, part->range_capacity, part->range_count + 1))
			return false;
		part->ranges[part->range_count++] =
			(struct prof_index_range){ thread_of(r, from->ranges[i]),
						   from->ranges[i + 1], from->ranges[i + 2] };
	}
	return !r->stacks || read_picture(r, from, &part->picture);
}

bool prof_index_node_read(struct prof_index_node *node, ZSTD_DCtx **context, struct prof_text frame,
			  bool with_pictures)
{
	struct prof_buf bytes = { 0 };
	struct prof_error ignored;
	Prof__Index__Node *message = NULL;
	if (frame.len > sizeof(struct skippable) &&
	    prof_index_unpack(context,
			      prof_text_between(frame.data + sizeof(struct skippable),
						frame.data + frame.len),
			      MOST_NODE_BYTES, &bytes))
		message = prof_wire_unpack(&prof__index__node__descriptor, prof_buf_text(&bytes),
					   bytes.data, &ignored);
	prof_buf_free(&bytes);
	if (!message)
		return false;
	struct reading r = { node, message, NULL, false };
	node->level = message->level;
	node->mixes_clocks = message->mixes_clocks;
	node->mixes_threads = message->mixes_threads;
	bool is_sound = message->level < PROF_INDEX_LEVELS && message->n_parts &&
			message->n_parts <= PROF_INDEX_FAN_OUT &&
			(!with_pictures || read_stacks(&r));
	for (size_t i = 0; is_sound && i < message->n_parts; i++)
		is_sound = read_part(&r, message->parts[i]);
	free(r.stacks);
	prof_wire_free(message);
	return is_sound && !r.is_damaged;
}

void prof_index_node_free(struct prof_index_node *node)
{
	for (size_t i = 0; i < node->count; i++) {
		free(node->parts[i].ranges);
		prof_picture_free(&node->parts[i].picture);
	}
	prof_stack_tree_free(&node->stacks);
	prof_arena_free(&node->digests);
	*node = (struct prof_index_node){ .level = node->level };
}

static struct trailer trailer_of(const struct prof_index_part *root)
{
	_Static_assert(sizeof(struct trailer) == PROF_INDEX_TRAILER_SIZE, "it has no padding");
	return (struct trailer){ skippable_of(sizeof(struct trailer)),
				 { 'p', 'r', 'o', 'f', 'i', 'n', 'd', 'x' },
				 htole32(VERSION),
				 htole32((uint32_t)root->size),
				 htole64(root->offset) };
}

void prof_index_trailer_write(const struct prof_index_part *root, struct prof_buf *to)
{
	struct trailer trailer = trailer_of(root);
	prof_buf_put(to, &trailer, sizeof trailer);
}

bool prof_index_trailer_read(struct prof_text bytes, uint64_t file_size,
			     struct prof_index_part *root)
{
	struct trailer trailer;
	memcpy(&trailer, bytes.data, sizeof trailer);
	root->size = le32toh(trailer.root_size);
	root->offset = file_size - sizeof trailer - root->size;
	struct trailer expected = trailer_of(root);
	return root->offset < file_size && memcmp(&trailer, &expected, sizeof trailer) == 0;
}
