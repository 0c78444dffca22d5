#include "filter/spelled.h"

#include "base/note.h"
#include "base/scan.h"

#define STRIDE (4 * PROF_VECTOR_SIZE)

struct prof_sink *prof_spelled_writer_new(const struct prof_format *format, struct prof_output *out)
{
	struct prof_sink *writer = format->emit(out);
	if (writer && format == &prof_stream_format)
		writer->takes |= PROF_TAKES_SPELLED_STACKS;
	return writer;
}

int prof_spelled_read(struct prof_stack_reader *reader, struct prof_record *rec, bool with_sites,
		      struct prof_error *err)
{
	if (prof_stack_read(reader, rec->spelled_stack,
			    with_sites ? rec->spelled_sites : PROF_TEXT(""), rec, err))
		return -1;
	rec->spelled_stack.len = 0;
	if (with_sites)
		rec->spelled_sites.len = 0;
	if (reader->ignored_sites)
		prof_warn(1, "a sites column without one entry per frame was ignored");
	reader->ignored_sites = 0;
	return 0;
}

/* A bit for each of the next STRIDE bytes that is this one. */
static inline uint64_t find_all(const char *p, char byte)
{
	uint64_t bits = 0;
#pragma GCC unroll 4
	for (unsigned at = 0; at < STRIDE; at += PROF_VECTOR_SIZE)
		bits |= (uint64_t)prof_vector_bits(prof_vector_at(p + at) == (int8_t)byte) << at;
	return bits;
}

/* Testing the first and the last byte at once leaves few places to compare: memmem is slower. */
bool prof_spelled_contains(struct prof_text text, struct prof_text word)
{
	for (size_t at = 0; at + word.len <= text.len; at += STRIDE) {
		uint64_t bits = find_all(text.data + at, word.data[0]) &
				find_all(text.data + at + word.len - 1, word.data[word.len - 1]);
		for (; bits; bits &= bits - 1) {
			size_t start = at + (size_t)__builtin_ctzll(bits);
			if (start + word.len <= text.len &&
			    !memcmp(text.data + start, word.data, word.len))
				return true;
		}
	}
	return false;
}
