/* The solver's fields in a device's memory: their layout, and the exchange of halos. */
#ifndef DNS_FIELDS_H
#define DNS_FIELDS_H
#include "io/flow/flow.h"
#include "kernels/backend.h"

struct slab slab_of(const struct flow *flow, struct levels levels);

/* One of several fluids that follow each other in `memory`. A 2D fluid's v is NULL. */
struct fluid fluid_within(const struct slab *slab, void *memory, int number);
size_t fluid_bytes(const struct slab *slab);

/* Fills the halo planes from the ranks below and above. w gets two planes above, as c does, so that
 * a slab can advance the faces on its own top. */
void fluid_exchange_halos(const struct slab *slab, struct fluid fluid);

#endif
