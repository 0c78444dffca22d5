#include "filter/wait/clocks.h"

#include <inttypes.h>

#include "base/note.h"
#include "base/unit.h"

#define MOST_PASSES 12
#define MOST_ALIGNMENTS 4

static void begin_pass(struct prof_clocks *self)
{
	for (uint32_t i = 0; i < self->model->process_count; i++)
		self->margins[i] = PROF_NEVER;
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
		.margins = prof_alloc(model->process_count, sizeof *self->margins),
		.hosts = prof_alloc(model->process_count, sizeof *self->hosts),
	};
	if (!self->shifts || !self->margins || !self->hosts)
		return prof_fail_memory(err);
	for (size_t i = 0; i < model->strand_count; i++)
		if (model->strands[i]->host != model->strands[i]->process)
			self->hosts[model->strands[i]->process] = model->strands[i]->host + 1;
	begin_pass(self);
	return 0;
}

void prof_clocks_see_launch(struct prof_clocks *self, const struct prof_strand *host,
			    const struct prof_strand *device)
{
	if (!self->hosts[device->process] && host->process != device->process)
		self->hosts[device->process] = host->process + 1;
}

int prof_clocks_see(struct prof_clocks *self, const struct prof_strand *giver,
		    struct prof_num given, const struct prof_tie *taker, struct prof_error *err)
{
	const struct prof_strand *strand = taker->strand;
	bool can_move = giver->process != strand->process &&
			self->hosts[strand->process] != giver->process + 1;
	struct prof_num excess =
		prof_time_minus(prof_corrected(giver, given), prof_corrected(strand, taker->at));
	if (prof_num_less(prof_num_of(0), excess)) {
		self->early++;
		self->earliest = prof_time_max(self->earliest, excess);
		if (can_move && prof_num_less(self->slack, excess) && self->passes < MOST_PASSES)
			self->holds = false;
	}
	return can_move ? prof_leads_add(&self->leads,
					 (struct prof_endpoint){ given, giver->process },
					 (struct prof_endpoint){ taker->at, strand->process }, err)
			: 0;
}

void prof_clocks_see_parting(struct prof_clocks *self, const struct prof_tie *member,
			     struct prof_num last_arrival)
{
	struct prof_num *margin = &self->margins[member->strand->process];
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
		least = prof_time_min(least, self->margins[i]);
		if (prof_num_less(self->margins[i], PROF_NEVER))
			most = prof_time_max(most, self->margins[i]);
	}
	/* Closer than the quickest collective takes is as close as can be told. */
	if (self->passes == 1 || self->passes >= MOST_PASSES - 1 ||
	    self->alignments == MOST_ALIGNMENTS || !prof_num_less(least, most) ||
	    !prof_num_less(least, prof_time_minus(most, least)))
		return false;
	for (uint32_t i = 0; i < count; i++)
		if (prof_num_less(self->margins[i], PROF_NEVER))
			self->shifts[i] = prof_time_minus(self->shifts[i],
							  prof_time_minus(self->margins[i], least));
	self->alignments++;
	return true;
}

/* A device has its host's clock, so each holds the other where it is. */
static int solve(struct prof_clocks *self, struct prof_error *err)
{
	uint32_t count = self->model->process_count;
	for (uint32_t i = 0; i < count; i++) {
		struct prof_endpoint device = { .process = i },
				     host = { .process = self->hosts[i] - 1 };
		if (!self->hosts[i])
			continue;
		if (prof_leads_add(&self->leads, device, host, err) < 0 ||
		    prof_leads_add(&self->leads, host, device, err) < 0)
			return -1;
		self->shifts[i] = self->shifts[host.process] =
			prof_time_min(self->shifts[i], self->shifts[host.process]);
	}
	if (prof_leads_settle(&self->leads, self->shifts, count, &self->slack, err) < 0)
		return -1;
	struct prof_num least = PROF_NEVER;
	for (uint32_t i = 0; i < count; i++) {
		self->shifts[i] = self->shifts[self->hosts[i] ? self->hosts[i] - 1 : i];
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
	for (size_t i = 0; i < model->strand_count; i++) {
		struct prof_strand *strand = model->strands[i];
		if (strand->is_on_device && self->hosts[strand->process])
			strand->host = self->hosts[strand->process] - 1;
		if (prof_num_less(furthest->shift, strand->shift))
			furthest = strand;
	}
	uint32_t moved = 0;
	for (uint32_t i = 0; i < model->process_count; i++)
		moved += !prof_num_is_zero(self->shifts[i]) && !self->hosts[i];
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
	free(self->margins);
	free(self->hosts);
}
