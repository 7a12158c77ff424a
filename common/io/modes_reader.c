#include "io/modes_reader.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/parse.h"
#include "io/netcdf/netcdf_file.h"

static int find_variable(struct netcdf_file dataset, const char *name, int *ndim, size_t shape[4])
{
	int id = 0, dimension[NC_MAX_VAR_DIMS];
	if (NC_STATUS(nc_inq_varid, dataset, name, &id))
		fail("%s: has no variable %s, as rti-dmd's modes have", dataset.name, name);
	NC(nc_inq_var, dataset, id, NULL, NULL, ndim, dimension, NULL);
	for (int i = 0; i < *ndim && i < 4; i++)
		NC(nc_inq_dimlen, dataset, dimension[i], &shape[i]);
	return id;
}

static double *read_list(struct netcdf_file dataset, const char *name, size_t count)
{
	int ndim = 0;
	size_t shape[4] = {0};
	int id = find_variable(dataset, name, &ndim, shape);
	if (ndim != 1 || shape[0] < count)
		fail("%s: %s is not a list of %zu numbers", dataset.name, name, count);
	double *list = allocate(count, sizeof *list);
	NC(nc_get_vara_double, dataset, id, (size_t[]){0}, &count, list);
	return list;
}

struct modes modes_read(struct input *input, size_t most, long y)
{
	struct netcdf_file dataset = netcdf_open(input);
	struct attributes globals = netcdf_attributes(dataset, NC_GLOBAL);
	const char *field = attribute_text(&globals, MODES_FIELD);
	struct modes modes = {.field = format_text("%s", field ? field : MODES_FIELD)};
	attributes_free(&globals);

	int ndim = 0;
	size_t start[4] = {0}, shape[4] = {0};
	int id = find_variable(dataset, modes.field, &ndim, shape);
	if (ndim < 3 || ndim > 4 || !shape[0] || !shape[1] || !shape[ndim - 1])
		fail("%s: %s holds no modes as (mode, z, y, x) or (mode, z, x)", input->name,
		     modes.field);
	if (ndim == 4) {
		y = y < 0 ? (long)shape[2] / 2 : y;
		range_within((struct range){y, y, 1}, shape[2], "--y", input->name, "planes");
		start[2] = (size_t)y;
		shape[2] = 1;
	}
	modes.count = shape[0] = shape[0] < most ? shape[0] : most;
	modes.nz = shape[1];
	modes.nx = shape[ndim - 1];
	require_memory((double)modes.count * (double)modes.nz * (double)modes.nx * sizeof(float),
		       input->name);
	modes.value = allocate(modes.count * modes.nz * modes.nx, sizeof *modes.value);
	NC(nc_get_vara_float, dataset, id, start, shape, modes.value);

	modes.x = read_list(dataset, "x", modes.nx);
	modes.z = read_list(dataset, "z", modes.nz);
	modes.frequency = read_list(dataset, "frequency", modes.count);
	modes.growth_rate = read_list(dataset, "growth_rate", modes.count);
	modes.energy = read_list(dataset, "energy", modes.count);
	netcdf_close(dataset);
	return modes;
}

void modes_free(struct modes *modes)
{
	free(modes->field);
	free(modes->x);
	free(modes->z);
	free(modes->frequency);
	free(modes->growth_rate);
	free(modes->energy);
	free(modes->value);
}
