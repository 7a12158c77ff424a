/* Energies of one frame for unit density and horizontal area, in m3/s2, from cell-centred data. */
#ifndef DIAG_ENERGY_H
#define DIAG_ENERGY_H
#include "io/flow.h"

/* int <|u|^2> / 2 dz, over the components that the flow has. */
double kinetic_energy(const struct flow *flow, const struct frame *frame);

/* 2 A g int <c> (z - midplane) dz. The energy released is the first frame's less a later one's. */
double potential_energy(const struct flow *flow, const struct frame *frame);

#endif
