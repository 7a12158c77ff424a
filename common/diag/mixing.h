/*
 * The mixing layer in one frame, from the horizontal mean C(z) of c:
 *
 *	h = 6 int C (1 - C) dz,		theta = int <c (1 - c)> dz / int C (1 - C) dz
 *
 * A stratified flow's background gradient is first taken out of c. Beyond that, only the flow's
 * grid, height and midplane are used, so any consistent units will do.
 */
#ifndef DIAG_MIXING_H
#define DIAG_MIXING_H
#include "diag/profile.h"

#define USUAL_THRESHOLD 0.01

struct mixing {
	double time;
	double h;
	double theta; /* NAN while nothing is mixed */
	double bubble, spike; /* how far from the midplane C comes within a threshold of 1 and 0 */
	double clearance; /* from the layer to the nearer of the top and bottom, over H */
};

bool is_stratified(const struct flow *flow);

struct mixing measure_mixing(const struct flow *flow, const struct frame *frame);
struct mixing mixing_of_profile(const struct flow *flow, const struct level *c, double time,
				double threshold);

/* Makes `mean` the mean of `count` records, given that it is that of the count - 1 before. */
void mixing_average(struct mixing *mean, const struct mixing *record, size_t count);

#endif
