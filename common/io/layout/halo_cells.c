/*
 * Columns that repeat those at the other side of a periodic box: an endpoint, as linspace gives it,
 * or a solver's halo cells. No file marks them, but only a copy matches to the last digits.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "io/layout/layout.h"

enum { MOST_HALO = 5, SAMPLED_LEVELS = 4 };

struct band {
	const float *value;
	size_t cells, n, stride; /* the last two along the axis in question */
};

/* The mean difference between two columns; NAN if holes hide it. */
static double distance(struct band band, size_t one, size_t other)
{
	double sum = 0, count = 0;
	for (const float *block = band.value; block < band.value + band.cells;
	     block += band.n * band.stride)
		for (size_t k = 0; k < band.stride; k++) {
			const float step =
				block[one * band.stride + k] - block[other * band.stride + k];
			if (!isnan(step))
				sum += fabsf(step), count++;
		}
	return sum / count;
}

/* Whether the first `count` columns come again `shift` further on, though neighbours differ. */
static bool repeats(struct band band, size_t count, size_t shift)
{
	double mismatch = 0, variation = 0;
	for (size_t i = 0; i < count; i++) {
		mismatch += distance(band, i, i + shift);
		variation += distance(band, i, i + 1);
	}
	return mismatch < 1e-3 * variation;
}

static bool is_shorter_wave(struct band band, size_t count)
{
	for (size_t shift = 2; shift + count < band.n; shift++)
		if (repeats(band, count, shift))
			return true;
	return false;
}

/*
 * A wave repeats by itself, and a mirror-symmetric flow has equal end columns. Its mirror lies on
 * an endpoint only if the second column from there has changed 4 times as much as the first, not 3.
 */
static size_t count_repeated(struct band band, bool starts_at_zero)
{
	for (size_t count = (size_t)2 * MOST_HALO; count; count -= 2)
		if (4 * count <= band.n && repeats(band, count, band.n - count))
			return is_shorter_wave(band, count) ? 0 : count;
	if (band.n < 8 || !repeats(band, 1, band.n - 1))
		return 0;
	const double first = distance(band, 0, 1);
	return distance(band, 1, band.n - 2) > 1e-3 * first ||
	       (starts_at_zero && distance(band, 0, 2) > 3.5 * first);
}

/* Halo cells at a wall repeat nothing. They show in coordinates that start or end at 0 without
 * them. */
static bool has_wall_halo(const struct flow *flow, int axis, size_t halo)
{
	const size_t n = flow->n[axis];
	if (n < 2 * halo + 2)
		return false;
	const double inner =
		fmin(fabs(flow_edge(flow, axis, halo)), fabs(flow_edge(flow, axis, n - halo)));
	return inner < 0.01 * flow->cell[axis];
}

static void trim_axis(struct layout *layout, struct flow *flow, int axis, size_t before,
		      size_t after)
{
	const size_t n = flow->n[axis] - before - after;
	double *places = flow->uneven[axis];
	layout->margin[axis] = before;
	flow->origin[axis] = flow_edge(flow, axis, before);
	flow->n[axis] = n;
	if (places) {
		memmove(places, places + 2 * before, (2 * n + 1) * sizeof *places);
		flow->uneven[axis] = NULL;
		flow_set_uneven(flow, axis, places);
	}
}

static bool may_be_periodic(const struct layout *layout, const struct flow *flow, int axis)
{
	const char *given = layout->options.boundary;
	return flow->n[axis] > 1 && flow->boundary[axis] == FLOW_PERIODIC &&
	       (!given || strstr(given, "periodic"));
}

/* The middle levels of the middle frame have structure, and have been written. */
void trim_repeated_cells(struct layout *layout, struct flow *flow)
{
	struct cell_box window = whole_window(flow);
	window.n[AXIS_Z] = flow->n[AXIS_Z] < SAMPLED_LEVELS ? flow->n[AXIS_Z] : SAMPLED_LEVELS;
	window.first[AXIS_Z] = (flow->n[AXIS_Z] - window.n[AXIS_Z]) / 2;
	const size_t cells = flow->n[AXIS_X] * flow->n[AXIS_Y] * window.n[AXIS_Z];
	float *values = allocate(cells, sizeof *values);
	layout_read(layout, flow, layout->main, flow->frames / 2, window, values);
	size_t repeated[AXIS_COUNT] = {0}, halo = 0;
	for (int axis = AXIS_X; axis <= AXIS_Y; axis++) {
		const struct band band = {values, cells, flow->n[axis],
					  axis == AXIS_X ? 1 : flow->n[AXIS_X]};
		const bool at_zero = fabs(flow_centre(flow, axis, 0)) < 0.01 * flow->cell[axis];
		repeated[axis] =
			may_be_periodic(layout, flow, axis) ? count_repeated(band, at_zero) : 0;
		halo = repeated[axis] / 2 > halo ? repeated[axis] / 2 : halo;
	}
	free(values);

	for (int axis = 0; axis < AXIS_COUNT; axis++) {
		const char *name = axis_names[layout->along[axis]];
		const size_t own = repeated[axis] ? repeated[axis] / 2 : halo;
		layout->boundary_stated[axis] |= repeated[axis] > 0;
		if (repeated[axis] == 1) {
			trim_axis(layout, flow, axis, 0, 1);
			say_inferred(layout,
				     "the last point in %s repeats the first, and is left out",
				     name);
		} else if (repeated[axis] || (halo && has_wall_halo(flow, axis, halo))) {
			trim_axis(layout, flow, axis, own, own);
			say_inferred(layout, "%zu halo cells at each end of %s are left out", own,
				     name);
		} else if (halo && flow->n[axis] > 1) {
			say_inferred(layout, "%s is kept whole, so crop any halo cells that it has",
				     name);
		}
	}
}
