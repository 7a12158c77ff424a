#include "io/array/hdf5_storage.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"

/* As HDF5 seeks it: by its absolute name, or beside the virtual file. For free(). */
static char *locate_part(const struct input *input, const char *name)
{
	if (*name == '/' && !access(name, F_OK))
		return format_text("%s", name);
	return format_text("%.*s%s", (int)(basename(input->path) - input->path), input->path,
			   *name == '/' ? basename(name) : name);
}

static bool holds_dataset(const char *path, const char *dataset)
{
	const hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
	const bool found = file >= 0 && H5Oexists_by_name(file, dataset, H5P_DEFAULT) > 0;
	H5Fclose(file);
	return found;
}

/* "." is the file itself, and a name with % stands for as many files as there are. */
void require_virtual_parts(const struct array *array, hid_t dataset)
{
	const hid_t settings = H5Dget_create_plist(dataset);
	size_t parts = 0;
	if (H5Pget_layout(settings) == H5D_VIRTUAL)
		H5Pget_virtual_count(settings, &parts);
	for (size_t i = 0; i < parts; i++) {
		char file[PATH_MAX] = "", name[PATH_MAX] = "";
		H5Pget_virtual_filename(settings, i, file, sizeof file - 1);
		H5Pget_virtual_dsetname(settings, i, name, sizeof name - 1);
		char *path = locate_part(&array->archive->input, file);
		if (strcmp(file, ".") != 0 && !strchr(file, '%') && !holds_dataset(path, name))
			fail("%s: part of %s is in %s, which is missing or damaged; put it back "
			     "beside "
			     "this file",
			     array->archive->input.name, array->path, file);
		free(path);
	}
	H5Pclose(settings);
}

bool has_unwritten_chunks(const struct array *array, hid_t dataset)
{
	double needed = 1;
	for (int d = 0; d < array->ndim && array->chunk[0]; d++)
		needed *= ceil((double)array->length[d] / (double)array->chunk[d]);
	if (!array->chunk[0])
		return false;
	const hid_t space = H5Dget_space(dataset);
	hsize_t stored = 0;
	H5Dget_num_chunks(dataset, space, &stored);
	H5Sclose(space);
	return (double)stored < needed;
}

static void mark_chunk(const struct array *array, const hsize_t *corner,
		       const struct hyperslab *slab, void *data)
{
	if (array->type != NUMBER_FLOAT && array->type != NUMBER_DOUBLE)
		fail("%s: %s was never written at %ju along its first dimension; leave that out "
		     "with "
		     "--frames",
		     array->archive->input.name, array->path, (uintmax_t)corner[0]);
	hsize_t shape[ARRAY_MAX_NDIM], start[ARRAY_MAX_NDIM], count[ARRAY_MAX_NDIM];
	for (int d = 0; d < array->ndim; d++) {
		const hsize_t end = corner[d] + array->chunk[d] - slab->start[d];
		shape[d] = slab->count[d];
		start[d] = corner[d] > slab->start[d] ? corner[d] - slab->start[d] : 0;
		count[d] = (end < shape[d] ? end : shape[d]) - start[d];
	}
	const hid_t space = H5Screate_simple(array->ndim, shape, NULL);
	H5Sselect_hyperslab(space, H5S_SELECT_SET, start, NULL, count, NULL);
	H5Dfill(&(double){NAN}, H5T_NATIVE_DOUBLE, data,
		array->type == NUMBER_FLOAT ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE, space);
	H5Sclose(space);
}

void mark_unwritten(const struct array *array, hid_t dataset, const struct hyperslab *slab,
		    void *data)
{
	hsize_t first[ARRAY_MAX_NDIM], corner[ARRAY_MAX_NDIM];
	for (int d = 0; d < array->ndim; d++)
		corner[d] = first[d] = slab->start[d] - slab->start[d] % array->chunk[d];
	for (int d = 0; d >= 0;) {
		hsize_t bytes = 0;
		if (H5Dget_chunk_storage_size(dataset, corner, &bytes) < 0 || !bytes)
			mark_chunk(array, corner, slab, data);
		for (d = array->ndim - 1;
		     d >= 0 && (corner[d] += array->chunk[d]) >= slab->start[d] + slab->count[d];
		     d--)
			corner[d] = first[d];
	}
}

void refuse_missing_filters(const struct array *array, hid_t dataset)
{
	const hid_t settings = H5Dget_create_plist(dataset);
	for (int i = 0; i < H5Pget_nfilters(settings); i++) {
		const H5Z_filter_t id =
			H5Pget_filter2(settings, (unsigned)i, NULL, NULL, NULL, 0, NULL, NULL);
		if (H5Zfilter_avail(id) <= 0)
			fail_without_filter(array, (unsigned)id);
	}
	H5Pclose(settings);
}
