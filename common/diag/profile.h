/* Horizontal means of a field, summed in double in an order that no thread count changes. */
#ifndef DIAG_PROFILE_H
#define DIAG_PROFILE_H
#include "io/flow.h"

struct level {
	double mean, mean_square;
};

/*
 * One level for each z, from the bottom up; for free(). Cells count by their area, and holes not at
 * all. A level that is all holes is interpolated from its neighbours.
 */
struct level *mean_profile(const struct flow *flow, const float *field);

/* Of numbers that count alike. */
struct level mean_of_values(const float *values, size_t count);

double level_variance(struct level level);

/* The means over the whole box. */
struct level box_mean(const struct flow *flow, const struct level *profile);

/* Of a level above the midplane, in m. */
double level_height(const struct flow *flow, size_t z);

/* Each cell's share of the box's length along an axis; for free(). */
double *cell_shares(const struct flow *flow, int axis);

#endif
