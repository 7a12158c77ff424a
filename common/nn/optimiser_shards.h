/* The optimiser's arrays as if one rank held them whole, for saving and restoring them. */
#ifndef NN_OPTIMISER_SHARDS_H
#define NN_OPTIMISER_SHARDS_H
#include "nn/optimiser.h"

enum sharded { MASTER_WEIGHTS, FIRST_MOMENTS, SECOND_MOMENTS, SHARDED_ARRAYS };

/* All ranks call it together, and the first gets the values. The others' `host` is not used. */
void shards_collect(const struct optimiser *optimiser, enum sharded array, struct slice slice,
		    float *host);

/* Each rank takes what it needs from its own `host`. The slice is of whole rows. */
void shards_restore(const struct optimiser *optimiser, enum sharded array, struct slice slice,
		    const float *host);

#endif
