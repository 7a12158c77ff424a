/*
 * Walrus: two strided convolutions turn each frame into tokens, blocks attend in time and then in
 * space, and two transposed convolutions give each frame's change.
 */
#ifndef MODELS_WALRUS_WALRUS_H
#define MODELS_WALRUS_WALRUS_H
#include "models/walrus/masks.h"
#include "models/walrus/weights.h"
#include "nn/kernel_selection.h"

enum { ENCODE_OUTER, ENCODE_SIDES, ENCODE_INNER, DECODE_INNER, DECODE_OUTER, DECODE_BIAS, KERNELS };

/* A network's state. */
struct walrus {
	const struct config *config;
	const struct walrus_weights *weights;
	const struct end_weights *ends;
	const struct task *task;
	struct geometry geometry;
	struct masks drawn; /* on the host, just after this struct */

	struct tape *tape;
	struct masks masks;
	struct selector selectors[KERNELS], positions;
	struct tensor *kernels[KERNELS];
	int wanted; /* frames, in the pass under way */
};

#endif
