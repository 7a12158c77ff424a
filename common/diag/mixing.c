#include "diag/mixing.h"

#include <math.h>
#include <stdlib.h>

#include "diag/profile.h"

static const double edge_level = 0.01, beyond_noise = 0.1;
static const double erf_reach = 0.69; /* of h, from the middle of an erf profile to its edge */

/*
 * How many cells from one wall the fraction of the far side's fluid first reaches `level`,
 * interpolated between centres. NAN if it never does.
 */
static double depth_of_edge(const struct level *profile, size_t n, bool from_top, double level)
{
	double outer = 0;
	for (size_t i = 0; i < n; i++) {
		double fraction = from_top ? 1 - profile[n - 1 - i].mean : profile[i].mean;
		if (fraction >= level)
			return i ? (double)i - 0.5 + (level - outer) / (fraction - outer) : 0;
		outer = fraction;
	}
	return NAN;
}

/*
 * Cells from one wall to the layer. Measurements and predictions are off by a few percent in the
 * pure fluid, so that much counts as the layer only as far out as a width of `h` cells would reach.
 */
static double depth_of_layer(const struct level *profile, size_t n, bool from_top, double h)
{
	double middle = 0;
	for (size_t z = 0; z < n; z++)
		middle += from_top ? profile[z].mean : 1 - profile[z].mean;
	return fmin(fmax(depth_of_edge(profile, n, from_top, edge_level), middle - erf_reach * h),
		    depth_of_edge(profile, n, from_top, beyond_noise));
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
	double above = dz * depth_of_edge(c, n, true, edge_level),
	       below = dz * depth_of_edge(c, n, false, edge_level);
	double clear = dz * fmin(depth_of_layer(c, n, true, 6 * stirred),
				 depth_of_layer(c, n, false, 6 * stirred));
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
