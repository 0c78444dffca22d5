/* A pprof file being read. Its tables may stand anywhere, so it is held in memory and read in
 * steps: find the parts, resolve the tables to frames, describe the profile, put the samples. */
#ifndef PROF_FORMAT_PPROF_READER_H
#define PROF_FORMAT_PPROF_READER_H
#include "base/pattern.h"
#include "format/pprof/fields.h"
#include "record/mappings.h"

/* A location's frames may be read in groups of this many, past its last. */
#define PROF_PPROF_FRAME_GROUP 4

/* Where the rows of one table are in the file. */
struct prof_pprof_parts {
	struct prof_text *rows;
	size_t count, capacity;
};

/* From ids to rows. Nearly every file numbers its rows from 1, and only the others need a hash. */
struct prof_pprof_ids {
	uint32_t in_order;	/* this many rows have their place for an id */
	struct prof_map others; /* to a row + 1 */
};

struct prof_pprof_function {
	struct prof_frame frame; /* its name is NULL if it has none */
	bool dropped;		 /* by drop_frames */
};

enum prof_pprof_cut {
	PROF_PPROF_KEEP,
	PROF_PPROF_CUT_BELOW, /* drop_frames took inlined frames off it */
	PROF_PPROF_CUT_HERE,
};

struct prof_pprof_location {
	uint32_t first; /* in `frames`, outermost first */
	uint32_t count : 30;
	uint32_t cut : 2;
};

struct prof_pprof_reader {
	const char *name, *origin;
	unsigned wants;

	Prof__Pprof__Header *header;
	const char *header_at; /* its first field, for errors */
	struct prof_pprof_parts strings, mapping_parts, location_parts, function_parts;
	struct prof_pprof_parts sample_runs; /* of neighbouring samples, as whole fields */

	struct prof_pprof_ids mapping_ids, function_ids, location_ids;
	struct prof_mappings mappings;
	struct prof_pprof_mapping_flags {
		uint8_t has;
		bool has_lines;	 /* some location in it does */
		bool takes_rest; /* one has no address, and the module has an earlier mapping */
	} * mapping_flags;
	struct prof_pprof_function *functions;
	struct prof_pprof_location *locations;
	const struct prof_frame **frames;
	size_t frame_count, frame_capacity;

	struct prof_pattern *drop, *keep;
	bool same_system_names; /* a frame without a linkage name has its own name for one */
	bool has_unresolved;
	uint64_t lost_lines;

	/* The metrics in the file's order, and which of them goes first. */
	const struct prof_metric **metrics;
	uint32_t metric_count, default_metric;
};

int prof_pprof_read_tables(struct prof_pprof_reader *reader, struct prof_error *err);
int prof_pprof_put_metas(struct prof_pprof_reader *reader, struct prof_sink *sink,
			 struct prof_error *err);
int prof_pprof_put_samples(const struct prof_pprof_reader *reader, struct prof_sink *sink,
			   struct prof_error *err);

/* Compiles drop_frames and keep_frames. As in pprof, one that is not valid drops nothing. */
int prof_pprof_prepare_drop(struct prof_pprof_reader *reader, struct prof_sink *sink,
			    struct prof_error *err);
/* 1 if they drop a function of this name. */
int prof_pprof_drops(const struct prof_pprof_reader *reader, struct prof_text name,
		     struct prof_error *err);

/* Fails without a position. */
static inline int prof_pprof_string(const struct prof_pprof_reader *reader, int64_t index,
				    struct prof_text *text, struct prof_error *err)
{
	if ((uint64_t)index >= reader->strings.count)
		return prof_fail(err,
				 "cut short or corrupt: string %lld is not among the %zu there",
				 (long long)index, reader->strings.count);
	*text = reader->strings.rows[index];
	return 0;
}

/* Adds a position in the file unless the error has one. */
static inline int prof_pprof_error_at(const struct prof_pprof_reader *reader, const char *at,
				      struct prof_error *err)
{
	return prof_error_at(err, PROF_PLACE_BYTE, (uint64_t)(at - reader->origin));
}

/* The row + 1, or 0. */
static inline uint32_t prof_pprof_find_id(const struct prof_pprof_ids *ids, uint64_t id)
{
	return (uint32_t)(id - 1 < ids->in_order ? id : prof_map_get(&ids->others, id));
}
#endif
