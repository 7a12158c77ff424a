/*
 * Copies one attention head between its arrays and the layouts that its matmuls read:
 *
 *	columns  [words along the width, token], for PACK tokens at a time
 *	stacked  [words along the tokens, width]
 *
 * Whatever lies past the last token or value is zero.
 */
#include "kernels/kernel.h"
#include "tiles.h"

#define PER_WORD (1 + paired)

/* One head of one image. */
struct head {
	const struct attention *a;
	long image, number;
	long keys, width; /* rounded up to whole tiles */
	long packs; /* the number of packs that hold the width */
};

static inline struct head head_of(const struct attention *a, long index)
{
	return (struct head){.a = a,
			     .image = index / a->heads,
			     .number = index % a->heads,
			     .keys = ROUND_UP(a->tokens, TILE_ROWS),
			     .width = ROUND_UP(a->width, TILE_ROWS),
			     .packs = DIVIDE_UP(a->width, PACK)};
}

INLINE long offset_of(struct head h, struct heads array, long token)
{
	return (h.image * h.a->tokens + token) * array.stride + h.number * array.head_stride;
}

/* Tokens lie too far apart for the processor to see the next ones coming. */
INLINE void prefetch_token(struct head h, struct heads array, long token, long col)
{
	PREFETCH_AS(h.a->storage, array.data, offset_of(h, array, token + PACK) + col);
}

INLINE pack fetch(struct head h, struct heads array, long token, long col)
{
	const long span = MIN_OF(h.a->width - col, PACK);
	if (token >= h.a->tokens || span <= 0)
		return splat(0);
	prefetch_token(h, array, token, col);
	return load(h.a->storage, false, array.data, offset_of(h, array, token) + col, (int)span);
}

/* `columns` has room for h.packs x PACK words, each `step` packs after the last. */
INLINE void to_columns(bool paired, struct head h, struct heads array, long first, pack *columns,
		       long step)
{
	for (long col = 0; col < h.width; col += PER_WORD * PACK, columns += PACK * step) {
		pack rows[PACK];
		for (long t = 0; t < PACK; t++)
			UNROLLED (i, PER_WORD)
				store(paired ? BF16 : F32, true, &rows[t], i * PACK, PACK,
				      fetch(h, array, first + t, col + i * PACK));
		transpose(rows, 1, columns, step);
	}
}

INLINE void to_stacked(bool paired, struct head h, struct heads array, long first, long count,
		       pack *stacked)
{
	for (long t = first; t < first + count; t += PER_WORD) {
		for (long col = 0; col < h.width; col += PACK) {
			const pack x = fetch(h, array, t, col);
			*stacked++ = paired ? pair_up(x, fetch(h, array, t + 1, col)) : x;
		}
	}
}

/* Stores float rows [token, `step` packs] in the array, from column `col` on. */
static inline void from_rows(struct head h, const pack *rows, long step, long first, long count,
			     long col, struct heads array)
{
	for (long t = first; t < MIN_OF(first + count, h.a->tokens); t++, rows += step) {
		for (long i = 0, at = col; i < step; i++, at += PACK) {
			prefetch_token(h, array, t, at);
			store(h.a->storage, false, array.data, offset_of(h, array, t) + at,
			      (int)MIN_OF(h.a->width - at, PACK), rows[i]);
		}
	}
}

/* Stores the float columns of a whole tile of queries in the array. */
static inline void from_columns(struct head h, tile_row *columns, long first, struct heads array)
{
	for (long j = 0; j < TILE_PACKS; j++) {
		for (long col = 0; col < h.width; col += PACK) {
			pack rows[PACK];
			transpose(&columns[col][j], TILE_PACKS, rows, 1);
			from_rows(h, rows, 1, first + j * PACK, PACK, col, array);
		}
	}
}
