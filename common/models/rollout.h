/* Rolls a model out from the first frames of flow files, and writes what it predicts. */
#ifndef MODELS_ROLLOUT_H
#define MODELS_ROLLOUT_H
#include "cli/options.h"
#include "models/model.h"

struct rollouts {
	struct texts files;
	const char *output; /* numbered by file and then member, if there are several */
	long steps, start, seed; /* a member's seed is this plus its number */
	int members;
	bool keep_partial, compress;
};

/* The model's context length must be set. */
void roll_out_files(const struct model *model, const struct rollouts *settings,
		    const struct backend *device, enum storage operands);

#endif
