#include "base/unpack.h"

#include <isa-l/igzip_lib.h>
#include <zstd.h>

#define MOST_AT_ONCE ((size_t)1 << 30) /* ISA-L counts in 32 bits */

struct prof_unpacker {
	bool inside_member;
	const char *kind;
	ZSTD_DCtx *zstd; /* NULL for gzip and zlib */
	bool is_zlib, inside_header;
	struct isal_gzip_header header;
	struct inflate_state inflate;
};

static bool is_gzip(struct prof_text start)
{
	return prof_text_starts(start, "\x1f\x8b");
}

bool prof_is_packed(struct prof_text start)
{
	/* zstd may start with any of sixteen kinds of skippable frame. */
	return is_gzip(start) || prof_text_starts(start, "\x28\xb5\x2f\xfd") ||
	       (start.len >= PROF_PACKED_MAGIC_SIZE && (start.data[0] & 0xf0) == 0x50 &&
		memcmp(start.data + 1, "\x2a\x4d\x18", 3) == 0);
}

/* Deflate with a window of at most 32 KiB, and a header that is a multiple of 31. */
bool prof_is_zlib(struct prof_text start)
{
	const unsigned char *bytes = (const unsigned char *)start.data;
	return start.len >= 2 && (bytes[0] & 0x8f) == 8 && (bytes[0] << 8 | bytes[1]) % 31 == 0;
}

struct prof_unpacker *prof_unpacker_new(struct prof_text start)
{
	struct prof_unpacker *unpacker = prof_alloc(1, sizeof *unpacker);
	if (!unpacker)
		return NULL;
	unpacker->is_zlib = !prof_is_packed(start) && prof_is_zlib(start);
	unpacker->kind = unpacker->is_zlib ? "zlib" : is_gzip(start) ? "gzip" : "zstd";
	if (unpacker->is_zlib || is_gzip(start))
		return unpacker;
	unpacker->zstd = ZSTD_createDCtx();
	if (!unpacker->zstd) {
		free(unpacker);
		return NULL;
	}
	/* For zstd --long. The window takes memory only as far as the data fills it. */
	ZSTD_DCtx_setParameter(unpacker->zstd, ZSTD_d_windowLogMax,
			       ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
	return unpacker;
}

void prof_unpacker_free(struct prof_unpacker *unpacker)
{
	if (unpacker)
		ZSTD_freeDCtx(unpacker->zstd);
	free(unpacker);
}

static ptrdiff_t unpack_zstd(struct prof_unpacker *unpacker, struct prof_text *packed, char *to,
			     size_t len, struct prof_error *err)
{
	ZSTD_inBuffer from = { packed->data, packed->len, 0 };
	ZSTD_outBuffer into = { to, len, 0 };
	size_t result = ZSTD_decompressStream(unpacker->zstd, &into, &from);
	*packed = (struct prof_text){ packed->data + from.pos, packed->len - from.pos };
	if (ZSTD_isError(result))
		return prof_fail(err, "cannot unpack the zstd data: %s", ZSTD_getErrorName(result));
	unpacker->inside_member = result != 0;
	return (ptrdiff_t)into.pos;
}

static ptrdiff_t unpack_deflate(struct prof_unpacker *unpacker, struct prof_text *packed, char *to,
				size_t len, struct prof_error *err)
{
	struct inflate_state *state = &unpacker->inflate;
	if (!unpacker->inside_member) {
		if (unpacker->is_zlib && state->block_state == ISAL_BLOCK_FINISH) {
			*packed = (struct prof_text){ packed->data + packed->len, 0 };
			return 0;
		}
		if (packed->data[0] == '\0') { /* padding, as on a tape or in a preallocated file */
			*packed = (struct prof_text){ packed->data + 1, packed->len - 1 };
			return 0;
		}
		if (!unpacker->is_zlib && packed->data[0] != '\x1f')
			return prof_fail(err, "the gzip data is followed by something else");
		isal_inflate_init(state);
		state->crc_flag = unpacker->is_zlib ? ISAL_ZLIB : ISAL_GZIP_NO_HDR_VER;
		isal_gzip_header_init(&unpacker->header);
		unpacker->inside_member = true;
		unpacker->inside_header = !unpacker->is_zlib;
	}
	uint32_t offered = (uint32_t)PROF_MIN(packed->len, MOST_AT_ONCE);
	state->next_in = (uint8_t *)packed->data;
	state->avail_in = offered;
	state->next_out = (uint8_t *)to;
	state->avail_out = (uint32_t)PROF_MIN(len, MOST_AT_ONCE);
	int result = unpacker->inside_header ? isal_read_gzip_header(state, &unpacker->header) : 0;
	if (result == ISAL_DECOMP_OK) {
		unpacker->inside_header = false;
		result = isal_inflate(state);
	}
	size_t used = offered - PROF_MIN(offered, state->avail_in);
	*packed = (struct prof_text){ packed->data + used, packed->len - used };
	if (result == ISAL_INCORRECT_CHECKSUM)
		return prof_fail(err, "the %s data is corrupt: wrong checksum", unpacker->kind);
	if (result != ISAL_DECOMP_OK && result != ISAL_END_INPUT)
		return prof_fail(err, "the %s data is corrupt", unpacker->kind);
	unpacker->inside_member = state->block_state != ISAL_BLOCK_FINISH;
	return (char *)state->next_out - to;
}

ptrdiff_t prof_unpack(struct prof_unpacker *unpacker, struct prof_text *packed, char *to,
		      size_t len, struct prof_error *err)
{
	ptrdiff_t made = 0;
	for (bool more = packed->len || unpacker->inside_member; more && !made; more = packed->len)
		made = (unpacker->zstd ? unpack_zstd : unpack_deflate)(unpacker, packed, to, len,
								       err);
	return made;
}

int prof_unpacker_end(const struct prof_unpacker *unpacker, struct prof_error *err)
{
	if (unpacker->inside_member)
		return prof_fail(err, "the %s data is cut short", unpacker->kind);
	return 0;
}
