/* A grid cut into slabs of whole levels, the lowest for the first rank, and fields on the hosts. */
#ifndef DNS_SLAB_DECOMPOSITION_H
#define DNS_SLAB_DECOMPOSITION_H
#include "io/flow/flow.h"

struct slab_decomposition {
	size_t area, levels; /* cells in a level, and levels in all */
	size_t block; /* cuts fall on multiples of this many levels */
};

/* Fails if the flow has too few levels for the ranks. */
struct slab_decomposition split_of(const struct flow *flow, size_t block);
struct levels split_levels(struct slab_decomposition split,
			   int rank); /* none has more than the first */

/* This rank's slab as a flow of its own. It borrows from the whole, and is not to be freed. */
struct flow split_part(struct slab_decomposition split, const struct flow *whole);

/*
 * A field passes through the first rank a slab at a time, from the bottom. All ranks call these,
 * and `handle` runs on the first. Gathering overwrites the first rank's own slab.
 */
typedef void (*levels_handler)(void *context, struct levels levels, float *values);
void split_gather(struct slab_decomposition split, float *mine, levels_handler handle,
		  void *context);
void split_scatter(struct slab_decomposition split, float *mine, levels_handler handle,
		   void *context);

#endif
