/*
 * Attention on a CPU, a tile of queries against a block of keys at a time, with a running softmax
 * (Dao et al., "FlashAttention", 2022). The queries lie along the vectors: scores are [key, query],
 * so no step sums across a vector, and a head may have any width.
 */
#include <omp.h>

#include "cpu.h"
#include "kernels/kernel.h"
#include "tiles.h"

enum { KEY_BLOCK = 96, ROW_MULTIPLE = 8 }; /* a block's scores stay in the first-level cache */

typedef pack tile_row[TILE_PACKS];

/* One head of one image. */
struct head {
	const struct attention *a;
	long image, number;
	long keys, width; /* rounded up to ROW_MULTIPLE */
	long packs; /* that hold a head's width */
};

/* A thread's memory. A head's values are needed in three layouts:
 *   rows     [token, words along the width]
 *   columns  [words along the width, query]
 *   stacked  [words along the tokens, width] */
struct scratch {
	word *key_rows, *value_rows;
	pack *stacked; /* values going forward, keys going backward */
	pack *dkeys, *dvalues; /* [key, width] */
	tile_row *query_columns, *dout_columns, *result; /* result is [width, query] */
	pack *query_stacked, *dout_stacked;
	word *tile_rows;
	tile_row *scores, *dscores, *weight_rows, *dscore_rows;
};

static struct head head_of(const struct attention *a, long index)
{
	return (struct head){a,
			     index / a->heads,
			     index % a->heads,
			     ROUND_UP(a->tokens, ROW_MULTIPLE),
			     ROUND_UP(a->width, ROW_MULTIPLE),
			     DIVIDE_UP(ROUND_UP(a->width, ROW_MULTIPLE), PACK)};
}

/* Deals out `memory`, and returns the packs used. With NULL it only counts. */
static long lay_out(struct scratch *s, pack *memory, struct head h, bool backward)
{
	long used = 0;
#define TAKE(part, packs) (s->part = memory ? (void *)(memory + used) : NULL, used += (packs))
	const long all_keys = h.keys * h.packs, tile = TILE_WIDTH * h.packs;
	TAKE(key_rows, all_keys), TAKE(stacked, all_keys), TAKE(tile_rows, tile);
	TAKE(query_columns, tile), TAKE(result, tile), TAKE(scores, KEY_BLOCK * TILE_PACKS);
	if (backward) {
		TAKE(value_rows, all_keys), TAKE(dkeys, all_keys), TAKE(dvalues, all_keys);
		TAKE(dout_columns, tile), TAKE(query_stacked, tile), TAKE(dout_stacked, tile);
		TAKE(dscores, KEY_BLOCK * TILE_PACKS), TAKE(weight_rows, KEY_BLOCK * TILE_PACKS);
		TAKE(dscore_rows, KEY_BLOCK * TILE_PACKS);
	}
	return used;
}

size_t ENTRY(attention_workspace)(struct attention_backward a)
{
	struct scratch unused;
	const long packs = lay_out(&unused, NULL, head_of(&a.forward, 0), a.dq.data != NULL);
	return omp_get_max_threads() * packs * sizeof(pack);
}

static struct scratch own_scratch(struct head h, bool backward)
{
	struct scratch s = {0};
	const long packs = lay_out(&s, NULL, h, backward);
	lay_out(&s, (pack *)h.a->workspace + omp_get_thread_num() * packs, h, backward);
	return s;
}

/* Between the arrays and those layouts. Whatever lies past the last token or value is zero. */

INLINE long offset_of(struct head h, struct heads array, long token)
{
	return (h.image * h.a->tokens + token) * array.stride + h.number * array.head_stride;
}

INLINE pack fetch(struct head h, struct heads array, long token, long col)
{
	const long span = SMALLER(h.a->width - col, PACK);
	if (token >= h.a->tokens || span <= 0)
		return splat(0);
	return load(h.a->storage, false, array.data, offset_of(h, array, token) + col, (int)span);
}

#define PER_WORD (paired ? 2 : 1)

INLINE void to_rows(bool paired, struct head h, struct heads array, long first, long count,
		    word *rows)
{
	for (long t = 0; t < count; t++)
		EACH_PACK (col, 0, PACK, (int)h.width)
			store(paired ? BF16 : F32, false, rows, t * h.width + col, span,
			      fetch(h, array, first + t, col));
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

INLINE void to_columns(bool paired, struct head h, struct heads array, long first, word *rows,
		       tile_row *columns)
{
	const long words = h.width / PER_WORD;
	to_rows(paired, h, array, first, TILE_WIDTH, rows);
	for (long w = 0; w < words; w++)
		for (long t = 0; t < TILE_WIDTH; t++)
			((word *)columns[w])[t] = rows[t * words + w];
}

static void from_rows(struct head h, const word *rows, long first, long count, struct heads array)
{
	for (long t = 0; t < SMALLER(count, h.a->tokens - first); t++)
		EACH_PACK (col, 0, PACK, (int)h.a->width)
			store(h.a->storage, false, array.data, offset_of(h, array, first + t) + col,
			      span, load(F32, true, rows, t * h.packs * PACK + col, PACK));
}

static void from_result(struct head h, const struct scratch *s, long first, struct heads array)
{
	for (long t = 0; t < TILE_WIDTH; t++)
		for (long w = 0; w < h.width; w++)
			s->tile_rows[t * h.packs * PACK + w] = ((const word *)s->result[w])[t];
	from_rows(h, s->tile_rows, first, TILE_WIDTH, array);
}

/* The three kinds of product, for `count` keys from `key` on. */

struct keys {
	long first, count;
};

#define EACH_BLOCK(keys, h) \
	for (struct keys keys = {0}; \
	     keys.count = SMALLER(KEY_BLOCK, (h).keys - keys.first), keys.count > 0; \
	     keys.first += KEY_BLOCK)

/* scores[key, query] = rows . columns, or `padding` for keys that do not exist. */
INLINE void score(bool paired, struct head h, struct keys keys, const word *rows, tile_row *columns,
		  float padding, tile_row *scores)
{
	const long words = h.width / PER_WORD;
	multiply_tiles(paired, (struct tile_product){keys.count, TILE_PACKS, words,
						     rows + keys.first * words, words, 1, *columns,
						     *scores, TILE_PACKS, false});
	for (long k = h.a->tokens - keys.first; k < keys.count; k++)
		UNROLLED (j, TILE_PACKS)
			scores[k][j] = splat(padding);
}

/* result[width, query] += stacked[key, width] weights[key, query] */
INLINE void sum_keys(bool paired, struct head h, struct keys keys, const struct scratch *s,
		     tile_row *weights)
{
	const word *stacked = (const word *)(s->stacked + keys.first / PER_WORD * h.packs);
	multiply_tiles(paired, (struct tile_product){h.width, TILE_PACKS, keys.count / PER_WORD,
						     stacked, 1, h.packs * PACK, *weights,
						     *s->result, TILE_PACKS, keys.first > 0});
}

/* sums[key, width] += rows[key, query] stacked[query, width] */
INLINE void sum_queries(bool paired, struct head h, struct keys keys, tile_row *rows,
			const pack *stacked, pack *sums)
{
	const long words = TILE_WIDTH / PER_WORD;
	multiply_tiles(paired, (struct tile_product){keys.count, h.packs, words, (const word *)rows,
						     words, 1, stacked, sums + keys.first * h.packs,
						     h.packs, true});
}

INLINE pack weight_of(bool paired, pack exponent)
{
	return paired ? rough_power_of_two(exponent) : power_of_two(exponent);
}

/* Keys k and k + 1 of a block as sum_keys wants them. They may replace the scores just read. */
INLINE void stack_two(bool paired, tile_row *stacked, long k, int j, const pack two[2])
{
	stacked[k / PER_WORD][j] = paired ? pair_up(two[0], two[1]) : two[0];
	if (!paired)
		stacked[k + 1][j] = two[1];
}

INLINE float *log_sums_of(struct head h)
{
	return h.a->log_sums + (h.image * h.a->heads + h.number) * h.a->tokens;
}

INLINE void attend_tile(bool paired, struct head h, const struct scratch *s, long query)
{
	const float scale = LOG2_E / sqrtf((float)h.a->width);
	tile_row *const scores = s->scores, top, total;
	UNROLLED (j, TILE_PACKS)
		top[j] = splat(-INFINITY), total[j] = splat(0);
	to_columns(paired, h, h.a->q, query, s->tile_rows, s->query_columns);

	EACH_BLOCK (keys, h) {
		score(paired, h, keys, s->key_rows, s->query_columns, -INFINITY, scores);
		tile_row highest;
		memcpy(highest, top, sizeof top);
		for (long k = 0; k < keys.count; k += 2)
			UNROLLED (j, TILE_PACKS)
				highest[j] =
					larger(larger(scores[k][j], scores[k + 1][j]), highest[j]);
		UNROLLED (j, TILE_PACKS) {
			const pack shrink = power_of_two((top[j] - highest[j]) * scale);
			for (long w = 0; keys.first > 0 && w < h.width; w++)
				s->result[w][j] *= shrink;
			total[j] *= shrink;
			top[j] = highest[j];
		}
		for (long k = 0; k < keys.count; k += 2) {
			UNROLLED (j, TILE_PACKS) {
				pack two[2];
				UNROLLED (i, 2)
					two[i] = weight_of(paired, scores[k + i][j] * scale -
									   top[j] * scale);
				total[j] += two[0] + two[1];
				stack_two(paired, scores, k, j, two);
			}
		}
		sum_keys(paired, h, keys, s, scores);
	}

	UNROLLED (j, TILE_PACKS) {
		const pack share = 1 / total[j];
		for (long w = 0; w < h.width; w++)
			s->result[w][j] *= share;
	}
	from_result(h, s, query, h.a->out);
	for (long t = 0; h.a->log_sums && t < SMALLER(TILE_WIDTH, h.a->tokens - query); t++)
		log_sums_of(h)[query + t] = top[t / PACK][t % PACK] * (scale / LOG2_E) +
					    logf(total[t / PACK][t % PACK]);
}

INLINE void attend_tile_backward(bool paired, struct head h, const struct attention_backward *a,
				 const struct scratch *s, long query)
{
	const float scale = 1 / sqrtf((float)h.a->width);
	tile_row *const scores = s->scores, *const dscores = s->dscores;
	tile_row *const weight_rows = paired ? s->weight_rows : scores;
	tile_row *const dscore_rows = paired ? s->dscore_rows : dscores;
	float known[2][TILE_WIDTH] = {{0}};
	for (long t = 0; t < SMALLER(TILE_WIDTH, h.a->tokens - query); t++) {
		pack sum = splat(0);
		for (long col = 0; col < h.width; col += PACK)
			sum += fetch(h, h.a->out, query + t, col) *
			       fetch(h, a->dout, query + t, col);
		known[0][t] = log_sums_of(h)[query + t] * LOG2_E;
		known[1][t] = pack_sum(sum) * scale;
	}
	tile_row log_sum, common;
	memcpy(log_sum, known[0], sizeof log_sum);
	memcpy(common, known[1], sizeof common);
	to_columns(paired, h, h.a->q, query, s->tile_rows, s->query_columns);
	to_columns(paired, h, a->dout, query, s->tile_rows, s->dout_columns);
	to_stacked(paired, h, h.a->q, query, TILE_WIDTH, s->query_stacked);
	to_stacked(paired, h, a->dout, query, TILE_WIDTH, s->dout_stacked);

	EACH_BLOCK (keys, h) {
		score(paired, h, keys, s->key_rows, s->query_columns, -INFINITY, scores);
		score(paired, h, keys, s->value_rows, s->dout_columns, 0, dscores);
		for (long k = 0; k < keys.count; k += 2) {
			UNROLLED (j, TILE_PACKS) {
				pack two[2];
				UNROLLED (i, 2) {
					const long at = (k + i) * TILE_WIDTH + (long)j * PACK;
					const pack weight = weight_of(
						paired,
						scores[k + i][j] * (scale * LOG2_E) - log_sum[j]);
					two[i] = weight * (dscores[k + i][j] * scale - common[j]);
					store(paired ? BF16 : F32, true, weight_rows, at, PACK,
					      weight);
					if (paired)
						store(BF16, true, dscore_rows, at, PACK, two[i]);
				}
				stack_two(paired, dscores, k, j, two);
			}
		}
		sum_queries(paired, h, keys, weight_rows, s->dout_stacked, s->dvalues);
		sum_queries(paired, h, keys, dscore_rows, s->query_stacked, s->dkeys);
		sum_keys(paired, h, keys, s, dscores);
	}
	from_result(h, s, query, a->dq);
}

INLINE void attend_tiles(bool paired, const struct attention *a, long first, long end)
{
	const long tiles = DIVIDE_UP(a->tokens, TILE_WIDTH);
	const struct scratch s = own_scratch(head_of(a, 0), false);
	for (long tile = first; tile < end; tile++) {
		const struct head h = head_of(a, tile / tiles);
		if (tile == first || tile % tiles == 0) {
			to_rows(paired, h, a->k, 0, h.keys, s.key_rows);
			to_stacked(paired, h, a->v, 0, h.keys, s.stacked);
		}
		attend_tile(paired, h, &s, tile % tiles * TILE_WIDTH);
	}
}

INLINE void attend_head_backward(bool paired, const struct attention_backward *a, struct head h)
{
	const struct scratch s = own_scratch(h, true);
	to_rows(paired, h, h.a->k, 0, h.keys, s.key_rows);
	to_rows(paired, h, h.a->v, 0, h.keys, s.value_rows);
	to_stacked(paired, h, h.a->k, 0, h.keys, s.stacked);
	memset(s.dkeys, 0, h.keys * h.packs * sizeof(pack));
	memset(s.dvalues, 0, h.keys * h.packs * sizeof(pack));
	for (long query = 0; query < h.a->tokens; query += TILE_WIDTH)
		attend_tile_backward(paired, h, a, &s, query);
	from_rows(h, (const word *)s.dkeys, 0, h.keys, a->dk);
	from_rows(h, (const word *)s.dvalues, 0, h.keys, a->dv);
}

void ENTRY(attention)(struct attention a)
{
	const long tiles = a.images * a.heads * DIVIDE_UP(a.tokens, TILE_WIDTH);
#pragma omp parallel
	{
		const long me = omp_get_thread_num(), threads = omp_get_num_threads();
		const long first = tiles * me / threads, end = tiles * (me + 1) / threads;
		if (CAN_PAIR && a.storage == BF16)
			attend_tiles(true, &a, first, end);
		else
			attend_tiles(false, &a, first, end);
	}
}

void ENTRY(attention_backward)(struct attention_backward a)
{
#pragma omp parallel for schedule(static)
	for (long index = 0; index < a.forward.images * a.forward.heads; index++) {
		if (CAN_PAIR && a.forward.storage == BF16)
			attend_head_backward(true, &a, head_of(&a.forward, index));
		else
			attend_head_backward(false, &a, head_of(&a.forward, index));
	}
}
