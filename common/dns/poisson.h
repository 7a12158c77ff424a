/* The pressure, which keeps the velocity free of divergence. */
#ifndef DNS_POISSON_H
#define DNS_POISSON_H
#include "dns/distributed_tridiagonal.h"

struct pressure {
	const struct backend *device;
	struct slab slab;
	int planes; /* of the folded array */
	int batch; /* how many of them go through the steps together */
	float *folded; /* with a plane of zeros below, and a spare one above */
	float *pivots; /* and, after them, the two planes of weights that join the halves */

	/* Only if the slab is one of several: */
	float *reach; /* products of the pivots so far, from a plane of ones below the first */
	float *ends; /* a folded plane */
	struct tridiagonal coupling;
};

struct pressure pressure_create(const struct backend *device, const struct slab *slab);
void pressure_free(struct pressure *pressure);
size_t pressure_bytes(const struct slab *slab);

/* Subtracts the gradient that leaves no divergence. Halo planes need filling afterwards, and
 * none is read but w on the top of a slab that has another above. */
void pressure_project(const struct pressure *pressure, struct fluid fluid, int gathered);

/* Its first part, for the planes first ... end - 1 from either wall. It may be done early for some
 * planes, in order from the walls; `gathered` is then their number. It reads w a plane further up.
 */
void pressure_gather(const struct pressure *pressure, struct fluid fluid, int first, int end);

#endif
