#include "base/memory.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/error.h"
#include "base/process_info.h"

/* The number in a control group's file; a missing file, or "max", is no limit. */
static double limit_in(const char *mount, const char *group, const char *name)
{
	char path[2 * PATH_MAX], line[32] = "";
	snprintf(path, sizeof path, "%s%s/%s", mount, group, name);
	FILE *file = fopen(path, "re");
	if (!file)
		return INFINITY;
	double limit = fgets(line, sizeof line, file) ? strtod(line, NULL) : 0;
	fclose(file);
	return limit > 0 ? limit : INFINITY;
}

/* A batch system sets its limit on an ancestor of the job's group, in version 2 or version 1. */
static double control_group_limit(void)
{
	double limit = INFINITY;
	FILE *groups = fopen("/proc/self/cgroup", "re");
	if (!groups)
		return limit;
	for (char line[PATH_MAX]; fgets(line, sizeof line, groups);) {
		char *group = strchr(line, '/');
		if (!group || !(strstr(line, "::") || strstr(line, ":memory:")))
			continue;
		for (char *end = strchrnul(group, '\n'); end; end = strrchr(group, '/')) {
			*end = '\0';
			limit = fmin(limit, limit_in("/sys/fs/cgroup", group, "memory.max"));
			limit = fmin(limit, limit_in("/sys/fs/cgroup/memory", group,
						     "memory.limit_in_bytes"));
		}
	}
	fclose(groups);
	return limit;
}

static double resource_limit(int resource)
{
	struct rlimit limit;
	return getrlimit(resource, &limit) ? INFINITY : (double)limit.rlim_cur;
}

size_t memory_limit(void)
{
	double ram = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
	return (size_t)fmin(fmin(ram, control_group_limit()) / ranks.host_count,
			    fmin(resource_limit(RLIMIT_AS), resource_limit(RLIMIT_DATA)));
}

void require_memory(double bytes, const char *what)
{
	double limit = (double)memory_limit();
	if (bytes > limit)
		fail("%s needs %s of memory, but only %s may be used", what,
		     readable_size(bytes).text, readable_size(limit).text);
}

struct size_text readable_size(double bytes)
{
	static const char *const units[] = {"bytes", "kB", "MB", "GB", "TB", "PB", "EB"};
	size_t unit = 0;
	for (; bytes >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
		bytes /= 1000;
	struct size_text size;
	snprintf(size.text, sizeof size.text, "%.*f %s", unit && bytes < 99.95, bytes, units[unit]);
	return size;
}
