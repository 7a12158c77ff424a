/*
 * The array of learned weights, cut into buckets, of which each rank has a share. It receives the
 * sum of that share's gradients, keeps its moments, steps it, and sends the others its new weights.
 */
#ifndef NN_BUCKETS_H
#define NN_BUCKETS_H
#include "nn/parameters.h"

struct bucket {
	long first, end; /* in the array */
	size_t *edges; /* [rank + 1]: where the shares begin, counted from `first` */
	int part;
	long moments; /* where this rank's share begins among all of its own */
};

/* They are in the order in which a backward pass tends to finish them. */
struct buckets {
	int count;
	struct bucket *at;
	long own_count; /* of values */
};

/* After parameters_allocate(). With `whole`, no parameter is divided: a bucket has but one owner.
 */
struct buckets buckets_plan(const struct parameters *set, bool whole);
void buckets_free(struct buckets *all);

#define EACH_BUCKET(b, all) \
	for (const struct bucket *b = (all)->at; b < (all)->at + (all)->count; b++)

/* A step uses part 0 of the weights, and one other. */
static inline bool bucket_is_used(const struct bucket *bucket, int part)
{
	return bucket->part == 0 || bucket->part == part;
}

struct slice {
	long first, end;
};
struct slice bucket_share(const struct bucket *bucket, int rank);

/* Where this rank keeps the moments of the weight at `offset`, which is in its share. */
long bucket_moment(const struct bucket *bucket, long offset);

/* Whether a learned parameter has values there. One that is beside another counts as that one's. */
bool parameter_reaches(const struct parameter *parameter, long first, long end);

#endif
