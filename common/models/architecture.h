/* What an architecture supplies to weights.c and network.c, which are its only callers. */
#ifndef MODELS_ARCHITECTURE_H
#define MODELS_ARCHITECTURE_H
#include "models/network.h"

struct architecture {
	/* Adds the parameters to weights->all, and returns the weights' `layers`. */
	void *(*declare)(struct weights *weights);

	/* Returns the network's `state`, or fails if the weights cannot serve its task. */
	void *(*bind)(const struct network *network);

	struct tensor *(*forward)(const struct network *network, const float *context, int wanted);

	/* These are as in network.h, and may be NULL. */
	void (*place)(const struct network *network);
	void (*draw)(const struct network *network, double drop_path, gsl_rng *random);
	void (*send_masks)(const struct network *network);
	void (*prepare)(const struct network *network);
};

extern const struct architecture walrus_architecture, fno_architecture, convnext_architecture;

const struct architecture *architecture_of(const struct config *config);

#endif
