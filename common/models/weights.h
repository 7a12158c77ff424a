/* A model's weights, of whatever architecture. network.h binds them to a task. */
#ifndef MODELS_WEIGHTS_H
#define MODELS_WEIGHTS_H
#include "models/config.h"
#include "nn/parameters.h"

/* Ways to finetune fewer of Walrus's weights than all. Zeros leave all to be learned. */
struct finetuning {
	int frozen_blocks; /* the first so many, and with them the encoder */
	int adapter_rank; /* the other blocks' matrices change only by a term of this rank */
};

enum { BOTH_RANKS = 0 };

/* The part of the parameters that only tasks of this rank use. */
static inline int weights_part(int rank)
{
	return rank - 1;
}

struct weights {
	const struct config *config;
	int rank; /* of the tasks that they will serve: 2, 3 or, for Walrus, BOTH_RANKS */
	struct finetuning finetuning;
	struct parameters all;
	void *layers; /* the same tensors as the architecture arranges them; for free() */
};

/* The configuration must outlive the weights. */
struct weights *weights_declare(const struct config *config, int rank);
struct weights *weights_to_finetune(const struct config *config, int rank,
				    struct finetuning finetuning);
void weights_free(struct weights *weights);

#endif
