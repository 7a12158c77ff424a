#include "io/image.h"

#include <stb_image.h>
#include <stdlib.h>
#include <string.h>

#include "cli/error.h"
#include "io/folder.h"
#include "io/tiff_file.h"

struct image_page {
	struct input *file; /* asleep; the pages of a stack share it */
	struct tiff_page at; /* with an offset of 0 in PNG and BMP */
};

static bool is_tiff(const unsigned char head[4])
{
	const bool little = !memcmp(head, "II", 2), big = !memcmp(head, "MM", 2);
	const int version = head[little ? 2 : 3];
	return (little || big) && (version == 42 || version == 43);
}

bool is_image(const unsigned char head[4])
{
	return is_tiff(head) || !memcmp(head, "\x89PNG", 4) || !memcmp(head, "BM", 2);
}

static void add_page(struct images *images, struct input *file, struct tiff_page at)
{
	if (!at.width || !at.height || at.width > IMAGE_MAX_SIDE || at.height > IMAGE_MAX_SIDE)
		fail("%s: has %zu x %zu pixels, but the limit is %zu a side", file->name, at.width,
		     at.height, IMAGE_MAX_SIDE);
	if (images->count && (at.width != images->width || at.height != images->height))
		fail("%s: has a frame of %zu x %zu pixels, but %s has %zu x %zu", file->name,
		     at.width, at.height, images_file(images, 0), images->width, images->height);
	images->width = at.width;
	images->height = at.height;
	images->pages = reallocate(images->pages, images->count + 1, sizeof *images->pages);
	images->pages[images->count++] = (struct image_page){file, at};
}

/* stb_image would read zeros past the end of a BMP file, whose header gives its size. */
static bool is_short_bmp(const unsigned char head[6], uint64_t size)
{
	return head[0] == 'B' &&
	       size < (head[2] | head[3] << 8 | head[4] << 16 | (uint64_t)head[5] << 24);
}

static void add_file(struct images *images, const char *name)
{
	struct input *file = allocate(1, sizeof *file);
	*file = input_open_file(name);
	unsigned char head[6] = {0};
	input_read(file, 0, head, sizeof head);
	input_sleep(file);
	if (!is_image(head))
		fail("%s: is not a TIFF, PNG or BMP image", file->name);
	if (is_short_bmp(head, file->size))
		fail("%s: the image is cut short", file->name);

	if (is_tiff(head)) {
		size_t count = 0;
		struct tiff_page *pages = tiff_pages(file, &count);
		for (size_t i = 0; i < count; i++)
			add_page(images, file, pages[i]);
		free(pages);
		return;
	}
	int width = 0, height = 0, channels = 0;
	if (!stbi_info(file->path, &width, &height, &channels))
		fail("%s: cannot read the image: %s", file->name, stbi_failure_reason());
	add_page(images, file, (struct tiff_page){0, (size_t)width, (size_t)abs(height)});
}

struct images images_open(struct texts names)
{
	struct images images = {.name = names.item[0]};
	const struct texts files = series_list(names, IMAGE_PATTERN);
	for (size_t i = 0; i < files.count; i++)
		add_file(&images, files.item[i]);
	series_free(files);
	return images;
}

static void read_with_stb(const struct image_page *page, float *pixels)
{
	const char *path = page->file->path;
	const bool deep = stbi_is_16_bit(path);
	int width = 0, height = 0, channels = 0;
	void *data = deep ? (void *)stbi_load_16(path, &width, &height, &channels, 0)
			  : (void *)stbi_load(path, &width, &height, &channels, 0);
	if (!data)
		fail("%s: cannot read the image (is the file whole?): %s", page->file->name,
		     stbi_failure_reason());
	if ((size_t)width != page->at.width || (size_t)height != page->at.height)
		fail("%s: changed while it was being read", page->file->name);

	const int colours = channels < 3 ? 1 : 3;
	for (long j = height - 1, at = 0; j >= 0; j--)
		for (long i = 0; i < width; i++, at += channels) {
			int sum = 0;
			for (int k = 0; k < colours; k++)
				sum += deep ? ((stbi_us *)data)[at + k] : ((stbi_uc *)data)[at + k];
			pixels[j * width + i] = (float)sum / (float)colours;
		}
	stbi_image_free(data);
}

void images_read(const struct images *images, size_t index, float *pixels)
{
	const struct image_page *page = &images->pages[index];
	if (page->at.offset)
		tiff_read(page->file, page->at, pixels);
	else
		read_with_stb(page, pixels);
}

const char *images_file(const struct images *images, size_t index)
{
	return images->pages[index].file->name;
}

char *images_description(const struct images *images)
{
	return images->pages->at.offset ? tiff_description(images->pages->file) : NULL;
}

void images_close(struct images *images)
{
	for (size_t i = 0; i < images->count; i++)
		if (i + 1 == images->count || images->pages[i + 1].file != images->pages[i].file) {
			input_close(images->pages[i].file);
			free(images->pages[i].file);
		}
	free(images->pages);
}
