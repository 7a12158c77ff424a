#include "cli/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/error.h"

/* Entries are reused but never freed, so a signal handler can walk the list at any moment. */
struct temporary {
	struct temporary *next;
	atomic_bool live;
	pid_t owner;
	int descriptor;
	char path[PATH_MAX];
};

static struct temporary *_Atomic temporaries;
static mode_t new_file_mode;

static void remove_all(void)
{
	for (struct temporary *file = temporaries; file; file = file->next)
		if (file->live && file->owner == getpid())
			unlink(file->path);
}

static void remove_all_and_die(int number)
{
	remove_all();
	signal(number, SIG_DFL);
	raise(number);
}

static void prepare(void)
{
	mode_t mask = umask(0);
	umask(mask);
	new_file_mode = 0666 & ~mask;

	atexit(remove_all);
	at_quick_exit(remove_all);
	static const int fatal[] = {SIGINT, SIGTERM, SIGHUP};
	for (size_t i = 0; i < COUNT_OF(fatal); i++) {
		struct sigaction current; /* nohup, or the tool, may have other plans */
		if (!sigaction(fatal[i], NULL, &current) && current.sa_handler == SIG_DFL)
			signal(fatal[i], remove_all_and_die);
	}
	signal(SIGXFSZ, SIG_IGN); /* so that the write fails, with a message */
}

static struct temporary *free_entry(void)
{
	if (!temporaries)
		prepare();
	for (struct temporary *file = temporaries; file; file = file->next)
		if (!file->live)
			return file;
	struct temporary *file = allocate(1, sizeof *file);
	file->next = temporaries;
	temporaries = file;
	return file;
}

struct temporary *temporary_create(const char *target)
{
	struct temporary *file = free_entry();
	const char *folder = getenv("TMPDIR");
	if (!folder || !*folder)
		folder = "/tmp";
	if (target) {
		const char *base = basename(target);
		snprintf(file->path, PATH_MAX, "%.*s.%.200s.XXXXXX", (int)(base - target), target,
			 base);
	} else {
		snprintf(file->path, PATH_MAX, "%s/walrus-rti.XXXXXX", folder);
	}

	file->descriptor = mkostemp(file->path, O_CLOEXEC);
	if (file->descriptor < 0 && target)
		fail("%s: cannot write there: %s", target, strerror(errno));
	if (file->descriptor < 0)
		fail("%s: cannot make a temporary file there (set TMPDIR): %s", folder,
		     strerror(errno));
	file->owner = getpid();
	file->live = true;
	return file;
}

const char *temporary_path(const struct temporary *file)
{
	return file->path;
}

int temporary_descriptor(const struct temporary *file)
{
	return file->descriptor;
}

void temporary_rename(struct temporary *file, const char *target)
{
	struct stat older;
	fchmod(file->descriptor, stat(target, &older) ? new_file_mode : older.st_mode & 0777);
	if (close(file->descriptor) || rename(file->path, target))
		fail("%s: cannot write: %s", target, strerror(errno));
	file->live = false;
}

void temporary_remove(struct temporary *file)
{
	close(file->descriptor);
	unlink(file->path);
	file->live = false;
}
