#include "filter/split/pieces.h"

#include <ctype.h>
#include <glob.h>
#include <sys/stat.h>

#include "base/note.h"
#include "base/set.h"
#include "record/meta.h"

#define MAX_LABEL 40

int prof_pieces_describe(struct prof_pieces *pieces, const struct prof_record *meta,
			 struct prof_error *err)
{
	return prof_descriptions_add(&pieces->descriptions, &pieces->store, meta, err);
}

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct prof_piece *piece = (struct prof_piece *)sink;
	struct prof_pieces *pieces = piece->pieces;
	if (rec->thread && rec->thread != piece->last_thread) {
		uint64_t key = prof_map_pair(piece->number, rec->thread->id);
		piece->last_thread = rec->thread;
		if (!prof_map_get(&pieces->has_thread, key) &&
		    !(prof_map_put(&pieces->has_thread, key, 1) &&
		      prof_subjects_add(&piece->subjects, &pieces->descriptions, rec->thread)))
			return prof_fail_memory(err);
	}
	return prof_queue_add(&pieces->store, &piece->records, rec, err);
}

struct prof_piece *prof_pieces_get(struct prof_pieces *pieces, uint64_t key, struct prof_error *err)
{
	uint64_t known = prof_map_get(&pieces->by_key, key);
	if (known)
		return pieces->items[known - 1];
	if (pieces->count == PROF_MAX_PIECES) {
		(void)prof_fail(err, "there would be more than %d pieces", PROF_MAX_PIECES);
		return NULL;
	}
	struct prof_piece *piece = NULL;
	if (PROF_GROW(pieces->items, pieces->capacity, pieces->count + 1) &&
	    (piece = prof_alloc(1, sizeof *piece))) {
		pieces->items[pieces->count++] = piece;
		*piece = (struct prof_piece){ .sink.put = put,
					      .pieces = pieces,
					      .key = key,
					      .number = (uint32_t)pieces->count };
		if (prof_map_put(&pieces->by_key, key, pieces->count))
			return piece;
	}
	(void)prof_fail_memory(err);
	return NULL;
}

static int compare_pieces(const void *left, const void *right)
{
	const struct prof_piece *a = *(struct prof_piece *const *)left;
	const struct prof_piece *b = *(struct prof_piece *const *)right;
	int order = prof_thread_compare(a->thread, b->thread);
	return order ? order : (a->key > b->key) - (a->key < b->key);
}

/* An id is any text, so only its letters and digits go into a path. */
static void put_label(struct prof_buf *path, struct prof_text id)
{
	if (id.len)
		prof_buf_putc(path, '-');
	for (size_t i = 0; i < PROF_MIN(id.len, MAX_LABEL); i++)
		prof_buf_putc(path, isalnum((unsigned char)id.data[i]) ? id.data[i] : '_');
}

static const char *extension_of(const char *pattern)
{
	const char *base = prof_text_base_name(prof_text_of(pattern)).data;
	return strchrnul(base + (*base == '.'), '.');
}

static const char *name_piece(struct prof_buf *path, const char *pattern, size_t number,
			      size_t count, const struct prof_thread *thread)
{
	const char *extension = extension_of(pattern);
	int digits = snprintf(NULL, 0, "%zu", count);
	path->len = 0;
	prof_buf_put_text(path, prof_text_between(pattern, extension));
	prof_buf_printf(path, "-%0*zu", PROF_MAX(digits, 4), number);
	if (thread) {
		put_label(path, thread->pid->text);
		put_label(path, thread->tid->text);
	}
	prof_buf_puts(path, extension);
	return prof_buf_string(path);
}

int prof_pieces_put_parts(const struct prof_pieces *pieces, size_t number, struct prof_sink *sink,
			  struct prof_error *err)
{
	const struct prof_frame *name = prof_frame_named(PROF_TEXT("input"));
	struct prof_buf attrs = { 0 };
	int result = 0;
	for (size_t i = 0; i < pieces->inputs.count && !result; i++) {
		const struct prof_known_input *input = pieces->inputs.items[i];
		if (!input->has_records)
			continue;
		attrs.len = 0;
		prof_attrs_add_text(&attrs, PROF_TEXT("name"), input->name->text);
		prof_attrs_add_uint(&attrs, PROF_TEXT("part"), number);
		const struct prof_record meta = { .kind = PROF_META,
						  .depth = 1,
						  .stack = &name,
						  .input = input->is_tagged || i ? input->name
										 : NULL,
						  .attrs = prof_buf_text(&attrs) };
		result = prof_sink_put(sink, &meta, err);
	}
	prof_buf_free(&attrs);
	return result;
}

static bool introduces(const struct prof_record *meta)
{
	return prof_meta_is(meta, "format") || prof_meta_is(meta, "input");
}

static int put_introduction(struct prof_sink *sink, const struct prof_record *rec,
			    struct prof_error *err)
{
	return introduces(rec) ? prof_sink_put(sink->next, rec, err) : 0;
}

static int put_rest(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	return introduces(rec) ? 0 : prof_sink_put(sink->next, rec, err);
}

/* A reader must know whose part this is before it meets any thread. Where pieces do not go by
 * threads, the first also describes those without records, which would be lost otherwise. */
static int describe(struct prof_pieces *pieces, struct prof_piece *piece, struct prof_sink *sink,
		    struct prof_error *err)
{
	struct prof_sink first = { .put = put_introduction, .next = sink };
	struct prof_sink rest = { .put = put_rest, .next = sink };
	const struct prof_descriptions *all = &pieces->descriptions;
	if (pieces->files.count == 1 && !pieces->items[pieces->count - 1]->thread &&
	    !prof_subjects_add_idle(&piece->subjects, all))
		return prof_fail_memory(err);
	return prof_queue_replay(&pieces->store, &all->general, &first, err) ||
	       prof_pieces_put_parts(pieces, pieces->files.count, sink, err) ||
	       prof_queue_replay(&pieces->store, &all->general, &rest, err) ||
	       prof_subjects_describe(&piece->subjects, all, &pieces->store, sink, err);
}

static int write_piece(struct prof_pieces *pieces, struct prof_piece *piece, const char *path,
		       const struct prof_format *format, struct prof_error *err)
{
	struct prof_output *out = prof_files_open(&pieces->files, path, format->is_gzipped, err);
	if (!out)
		return -1;
	struct prof_sink *sink = format->emit(out);
	if (!sink)
		return prof_fail_memory(err);
	bool failed = describe(pieces, piece, sink, err) ||
		      prof_queue_drain(&pieces->store, &piece->records, sink, err) ||
		      prof_sink_end_input(sink, err) || prof_sink_finish(sink, err);
	prof_sink_destroy(sink);
	return failed ? prof_error_in(err, path) : prof_output_close(out, err);
}

static void put_glob_literal(struct prof_buf *glob, struct prof_text text)
{
	for (size_t i = 0; i < text.len; i++) {
		prof_buf_put(glob, "\\", strchr("*?[\\", text.data[i]) != NULL);
		prof_buf_putc(glob, text.data[i]);
	}
}

/* A piece of an earlier split that we do not replace would be read with ours, and count twice. A
 * series has no gaps, so a file with a much higher number is something else. */
static int refuse_leftovers(const struct prof_files *files, const char *pattern,
			    struct prof_error *err)
{
	struct prof_set ours = { 0 };
	for (size_t i = 0; i < files->count; i++)
		prof_set_add(&ours, files->items[i]->name, strlen(files->items[i]->name));
	struct prof_text stem = prof_text_between(pattern, extension_of(pattern));
	struct prof_buf wanted = { 0 };
	put_glob_literal(&wanted, stem);
	prof_buf_puts(&wanted, "-[0-9][0-9][0-9][0-9]*");
	put_glob_literal(&wanted, prof_text_of(pattern + stem.len));
	glob_t found = { 0 };
	glob(prof_buf_string(&wanted), 0, NULL, &found);
	int result = 0;
	for (size_t i = 0; i < found.gl_pathc && !result; i++) {
		const char *path = found.gl_pathv[i];
		if (strtoull(path + stem.len + 1, NULL, 10) <= files->count + 1 &&
		    prof_set_find(&ours, path, strlen(path)) == PROF_SET_NONE)
			result = prof_fail_file(
				err, path,
				"is left from an earlier split; remove its pieces first");
	}
	globfree(&found);
	prof_buf_free(&wanted);
	prof_set_free(&ours);
	return result;
}

static int write_pieces(struct prof_pieces *pieces, const char *pattern,
			const struct prof_format *format, struct prof_error *err)
{
	size_t count = 0, number = 0;
	for (size_t i = 0; i < pieces->count; i++)
		count += !prof_queue_is_empty(&pieces->items[i]->records);
	if (count)
		qsort(pieces->items, pieces->count, sizeof *pieces->items, compare_pieces);
	else
		prof_note("the input has no records, so there are no pieces");

	struct prof_buf path = { 0 };
	int result = 0;
	for (size_t i = 0; i < pieces->count && !result; i++) {
		struct prof_piece *piece = pieces->items[i];
		if (!prof_queue_is_empty(&piece->records))
			result = write_piece(
				pieces, piece,
				name_piece(&path, pattern, ++number, count, piece->thread), format,
				err);
	}
	prof_buf_free(&path);
	return result ? result : refuse_leftovers(&pieces->files, pattern, err);
}

int prof_pieces_write(struct prof_pieces *pieces, const char *target,
		      const struct prof_format *format, struct prof_error *err)
{
	struct stat status;
	bool has_slash = target && prof_text_ends(prof_text_of(target), "/");
	if (has_slash && prof_files_make_directory(&pieces->files, target, err) < 0)
		return -1;
	if (target && !has_slash && (stat(target, &status) || !S_ISDIR(status.st_mode)))
		return write_pieces(pieces, target, format, err);
	struct prof_buf pattern = { 0 };
	prof_buf_printf(&pattern, "%s%spiece.%s", target ? target : "",
			target && !has_slash ? "/" : "", format->extension);
	int result = write_pieces(pieces, prof_buf_string(&pattern), format, err);
	prof_buf_free(&pattern);
	return result;
}

void prof_pieces_free(struct prof_pieces *pieces)
{
	for (size_t i = 0; i < pieces->count; i++) {
		struct prof_piece *piece = pieces->items[i];
		free(piece->subjects.numbers);
		prof_queue_free(&piece->records);
		free(piece);
	}
	prof_files_free(&pieces->files);
	free(pieces->items);
	prof_inputs_free(&pieces->inputs);
	prof_queue_free(&pieces->undealt);
	prof_map_free(&pieces->by_key);
	prof_descriptions_free(&pieces->descriptions);
	prof_map_free(&pieces->has_thread);
	prof_store_free(&pieces->store);
}
