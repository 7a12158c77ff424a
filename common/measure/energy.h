/* Energies of one frame for unit density and horizontal area, in m3/s2, from cell-centred data. */
#ifndef MEASURE_ENERGY_H
#define MEASURE_ENERGY_H
#include "measure/budget_terms.h"
#include "measure/profile.h"

/* Whether the flow has u, w and, in 3D, v. */
bool has_velocity(const struct flow *flow);

/* int <|u|^2> / 2 dz, over the components that the flow has. */
double kinetic_energy(const struct flow *flow, const struct frame *frame);

/* 2 A g int <c> (z - midplane) dz. The energy released is the first frame's less a later one's. */
double potential_energy(const struct flow *flow, const struct frame *frame);
double potential_of_profile(const struct flow *flow, const struct level *c);

struct energies {
	double kinetic[AXIS_COUNT], potential, background;
	struct budget budget; /* as recorded; or else estimated, with its integrals at zero */
};

/* `c` is the frame's profile. */
struct energies measure_energies(const struct flow *flow, const struct frame *frame,
				 const struct level *c);

/* `part` runs from 0 at the first to 1 at the second. */
struct energies energies_between(const struct energies *before, const struct energies *after,
				 double part);

#endif
