/* Opens a file of arrays by its format, and keeps their descriptions. */
#include "io/array/archive.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "io/files/series.h"

/* Files that are opened only to say what they are. */
#define UNREAD_PATTERN "@(*.@(vt?|pvt?|pvd|athdf|bin|raw|dbl|flt|plt)|*_hdf5_*)"

bool archive_is_pipe(const struct archive *archive)
{
	return !archive->input.path;
}

bool is_called(const char *name, const char *aliases)
{
	for (const size_t length = strlen(name); *aliases; aliases += *aliases == '|') {
		const size_t span = strcspn(aliases, "|");
		if (span == length && !strncasecmp(name, aliases, length))
			return true;
		aliases += span;
	}
	return false;
}

double time_in(const struct attributes *set)
{
	for (size_t i = 0; i < set->count; i++)
		if (is_called(set->item[i].name, "time|t|sim_time"))
			return attribute_number(set, set->item[i].name);
	return NAN;
}

/* An XDMF file describes the others in its folder, so it counts only where they are raw binary. */
struct texts archive_list(struct texts names)
{
	const char *pattern = "*.@(nc|nc4|cdf|h5|hdf5|hdf|mat|npy|npz)";
	const struct texts own = folder_list(names.item[0], pattern);
	const struct texts described = folder_list(names.item[0], XDMF_PATTERN);
	const struct texts unread = folder_list(names.item[0], UNREAD_PATTERN);
	if (!own.count && (described.count || unread.count))
		pattern = described.count ? XDMF_PATTERN : UNREAD_PATTERN;
	const struct texts sets =
		folder_list(names.item[0], "*_s+([0-9])"); /* Dedalus's, unmerged */
	const struct texts files =
		series_list(!own.count && sets.count && names.count == 1 ? sets : names, pattern);
	series_free(own);
	series_free(described);
	series_free(unread);
	series_free(sets);
	return files;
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
	if (archive->classic.version) {
		describe_netcdf(archive);
	} else if (is_hdf5(input)) {
		if (is_hdf5_but_not_netcdf(input) || !describe_netcdf(archive))
			archive = describe_hdf5(archive);
	} else if (!describe_npy(archive) && !describe_npz(archive) && !describe_mat(archive) &&
		   !describe_xdmf(archive)) {
		refuse_unread_format(input);
		describe_netcdf(archive); /* It says what else is wrong. */
	}
	refuse_block_mesh(archive);
	flatten_meshgrids(archive);
	return archive;
}

void *grow_list(void *list, size_t count, size_t size)
{
	return count & (count - 1) ? list : reallocate(list, 2 * count + 1, size);
}

struct array *archive_add(struct archive *archive, const char *path)
{
	archive->array = grow_list(archive->array, archive->count, sizeof *archive->array);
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

void array_hold_list(struct array *array, const char *dimension, double *values, size_t count)
{
	attribute_remove(&array->attributes, "scale_factor"); /* The values are unpacked. */
	attribute_remove(&array->attributes, "add_offset");
	array_name_dimension(array, 0, dimension);
	array->ndim = 1;
	memset(array->length, 0, sizeof array->length);
	array->length[0] = count;
	array->type = NUMBER_DOUBLE;
	array->held = values;
}

struct array *archive_find_path(const struct archive *archive, const char *path)
{
	for (size_t i = 0; i < archive->count; i++)
		if (!strcmp(archive->array[i].path, path))
			return &archive->array[i];
	return NULL;
}

const struct array *archive_find(const struct archive *archive, const char *name)
{
	const struct array *found = archive_find_path(archive, name);
	if (found)
		return found;
	for (size_t i = 0; i < archive->count; i++)
		if (!strcmp(archive->array[i].name, name))
			return &archive->array[i];
	return NULL;
}

bool is_field(const struct array *array)
{
	int long_dimensions = 0;
	for (int d = 0; d < array->ndim; d++)
		long_dimensions += array->length[d] != 1;
	return long_dimensions >= 2;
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
	for (int d = 0; d < array->ndim; d++)
		if (__builtin_mul_overflow(count, slab->count[d], &count))
			return SIZE_MAX;
	return count;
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

void archive_sleep(struct archive *archive) // NOLINT(misc-no-recursion): Parts have no parts.
{
	for (size_t i = 0; i < archive->parts && archive->parts <= MOST_AWAKE; i++)
		archive_sleep(archive->part[i]);
	if (archive->is_open)
		archive->library->close(archive);
	archive->is_open = false;
	if (!archive_is_pipe(archive))
		input_sleep(&archive->input);
}

void archive_drop_last(struct archive *archive)
{
	struct array *array = &archive->array[--archive->count];
	for (int d = 0; d < ARRAY_MAX_NDIM; d++)
		free(array->dimension[d]);
	for (size_t i = 0; i < array->pieces; i++)
		free(array->piece[i].missing);
	attributes_free(&array->attributes);
	free(array->piece);
	free(array->held);
	free(array->path);
	free(array->name);
}

void archive_forget(struct archive *archive)
{
	while (archive->count)
		archive_drop_last(archive);
	free(archive->array);
	archive->array = NULL;
	attributes_free(&archive->globals);
}

void archive_close(struct archive *archive) // NOLINT(misc-no-recursion): Parts have no parts.
{
	const uint64_t end = archive->classic.end;
	if (archive_is_pipe(archive) && archive->input.position < end &&
	    !input_read(&archive->input, end - 1, &(char){0}, 1))
		archive_ended_early(archive);
	archive_sleep(archive);
	for (size_t i = 0; i < archive->parts; i++)
		archive_close(archive->part[i]);
	free(archive->part);
	input_close(&archive->input);
	classic_free(&archive->classic);
	archive_forget(archive);
	free(archive);
}
