/* The random numbers of one pass through Walrus. They reach the kernels as data on the device. */
#ifndef MODELS_WALRUS_MASKS_H
#define MODELS_WALRUS_MASKS_H
#include <gsl/gsl_rng.h>

#include "models/walrus/tokenisation.h"

enum { IN_TIME, IN_SPACE, BRANCHES };

/* Three arrays in one block of memory, on the host or on the device. */
struct masks {
	int *jitter; /* [axis] */
	int (*rolls)[3]; /* [block]: the total so far, from 0 */
	float *keep; /* [block, branch, image]: 0 for a dropped branch, else 1 / its chance */
};

size_t masks_bytes(const struct task *task, int blocks);
struct masks masks_at(void *memory, int blocks);
float *kept(struct masks masks, const struct task *task, int block, int branch);

/* On the host. The last block drops its branches with probability `drop_path`. */
void draw_anew(struct masks masks, const struct task *task, const struct geometry *geometry,
	       int blocks, double drop_path, gsl_rng *random);

#endif
