/* A pack as one vector register of the instruction set being compiled for. */
#ifndef KERNELS_CPU_PACK_H
#define KERNELS_CPU_PACK_H
#include <assert.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "kernels/storage.h"

#define INLINE static inline __attribute__((always_inline))

#if defined __AVX512F__
#include <immintrin.h>
#define PACK 16
#define LANE_NUMBERS 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
#define PAIRS_SWAPPED 1, 0, 3, 2, 5, 4, 7, 6, 9, 8, 11, 10, 13, 12, 15, 14
#elif defined __AVX2__ || defined PLAY_LANES
#define PACK 8
#define LANE_NUMBERS 0, 1, 2, 3, 4, 5, 6, 7
#define PAIRS_SWAPPED 1, 0, 3, 2, 5, 4, 7, 6
#else
#define PACK 4
#define LANE_NUMBERS 0, 1, 2, 3
#define PAIRS_SWAPPED 1, 0, 3, 2
#endif

typedef float pack __attribute__((vector_size(4 * PACK)));
typedef uint32_t pack_bits __attribute__((vector_size(4 * PACK)));
typedef int32_t pack_mask __attribute__((vector_size(4 * PACK)));
typedef uint16_t pack_bf16 __attribute__((vector_size(2 * PACK)));

INLINE pack splat(float value)
{
	return value - (pack){0};
}

INLINE pack choose(pack_mask condition, pack yes, pack no)
{
	return (pack)((condition & (pack_mask)yes) | (~condition & (pack_mask)no));
}

INLINE pack first_values(int count, pack value, float otherwise)
{
	return choose((pack_mask){LANE_NUMBERS} < count, value, splat(otherwise));
}

INLINE pack swap_pairs(pack x)
{
	return __builtin_shufflevector(x, x, PAIRS_SWAPPED);
}

INLINE pack sign(pack x)
{
	return __builtin_convertvector((x < 0) - (x > 0), pack);
}

INLINE pack square_root(pack x)
{
#pragma omp simd
	for (int i = 0; i < PACK; i++)
		x[i] = sqrtf(x[i]);
	return x;
}

/* To nearest, ties to even. A NaN made by arithmetic stays one. */
#define BF16_BITS(float_bits) (((float_bits) + 0x7fff + ((float_bits) >> 16 & 1)) >> 16)

INLINE pack_bf16 to_bf16(pack x)
{
#ifdef __AVX512BF16__
	return (pack_bf16)_mm512_cvtneps_pbh(x);
#else
	return __builtin_convertvector(BF16_BITS((pack_bits)x), pack_bf16);
#endif
}

INLINE float load_one(enum storage storage, const void *array, long at)
{
	if (storage == F32)
		return ((const float *)array)[at];
	const union {
		uint32_t bits;
		float value;
	} wide = {.bits = (uint32_t)((const uint16_t *)array)[at] << 16};
	return wide.value;
}

INLINE void store_one(enum storage storage, void *array, long at, float value)
{
	const union {
		float value;
		uint32_t bits;
	} wide = {.value = value};
	if (storage == F32)
		((float *)array)[at] = value;
	else
		((uint16_t *)array)[at] = BF16_BITS(wide.bits);
}

#ifdef __AVX512F__
#include "pack_avx512.h"
#else
#include "pack_portable.h"
#endif

/* 2^x as 2^round(x) times a minimax polynomial in the rest: relative error 2e-7. */
INLINE pack power_of_two(pack x)
{
	x = larger(splat(-126), x);
	const pack whole = nearest_integer(x), f = x - whole;
	pack p = 1.3276472e-3F * f + 9.6755413e-3F;
	p = (p * f + 5.5507133e-2F) * f + 2.4022120e-1F;
	return times_power_of_two((p * f + 6.9314697e-1F) * f + 1.0000001F, whole);
}

/* The same to 1e-4, for results that are rounded to bf16 at once. */
INLINE pack rough_power_of_two(pack x)
{
	x = larger(splat(-126), x);
	const pack whole = nearest_integer(x), f = x - whole;
	const pack p = (5.517167e-2F * f + 2.4261112e-1F) * f + 6.9326099e-1F;
	return times_power_of_two(p * f + 9.9992807e-1F, whole);
}

#endif
