/*
 * Camera frames: TIFF files and stacks of any depth and compression, PNG and BMP. A frame is
 * float[height][width] in the camera's own counts, with the BOTTOM row first, as in a flow. Colour
 * gives the mean of red, green and blue.
 */
#ifndef IO_IMAGE_H
#define IO_IMAGE_H
#include "cli/options.h"

#define IMAGE_PATTERN "*.@(tif|tiff|png|bmp)"
#define IMAGE_MAX_SIDE ((size_t)1 << 15)

struct images {
	const char *name; /* for messages: the first that was given */
	size_t width, height, count;
	struct image_page *pages;
};

/* Files, stacks and folders, in the order of series_list(). All frames must have one size. */
struct images images_open(struct texts names);

/* Any frame, from any thread. Pixels of a floating-point TIFF may be NAN. */
void images_read(const struct images *images, size_t index, float *pixels);

const char *images_file(const struct images *images, size_t index); /* that holds this frame */
void images_close(struct images *images);

/* Whether a file that begins with these four bytes is in one of the formats. */
bool is_image(const unsigned char head[4]);

/* A stack of `count` 16-bit TIFF pages, each with this description. Counts round and saturate. */
struct stack_writer *stack_create(const char *name, size_t width, size_t height, size_t count,
				  const char *description);
void stack_write(struct stack_writer *stack, const float *pixels);
void stack_finish(struct stack_writer *stack);

/* The description of the first frame if it is a TIFF page that has one, or NULL; for free(). */
char *images_description(const struct images *images);

#endif
