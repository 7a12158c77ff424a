/* PNG, BMP and JPEG, by stb_image. It tells neither their palettes nor which way is up. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stb_image.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "base/vectorised.h"
#include "io/image/format.h"

struct bytes {
	unsigned char *data;
	size_t size;
	bool big_endian;
};

struct picture {
	struct bytes file; /* a private map, which may be changed */
	struct bytes palette, exif; /* within it, or empty */
	size_t entry_size; /* in the palette */
};

/* An unsigned number of `size` bytes; 0 if it lies past the end. */
static size_t unsigned_at(struct bytes bytes, size_t at, size_t size)
{
	size_t number = 0;
	for (size_t i = 0; at + size <= bytes.size && i < size; i++)
		number = number << 8 | bytes.data[at + (bytes.big_endian ? i : size - 1 - i)];
	return number;
}

static struct bytes part_of(struct bytes bytes, size_t at, size_t size)
{
	return at <= bytes.size && size <= bytes.size - at
		       ? (struct bytes){bytes.data + at, .size = size}
		       : (struct bytes){0};
}

static bool has_text(struct bytes bytes, size_t at, const char *text)
{
	return at + strlen(text) <= bytes.size && !memcmp(bytes.data + at, text, strlen(text));
}

/* A chunk is its length, its type, its data and a checksum, which stb_image ignores. */
static void examine_png(struct picture *picture, const char *name)
{
	const struct bytes file = picture->file;
	const bool indexed = unsigned_at(file, 25, 1) == 3;
	picture->entry_size = 3;
	for (size_t at = 8; at < file.size && !has_text(file, at + 4, "IDAT");) {
		const size_t length = unsigned_at(file, at, 4);
		if (indexed && has_text(file, at + 4, "PLTE"))
			picture->palette = part_of(file, at + 8, length);
		if (has_text(file, at + 4, "acTL") && unsigned_at(file, at + 8, 4) > 1)
			fail("%s: is an animated PNG; split it with ffmpeg -i FILE "
			     "frames/%%04d.png",
			     name);
		if (has_text(file, at + 4, "eXIf"))
			picture->exif = part_of(file, at + 8, length);
		at += length + 12;
	}
}

/* A segment is 0xff, its marker, and its length. The pixels follow the marker 0xda. */
static void examine_jpeg(struct picture *picture)
{
	const struct bytes file = picture->file;
	for (size_t at = 2;
	     unsigned_at(file, at, 1) == 0xff && unsigned_at(file, at + 1, 1) != 0xda;) {
		const size_t marker = unsigned_at(file, at + 1, 1),
			     length = unsigned_at(file, at + 2, 2);
		if (marker == 0xe1 && has_text(file, at + 4, "Exif") && !picture->exif.size)
			picture->exif = part_of(file, at + 10, length - 8);
		at += marker == 0xff ? 1 : length + 2;
	}
}

/* stb_image would read zeros past the end of the file, whose header gives its size. */
static void examine_bmp(struct picture *picture, const char *name)
{
	const struct bytes file = picture->file;
	if (file.size < unsigned_at(file, 2, 4))
		fail("%s: the image is cut short", name);
	const size_t header = unsigned_at(file, 14, 4), start = 14 + header;
	const bool old = header == 12;
	picture->entry_size = old ? 3 : 4;
	if (unsigned_at(file, old ? 24 : 28, 2) <= 8)
		picture->palette = part_of(file, start, unsigned_at(file, 10, 4) - start);
}

static struct picture picture_open(const struct input *file)
{
	if (file->size > INT_MAX)
		fail("%s: the image is larger than the limit of 2 GB", file->name);
	const int descriptor = open(file->path, O_RDONLY | O_CLOEXEC);
	void *data = mmap(NULL, file->size, PROT_READ | PROT_WRITE, MAP_PRIVATE, descriptor, 0);
	if (data == MAP_FAILED)
		fail("%s: cannot read: %s", file->name, strerror(errno));
	if ((uint64_t)lseek(descriptor, 0, SEEK_END) != file->size)
		fail("%s: changed while it was being read", file->name);
	close(descriptor);

	struct picture picture = {.file = {data, file->size, .big_endian = *(char *)data != 'B'}};
	if (has_text(picture.file, 0, "BM"))
		examine_bmp(&picture, file->name);
	else if (has_text(picture.file, 1, "PNG"))
		examine_png(&picture, file->name);
	else
		examine_jpeg(&picture);
	return picture;
}

/* EXIF is laid out as TIFF is: a directory has entries of 12 bytes, each led by its tag. */
static int orientation_of(struct bytes exif)
{
	enum { ORIENTATION_TAG = 0x112 };
	exif.big_endian = has_text(exif, 0, "MM");
	const size_t directory = unsigned_at(exif, 4, 4);
	for (size_t i = 0; i < unsigned_at(exif, directory, 2); i++) {
		const size_t entry = directory + 2 + 12 * i,
			     value = unsigned_at(exif, entry + 8, 2);
		if (unsigned_at(exif, entry, 2) == ORIENTATION_TAG && value >= 1 && value <= 8)
			return (int)value;
	}
	return 1;
}

bool palette_is_for_display(const char *name, const unsigned char (*rgb)[3], size_t count)
{
	/* A colour map changes little from one count to the next; a photograph's colours jump. */
	enum { SMOOTH = 32 };
	bool grey = true, inverting = count > 1, smooth = count >= 256;
	for (size_t i = 0; i < count; i++)
		for (int k = 0; k < 3; k++) {
			grey &= rgb[i][k] == rgb[i][0];
			inverting = inverting && rgb[i][k] == 255 - i * 255 / (count - 1);
			smooth &= !i || abs(rgb[i][k] - rgb[i - 1][k]) <= SMOOTH;
		}
	if (!grey && !smooth)
		fail("%s: the image has a palette of colours that do not tell its counts; save the "
		     "original in grey levels",
		     name);
	return !grey || inverting;
}

/* Makes a palette that is only for display give back its indices. Returns whether it was one. */
static bool strip_palette(struct picture *picture, const char *name)
{
	if (!picture->palette.data)
		return false;
	unsigned char rgb[256][3];
	size_t count = 0;
	for (; count < 256 && (count + 1) * picture->entry_size <= picture->palette.size; count++)
		memcpy(rgb[count], picture->palette.data + count * picture->entry_size, 3);
	const bool display = palette_is_for_display(name, rgb, count);
	for (size_t i = 0; display && i < count; i++)
		memset(picture->palette.data + i * picture->entry_size, (int)i, 3);
	return display;
}

struct page picture_page(const struct input *file)
{
	struct picture picture = picture_open(file);
	int width = 0, height = 0, channels = 0;
	if (!stbi_info_from_memory(picture.file.data, (int)file->size, &width, &height, &channels))
		fail("%s: cannot read the image: %s", file->name, stbi_failure_reason());
	const bool rgb = channels >= 3 && !picture.palette.size;
	const bool sideways = orientation_of(picture.exif) > 4;
	const struct page page = {
		.width = (size_t)labs(sideways ? height : width),
		.height = (size_t)labs(sideways ? width : height),
		.samples = rgb ? 3 : 1,
		.bits = stbi_is_16_bit_from_memory(picture.file.data, (int)file->size) ? 16 : 8,
		.rgb = rgb,
		.indexed = strip_palette(&picture, file->name),
		.lossy = *picture.file.data == 0xff};
	munmap(picture.file.data, picture.file.size);
	return page;
}

VECTORISED static void unpack_row(const void *data, bool deep, long first, long step, size_t count,
				  float *restrict row)
{
	if (deep)
		for (size_t i = 0; i < count; i++)
			row[i] = ((const uint16_t *)data)[first + (long)i * step];
	else
		for (size_t i = 0; i < count; i++)
			row[i] = ((const uint8_t *)data)[first + (long)i * step];
}

void raster_unpack(struct raster raster, const struct page *page, float *pixels)
{
	const int turn = raster.orientation;
	const long width = (long)page->width, height = (long)page->height;
	/* The steps in the stored samples that go right and down in the upright picture. */
	long right = (long)raster.stride * (turn > 4 ? height : 1);
	long down = (long)raster.stride * (turn > 4 ? 1 : width), corner = 0;
	if (turn == 2 || turn == 3 || turn == 6 || turn == 7) {
		corner += (width - 1) * right;
		right = -right;
	}
	if (turn == 3 || turn == 4 || turn == 7 || turn == 8) {
		corner += (height - 1) * down;
		down = -down;
	}
	for (long k = 0; k < (long)page->samples; k++)
		for (long j = height - 1; j >= 0; j--, pixels += width)
			unpack_row(raster.data, page->bits == 16, corner + j * down + k, right,
				   page->width, pixels);
}

void picture_read(const struct input *file, const struct page *page, float *pixels)
{
	struct picture picture = picture_open(file);
	if (page->indexed)
		strip_palette(&picture, file->name);
	const int size = (int)file->size, stride = page->rgb ? 3 : 1;
	int width = 0, height = 0, channels = 0;
	void *data = page->bits == 16
			     ? (void *)stbi_load_16_from_memory(picture.file.data, size, &width,
								&height, &channels, stride)
			     : (void *)stbi_load_from_memory(picture.file.data, size, &width,
							     &height, &channels, stride);
	if (!data)
		fail("%s: cannot read the image (is the file whole?): %s", file->name,
		     stbi_failure_reason());
	if ((size_t)width * (size_t)height != page->width * page->height)
		fail("%s: changed while it was being read", file->name);
	raster_unpack((struct raster){data, (size_t)stride, orientation_of(picture.exif)}, page,
		      pixels);
	stbi_image_free(data);
	munmap(picture.file.data, picture.file.size);
}
