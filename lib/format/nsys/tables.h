/* The tables that hold events, and what becomes of their rows. */
#ifndef PROF_FORMAT_NSYS_TABLES_H
#define PROF_FORMAT_NSYS_TABLES_H
#include "format/nsys/names.h"
#include "trace/riders.h"

/* What one thread needs to convert rows. */
struct prof_nsys_scan {
	struct prof_nsys_names names;
	const struct prof_nsys_table *table;
	struct prof_query *query; /* of that table */
	struct prof_ride_batch *batch;
	bool wants_attrs, async;
	const struct prof_map *domains; /* see prof_nsys_read_domains */

	uint64_t backward_spans;
	struct prof_map frames; /* by the id of the name in the file */
	const struct prof_frame *launch;
	struct prof_interval interval;
};

struct prof_nsys_table {
	const char *name, *category;
	prof_row_visitor *convert; /* its context is a scan */
	/* As prof_database_query takes them. The details follow only if attrs are wanted. */
	const char *columns, *details, *condition;
	/* The attr of each detail, between spaces. */
	const char *keys;
};

/* Ends in one without a name. */
extern const struct prof_nsys_table prof_nsys_tables[];

bool prof_nsys_is_device_work(const struct prof_nsys_table *table);

/* Finds the names of NVTX's domains. */
int prof_nsys_read_domains(struct prof_nsys_names *names, struct prof_map *domains,
			   struct prof_error *err);
/* Adds those of the table's rows to the scan's batch whose rowids are in this range. */
int prof_nsys_scan_rows(struct prof_nsys_scan *scan, const struct prof_nsys_table *table,
			int64_t first, int64_t last, struct prof_error *err);
void prof_nsys_scan_free(struct prof_nsys_scan *scan);
#endif
