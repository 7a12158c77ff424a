/* Opens a file of arrays by its format, and reads those that need no library. */
#include "io/archive.h"

#include <endian.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/error.h"

/* Bytes a system call: few enough to be still in cache when they are swapped or copied. */
enum { PIECE = 1 << 18, SHORT_RUN = 256 };

bool archive_is_pipe(const struct archive *archive)
{
	return !archive->input.path;
}

static void refuse_known_strangers(struct input *input)
{
	static const char *const strangers[][2] = {
		{"MATLAB 5.0", "a MATLAB file older than v7.3; save it with -v7.3"},
		{"PK\3\4", "a zip archive; unzip it, and if it is .npz name the folder"},
		{"II*", "a TIFF image; rti-import reads those"},
		{"\x1f\x8b", "compressed; gunzip it"}};
	char start[16] = "";
	input_read(input, 0, start, sizeof start);
	for (size_t i = 0; i < COUNT_OF(strangers); i++)
		if (!memcmp(start, strangers[i][0], strlen(strangers[i][0])))
			fail("%s: is %s", input->name, strangers[i][1]);
}

static bool streams(struct archive *archive, bool (*can_stream)(const struct archive *))
{
	struct classic *classic = &archive->classic;
	if (!can_stream || !classic->record_size || classic->records_begin > CLASSIC_MAX_HEAD)
		return false;
	classic_extend(classic, &archive->input, classic->records_begin);
	describe_stream_head(archive);
	if (can_stream(archive))
		return true;
	archive_forget(archive);
	return false;
}

struct archive *archive_open(const char *name, bool (*can_stream)(const struct archive *))
{
	struct archive *archive = allocate(1, sizeof *archive);
	struct input *input = &archive->input;
	*input = input_open(name);
	archive->classic = classic_read(input);
	if (archive_is_pipe(archive)) {
		if (streams(archive, can_stream))
			return archive;
		input_spool(input, archive->classic.head);
	}
	refuse_known_strangers(input);
	if (!describe_npy(archive) &&
	    ((!archive->classic.version && is_hdf5_but_not_netcdf(input)) ||
	     !describe_netcdf(archive)))
		describe_hdf5(archive);
	return archive;
}

struct array *archive_add(struct archive *archive, const char *path)
{
	if (!(archive->count & (archive->count - 1)))
		archive->array =
			reallocate(archive->array, 2 * archive->count + 1, sizeof *archive->array);
	struct array *array = &archive->array[archive->count++];
	*array = (struct array){
		.archive = archive, .path = format_text("%s", path), .default_fill = NAN};
	const char *slash = strrchr(path, '/');
	array_rename(array, slash ? slash + 1 : path);
	return array;
}

static void replace_text(char **text, const char *with)
{
	char *copy = format_text("%s", with);
	free(*text);
	*text = copy;
}

void array_rename(struct array *array, const char *name)
{
	replace_text(&array->name, name);
}

void array_name_dimension(struct array *array, int place, const char *name)
{
	replace_text(&array->dimension[place], name);
}

const struct array *archive_find(const struct archive *archive, const char *name)
{
	for (size_t i = 0; i < archive->count; i++)
		if (!strcmp(archive->array[i].path, name))
			return &archive->array[i];
	for (size_t i = 0; i < archive->count; i++)
		if (!strcmp(archive->array[i].name, name))
			return &archive->array[i];
	return NULL;
}

struct hyperslab array_whole(const struct array *array)
{
	struct hyperslab slab = {0};
	memcpy(slab.count, array->length, sizeof slab.count);
	return slab;
}

size_t hyperslab_count(const struct array *array, const struct hyperslab *slab)
{
	size_t count = 1;
	for (int d = 0; d < array->rank; d++)
		if (__builtin_mul_overflow(count, slab->count[d], &count))
			return SIZE_MAX;
	return count;
}

static _Noreturn void ended_early(const struct archive *archive)
{
	const struct classic *classic = &archive->classic;
	if (!archive_is_pipe(archive))
		fail("%s: truncated while it was being read", archive->input.name);
	uint64_t whole = (archive->input.position - classic->records_begin) / classic->record_size;
	fail("%s: truncated: it ends after %ju of its %ju frames", archive->input.name,
	     (uintmax_t)whole, (uintmax_t)classic->records);
}

/* A stretch of the file, from which short runs are copied to spare system calls. */
struct stretch {
	uint64_t begin, end;
	char bytes[PIECE];
};

static void read_bytes(struct archive *archive, struct stretch *stretch, uint64_t offset,
		       char *data, size_t size)
{
	if (offset + size <= archive->classic.head_size) {
		memcpy(data, archive->classic.head + offset, size);
	} else if (stretch) {
		if (offset + size > stretch->end) {
			stretch->begin = offset;
			stretch->end =
				offset + input_read(&archive->input, offset, stretch->bytes, PIECE);
		}
		if (offset + size > stretch->end)
			ended_early(archive);
		memcpy(data, stretch->bytes + (offset - stretch->begin), size);
	} else if (input_read(&archive->input, offset, data, size) < size) {
		ended_early(archive);
	}
}

static void read_directly(const struct array *array, const struct hyperslab *slab, char *data)
{
	const size_t size = number_size(array->type), total = hyperslab_count(array, slab) * size;
	uint64_t stride[ARRAY_MAX_RANK] = {0}, offset = array->begin;
	for (int d = array->rank - 1; d >= 0; d--) {
		stride[d] = d + 1 < array->rank ? stride[d + 1] * array->length[d + 1] : size;
		if (!d && array->record_size)
			stride[d] = array->record_size;
		offset += slab->start[d] * stride[d];
	}
	int outer = array->rank; /* the dimensions from here on lie together, in one run */
	size_t run = size, at[ARRAY_MAX_RANK] = {0};
	for (; outer && stride[outer - 1] == run; outer--)
		run *= slab->count[outer - 1];

	const bool swap = array->big_endian != (BYTE_ORDER == BIG_ENDIAN);
	const bool dense = run < total && run < SHORT_RUN && stride[outer - 1] < PIECE / 64;
	struct stretch *stretch =
		dense && !archive_is_pipe(array->archive) ? allocate(1, sizeof *stretch) : NULL;
	for (const char *end = data + total; data < end; data += run) {
		for (size_t done = 0; done < run; done += PIECE) {
			const size_t piece = run - done < PIECE ? run - done : PIECE;
			read_bytes(array->archive, stretch, offset + done, data + done, piece);
			if (swap)
				swap_bytes(data + done, size, piece / size);
		}
		for (int d = outer - 1; d >= 0; d--) {
			offset += stride[d];
			if (++at[d] < slab->count[d])
				break;
			offset -= at[d] * stride[d];
			at[d] = 0;
		}
	}
	free(stretch);
}

void array_read(const struct array *array, const struct hyperslab *slab, void *data)
{
	struct archive *archive = array->archive;
	input_wake(&archive->input);
	if (!archive->library) {
		read_directly(array, slab, data);
		return;
	}
	if (!archive->is_open)
		archive->library->open(archive);
	archive->is_open = true;
	archive->library->read(array, slab, data);
}

static double number_or(const struct attributes *set, const char *name, double otherwise)
{
	return attribute_find(set, name) ? attribute_number(set, name) : otherwise;
}

/* A mark of an _Unsigned array is given as the signed number with the same bits. */
static double as_stored(const struct array *array, double mark)
{
	const size_t size = number_size(array->type);
	const bool wraps = mark < 0 && array->type == integer_type(size, false);
	return wraps ? mark + ldexp(1, 8 * (int)size) : mark;
}

struct encoding array_encoding(const struct array *array)
{
	const struct attributes *set = &array->attributes;
	const struct attribute *range = attribute_find(set, "valid_range");
	const struct attribute *missing = attribute_find(set, "missing_value");
	const bool ranged = range && range->count == 2;
	const double min = ranged ? range->numbers[0] : attribute_number(set, "valid_min");
	const double max = ranged ? range->numbers[1] : attribute_number(set, "valid_max");
	const struct encoding encoding = {
		.type = array->type,
		.scale = number_or(set, "scale_factor", 1),
		.offset = number_or(set, "add_offset", 0),
		.fill = (float)as_stored(array, number_or(set, "_FillValue", array->default_fill)),
		.missing = (float)as_stored(array, attribute_number(set, "missing_value")),
		.min = (float)fmax(min, -FLT_MAX),
		.max = (float)fmin(as_stored(array, max), FLT_MAX)};

	const char *file = array->archive->input.name;
	if (!isfinite(encoding.scale + encoding.offset))
		fail("%s: the scale_factor or add_offset of %s is not a number", file, array->name);
	if (missing && missing->count > 1)
		fail("%s: %s has more than one missing_value", file, array->name);
	return encoding;
}

double *array_read_doubles(const struct array *array, const struct hyperslab *slab)
{
	const struct encoding encoding = array_encoding(array);
	const size_t count = hyperslab_count(array, slab);
	void *stored = allocate(count, number_size(array->type));
	double *values = allocate(count, sizeof *values);
	if (count)
		array_read(array, slab, stored);
	for (size_t i = 0; i < count; i++)
		values[i] = decode_number(&encoding, stored, i);
	free(stored);
	return values;
}

void archive_sleep(struct archive *archive)
{
	if (archive->is_open)
		archive->library->close(archive);
	archive->is_open = false;
	if (!archive_is_pipe(archive))
		input_sleep(&archive->input);
}

void archive_forget(struct archive *archive)
{
	for (size_t i = 0; i < archive->count; i++) {
		struct array *array = &archive->array[i];
		for (int d = 0; d < ARRAY_MAX_RANK; d++)
			free(array->dimension[d]);
		attributes_free(&array->attributes);
		free(array->path);
		free(array->name);
	}
	free(archive->array);
	archive->array = NULL;
	archive->count = 0;
	attributes_free(&archive->globals);
}

void archive_close(struct archive *archive)
{
	const uint64_t end = archive->classic.end;
	if (archive_is_pipe(archive) && archive->input.position < end &&
	    !input_read(&archive->input, end - 1, &(char){0}, 1))
		ended_early(archive);
	archive_sleep(archive);
	input_close(&archive->input);
	classic_free(&archive->classic);
	archive_forget(archive);
	free(archive);
}
