/* A convolution with overlapping patches as one with smaller patches and a taller kernel. */
#ifndef NN_SPLIT_CONVOLUTION_H
#define NN_SPLIT_CONVOLUTION_H
#include "nn/tape.h"

struct splitting {
	struct patching blocks; /* the smaller patches, of an image */
	struct patching shifts; /* the whole ones, of the grid of blocks */
};

/* The cheapest for this kernel, which may leave every patch as one block. */
struct splitting choose_splitting(struct patching patching, const struct tensor *kernel);
bool is_split(struct splitting splitting);

/* From [row, tap x channel] to [shift x row, tap of a block x channel]. */
struct tensor *split_kernel(struct tape *tape, struct tensor *kernel, struct splitting splitting);

/* From a position for each patch to one for each block, as an operand. */
struct tensor *stack_shifts(struct tape *tape, struct tensor *x, struct splitting splitting);

/* Its transpose, to float. The values of `stacked` are used up. */
struct tensor *sum_shifts(struct tape *tape, struct tensor *stacked, struct splitting splitting);

#endif
