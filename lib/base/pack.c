#include "base/pack.h"

#include <isa-l/igzip_lib.h>

#define ZSTD_LEVEL 1

struct prof_packer {
	ZSTD_CCtx *zstd; /* NULL for gzip */
	struct isal_zstream gzip;
	uint8_t gzip_state[ISAL_DEF_LVL2_DEFAULT];
	char packed[128 << 10];
};

enum prof_compression prof_compression_cut_suffix(struct prof_text *name)
{
	static const char *const suffixes[] = { [PROF_GZIP] = ".gz", [PROF_ZSTD] = ".zst" };
	for (enum prof_compression method = PROF_GZIP; method <= PROF_ZSTD; method++) {
		if (prof_text_ends(*name, suffixes[method])) {
			name->len -= strlen(suffixes[method]);
			return method;
		}
	}
	return PROF_UNPACKED;
}

ZSTD_CCtx *prof_zstd_context_new(void)
{
	ZSTD_CCtx *context = ZSTD_createCCtx();
	if (context) {
		ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, ZSTD_LEVEL);
		ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
	}
	return context;
}

struct prof_packer *prof_packer_new(enum prof_compression method)
{
	struct prof_packer *packer = prof_alloc(1, sizeof *packer);
	if (!packer)
		return NULL;
	if (method == PROF_GZIP) {
		isal_deflate_init(&packer->gzip);
		packer->gzip.gzip_flag = IGZIP_GZIP;
		packer->gzip.level = 2;
		packer->gzip.level_buf = packer->gzip_state;
		packer->gzip.level_buf_size = sizeof packer->gzip_state;
		return packer;
	}
	if (!(packer->zstd = prof_zstd_context_new())) {
		free(packer);
		return NULL;
	}
	return packer;
}

void prof_packer_free(struct prof_packer *packer)
{
	if (packer)
		ZSTD_freeCCtx(packer->zstd);
	free(packer);
}

static int pack_zstd(struct prof_packer *packer, struct prof_text *data, bool is_last,
		     struct prof_text *packed)
{
	ZSTD_inBuffer from = { data->data, data->len, 0 };
	ZSTD_outBuffer into = { packer->packed, sizeof packer->packed, 0 };
	size_t left = ZSTD_compressStream2(packer->zstd, &into, &from,
					   is_last ? ZSTD_e_end : ZSTD_e_continue);
	*data = (struct prof_text){ data->data + from.pos, data->len - from.pos };
	*packed = (struct prof_text){ packer->packed, into.pos };
	return ZSTD_isError(left) ? -1 : data->len || (is_last && left);
}

static int pack_gzip(struct prof_packer *packer, struct prof_text *data, bool is_last,
		     struct prof_text *packed)
{
	struct isal_zstream *stream = &packer->gzip;
	uint32_t offered = (uint32_t)PROF_MIN(data->len, INT32_MAX);
	stream->next_in = (uint8_t *)data->data;
	stream->avail_in = offered;
	stream->end_of_stream = is_last && offered == data->len;
	stream->next_out = (uint8_t *)packer->packed;
	stream->avail_out = sizeof packer->packed;
	if (isal_deflate(stream) != COMP_OK)
		return -1;
	size_t used = offered - stream->avail_in;
	*data = (struct prof_text){ data->data + used, data->len - used };
	*packed = (struct prof_text){ packer->packed, sizeof packer->packed - stream->avail_out };
	return data->len || (is_last && stream->internal_state.state != ZSTATE_END);
}

int prof_pack(struct prof_packer *packer, struct prof_text *data, bool is_last,
	      struct prof_text *packed)
{
	return (packer->zstd ? pack_zstd : pack_gzip)(packer, data, is_last, packed);
}
