#include "format/otf2/words.h"

#define MAX_WORDS 25

/* A choice is its place in the list, and a flag the bit of that place. */
static const char *const words[PROF_OTF2_TYPE_COUNT][MAX_WORDS] = {
	/* clang-format off */
	[PROF_OTF2_SWITCH] = { NULL, "ON", "OFF" },
	[PROF_OTF2_COLLECTIVE] = {
		"BARRIER", "BCAST", "GATHER", "GATHERV", "SCATTER", "SCATTERV", "ALLGATHER",
		"ALLGATHERV", "ALLTOALL", "ALLTOALLV", "ALLTOALLW", "ALLREDUCE", "REDUCE",
		"REDUCE_SCATTER", "SCAN", "EXSCAN", "REDUCE_SCATTER_BLOCK", "CREATE_HANDLE",
		"DESTROY_HANDLE", "ALLOCATE", "DEALLOCATE", "CREATE_HANDLE_AND_ALLOCATE",
		"DESTROY_HANDLE_AND_DEALLOCATE" },
	[PROF_OTF2_PARADIGM] = {
		"UNKNOWN", "USER", "COMPILER", "OPENMP", "MPI", "CUDA", "MEASUREMENT_SYSTEM",
		"PTHREAD", "HMPP", "OMPSS", "HARDWARE", "GASPI", "UPC", "SHMEM", "WINTHREAD",
		"QTTHREAD", "ACETHREAD", "TBBTHREAD", "OPENACC", "OPENCL", "MTAPI", "SAMPLING",
		"NONE", "HIP", "KOKKOS" },
	[PROF_OTF2_LOCK_TYPE] = { "EXCLUSIVE", "SHARED" },
	[PROF_OTF2_SYNC_TYPE] = { "MEMORY", "NOTIFY_IN", "NOTIFY_OUT" },
	[PROF_OTF2_ATOMIC_TYPE] = {
		"ACCUMULATE", "INCREMENT", "TEST_AND_SET", "COMPARE_AND_SWAP", "SWAP",
		"FETCH_AND_ADD", "FETCH_AND_INCREMENT", "FETCH_AND_ACCUMULATE" },
	[PROF_OTF2_ACCESS_MODE] = {
		"READ_ONLY", "WRITE_ONLY", "READ_WRITE", "EXECUTE_ONLY", "SEARCH_ONLY" },
	[PROF_OTF2_WHENCE] = { "FROM_START", "FROM_CURRENT", "FROM_END", "DATA", "HOLE" },
	[PROF_OTF2_IO_MODE] = { "READ", "WRITE", "FLUSH" },
	[PROF_OTF2_SYNC_LEVEL] = { "PROCESS", "MEMORY" },
	[PROF_OTF2_CREATION_FLAGS] = {
		"CREATE", "TRUNCATE", "DIRECTORY", "EXCLUSIVE", "NO_CONTROLLING_TERMINAL",
		"NO_FOLLOW", "PATH", "TEMPORARY_FILE", "LARGEFILE", "NO_SEEK", "UNIQUE" },
	[PROF_OTF2_STATUS_FLAGS] = {
		"CLOSE_ON_EXEC", "APPEND", "NON_BLOCKING", "ASYNC", "SYNC", "DATA_SYNC",
		"AVOID_CACHING", "NO_ACCESS_TIME", "DELETE_ON_CLOSE" },
	[PROF_OTF2_IO_FLAGS] = { "NON_BLOCKING", "COLLECTIVE" },
	/* clang-format on */
};

static bool is_flags(enum prof_otf2_type type)
{
	return prof_otf2_types[type].form == PROF_OTF2_IS_FLAGS;
}

void prof_otf2_put_words(struct prof_buf *to, enum prof_otf2_type type, uint64_t number)
{
	if (!is_flags(type) && number < MAX_WORDS && words[type][number]) {
		prof_buf_puts(to, words[type][number]);
		return;
	}
	if (is_flags(type) && !number) {
		prof_buf_puts(to, "NONE");
		return;
	}
	for (unsigned bit = 0; is_flags(type) && words[type][bit]; bit++) {
		if (!(number >> bit & 1))
			continue;
		prof_buf_puts(to, words[type][bit]);
		number &= ~(UINT64_C(1) << bit);
		if (!number)
			return;
		prof_buf_putc(to, '|');
	}
	prof_buf_put_uint(to, number);
}

static bool parse_word(struct prof_text word, enum prof_otf2_type type, uint64_t *number)
{
	for (unsigned place = 0; place < MAX_WORDS; place++) {
		if (words[type][place] && prof_text_is(word, words[type][place])) {
			*number = is_flags(type) ? UINT64_C(1) << place : place;
			return true;
		}
	}
	*number = 0;
	return (is_flags(type) && prof_text_is(word, "NONE")) || prof_parse_uint(word, number);
}

bool prof_otf2_parse_words(struct prof_text text, enum prof_otf2_type type, uint64_t *number)
{
	if (!is_flags(type))
		return parse_word(text, type, number);
	*number = 0;
	for (uint64_t flag; text.data; *number |= flag)
		if (!parse_word(prof_text_cut(&text, '|'), type, &flag))
			return false;
	return true;
}
