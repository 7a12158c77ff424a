/* Walrus's two attention layers. Each takes the output z of the linear map that feeds it. */
#ifndef NN_ATTENTION_H
#define NN_ATTENTION_H
#include "nn/tape.h"

/* The layer norms of queries and keys. */
struct head_norms {
	struct tensor *gain, *bias; /* the queries' and then the keys' */
	long heads, width;
};

struct time_attention {
	struct head_norms norms;
	struct tensor *lag_bias; /* [LAG_BUCKETS, heads] */
};

/* Causal, between the frames at each position. z is [frame x sample, token, head x (q, k, v)]. */
struct tensor *attend_in_time(struct tape *tape, struct tensor *z, long frames,
			      const struct time_attention *layer);

struct space_attention {
	struct head_norms norms;
	struct tensor *frequencies[3]; /* of the rotation along each axis */
};

/* The grid of an image's tokens, and how far they count as rolled (on the device). */
struct token_grid {
	int tokens[3];
	const int *rolls;
};

/* Between all the tokens of an image, with the feed-forward branch beside it: from z = (value,
 * gate, q, k, v) to (attention, value silu(gate)). */
struct tensor *attend_in_space(struct tape *tape, struct tensor *z, struct token_grid grid,
			       const struct space_attention *layer);

#endif
