#include "nn/random.h"

#include <stdint.h>

gsl_rng *random_stream(long seed, long stream)
{
	/* GSL takes 32 bits, and seeds this generator by a linear rule, so the pair is mixed first.
	 */
	uint64_t key = (uint64_t)seed * 0x9e3779b97f4a7c15U + (uint64_t)stream + 1;
	key = (key ^ key >> 30) * 0xbf58476d1ce4e5b9U;
	key = (key ^ key >> 27) * 0x94d049bb133111ebU;
	gsl_rng *random = gsl_rng_alloc(gsl_rng_taus2);
	gsl_rng_set(random, key >> 32);
	return random;
}
