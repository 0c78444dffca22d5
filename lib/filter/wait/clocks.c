#include "filter/wait/clocks.h"

#include <inttypes.h>

#include "base/note.h"
#include "base/unit.h"

#define MOST_PASSES 12
#define MOST_ALIGNMENTS 4
/* Pairs of processes that agree only save passes, and there may be the square of their number. */
#define ENOUGH_LEADS 200000

static void begin_pass(struct prof_clocks *self)
{
	for (uint32_t i = 0; i < self->model->process_count; i++)
		self->processes[i].margin = PROF_NEVER;
	self->holds = true;
	self->passes++;
	self->early = 0;
	self->earliest = prof_num_of(0);
}

int prof_clocks_init(struct prof_clocks *self, struct prof_wait_model *model,
		     struct prof_error *err)
{
	*self = (struct prof_clocks){
		.model = model,
		.shifts = prof_alloc(model->process_count, sizeof *self->shifts),
		.processes = prof_alloc(model->process_count, sizeof *self->processes),
	};
	if (!self->shifts || !self->processes)
		return prof_fail_memory(err);
	for (size_t i = 0; i < model->strand_count; i++)
		if (model->strands[i]->host != model->strands[i]->process)
			self->processes[model->strands[i]->process].host =
				model->strands[i]->host + 1;
	begin_pass(self);
	return 0;
}

void prof_clocks_see_launch(struct prof_clocks *self, const struct prof_strand *host,
			    const struct prof_strand *device)
{
	if (!self->processes[device->process].host && host->process != device->process)
		self->processes[device->process].host = host->process + 1;
}

int prof_clocks_see(struct prof_clocks *self, const struct prof_strand *giver,
		    struct prof_num given, const struct prof_tie *taker, struct prof_error *err)
{
	const struct prof_strand *strand = taker->strand;
	struct prof_process_clock *clock = &self->processes[strand->process];
	struct prof_num excess =
		prof_time_minus(prof_corrected(giver, given), prof_corrected(strand, taker->at));
	bool is_early = prof_num_less(prof_num_of(0), excess);
	self->early += is_early;
	self->earliest = prof_time_max(self->earliest, excess);
	if (giver->process == strand->process)
		return 0;
	if (prof_num_less(self->slack, excess) && self->passes < MOST_PASSES)
		self->holds = false;
	if (clock->host == giver->process + 1) {
		clock->offset = prof_time_max(clock->offset, prof_time_minus(given, taker->at));
		return 0;
	}
	if (!is_early && self->leads.count >= ENOUGH_LEADS)
		return 0;
	return prof_leads_add(&self->leads, (struct prof_endpoint){ given, giver->process },
			      (struct prof_endpoint){ taker->at, strand->process }, err);
}

void prof_clocks_see_parting(struct prof_clocks *self, const struct prof_tie *member,
			     struct prof_num last_arrival)
{
	struct prof_num *margin = &self->processes[member->strand->process].margin;
	*margin = prof_time_min(
		*margin, prof_time_minus(prof_corrected(member->strand, member->at), last_arrival));
}

/* The least shifts leave a clock ahead by as much as its process always waits. Once clocks are
 * known to be off, it is better to trust that the members of a collective part at once. */
static bool align(struct prof_clocks *self)
{
	uint32_t count = self->model->process_count;
	struct prof_num least = PROF_NEVER, most = PROF_LONG_AGO;
	for (uint32_t i = 0; i < count; i++) {
		least = prof_time_min(least, self->processes[i].margin);
		if (prof_num_less(self->processes[i].margin, PROF_NEVER))
			most = prof_time_max(most, self->processes[i].margin);
	}
	/* Closer than the quickest collective takes is as close as can be told. */
	if (self->passes == 1 || self->passes >= MOST_PASSES - 1 ||
	    self->alignments == MOST_ALIGNMENTS || !prof_num_less(least, most) ||
	    !prof_num_less(least, prof_time_minus(most, least)))
		return false;
	for (uint32_t i = 0; i < count; i++)
		if (prof_num_less(self->processes[i].margin, PROF_NEVER))
			self->shifts[i] = prof_time_minus(
				self->shifts[i], prof_time_minus(self->processes[i].margin, least));
	self->alignments++;
	return true;
}

/* A device is as far from its host as its launches ask, so each holds the other where it is. */
static int tie_to_host(struct prof_clocks *self, uint32_t process, struct prof_error *err)
{
	const struct prof_process_clock *clock = &self->processes[process];
	struct prof_endpoint device = { .process = process },
			     host = { clock->offset, clock->host - 1 };
	struct prof_num *of_host = &self->shifts[host.process];
	self->shifts[process] = *of_host = prof_time_min(*of_host, self->shifts[process]);
	return prof_leads_add(&self->leads, device, host, err) < 0
		       ? -1
		       : prof_leads_add(&self->leads, host, device, err);
}

static int solve(struct prof_clocks *self, struct prof_error *err)
{
	uint32_t count = self->model->process_count;
	for (uint32_t i = 0; i < count; i++)
		if (self->processes[i].host && tie_to_host(self, i, err) < 0)
			return -1;
	if (prof_leads_settle(&self->leads, self->shifts, count, &self->slack, err) < 0)
		return -1;
	struct prof_num least = PROF_NEVER;
	for (uint32_t i = 0; i < count; i++) {
		const struct prof_process_clock *clock = &self->processes[i];
		if (clock->host) {
			self->shifts[i] = self->shifts[clock->host - 1];
			if (!prof_num_add(&self->shifts[i], clock->offset))
				return prof_fail_overflow(err);
		}
		least = prof_time_min(least, self->shifts[i]);
	}
	for (uint32_t i = 0; i < count; i++)
		if (!prof_num_subtract(&self->shifts[i], least))
			return prof_fail_overflow(err);
	return 0;
}

int prof_clocks_end_pass(struct prof_clocks *self, struct prof_error *err)
{
	if (self->holds && !align(self))
		return 0;
	if (solve(self, err) < 0)
		return -1;
	struct prof_num earliest = PROF_NEVER, latest = PROF_LONG_AGO;
	for (size_t i = 0; i < self->model->strand_count; i++) {
		struct prof_strand *strand = self->model->strands[i];
		struct prof_num last = strand->latest;
		strand->shift = self->shifts[strand->process];
		if (!prof_num_add(&last, strand->shift) || last.whole == INT64_MAX)
			return prof_fail_overflow(err);
		earliest = prof_time_min(earliest, strand->earliest);
		latest = prof_time_max(latest, last);
	}
	begin_pass(self);
	return prof_num_subtract(&latest, earliest) ? 1 : prof_fail_overflow(err);
}

void prof_clocks_finish(const struct prof_clocks *self)
{
	const struct prof_wait_model *model = self->model;
	const struct prof_strand *furthest = model->strands[0];
	uint32_t moved = 0;
	for (uint32_t i = 0; i < model->process_count; i++) {
		const struct prof_process_clock *clock = &self->processes[i];
		struct prof_process_clock *host =
			clock->host ? &self->processes[clock->host - 1] : NULL;
		moved += !prof_num_is_zero(host ? clock->offset : self->shifts[i]);
		if (host)
			host->offset = prof_time_max(host->offset, clock->offset);
	}
	for (size_t i = 0; i < model->strand_count; i++) {
		struct prof_strand *strand = model->strands[i];
		if (strand->is_on_device && self->processes[strand->process].host)
			strand->host = self->processes[strand->process].host - 1;
		strand->leeway = self->processes[strand->process].offset;
		if (prof_num_less(furthest->shift, strand->shift))
			furthest = strand;
	}
	struct prof_buf amount = { 0 };
	prof_buf_put_quantity(&amount, furthest->shift, PROF_TEXT("ns"));
	prof_warn(moved > 0,
		  "clocks contradicted the messages, so %" PRIu32
		  " %s moved later; process %.*s the most, by %s",
		  moved, moved == 1 ? "process was" : "processes were",
		  PROF_QUOTE(
			  prof_owner_label(&model->owners, furthest->owner, PROF_BY_PROCESS)->text),
		  prof_buf_string(&amount));
	amount.len = 0;
	prof_buf_put_quantity(&amount, self->earliest, PROF_TEXT("ns"));
	prof_warn(self->early,
		  "clocks drift: an effect comes up to %s before its cause, which no shift of a "
		  "process mends, and waits may be off by as much",
		  prof_buf_string(&amount));
	prof_buf_free(&amount);
}

void prof_clocks_free(struct prof_clocks *self)
{
	prof_leads_free(&self->leads);
	free(self->shifts);
	free(self->processes);
}
