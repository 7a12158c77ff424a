/*
 * How ranks share a step's samples. They form a grid: each row takes some of the passes, and each
 * rank of the row some of those passes' samples. Any ranks beyond the grid take none.
 */
#ifndef MODELS_PORTION_H
#define MODELS_PORTION_H

struct span {
	int first, count;
};

struct portion {
	int passes, samples; /* of a step, and of each pass */
	int rows, columns;
	struct span own_passes; /* none, for a rank beyond the grid */
	struct span own_samples; /* at least one */
};

/* Takes the grid in which the busiest rank has the fewest samples. */
struct portion portion_of(int passes, int samples, int rank, int ranks);

int rank_with_sample(const struct portion *portion, int pass, int sample);

#endif
