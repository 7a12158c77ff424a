/* The pages of a TIFF file, by libtiff. Private to this folder. */
#ifndef IO_TIFF_FILE_H
#define IO_TIFF_FILE_H
#include "cli/input.h"

struct tiff_page {
	uint64_t offset;
	size_t width, height;
};

/* The pages that are not thumbnails, for free(). The input is a file, and may be asleep. */
struct tiff_page *tiff_pages(const struct input *file, size_t *count);

void tiff_read(const struct input *file, struct tiff_page page, float *pixels);
char *tiff_description(const struct input *file); /* or NULL; for free() */

#endif
