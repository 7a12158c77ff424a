/* Reads values through a layout: reordered, unpacked, in SI units, and with holes found. */
#include <math.h>
#include <stdlib.h>

#include "cli/error.h"
#include "cli/vectorised.h"
#include "io/flow_layout.h"

bool layout_is_native(const struct layout *layout)
{
	const int *place = layout->place;
	bool y_between = place[AXIS_Z] < place[AXIS_Y] && place[AXIS_Y] < place[AXIS_X];
	return place[AXIS_Z] < place[AXIS_X] && (place[AXIS_Y] == ABSENT || y_between) &&
	       !layout->descending[AXIS_X] && !layout->descending[AXIS_Y] &&
	       !layout->descending[AXIS_Z];
}

double *layout_read_coordinate(struct dataset dataset, const struct stored *stored, size_t count)
{
	double *values = allocate(count, sizeof *values);
	NC(nc_get_vara_double, dataset, stored->id, &(size_t){0}, &count, values);
	for (size_t i = 0; i < count; i++) {
		bool hole = values[i] == stored->fill || values[i] == stored->missing;
		values[i] = hole ? NAN : values[i] * stored->scale + stored->offset;
	}
	return values;
}

/* `count` is the stored shape of one frame. */
static void reorder(const struct layout *layout, const size_t *n, const size_t *count,
		    const float *stored, float *values)
{
	ptrdiff_t stride[AXIS_COUNT];
	for (int axis = 0; axis < AXIS_COUNT; axis++) {
		stride[axis] = 1;
		for (int later = layout->place[axis] + 1; later < layout->rank; later++)
			stride[axis] *= (ptrdiff_t)count[later];
		if (layout->descending[axis]) {
			stored += stride[axis] * (ptrdiff_t)(n[axis] - 1);
			stride[axis] = -stride[axis];
		}
	}
	for (ptrdiff_t z = 0; z < (ptrdiff_t)n[AXIS_Z]; z++)
		for (ptrdiff_t y = 0; y < (ptrdiff_t)n[AXIS_Y]; y++)
			for (ptrdiff_t x = 0; x < (ptrdiff_t)n[AXIS_X]; x++)
				*values++ = stored[z * stride[AXIS_Z] + y * stride[AXIS_Y] +
						   x * stride[AXIS_X]];
}

void layout_read_field(struct dataset dataset, const struct layout *layout, const struct flow *flow,
		       struct window window, int field, size_t index, float *values)
{
	size_t start[LAYOUT_AXES] = {0}, count[LAYOUT_AXES] = {1, 1, 1, 1};
	start[layout->place[AXIS_TIME]] = index;
	size_t cells = 1;
	for (int axis = 0; axis < AXIS_COUNT; axis++) {
		if (layout->place[axis] == ABSENT)
			continue;
		const size_t before = window.first[axis],
			     after = flow->n[axis] - before - window.n[axis];
		start[layout->place[axis]] = layout->descending[axis] ? after : before;
		cells *= count[layout->place[axis]] = window.n[axis];
	}

	float *scratch = layout_is_native(layout) ? NULL : allocate(cells, sizeof *values);
	int status = NC_STATUS(nc_get_vara_float, dataset, layout->field[field].id, start, count,
			       scratch ? scratch : values);
	if (status != NC_NOERR)
		fail("%s: cannot read %s of frame %zu: %s", dataset.name, field_names[field], index,
		     nc_strerror(status));
	if (scratch)
		reorder(layout, window.n, count, scratch, values);
	free(scratch);
}

VECTORISED static size_t count_holes(const struct stored *stored, const float *values, size_t count)
{
	const float fill = (float)stored->fill, missing = (float)stored->missing;
	const float min = (float)stored->min, max = (float)stored->max;
	size_t holes = 0;
	for (size_t i = 0; i < count; i++) {
		float v = values[i];
		holes += (unsigned)!((v >= min) & (v <= max) & (v != fill) & (v != missing));
	}
	return holes;
}

size_t stored_decode(const struct stored *stored, float *values, size_t count)
{
	size_t holes = count_holes(stored, values, count);
	for (size_t i = 0; holes && i < count; i++)
		if (count_holes(stored, values + i, 1))
			values[i] = NAN;
	const double scale = stored->scale, offset = stored->offset;
	if (scale != 1 || offset != 0)
		for (size_t i = 0; i < count; i++)
			values[i] = (float)(values[i] * scale + offset);
	return holes;
}
