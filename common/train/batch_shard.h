/*
 * How ranks share a step's samples. They form a grid: each row takes some of the passes, and each
 * rank of the row some of those passes' samples. Any ranks beyond the grid take none.
 */
#ifndef TRAIN_BATCH_SHARD_H
#define TRAIN_BATCH_SHARD_H

struct span {
	int first, count;
};

struct batch_shard {
	int passes, samples; /* of a step, and of each pass */
	int rows, columns;
	struct span own_passes; /* none, for a rank beyond the grid */
	struct span own_samples; /* at least one */
};

/* Takes the grid in which the busiest rank has the fewest samples. */
struct batch_shard batch_shard_of(int passes, int samples, int rank, int ranks);

int rank_with_sample(const struct batch_shard *batch_shard, int pass, int sample);

#endif
