/* The frames that a rollout starts from, taken at the spacing that the model was trained on. */
#ifndef MODELS_CONTEXT_H
#define MODELS_CONTEXT_H
#include "models/fields.h"

struct context {
	struct flow flow; /* as the output will describe it, but for the number of frames */
	float *frames; /* [frame, channel, cell], in the flow's units */
	double times[MAX_CONTEXT], step; /* s */
};

/* `start` counts the file's selected frames. A stream is drained. */
struct context context_read(const char *name, long start, const struct model *model);
void context_free(struct context *context);

#endif
