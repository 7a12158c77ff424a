/*
 * The mixing layer in one frame, from the horizontal mean C(z) of c:
 *
 *	h = 6 int C (1 - C) dz,		theta = int <c (1 - c)> dz / int C (1 - C) dz
 *
 * Only the flow's grid, height and midplane are used, so any consistent units will do.
 */
#ifndef DIAG_MIXING_H
#define DIAG_MIXING_H
#include "io/flow.h"

struct mixing {
	double time;
	double h;
	double theta; /* NAN while nothing is mixed */
	double bubble, spike; /* how far above and below the midplane C passes 0.99 and 0.01 */
	double clearance; /* from the layer to the nearer of the top and bottom, over H */
};

struct mixing measure_mixing(const struct flow *flow, const struct frame *frame);

/* Makes `mean` the mean of `count` records, given that it is that of the count - 1 before. */
void mixing_average(struct mixing *mean, const struct mixing *record, size_t count);

#endif
