#include "base/temporary.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/signals.h"

struct temporary {
	struct temporary *next, **link;
	bool only_if_empty;
	char path[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct temporary *temporaries;

/* Only system calls, since a signal handler comes here. */
static void remove_tree(int parent, const char *name)
{
	if (unlinkat(parent, name, 0) == 0)
		return;
	int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (fd < 0)
		return;
	/* Other threads may still be adding files. */
	for (int round = 0; round < 100 && unlinkat(parent, name, AT_REMOVEDIR) < 0; round++) {
		_Alignas(struct dirent64) char entries[4096];
		lseek(fd, 0, SEEK_SET);
		for (ssize_t len; (len = getdents64(fd, entries, sizeof entries)) > 0;) {
			const struct dirent64 *entry;
			for (ssize_t at = 0; at < len; at += entry->d_reclen) {
				entry = (const void *)(entries + at);
				if (strcmp(entry->d_name, ".") != 0 &&
				    strcmp(entry->d_name, "..") != 0)
					remove_tree(fd, entry->d_name);
			}
		}
	}
	close(fd);
}

static void remove_one(const struct temporary *temporary)
{
	if (temporary->only_if_empty)
		rmdir(temporary->path);
	else
		remove_tree(AT_FDCWD, temporary->path);
}

/* The newest first, so that a directory's files go before it. */
static void remove_all(int signal_number)
{
	(void)signal_number;
	for (struct temporary *each = temporaries; each; each = each->next)
		remove_one(each);
}

/* Between these two the list may be changed. */
static sigset_t hold(void)
{
	static struct prof_last_act removal;
	sigset_t before = prof_signals_hold();
	pthread_mutex_lock(&lock);
	if (!removal.handler) {
		removal.handler = remove_all;
		prof_on_fatal_signal(&removal);
	}
	return before;
}

static void let_go(const sigset_t *before)
{
	pthread_mutex_unlock(&lock);
	prof_signals_let_go(before);
}

/* Makes the file, or with a NULL fd the directory. On failure it sets errno and frees `made`. */
static char *create(struct temporary *made, int *fd, mode_t mode)
{
	sigset_t before = hold();
	int result = fd ? (*fd = open(made->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode))
			: mkdir(made->path, ACCESSPERMS);
	if (result >= 0) {
		made->next = temporaries;
		made->link = &temporaries;
		if (made->next)
			made->next->link = &made->next;
		temporaries = made;
	}
	let_go(&before);
	if (result >= 0)
		return made->path;
	free(made);
	return NULL;
}

/* Sets errno on failure. Unlike mkstemp, it leaves the permissions to the umask. */
static char *create_in(struct prof_text directory, int *fd, mode_t mode)
{
	size_t room = directory.len + sizeof "/.prof-0123456789abcdef";
	unsigned long long suffix;
	struct temporary *made = prof_alloc(1, sizeof *made + room);
	if (!made || getrandom(&suffix, sizeof suffix, 0) < 0) {
		free(made);
		return NULL;
	}
	snprintf(made->path, room, "%.*s/.prof-%016llx", (int)directory.len, directory.data,
		 suffix);
	return create(made, fd, mode);
}

char *prof_temporary_create(const char *path, int *fd, struct prof_error *err)
{
	struct prof_text directory = prof_text_of(path);
	while (directory.len > 1 && prof_text_ends(directory, "/"))
		directory.len--;
	directory.len -= prof_text_base_name(directory).len;
	directory = directory.len ? (struct prof_text){ path, directory.len - 1 } : PROF_TEXT(".");
	char *temporary = create_in(directory, fd, DEFFILEMODE);
	if (!temporary)
		(void)prof_fail_file(err, path, "cannot create: %s", strerror(errno));
	return temporary;
}

char *prof_temporary_directory(const char *path)
{
	size_t size = strlen(path) + 1;
	struct temporary *made = prof_alloc(1, sizeof *made + size);
	if (!made)
		return NULL;
	made->only_if_empty = true;
	memcpy(made->path, path, size);
	return create(made, NULL, 0);
}

static struct temporary *owner_of(char *path)
{
	return (void *)(path - offsetof(struct temporary, path));
}

void prof_temporary_remove(char *temporary)
{
	if (temporary)
		remove_one(owner_of(temporary));
	prof_temporary_keep(temporary);
}

void prof_temporary_keep(char *temporary)
{
	if (!temporary)
		return;
	struct temporary *made = owner_of(temporary);
	sigset_t before = hold();
	*made->link = made->next;
	if (made->next)
		made->next->link = made->link;
	let_go(&before);
	free(made);
}

static const char *spill_directory(void)
{
	const char *directory = getenv("TMPDIR");
	return directory && *directory ? directory : P_tmpdir;
}

static int fail_to_spill(const char *verb, struct prof_error *err)
{
	return prof_fail_file(err, spill_directory(), "cannot %s a temporary file in TMPDIR: %s",
			      verb, strerror(errno));
}

int prof_spill_open(struct prof_error *err)
{
	int fd = -1;
	char *temporary = create_in(prof_text_of(spill_directory()), &fd, S_IRUSR | S_IWUSR);
	if (!temporary)
		return fail_to_spill("create", err);
	prof_temporary_remove(temporary);
	return fd;
}

int prof_spill_write(int fd, uint64_t offset, struct prof_text data, struct prof_error *err)
{
	for (size_t done = 0; done < data.len;) {
		ssize_t wrote =
			pwrite(fd, data.data + done, data.len - done, (off_t)(offset + done));
		if (wrote < 0)
			return fail_to_spill("write", err);
		done += (size_t)wrote;
	}
	return 0;
}

int prof_spill_read(int fd, uint64_t offset, void *to, size_t len, struct prof_error *err)
{
	for (size_t done = 0; done < len;) {
		errno = ENODATA;
		ssize_t got = pread(fd, (char *)to + done, len - done, (off_t)(offset + done));
		if (got <= 0)
			return fail_to_spill("read", err);
		done += (size_t)got;
	}
	return 0;
}
