/* The rest of pack.h in the compiler's generic vectors, for every processor without AVX-512. */

/* A GPU faults on a misaligned 16-byte access, so the warp emulator does too. */
#ifdef EMULATE_WARP
#define CHECK_ALIGNED(whole, address) assert(!(whole) || (uintptr_t)(address) % 16 == 0)
#else
#define CHECK_ALIGNED(whole, address) (void)0
#endif

INLINE pack load(enum storage storage, bool whole, const void *array, long at, int span)
{
	pack x = {0};
	pack_bf16 narrow;
	CHECK_ALIGNED(whole, element(storage, array, at));
	if (!whole && span < PACK) {
		for (int i = 0; i < span; i++)
			x[i] = load_one(storage, array, at + i);
	} else if (storage == F32) {
		memcpy(&x, element(F32, array, at), sizeof x);
	} else {
		memcpy(&narrow, element(BF16, array, at), sizeof narrow);
		x = (pack)(__builtin_convertvector(narrow, pack_bits) << 16);
	}
	return x;
}

INLINE void store(enum storage storage, bool whole, void *array, long at, int span, pack x)
{
	CHECK_ALIGNED(whole, element(storage, array, at));
	if (!whole && span < PACK) {
		for (int i = 0; i < span; i++)
			store_one(storage, array, at + i, x[i]);
	} else if (storage == F32) {
		memcpy(element(F32, array, at), &x, sizeof x);
	} else {
		const pack_bf16 narrow = to_bf16(x);
		memcpy(element(BF16, array, at), &narrow, sizeof narrow);
	}
}

INLINE pack larger(pack a, pack b) /* b if either is NaN */
{
#ifdef __AVX2__
	return _mm256_max_ps(a, b);
#else
	return choose(a > b, a, b);
#endif
}

INLINE float pack_sum(pack x)
{
	x += swap_pairs(x);
	float sum = x[0];
	for (int i = 2; i < PACK; i += 2)
		sum += x[i];
	return sum;
}

INLINE float pack_max(pack x)
{
	float top = x[0];
	for (int i = 1; i < PACK; i++)
		top = MAX_OF(top, x[i]);
	return top;
}

/* Adding 1.5 x 2^23 leaves no room for a fraction, and the integer in the low bits. */
#define ROUNDER 12582912.0F

INLINE struct split split(pack x) /* a NaN stays in the rest */
{
	x = -larger(splat(-127), -larger(splat(-126), x));
	const pack whole = (x - 0.5F + ROUNDER) - ROUNDER;
	return (struct split){whole, x - whole};
}

INLINE pack times_power_of_two(pack x, pack exponent)
{
	return x * (pack)((pack_bits)(exponent + (ROUNDER + 127)) << 23);
}
