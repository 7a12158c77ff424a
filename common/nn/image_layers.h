/* Layers on images that have a row of channels for each cell. Their gains and biases are float. */
#ifndef NN_IMAGE_LAYERS_H
#define NN_IMAGE_LAYERS_H
#include "nn/tape.h"

/* x must have no other reader. Unless the tape is recording, its values are replaced. */
struct tensor *gelu(struct tape *tape, struct tensor *x);

/* In place, on a float tensor whose values its own layer's backward pass does not read. */
struct tensor *add_bias(struct tape *tape, struct tensor *x, struct tensor *bias);

/* x + gain[channel] branch, for float x. */
struct tensor *add_scaled(struct tape *tape, struct tensor *x, struct tensor *branch,
			  struct tensor *gain);

/* The channels of two float tensors of one shape. */
struct tensor *concat(struct tape *tape, struct tensor *left, struct tensor *right);

/* A float matrix's row, in the storage of operands. */
struct tensor *row_of(struct tape *tape, struct tensor *matrix, long row);

/* The layer norm or, with no bias, each cell's channels over their length. */
struct layer_norm_weights {
	struct tensor *gain, *bias;
};

/* From float to the storage of operands. x must have no other reader. */
struct tensor *layer_norm(struct tape *tape, struct tensor *x, struct layer_norm_weights weights);

struct filters {
	struct tensor *weight; /* [axis 2, axis 1, axis 0, channel] */
	struct tensor *bias;
	int size[3];
};

/* Each channel of a float image through its own filter, with zeros beyond the edges. */
struct tensor *depthwise(struct tape *tape, struct tensor *x, const int cells[3],
			 const struct filters *filters);

#endif
