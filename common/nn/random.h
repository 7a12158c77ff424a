/* Independent streams of random numbers from one seed, so that each use has its own. */
#ifndef NN_RANDOM_H
#define NN_RANDOM_H
#include <gsl/gsl_rng.h>

enum {
	COURSE_STREAM = -2,
	BATCH_STREAM,
	SAMPLE_STREAM,
	MODEL_STREAM,
	NOISE_STREAM,
	VALIDATION_STREAM,
	FIRST_WEIGHT_STREAM,
};

gsl_rng *random_stream(long seed, long stream); /* for gsl_rng_free() */

/* One for each item of each step, so that no draw depends on who made the others, or when. */
gsl_rng *random_stream_at(long seed, long stream, long step, long item);

#endif
