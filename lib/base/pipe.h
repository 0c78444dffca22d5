/* Pipes between two of our programs. A write makes the kernel find, clear and fill new pages while
 * the reader waits; lending it ours is several times faster. Lent pages are used again once they
 * have left the pipe, which would corrupt the data of a reader that passes them on with splice, as
 * pv does. So they are lent only to a reader that has promised to copy them. */
#ifndef PROF_BASE_PIPE_H
#define PROF_BASE_PIPE_H
#include <sys/types.h>

#include "base/text.h"

/* Fewer and larger transfers make a pipeline much faster. */
#define PROF_PIPE_SIZE (1 << 20)

/* Enlarges the pipe, and promises that this process takes from it only with read. */
void prof_pipe_start_reading(int fd);

/* The pages that are lent. Zeroed is none yet. */
struct prof_pipe_ring {
	char *pages;
	size_t next;
};

/* These two take any descriptor, and wait even on one that was left non-blocking. A failure sets
 * errno. With a NULL ring nothing is lent, and a signal handler may write. */
ssize_t prof_read(int fd, void *to, size_t len);
bool prof_write_all(struct prof_pipe_ring *ring, int fd, struct prof_text data);
void prof_pipe_ring_free(struct prof_pipe_ring *ring);
#endif
