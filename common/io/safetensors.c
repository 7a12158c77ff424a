/*
 * The file is the header's length (8 bytes), the header, and the data. The header maps each name to
 * {"dtype": "F32", "shape": [2, 3], "data_offsets": [begin, end]}.
 */
#include "io/safetensors.h"

#include <endian.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "cli/error.h"
#include "cli/input.h"
#include "cli/parse.h"

_Static_assert(BYTE_ORDER == LITTLE_ENDIAN, "tensors are read as they are stored");

enum { MAX_HEADER = 100000000 }; /* the format's own limit */

enum dtype { F64, F32, F16, BF16, I64, I32, I8 };
#define DTYPE_NAMES "F64|F32|F16|BF16|I64|I32|I8"
static const size_t dtype_size[] = {8, 4, 2, 2, 8, 4, 1};

struct entry {
	const char *name, *dtype_name;
	int dtype; /* -1 for one that we do not convert */
	struct extents shape;
	uint64_t begin, size; /* bytes */
};

struct safetensors {
	struct input input;
	json_t *header;
	size_t count;
	struct entry *entry;
};

static struct entry parse_entry(const struct input *input, const char *name, json_t *json,
				uint64_t data_begin)
{
	struct entry entry = {.name = name};
	json_t *shape = NULL;
	json_int_t begin = 0, end = 0;
	if (json_unpack(json, "{s:s, s:o, s:[II!]}", "dtype", &entry.dtype_name, "shape", &shape,
			"data_offsets", &begin, &end) ||
	    !json_is_array(shape) || begin < 0 || end < begin)
		fail("%s: tensor %s lacks a valid dtype, shape or data_offsets", input->name, name);
	if ((uint64_t)end > input->size - data_begin)
		fail("%s: truncated: tensor %s reaches past its end", input->name, name);
	if (json_array_size(shape) > EXTENTS_MAX_RANK)
		fail("%s: tensor %s has more than %d dimensions", input->name, name,
		     EXTENTS_MAX_RANK);
	entry.begin = data_begin + (uint64_t)begin;
	entry.size = (uint64_t)(end - begin);
	entry.dtype = find_choice(entry.dtype_name, DTYPE_NAMES);

	double count = 1; /* cannot overflow */
	for (size_t d = 0; d < json_array_size(shape); d++) {
		json_t *length = json_array_get(shape, d);
		if (!json_is_integer(length) || json_integer_value(length) < 0)
			fail("%s: tensor %s has an invalid shape", input->name, name);
		entry.shape.size[entry.shape.rank++] = (size_t)json_integer_value(length);
		count *= json_number_value(length);
	}
	double bytes = count * (double)(entry.dtype < 0 ? 1 : dtype_size[entry.dtype]);
	if (bytes > (double)entry.size || (entry.dtype >= 0 && bytes < (double)entry.size))
		fail("%s: tensor %s has %ju bytes, but its shape needs %.0f", input->name, name,
		     (uintmax_t)entry.size, bytes);
	return entry;
}

/* Also tells where the data begin. */
static json_t *read_header(struct input *input, uint64_t *data_begin)
{
	uint64_t length = 0;
	if (input_read(input, 0, &length, sizeof length) < sizeof length || length > MAX_HEADER)
		fail("%s: is not a safetensors file", input->name);
	*data_begin = sizeof length + length;
	if (*data_begin > input->size)
		fail("%s: truncated, or not a safetensors file: it ends within its header",
		     input->name);

	char *text = allocate(length, 1);
	json_error_t error;
	json_t *header = json_loadb(text, input_read(input, sizeof length, text, length),
				    JSON_REJECT_DUPLICATES, &error);
	free(text);
	if (!json_is_object(header))
		fail("%s: its safetensors header is damaged: %s", input->name,
		     header ? "not an object" : error.text);
	return header;
}

struct safetensors *safetensors_open(const char *name)
{
	struct safetensors *file = allocate(1, sizeof *file);
	file->input = input_open(name);
	if (!file->input.path)
		input_spool(&file->input, "");
	uint64_t data_begin = 0;
	file->header = read_header(&file->input, &data_begin);

	file->entry = allocate(json_object_size(file->header), sizeof *file->entry);
	for (void *at = json_object_iter(file->header); at;
	     at = json_object_iter_next(file->header, at)) {
		const char *key = json_object_iter_key(at);
		if (strcmp(key, "__metadata__") != 0)
			file->entry[file->count++] = parse_entry(
				&file->input, key, json_object_iter_value(at), data_begin);
	}
	return file;
}

size_t safetensors_count(const struct safetensors *file)
{
	return file->count;
}

const char *safetensors_name(const struct safetensors *file, size_t index)
{
	return file->entry[index].name;
}

bool safetensors_has(const struct safetensors *file, const char *tensor)
{
	return json_object_get(file->header, tensor);
}

const char *safetensors_metadata(const struct safetensors *file, const char *key)
{
	return json_string_value(
		json_object_get(json_object_get(file->header, "__metadata__"), key));
}

static const struct entry *find(const struct safetensors *file, const char *tensor)
{
	for (size_t i = 0; i < file->count; i++)
		if (!strcmp(file->entry[i].name, tensor))
			return &file->entry[i];
	fail("%s: has no tensor %s", file->input.name, tensor);
}

struct extents safetensors_shape(const struct safetensors *file, const char *tensor)
{
	return find(file, tensor)->shape;
}

static float from_bits(uint32_t bits)
{
	float value = 0;
	memcpy(&value, &bits, sizeof value);
	return value;
}

/* With its bits in a float's places, a half is short by the difference of the exponents' biases. */
static float from_half(uint32_t half)
{
	uint32_t bits = (half & 0x8000) << 16 | (half & 0x7fff) << 13;
	bool finite = (half & 0x7c00) != 0x7c00;
	if (!(half & 0x7c00)) /* that float would be subnormal, which the CPU back end flushes */
		return (float)(half & 0x3ff) * (half & 0x8000 ? -0x1p-24F : 0x1p-24F);
	return finite ? from_bits(bits) * 0x1p112F : from_bits(bits | 0x7f800000);
}

static float element(enum dtype dtype, const void *data, size_t i)
{
	switch (dtype) {
	case F64:
		return (float)((const double *)data)[i];
	case F16:
		return from_half(((const uint16_t *)data)[i]);
	case BF16:
		return from_bits((uint32_t)((const uint16_t *)data)[i] << 16);
	case I64:
		return (float)((const int64_t *)data)[i];
	case I32:
		return (float)((const int32_t *)data)[i];
	case I8:
		return ((const int8_t *)data)[i];
	default:
		return ((const float *)data)[i];
	}
}

void safetensors_read(struct safetensors *file, const char *tensor, struct extents shape,
		      float *values)
{
	const struct entry *entry = find(file, tensor);
	extents_require(entry->shape, shape, file->input.name, tensor);
	if (entry->dtype < 0)
		fail("%s: tensor %s has dtype %s, which is not " DTYPE_NAMES, file->input.name,
		     tensor, entry->dtype_name);

	void *scratch = entry->dtype == F32 ? NULL : allocate(entry->size, 1);
	if (input_read(&file->input, entry->begin, scratch ? scratch : values, entry->size) <
	    entry->size)
		fail("%s: truncated: tensor %s reaches past its end", file->input.name, tensor);
	for (size_t i = 0, count = extents_count(shape); scratch && i < count; i++)
		values[i] = element((enum dtype)entry->dtype, scratch, i);
	free(scratch);
}

void safetensors_close(struct safetensors *file)
{
	input_close(&file->input);
	json_decref(file->header);
	free(file->entry);
	free(file);
}
