#include "measure/profile.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/vectorised.h"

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

/* The means over some of a level's cells, and the share of its area that they cover. */
struct patch {
	struct level level;
	double area;
};

static struct patch weigh_cells(const struct flow *flow, const float *level, size_t first,
				size_t end)
{
	double *along_x = cell_shares(flow, AXIS_X), *along_y = cell_shares(flow, AXIS_Y);
	double area = 0, sum = 0, squares = 0;
	for (size_t i = first, x = i % flow->n[AXIS_X], y = i / flow->n[AXIS_X]; i < end; i++) {
		const double value = level[i], weight = along_x[x] * along_y[y];
		if (!isnan(value)) {
			area += weight;
			sum += weight * value;
			squares += weight * value * value;
		}
		if (++x == flow->n[AXIS_X])
			x = 0, y++;
	}
	free(along_x);
	free(along_y);
	return (struct patch){{sum / area, squares / area}, area};
}

static struct patch measure_cells(const struct flow *flow, const float *level, size_t first,
				  size_t end)
{
	const struct patch even = {plain_level(level + first, end - first),
				   (double)(end - first) /
					   (double)(flow->n[AXIS_X] * flow->n[AXIS_Y])};
	return flow->uneven[AXIS_X] || flow->uneven[AXIS_Y] || isnan(even.level.mean)
		       ? weigh_cells(flow, level, first, end)
		       : even;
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

static void bridge_gaps(const struct flow *flow, struct level *profile)
{
	const size_t levels = flow->n[AXIS_Z];
	for (size_t first = 0, end = 0; first < levels; first = ++end) {
		while (end < levels && isnan(profile[end].mean))
			end++;
		if (end > first && end - first < levels)
			bridge_gap(flow, profile, first, end);
	}
}

struct level *mean_profile(const struct flow *flow, const float *field)
{
	const size_t area = flow->n[AXIS_X] * flow->n[AXIS_Y], levels = flow->n[AXIS_Z];
	struct level *profile = allocate(levels, sizeof *profile);
#pragma omp parallel for if (flow_cells(flow) >= WORTH_THREADS)
	for (size_t z = 0; z < levels; z++)
		profile[z] = measure_cells(flow, field + z * area, 0, area).level;
	bridge_gaps(flow, profile);
	return profile;
}

/* `left_out` may be STRIPS, for none. */
static struct level join_strips(const struct patch strip[STRIPS], int left_out)
{
	double area = 0, sum = 0, squares = 0;
	for (int s = 0; s < STRIPS; s++)
		if (s != left_out && strip[s].area > 0) {
			area += strip[s].area;
			sum += strip[s].area * strip[s].level.mean;
			squares += strip[s].area * strip[s].level.mean_square;
		}
	return (struct level){sum / area, squares / area};
}

struct profiles strip_profiles(const struct flow *flow, const float *field)
{
	const size_t area = flow->n[AXIS_X] * flow->n[AXIS_Y], levels = flow->n[AXIS_Z];
	struct profiles profiles = {.whole = allocate((STRIPS + 1) * levels, sizeof(struct level))};
	for (size_t s = 0; s < STRIPS; s++)
		profiles.partial[s] = profiles.whole + (s + 1) * levels;
#pragma omp parallel for if (flow_cells(flow) >= WORTH_THREADS)
	for (size_t z = 0; z < levels; z++) {
		struct patch strip[STRIPS];
		for (size_t s = 0; s < STRIPS; s++)
			strip[s] = measure_cells(flow, field + z * area, s * area / STRIPS,
						 (s + 1) * area / STRIPS);
		profiles.whole[z] = join_strips(strip, STRIPS);
		for (int s = 0; s < STRIPS; s++)
			profiles.partial[s][z] = join_strips(strip, s);
	}
	for (size_t s = 0; s <= STRIPS; s++)
		bridge_gaps(flow, profiles.whole + s * levels);
	return profiles;
}

void profiles_free(struct profiles *profiles)
{
	free(profiles->whole);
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
