#include "diag/mixing.h"

#include <math.h>
#include <stdlib.h>

#include "cli/error.h"

static const double beyond_noise = 0.1;
static const double erf_reach = 0.69; /* of h, from the middle of an erf profile to its edge */

bool is_stratified(const struct flow *flow)
{
	return fabs(flow->stratification) > 0;
}

/* The layer as seen from one wall. */
struct view {
	const struct flow *flow;
	const double *heavy; /* C, from the bottom up */
	bool from_top;
};

/* How far from the wall the far side's fluid first reaches this fraction; NAN if it never does. */
static double depth_of_edge(struct view view, double threshold)
{
	const size_t n = view.flow->n[AXIS_Z];
	const double wall = flow_edge(view.flow, AXIS_Z, view.from_top ? n : 0);
	double outer = 0, outer_depth = 0;
	for (size_t i = 0; i < n; i++) {
		const size_t z = view.from_top ? n - 1 - i : i;
		const double fraction = view.from_top ? 1 - view.heavy[z] : view.heavy[z];
		const double depth = fabs(flow_centre(view.flow, AXIS_Z, z) - wall);
		if (fraction >= threshold) {
			const double part = (threshold - outer) / (fraction - outer);
			return i ? outer_depth + part * (depth - outer_depth) : 0;
		}
		outer = fraction, outer_depth = depth;
	}
	return NAN;
}

/*
 * From the wall to the layer. Measurements and predictions are off by a few percent in the pure
 * fluid, so that much counts as the layer only as far from its middle as a width of `h` would
 * reach.
 */
static double depth_of_layer(struct view view, double middle, double h)
{
	return fmin(fmax(depth_of_edge(view, USUAL_THRESHOLD), middle - erf_reach * h),
		    depth_of_edge(view, beyond_noise));
}

struct mixing mixing_of_profile(const struct flow *flow, const struct level *c, double time,
				double threshold)
{
	double *heavy = allocate(flow->n[AXIS_Z], sizeof *heavy);
	double stirred = 0, unmixed = 0, heavy_depth = 0;
	for (size_t z = 0; z < flow->n[AXIS_Z]; z++) {
		const double dz = flow_width(flow, AXIS_Z, z);
		heavy[z] = c[z].mean;
		if (is_stratified(flow))
			heavy[z] += flow->stratification * level_height(flow, z);
		stirred += heavy[z] * (1 - heavy[z]) * dz;
		unmixed += level_variance(c[z]) * dz;
		heavy_depth += heavy[z] * dz;
	}

	const struct view top = {flow, heavy, true}, bottom = {flow, heavy, false};
	const double h = 6 * stirred, length = flow_length(flow, AXIS_Z);
	const double midplane = flow_midplane(flow) - flow->origin[AXIS_Z];
	const double clear = fmin(depth_of_layer(top, heavy_depth, h),
				  depth_of_layer(bottom, length - heavy_depth, h));
	const struct mixing mixing = {.time = time,
				      .h = h,
				      .theta = stirred > 0 ? 1 - unmixed / stirred : NAN,
				      .bubble = length - depth_of_edge(top, threshold) - midplane,
				      .spike = midplane - depth_of_edge(bottom, threshold),
				      .clearance = clear / flow->height};
	free(heavy);
	return mixing;
}

struct mixing measure_mixing(const struct flow *flow, const struct frame *frame)
{
	struct level *c = mean_profile(flow, frame->field[FIELD_C]);
	const struct mixing mixing = mixing_of_profile(flow, c, frame->time, USUAL_THRESHOLD);
	free(c);
	return mixing;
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
