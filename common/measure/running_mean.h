/* A running mean and spread. All zero is the empty tally. */
#ifndef MEASURE_RUNNING_MEAN_H
#define MEASURE_RUNNING_MEAN_H
#include <math.h>

struct tally {
	double count, mean, scatter;
};

/* NAN, a value that does not exist, is left out. */
static inline void tally_add(struct tally *tally, double value)
{
	if (isnan(value))
		return;
	const double delta = value - tally->mean;
	tally->mean += delta / ++tally->count;
	tally->scatter += delta * (value - tally->mean);
}

/* Each is NAN if there are too few values. */
static inline double tally_mean(struct tally tally)
{
	return tally.count > 0 ? tally.mean : NAN;
}

static inline double tally_deviation(struct tally tally)
{
	return tally.count > 1 ? sqrt(tally.scatter / (tally.count - 1)) : NAN;
}

/* The standard error of the mean. */
static inline double tally_error(struct tally tally)
{
	return tally_deviation(tally) / sqrt(tally.count);
}

#endif
