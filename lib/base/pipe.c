#include "base/pipe.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/pipeline.h"

/* One huge page. What is overwritten is older than all that the pipe can hold. */
#define RING_SIZE ((size_t)2 * PROF_PIPE_SIZE)
#define MOST_AT_ONCE (RING_SIZE / 8)
#define LEAST_TO_LEND ((size_t)64 << 10)

/* The promise is a lock on this byte of the pipe. */
#define PROMISE_AT 0x70726f66

static struct flock promise(short type)
{
	return (struct flock){ .l_type = type, .l_start = PROMISE_AT, .l_len = 1 };
}

void prof_pipe_start_reading(int fd)
{
	struct flock lock = promise(F_RDLCK);
	fcntl(fd, F_SETPIPE_SZ, PROF_PIPE_SIZE);
	fcntl(fd, F_SETLK, &lock);
}

static bool may_lend(int fd)
{
	struct flock lock = promise(F_WRLCK);
	int size = fcntl(fd, F_GETPIPE_SZ);
	return size > 0 && size <= PROF_PIPE_SIZE && fcntl(fd, F_GETLK, &lock) == 0 &&
	       lock.l_type == F_RDLCK && lock.l_start == PROMISE_AT;
}

/* Twice the size is mapped, so that an aligned ring lies inside. */
static char *ring_start(struct prof_pipe_ring *ring)
{
	return ring->pages + -(uintptr_t)ring->pages % RING_SIZE;
}

static bool map_ring(struct prof_pipe_ring *ring)
{
	void *pages = mmap(NULL, 2 * RING_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			   -1, 0);
	if (pages == MAP_FAILED)
		return false;
	prof_jobs_share();
	ring->pages = pages;
	madvise(ring_start(ring), RING_SIZE, MADV_HUGEPAGE);
	return true;
}

static ssize_t write_some(struct prof_pipe_ring *ring, int fd, struct prof_text data)
{
	/* Asked each time, since another reader may take over. */
	if (!ring || data.len < LEAST_TO_LEND || !may_lend(fd) || (!ring->pages && !map_ring(ring)))
		return write(fd, data.data, data.len);
	size_t len = PROF_MIN(data.len, PROF_MIN(MOST_AT_ONCE, RING_SIZE - ring->next));
	struct iovec lent = { memcpy(ring_start(ring) + ring->next, data.data, len), len };
	while (lent.iov_len) {
		ssize_t taken = vmsplice(fd, &lent, 1, 0);
		if (taken < 0)
			break;
		lent = (struct iovec){ (char *)lent.iov_base + taken,
				       lent.iov_len - (size_t)taken };
	}
	len -= lent.iov_len;
	ring->next = (ring->next + len) % RING_SIZE;
	return len ? (ssize_t)len : write(fd, data.data, data.len);
}

/* After a failed call: whether to make it again, now that the descriptor is ready. */
static bool is_worth_retrying(int fd, short events)
{
	struct pollfd ready = { .fd = fd, .events = events };
	return errno == EINTR || (errno == EAGAIN && TEMP_FAILURE_RETRY(poll(&ready, 1, -1)) > 0);
}

ssize_t prof_read(int fd, void *to, size_t len)
{
	ssize_t got;
	while ((got = read(fd, to, len)) < 0 && is_worth_retrying(fd, POLLIN))
		continue;
	return got;
}

bool prof_write_all(struct prof_pipe_ring *ring, int fd, struct prof_text data)
{
	while (data.len) {
		ssize_t wrote = write_some(ring, fd, data);
		if (wrote >= 0)
			data = (struct prof_text){ data.data + wrote, data.len - (size_t)wrote };
		else if (!is_worth_retrying(fd, POLLOUT))
			return false;
	}
	return true;
}

/* The pipe keeps the pages that are still in it. */
void prof_pipe_ring_free(struct prof_pipe_ring *ring)
{
	if (ring->pages)
		munmap(ring->pages, 2 * RING_SIZE);
	*ring = (struct prof_pipe_ring){ 0 };
}
