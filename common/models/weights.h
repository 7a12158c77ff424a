/* Walrus's weights, under the names and shapes of the released checkpoint. */
#ifndef MODELS_WEIGHTS_H
#define MODELS_WEIGHTS_H
#include "models/config.h"
#include "nn/attention.h"
#include "nn/layers.h"
#include "nn/parameters.h"

enum { OUTER_KERNEL = 8, INNER_KERNEL = 4 };

/* A norm, a linear map, attention, and a linear map back. */
struct branch_weights {
	struct tensor *norm;
	struct linear in, out;
};

struct block_weights {
	struct branch_weights time, space;
	struct time_attention time_attention;
	struct space_attention space_attention;
};

/* Ways to finetune fewer weights than all. Zeros leave all to be learned. */
struct economy {
	int frozen_blocks; /* the first so many, and with them the encoder */
	int adapter_rank; /* the other blocks' matrices change only by a term of this rank */
};

struct weights {
	const struct config *config;
	struct economy economy;
	struct parameters all;
	struct tensor *field_gain, *positions; /* the latter may be NULL */
	struct {
		struct tensor *outer, *outer_norm, *inner, *inner_norm;
	} encoder;
	struct block_weights *blocks;
	struct {
		struct tensor *inner, *inner_norm, *outer, *bias;
	} decoder;
};

/* Planes (rank 2) and volumes (rank 3) each have their own encoder and decoder; the other's are
 * declared as unused. The configuration must outlive the weights. */
struct weights *weights_declare(const struct config *config, int rank);
struct weights *weights_to_finetune(const struct config *config, int rank, struct economy economy);
void weights_free(struct weights *weights);

#endif
