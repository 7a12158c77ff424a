/*
 * Small matmuls in registers, for attention. An operand is an array of 32-bit words. A word is a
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

/* Broadcasts the word as bits, since a bf16 pair may look like a NaN or a subnormal. */
INLINE pack splat_word(const word *from)
{
	uint32_t bits;
	memcpy(&bits, from, sizeof bits);
	return (pack)(bits + (pack_bits){0});
}

#define UNROLLED(i, n) _Pragma("GCC unroll 16") for (int i = 0; i < (n); i++)

/* a[row, k] b[k, pack], summed over k. Strides count words in a, and packs in b. */
struct tile_matmul {
	long depth;
	const word *a;
	long a_row, a_step;
	const pack *b;
	long b_step;
};

typedef pack tile_row[TILE_PACKS];
typedef tile_row tile[TILE_ROWS];

INLINE void multiply_tile(bool paired, int packs, const struct tile_matmul p, tile sums)
{
	for (long k = 0; k < p.depth; k++) {
		UNROLLED (r, TILE_ROWS) {
			const pack factor = splat_word(p.a + r * p.a_row + k * p.a_step);
			UNROLLED (j, packs)
				sums[r][j] = multiply_add(paired, sums[r][j], factor,
							  p.b[k * p.b_step + j]);
		}
	}
}

/* Adds the product to the first `packs` of c[rows, b_step]; rows is a multiple of TILE_ROWS. */
INLINE void add_strip(bool paired, int packs, struct tile_matmul p, long rows, pack *c)
{
	for (; rows > 0; rows -= TILE_ROWS, p.a += TILE_ROWS * p.a_row, c += TILE_ROWS * p.b_step) {
		tile sums;
		UNROLLED (r, TILE_ROWS)
			UNROLLED (j, packs)
				sums[r][j] = c[r * p.b_step + j];
		multiply_tile(paired, packs, p, sums);
		UNROLLED (r, TILE_ROWS)
			UNROLLED (j, packs)
				c[r * p.b_step + j] = sums[r][j];
	}
}

/* Adds the product to whole rows of c. Four packs go as 2 + 2, which is faster than 3 + 1. */
INLINE void add_matmul(bool paired, struct tile_matmul p, long rows, pack *c)
{
	for (long left = p.b_step, packs; left > 0; left -= packs, p.b += packs, c += packs) {
		packs = left == 4 ? 2 : MIN_OF(left, TILE_PACKS);
		if (packs == 3)
			add_strip(paired, 3, p, rows, c);
		else if (packs == 2)
			add_strip(paired, 2, p, rows, c);
		else
			add_strip(paired, 1, p, rows, c);
	}
}

/* Transposes a square of PACK packs, by interleaving its two halves log2(PACK) times. */
INLINE void transpose(const pack *from, long from_step, pack *to, long to_step)
{
	pack x[PACK], y[PACK];
	UNROLLED (i, PACK)
		x[i] = from[i * from_step];
	UNROLLED (round, __builtin_ctz(PACK)) {
		UNROLLED (i, PACK / 2) {
			y[2 * i] = SHUFFLE(x[i], x[i + PACK / 2], IN_TURN, 0);
			y[2 * i + 1] = SHUFFLE(x[i], x[i + PACK / 2], IN_TURN, PACK);
		}
		UNROLLED (i, PACK)
			x[i] = y[i];
	}
	UNROLLED (i, PACK)
		to[i * to_step] = x[i];
}
