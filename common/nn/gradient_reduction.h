/* Sums the ranks' gradients, a bucket at a time, while the backward pass goes on. The rehearsal
 * tells after which layer each bucket is complete. */
#ifndef NN_GRADIENT_REDUCTION_H
#define NN_GRADIENT_REDUCTION_H
#include "nn/buckets.h"

struct reduction {
	const struct parameters *parameters;
	const struct buckets *buckets;
	int part; /* of the weights in use */

	struct tape *tape;
	long *last_layers; /* [bucket], counted backward; for free() */
	int started; /* buckets */
};

/* These enclose the last pass of a step. Afterwards only this rank's shares mean anything. */
void reduction_begin(struct reduction *reduction, struct tape *tape);
void reduction_end(struct reduction *reduction);

#endif
