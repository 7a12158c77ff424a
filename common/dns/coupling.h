/* The small system that ties the pressure in each rank's slab to that in all the others. */
#ifndef DNS_COUPLING_H
#define DNS_COUPLING_H
#include "kernels/backend.h"

struct coupling {
	const struct backend *device;
	struct slab slab;
	struct slab modes; /* those that this rank solves for, laid out as one plane */
	float *parted; /* this slab's ends, for every rank's modes; it starts the allocation */
	float *chain; /* every slab's ends, for this rank's modes */
	float *factors;
	struct message *messages;
};

/* All ranks call these together. */
struct coupling coupling_create(const struct backend *device, const struct slab *slab);
void coupling_free(struct coupling *coupling);

/* Each is a folded plane of modes. `ends` has the slab's first and last planes as they would be
 * with zeros outside it, and `outside` gets the two planes that are really there. */
void coupling_solve(const struct coupling *coupling, const float *ends, float *outside);

#endif
