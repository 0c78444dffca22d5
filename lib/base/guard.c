#include "base/guard.h"

#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/set.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct prof_set read_files, written_files;

/* Puts the file in one set, and tells whether it is in the other. */
static bool clashes(const char *path, int fd, struct prof_set *own, const struct prof_set *other)
{
	struct stat status;
	if ((path ? stat(path, &status) : fstat(fd, &status)) < 0 || !S_ISREG(status.st_mode))
		return false;
	const uint64_t identity[] = { status.st_dev, status.st_ino };
	pthread_mutex_lock(&lock);
	prof_set_add(own, identity, sizeof identity);
	bool found = prof_set_find(other, identity, sizeof identity) != PROF_SET_NONE;
	pthread_mutex_unlock(&lock);
	return found;
}

static int refuse(const char *name, struct prof_error *err)
{
	return prof_fail_file(err, name, "is both an input and the output; write to another file");
}

int prof_guard_input(const char *path, int fd, struct prof_error *err)
{
	return clashes(path, fd, &read_files, &written_files)
		       ? refuse(path ? path : "standard input", err)
		       : 0;
}

int prof_guard_output(const char *path, struct prof_error *err)
{
	return clashes(path, STDOUT_FILENO, &written_files, &read_files)
		       ? refuse(path ? path : "standard output", err)
		       : 0;
}
