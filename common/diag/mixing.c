#include "diag/mixing.h"

#include <math.h>
#include <stdlib.h>

#include "diag/profile.h"

static const double edge_level = 0.01;

/* The fraction of the far side's fluid, `depth` cells from one wall. */
static double intruder(const struct level *profile, size_t n, bool from_top, size_t depth)
{
	return from_top ? 1 - profile[n - 1 - depth].mean : profile[depth].mean;
}

/*
 * How many cells from one wall the fraction of the far side's fluid first reaches edge_level,
 * interpolated between centres. NAN if it never does.
 */
static double depth_of_edge(const struct level *profile, size_t n, bool from_top)
{
	double outer = 0;
	for (size_t i = 0; i < n; i++) {
		double fraction = intruder(profile, n, from_top, i);
		if (fraction >= edge_level)
			return i ? (double)i - 0.5 + (edge_level - outer) / (fraction - outer) : 0;
		outer = fraction;
	}
	return NAN;
}

/*
 * The same for the layer itself, found by going outward from its middle until the fluid is nearly
 * as pure as it gets. So neither noise by the wall nor an offset, as measurements and predictions
 * have, passes for the layer.
 */
static double depth_of_layer(const struct level *profile, size_t n, bool from_top)
{
	double purest = 1, middle = 0;
	for (size_t i = 0; i < n; i++) {
		purest = fmin(purest, intruder(profile, n, from_top, i));
		middle += 1 - intruder(profile, n, from_top, i);
	}
	const double level = fmax(purest, 0) + edge_level;
	double inner = 1;
	for (size_t i = (size_t)fmin(fmax(middle + 1, 0), (double)n); i-- > 0;) {
		const double fraction = intruder(profile, n, from_top, i);
		if (fraction < level)
			return (double)i + 0.5 +
			       (level - fraction) / (fmax(inner, level) - fraction);
		inner = fraction;
	}
	return 0;
}

struct mixing measure_mixing(const struct flow *flow, const struct frame *frame)
{
	size_t n = flow->n[AXIS_Z];
	double dz = flow->cell[AXIS_Z], stirred = 0, mixed = 0;
	struct level *c = mean_profile(flow, frame->field[FIELD_C]);
	for (size_t z = 0; z < n; z++) {
		stirred += c[z].mean * (1 - c[z].mean);
		mixed += c[z].mean - c[z].mean_square;
	}
	double above = dz * depth_of_edge(c, n, true), below = dz * depth_of_edge(c, n, false);
	double clear = dz * fmin(depth_of_layer(c, n, true), depth_of_layer(c, n, false));
	free(c);

	double midplane = flow_midplane(flow) - flow->origin[AXIS_Z];
	return (struct mixing){.time = frame->time,
			       .h = 6 * stirred * dz,
			       .theta = stirred > 0 ? mixed / stirred : NAN,
			       .bubble = flow_length(flow, AXIS_Z) - above - midplane,
			       .spike = midplane - below,
			       .clearance = clear / flow->height};
}

void mixing_average(struct mixing *mean, const struct mixing *record, size_t count)
{
	if (count == 1)
		*mean = *record;
	mean->h += (record->h - mean->h) / (double)count;
	mean->theta += (record->theta - mean->theta) / (double)count;
	mean->bubble += (record->bubble - mean->bubble) / (double)count;
	mean->spike += (record->spike - mean->spike) / (double)count;
	mean->clearance += (record->clearance - mean->clearance) / (double)count;
}
