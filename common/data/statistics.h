/* What the recipe for small models takes from the whole training set. */
#ifndef DATA_STATISTICS_H
#define DATA_STATISTICS_H
#include "data/dataset.h"
#include "data/velocity_statistics.h"

/* Weighted sums of each channel's mean square, and of its change's in one step. */
struct squares {
	double weight, sizes[MAX_CHANNELS], changes[MAX_CHANNELS];
};

/* A vector's components share their mean. */
void add_squares(struct dataset *set, double weight, struct squares *squares);
void set_scales(const struct squares *squares, struct normalisation *normalisation);

/* Sets the mean and standard deviation of each field over all frames, as The Well has them. */
void measure_z_scores(struct dataset *set, struct normalisation *normalisation);

/* Raises `greatest` to the motion of a few frames, from first to last, of a few of the files. */
void sample_motion(struct dataset *set, struct velocity_statistics *greatest);

#endif
