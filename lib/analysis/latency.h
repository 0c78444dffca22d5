/* The distribution of each function's calls, in memory that does not grow with their number. */
#ifndef PROF_ANALYSIS_LATENCY_H
#define PROF_ANALYSIS_LATENCY_H
#include "base/map.h"
#include "base/number.h"

struct prof_latency {
	uint64_t calls;
	struct prof_num min, max;
	/* Known after prof_latencies_finish. The mean is exact to three decimals; the percentiles
	 * are within 0.8%, or half a unit. */
	struct prof_num mean, p50, p99;
	prof_wide sum;
};

/* Zeroed is empty. */
struct prof_latencies {
	struct prof_latency *rows;
	size_t capacity;
	struct prof_map counts; /* by row and bucket */
};

/* The cost is not negative. */
int prof_latencies_add(struct prof_latencies *latencies, uint32_t row, struct prof_num cost,
		       struct prof_error *err);
/* Add nothing afterwards. */
void prof_latencies_finish(struct prof_latencies *latencies);
void prof_latencies_free(struct prof_latencies *latencies);
#endif
