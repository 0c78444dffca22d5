#include "format/index/packer.h"

#include "base/pipeline.h"
#include "base/signals.h"
#include "format/index/builder.h"

/* A block ends with the line that reaches this size. Larger ones pack no better. */
#define BLOCK_SIZE PROF_BUFFER_SIZE(256 << 10)

struct slot {
	struct prof_noted_text block;
	struct prof_buf frames;
};

struct prof_index_packer {
	struct prof_output *out;
	struct prof_noted_text block;

	/* An empty block ends the pipeline. */
	struct prof_noted_text handed;
	sem_t is_handed, is_taken;
	pthread_t thread;
	bool has_thread;
	_Atomic bool has_failed;
	struct prof_error failure;

	struct slot slots[PROF_MAX_SLOTS];
	ZSTD_CCtx *zstd[PROF_MAX_JOBS];
	struct prof_index_builder builder;
};

static void exchange(struct prof_noted_text *full, struct prof_noted_text *spent)
{
	struct prof_noted_text empty = *spent;
	empty.text.len = empty.count = 0;
	*spent = *full;
	*full = empty;
}

/* Without a thread, the pipeline runs once for each block. */
static int take(void *context, const struct prof_task *task, struct prof_error *err)
{
	(void)err;
	struct prof_index_packer *self = context;
	if (self->has_thread)
		prof_semaphore_wait(&self->is_handed);
	struct prof_noted_text *block = &self->slots[task->slot].block;
	exchange(self->has_thread ? &self->handed : &self->block, block);
	if (self->has_thread)
		sem_post(&self->is_taken);
	return block->count > 0;
}

static int work(void *context, const struct prof_task *task, struct prof_error *err)
{
	struct prof_index_packer *self = context;
	struct slot *slot = &self->slots[task->slot];
	slot->frames.len = 0;
	return prof_index_pack(&self->zstd[task->worker], prof_buf_text(&slot->block.text),
			       &slot->frames, err);
}

static int commit(void *context, const struct prof_task *task, struct prof_error *err)
{
	struct prof_index_packer *self = context;
	struct slot *slot = &self->slots[task->slot];
	if (prof_index_add(&self->builder, &slot->block, &slot->frames, err) < 0)
		return -1;
	return prof_output_write_packed(self->out, prof_buf_text(&slot->frames), err);
}

static void *run(void *context)
{
	struct prof_index_packer *self = context;
	const struct prof_pipeline pipeline = { self, take, work, commit };
	if (prof_pipeline_run(&pipeline, &self->failure) < 0) {
		self->has_failed = true;
		sem_post(&self->is_taken);
	}
	return NULL;
}

static int hand_over(struct prof_index_packer *self, struct prof_error *err)
{
	if (!self->has_failed && self->has_thread)
		prof_semaphore_wait(&self->is_taken);
	if (!self->has_failed && self->has_thread) {
		exchange(&self->block, &self->handed);
		sem_post(&self->is_handed);
	} else if (!self->has_failed) {
		run(self);
	}
	if (!self->has_failed)
		return 0;
	*err = self->failure;
	return -1;
}

static void stop(struct prof_index_packer *self)
{
	if (!self->has_thread)
		return;
	self->block.count = 0;
	hand_over(self, &(struct prof_error){ 0 });
	pthread_join(self->thread, NULL);
	self->has_thread = false;
}

struct prof_index_packer *prof_index_packer_new(struct prof_output *out)
{
	struct prof_index_packer *self = prof_alloc(1, sizeof *self);
	if (!self)
		return NULL;
	self->out = out;
	sem_init(&self->is_handed, 0, 0);
	sem_init(&self->is_taken, 0, 1);
	return self;
}

struct prof_noted_text *prof_index_packer_block(struct prof_index_packer *self)
{
	return &self->block;
}

int prof_index_packer_drain(struct prof_index_packer *self, struct prof_error *err)
{
	if (self->block.text.len < BLOCK_SIZE)
		return 0;
	if (prof_memory_check(err) < 0)
		return -1;
	if (!self->has_thread && prof_jobs() > 1) {
		self->has_thread = true;
		if (!prof_thread_start(&self->thread, run, self))
			self->has_thread = false;
	}
	return hand_over(self, err);
}

int prof_index_packer_write(struct prof_index_packer *self, const struct prof_noted_text *more,
			    struct prof_error *err)
{
	const char *text = more->text.data;
	for (size_t first = 0, end = 0; first < more->count; first = end) {
		size_t len = more->lines[end++].len;
		/* As the writer, this drains only after records. */
		while (end < more->count && (self->block.text.len + len < BLOCK_SIZE ||
					     text[len - more->lines[end - 1].len] == '#'))
			len += more->lines[end++].len;
		prof_noted_append(&self->block, text, len, more->lines + first, end - first);
		text += len;
		if (prof_index_packer_drain(self, err) < 0)
			return -1;
	}
	return 0;
}

int prof_index_packer_finish(struct prof_index_packer *self, struct prof_error *err)
{
	if (prof_memory_check(err) < 0 || hand_over(self, err) < 0)
		return -1;
	stop(self);
	struct prof_buf *frames = &self->slots[0].frames;
	frames->len = 0;
	/* The last block may have failed meanwhile. */
	if (hand_over(self, err) < 0 || prof_index_finish(&self->builder, frames, err) < 0)
		return -1;
	return prof_output_write_packed(self->out, prof_buf_text(frames), err);
}

void prof_index_packer_free(struct prof_index_packer *self)
{
	if (!self)
		return;
	stop(self);
	for (size_t i = 0; i < PROF_MAX_SLOTS; i++) {
		prof_noted_free(&self->slots[i].block);
		prof_buf_free(&self->slots[i].frames);
	}
	for (size_t i = 0; i < PROF_MAX_JOBS; i++)
		ZSTD_freeCCtx(self->zstd[i]);
	prof_noted_free(&self->block);
	prof_noted_free(&self->handed);
	prof_index_builder_free(&self->builder);
	sem_destroy(&self->is_handed);
	sem_destroy(&self->is_taken);
	free(self);
}
