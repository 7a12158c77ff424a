/* Horizontal means of a field, summed in double in an order that no thread count changes. */
#ifndef DIAG_PROFILE_H
#define DIAG_PROFILE_H
#include "io/flow.h"

struct level {
	double mean, mean_square;
};

/* One level for each z, from the bottom up; for free(). */
struct level *mean_profile(const struct flow *flow, const float *field);

#endif
