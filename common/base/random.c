#include "base/random.h"

#include <stdint.h>

/* GSL takes 32 bits, and seeds taus2 by a linear rule, so the numbers are mixed first. */
static uint64_t mix(uint64_t key, long number)
{
	key = key * 0x9e3779b97f4a7c15U + (uint64_t)number + 1;
	key = (key ^ key >> 30) * 0xbf58476d1ce4e5b9U;
	return (key ^ key >> 27) * 0x94d049bb133111ebU;
}

static gsl_rng *generator(const gsl_rng_type *type, unsigned long seed)
{
	gsl_rng *random = gsl_rng_alloc(type);
	gsl_rng_set(random, seed);
	return random;
}

/* Two streams take the seed unmixed. They add 1, because GSL takes 0 to mean another seed. */
gsl_rng *random_stream(long seed, long stream)
{
	switch (stream) {
	case INITIAL_CONDITION_STREAM:
		return generator(gsl_rng_mt19937, (unsigned long)seed + 1);
	case CAMERA_STREAM:
		return generator(gsl_rng_taus2, (unsigned long)seed + 1);
	default:
		return generator(gsl_rng_taus2, mix((uint64_t)seed, stream) >> 32);
	}
}

gsl_rng *random_stream_at(long seed, long stream, long step, long item)
{
	return generator(gsl_rng_taus2, mix(mix(mix((uint64_t)seed, stream), step), item) >> 32);
}
