#include "io/folder.h"

#include <ctype.h>
#include <dirent.h>
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/error.h"

static void append(struct texts *files, const char *name)
{
	files->item = reallocate(files->item, files->count + 1, sizeof *files->item);
	files->item[files->count++] = name;
}

static void expand(struct texts *files, const char *name, const char *pattern)
{
	struct dirent **entries = NULL;
	const int count = scandir(name, &entries, NULL, versionsort);
	const size_t before = files->count;
	if (count < 0) /* not a folder; if not a file either, opening it will say why */
		append(files, format_text("%s", name));
	for (int i = 0; i < count; i++) {
		if (!fnmatch(pattern, entries[i]->d_name, FNM_PERIOD | FNM_CASEFOLD | FNM_EXTMATCH))
			append(files, format_text("%s/%s", name, entries[i]->d_name));
		free(entries[i]);
	}
	free(entries);
	if (files->count == before)
		fail("%s: the folder holds no files named %s", name, pattern);
}

static int by_number(const void *a, const void *b)
{
	return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

struct texts series_list(struct texts names, const char *pattern)
{
	struct texts files = {0};
	bool numbered = true;
	for (size_t i = 0; i < names.count; i++) {
		expand(&files, names.item[i], pattern);
		numbered = numbered && strpbrk(basename(names.item[i]), "0123456789");
	}
	if (numbered && files.count)
		qsort(files.item, files.count, sizeof *files.item, by_number);
	return files;
}

/* How far the number in a name advances, if nothing else changes; otherwise NAN. */
static double advance(const char *before, const char *after)
{
	size_t at = 0;
	while (before[at] && before[at] == after[at])
		at++;
	while (at && isdigit((unsigned char)before[at - 1]))
		at--;
	char *end[2];
	const double step = (double)strtoul(after + at, &end[1], 10) -
			    (double)strtoul(before + at, &end[0], 10);
	return step > 0 && !strcmp(end[0], end[1]) ? step : NAN;
}

void series_refuse_gaps(struct texts files, struct range selection)
{
	double least = INFINITY;
	for (size_t i = 1; i < files.count; i++)
		least = fmin(least, advance(files.item[i - 1], files.item[i]));
	for (long i = selection.first + 1; i <= selection.last; i++)
		if (advance(files.item[i - 1], files.item[i]) >= 2 * least)
			fail("%s: files are missing between it and %s, so the times are unknown; "
			     "take those before the gap or those after it",
			     files.item[i - 1], files.item[i]);
}

void series_free(struct texts files)
{
	for (size_t i = 0; i < files.count; i++)
		free((char *)files.item[i]);
	free(files.item);
}
