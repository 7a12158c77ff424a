#include "diag/profile.h"

#include <math.h>
#include <stdlib.h>

#include "cli/error.h"
#include "cli/vectorised.h"

double *cell_shares(const struct flow *flow, int axis)
{
	const size_t n = flow->n[axis];
	double *share = allocate(n, sizeof *share);
	for (size_t i = 0; i < n; i++)
		share[i] = flow->uneven[axis] ? flow_width(flow, axis, i) / flow_length(flow, axis)
					      : 1 / (double)n;
	return share;
}

VECTORISED static struct level plain_level(const float *values, size_t count)
{
	double sum = 0, squares = 0;
#pragma omp simd reduction(+ : sum, squares) simdlen(16)
	for (size_t i = 0; i < count; i++) {
		double value = values[i];
		sum += value;
		squares += value * value;
	}
	return (struct level){sum / (double)count, squares / (double)count};
}

struct level mean_of_values(const float *values, size_t count)
{
	return plain_level(values, count);
}

static struct level weigh_level(const struct flow *flow, const float *values)
{
	double *along_x = cell_shares(flow, AXIS_X), *along_y = cell_shares(flow, AXIS_Y);
	double area = 0, sum = 0, squares = 0;
	for (size_t y = 0; y < flow->n[AXIS_Y]; y++)
		for (size_t x = 0; x < flow->n[AXIS_X]; x++) {
			const double value = *values++, weight = along_x[x] * along_y[y];
			if (isnan(value))
				continue;
			area += weight;
			sum += weight * value;
			squares += weight * value * value;
		}
	free(along_x);
	free(along_y);
	return area > 0 ? (struct level){sum / area, squares / area} : (struct level){NAN, NAN};
}

/* Fills levels [first, end) from those on either side, or from the one that there is. */
static void bridge_gap(const struct flow *flow, struct level *profile, size_t first, size_t end)
{
	const size_t below = first ? first - 1 : end, above = end < flow->n[AXIS_Z] ? end : below;
	const double base = level_height(flow, below), span = level_height(flow, above) - base;
	const struct level a = profile[below], b = profile[above];
	for (size_t z = first; z < end; z++) {
		const double part = span > 0 ? (level_height(flow, z) - base) / span : 0;
		const double mean = a.mean + part * (b.mean - a.mean);
		const double variance = (1 - part) * level_variance(a) + part * level_variance(b);
		profile[z] = (struct level){mean, mean * mean + variance};
	}
}

struct level *mean_profile(const struct flow *flow, const float *field)
{
	const size_t area = flow->n[AXIS_X] * flow->n[AXIS_Y], levels = flow->n[AXIS_Z];
	const bool uneven = flow->uneven[AXIS_X] || flow->uneven[AXIS_Y];
	struct level *profile = allocate(levels, sizeof *profile);
#pragma omp parallel for if (flow_cells(flow) >= WORTH_THREADS)
	for (size_t z = 0; z < levels; z++) {
		profile[z] = mean_of_values(field + z * area, area);
		if (uneven || isnan(profile[z].mean))
			profile[z] = weigh_level(flow, field + z * area);
	}
	for (size_t first = 0, end = 0; first < levels; first = ++end) {
		while (end < levels && isnan(profile[end].mean))
			end++;
		if (end > first && end - first < levels)
			bridge_gap(flow, profile, first, end);
	}
	return profile;
}

double level_variance(struct level level)
{
	return fmax(level.mean_square - level.mean * level.mean, 0);
}

struct level box_mean(const struct flow *flow, const struct level *profile)
{
	struct level box = {0};
	for (size_t z = 0; z < flow->n[AXIS_Z]; z++) {
		const double share = flow_width(flow, AXIS_Z, z) / flow_length(flow, AXIS_Z);
		box.mean += share * profile[z].mean;
		box.mean_square += share * profile[z].mean_square;
	}
	return box;
}

double level_height(const struct flow *flow, size_t z)
{
	return flow_centre(flow, AXIS_Z, z) - flow_midplane(flow);
}
