/* The state of least potential energy that a flow could reach without mixing. */
#ifndef MEASURE_BACKGROUND_ENERGY_H
#define MEASURE_BACKGROUND_ENERGY_H
#include "measure/profile.h"

/* int c zeta dz once the cells are sorted with the heaviest lowest. A hole has its level's mean. */
double sorted_moment(const struct flow *flow, const float *c, const struct level *profile);

#endif
