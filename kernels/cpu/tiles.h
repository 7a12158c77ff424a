/*
 * Small products in registers, for attention. An operand is an array of 32-bit words. A word is a
 * float or, when `paired`, two bf16 values that are neighbours along the summed index.
 */
#include "pack.h"

typedef float __attribute__((may_alias)) word;

#ifdef __AVX512F__
enum { TILE_ROWS = 8 }; /* with TILE_PACKS, as many sums as there are registers for */
#else
enum { TILE_ROWS = 4 };
#endif
enum { TILE_PACKS = 3, TILE_WIDTH = TILE_PACKS * PACK };

#ifdef __AVX512BF16__
#define CAN_PAIR true

INLINE pack multiply_add(bool paired, pack sum, pack a, pack b)
{
	return paired ? (pack)_mm512_dpbf16_ps(sum, (__m512bh)a, (__m512bh)b) : sum + a * b;
}

INLINE pack pair_up(pack first, pack second)
{
	const pack_bits lanes = {LANE_NUMBERS}, order = lanes | (lanes + PACK) << 16;
	return (pack)_mm512_permutexvar_epi16((__m512i)order,
					      (__m512i)_mm512_cvtne2ps_pbh(second, first));
}
#else
#define CAN_PAIR false
#define multiply_add(paired, sum, a, b) ((void)(paired), (sum) + (a) * (b))
#define pair_up(first, second) (first)
#endif

/* As bits, since a pair may look like a NaN or a subnormal. */
INLINE pack splat_word(const word *from)
{
	uint32_t bits;
	memcpy(&bits, from, sizeof bits);
	return (pack)(bits + (pack_bits){0});
}

/* c[rows, packs] (+)= a[rows, depth] b[depth, packs]. Strides count words in a, packs elsewhere. */
struct tile_product {
	long rows, packs, depth; /* rows is a multiple of TILE_ROWS */
	const word *a;
	long a_row, a_step;
	const pack *b;
	pack *c;
	long stride; /* of b and c */
	bool accumulate;
};

#define UNROLLED(i, n) _Pragma("GCC unroll 8") for (int i = 0; i < (n); i++)

INLINE void multiply_strip(bool paired, int packs, const struct tile_product p)
{
	for (long row = 0; row < p.rows; row += TILE_ROWS) {
		const word *a = p.a + row * p.a_row;
		pack *c = p.c + row * p.stride, sums[TILE_ROWS][TILE_PACKS];
		UNROLLED (r, TILE_ROWS)
			UNROLLED (j, packs)
				sums[r][j] = p.accumulate ? c[r * p.stride + j] : splat(0);
		for (long k = 0; k < p.depth; k++) {
			UNROLLED (r, TILE_ROWS) {
				const pack factor = splat_word(a + r * p.a_row + k * p.a_step);
				UNROLLED (j, packs)
					sums[r][j] = multiply_add(paired, sums[r][j], factor,
								  p.b[k * p.stride + j]);
			}
		}
		UNROLLED (r, TILE_ROWS)
			UNROLLED (j, packs)
				c[r * p.stride + j] = sums[r][j];
	}
}

INLINE void multiply_tiles(bool paired, struct tile_product p)
{
	for (; p.packs > 0; p.packs -= TILE_PACKS, p.b += TILE_PACKS, p.c += TILE_PACKS) {
		if (p.packs == 4) { /* 2 + 2 keeps the pipelines fuller than 3 + 1 */
			multiply_strip(paired, 2, p);
			p.packs = 2, p.b += 2, p.c += 2;
		}
		if (p.packs >= 3)
			multiply_strip(paired, 3, p);
		else if (p.packs == 2)
			multiply_strip(paired, 2, p);
		else
			multiply_strip(paired, 1, p);
	}
}
