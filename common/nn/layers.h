/* Layers on matrices. Each records its own backward pass. */
#ifndef NN_LAYERS_H
#define NN_LAYERS_H
#include "nn/tape.h"

struct linear {
	struct tensor *weight; /* [out, in] */
	struct tensor *bias; /* or NULL */

	struct tensor *down, *up; /* a low-rank term, up x down, added to the weight; or NULL */
};

/* x and the result are in the storage of operands. */
struct tensor *linear(struct tape *tape, struct tensor *x, struct linear map);

/* The same to float, with a float bias and no low-rank term. The gradient stays an operand. */
struct tensor *linear_to_float(struct tape *tape, struct tensor *x, struct linear map);

/* A float tensor in the storage that linear() takes. Its gradient stays float, and is x's. */
struct tensor *as_operand(struct tape *tape, struct tensor *x);

const void *gradient_as_operand(struct tape *tape, const struct tensor *y);

enum activation { PLAIN, SILU };

/* Each channel of each image of a float tensor over its RMS, times a gain. */
struct tensor *rms_norm(struct tape *tape, struct tensor *x, struct tensor *gain,
			enum activation activation, enum storage result);

/* x + scales[image] branch, for float x. A branch of one image is added to all, and with fewer
 * positions than x, each to as many in a row. The branch's values are used up. `scales` is on the
 * device, and may be NULL. */
struct tensor *residual_add(struct tape *tape, struct tensor *x, struct tensor *branch,
			    const float *scales);

struct tensor *last_images(struct tape *tape, struct tensor *x, long count);

/* *total (+)= x . y, for float matrices [rows, width]. */
void dot(struct tape *tape, const float *x, const float *y, long rows, long width,
	 struct gradient total);

#endif
