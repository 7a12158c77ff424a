/*
 * Walrus: two strided convolutions turn each frame into tokens, blocks attend in time and then in
 * space, and two transposed convolutions give each frame's change.
 */
#ifndef MODELS_WALRUS_H
#define MODELS_WALRUS_H
#include "models/draws.h"
#include "models/weights.h"
#include "nn/selection.h"

enum { ENCODE_OUTER, ENCODE_INNER, DECODE_INNER, DECODE_OUTER, DECODE_BIAS, KERNELS };

/* A set of weights, bound to one task. */
struct walrus {
	const struct weights *weights;
	struct task task;
	struct geometry geometry;
	struct draws drawn; /* on the host */

	struct tape *tape;
	struct draws draws;
	struct selector selectors[KERNELS], positions;
	struct tensor *kernels[KERNELS];
	int wanted; /* frames, in the pass under way */
};

struct walrus *walrus_create(const struct weights *weights, const struct task *task);
void walrus_place(struct walrus *walrus, struct tape *tape); /* after the weights */
void walrus_free(struct walrus *walrus);

/* walrus_draw() fills `drawn`, and walrus_send_draws() makes it count for the passes that follow.
 */
void walrus_draw(struct walrus *walrus, double drop_path, gsl_rng *random);
void walrus_send_draws(const struct walrus *walrus);

/* Makes the convolutions' matrices, which last until the weights change. */
void walrus_select_kernels(struct walrus *walrus);

/* The output for the last `wanted` of the context frames, as fields: see task_increment(). */
struct tensor *walrus_forward(struct walrus *walrus, const float *context, int wanted);

#endif
