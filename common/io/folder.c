#include "io/folder.h"

#include <dirent.h>
#include <fnmatch.h>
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

void series_free(struct texts files)
{
	for (size_t i = 0; i < files.count; i++)
		free((char *)files.item[i]);
	free(files.item);
}
