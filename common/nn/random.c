#include "nn/random.h"

#include <stdint.h>

/* GSL takes 32 bits, and seeds this generator by a linear rule, so the numbers are mixed first. */
static uint64_t mixed(uint64_t key, long number)
{
	key = key * 0x9e3779b97f4a7c15U + (uint64_t)number + 1;
	key = (key ^ key >> 30) * 0xbf58476d1ce4e5b9U;
	return (key ^ key >> 27) * 0x94d049bb133111ebU;
}

static gsl_rng *stream_of(uint64_t key)
{
	gsl_rng *random = gsl_rng_alloc(gsl_rng_taus2);
	gsl_rng_set(random, key >> 32);
	return random;
}

gsl_rng *random_stream(long seed, long stream)
{
	return stream_of(mixed((uint64_t)seed, stream));
}

gsl_rng *random_stream_at(long seed, long stream, long step, long item)
{
	return stream_of(mixed(mixed(mixed((uint64_t)seed, stream), step), item));
}
