/*
 * Attention on a CPU, a tile of queries against a block of keys at a time, with a running softmax
 * (Dao et al., "FlashAttention", 2022). The queries lie along the vectors: scores are [key, query],
 * so no step sums across a vector, and they turn into weights before they leave the registers.
 */
#include <float.h>
#include <omp.h>

#include "head_layouts.h"

enum { KEY_BLOCK = 96 }; /* a block's weights stay in the first-level cache */

/* Weights are relative to a score that may not be the highest, until their sum passes this. */
#define LARGEST_SUM 0x1p30F

/* A thread's memory. */
struct scratch {
	pack *key_columns, *value_columns;
	pack *stacked; /* values going forward, keys going backward */
	pack *dkeys, *dvalues; /* [key, width] */
	tile_row *query_columns, *dout_columns, *result; /* result is [width, query] */
	pack *query_stacked, *dout_stacked;
	tile_row *weights, *dscores, *weight_rows, *dscore_rows;
};

/* Partitions `memory`, and returns the number of packs used. With NULL it only counts. */
static long lay_out(struct scratch *s, pack *memory, struct head h, bool backward)
{
	long used = 0;
#define TAKE(part, packs) (s->part = memory ? (void *)(memory + used) : NULL, used += (packs))
	const long keys = ROUND_UP(h.keys, PACK) * h.packs, queries = TILE_WIDTH * h.packs;
	const long block = KEY_BLOCK * TILE_PACKS;
	TAKE(key_columns, keys), TAKE(stacked, keys);
	TAKE(query_columns, queries), TAKE(result, queries), TAKE(weights, block);
	if (backward) {
		TAKE(value_columns, keys), TAKE(dkeys, keys), TAKE(dvalues, keys);
		TAKE(dout_columns, queries), TAKE(query_stacked, queries),
			TAKE(dout_stacked, queries);
		TAKE(dscores, block), TAKE(weight_rows, block), TAKE(dscore_rows, block);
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

struct keys {
	long first, count;
};

#define EACH_BLOCK(keys, h) \
	for (struct keys keys = {0}; \
	     keys.count = MIN_OF(KEY_BLOCK, (h).keys - keys.first), keys.count > 0; \
	     keys.first += KEY_BLOCK)

/* Each PACK keys have their own columns, one after another, of this many packs. */
#define KEY_COLUMNS(h) ROUND_UP((h).width / PER_WORD, PACK)

INLINE void load_keys(bool paired, struct head h, struct heads array, pack *columns)
{
	for (long key = 0; key < h.keys; key += PACK, columns += KEY_COLUMNS(h))
		to_columns(paired, h, array, key, columns, 1);
}

INLINE void load_queries(bool paired, struct head h, struct heads array, long first,
			 tile_row *columns)
{
	for (long j = 0; j < TILE_PACKS; j++)
		to_columns(paired, h, array, first + j * PACK, &columns[0][j], TILE_PACKS);
}

/* Computes scores[key, query], which is `padding` for keys past the end. */
INLINE void score(bool paired, struct head h, unsigned long key, const pack *keys,
		  tile_row *queries, float padding, tile scores)
{
	const word *first = (const word *)(keys + key / PACK * KEY_COLUMNS(h)) + key % PACK;
	UNROLLED (r, TILE_ROWS)
		UNROLLED (j, TILE_PACKS)
			scores[r][j] = splat(0);
	multiply_tile(
		paired, TILE_PACKS,
		(struct tile_matmul){h.width / PER_WORD, first, 1, PACK, *queries, TILE_PACKS},
		scores);
	const long existing = h.a->tokens - (long)key;
	if (__builtin_expect(existing < TILE_ROWS, false))
		UNROLLED (r, TILE_ROWS)
			UNROLLED (j, TILE_PACKS)
				scores[r][j] = r < existing ? scores[r][j] : splat(padding);
}

/* result[width, query] += stacked[key, width] weights[key, query] */
INLINE void sum_keys(bool paired, struct head h, struct keys keys, const struct scratch *s,
		     tile_row *weights)
{
	const word *stacked = (const word *)(s->stacked + keys.first / PER_WORD * h.packs);
	add_strip(paired, TILE_PACKS,
		  (struct tile_matmul){keys.count / PER_WORD, stacked, 1, h.packs * PACK, *weights,
				       TILE_PACKS},
		  h.width, *s->result);
}

/* sums[key, width] += rows[key, query] stacked[query, width] */
INLINE void sum_queries(bool paired, struct head h, struct keys keys, tile_row *rows,
			const pack *stacked, pack *sums)
{
	const long words = TILE_WIDTH / PER_WORD;
	add_matmul(paired,
		   (struct tile_matmul){words, (const word *)rows, words, 1, stacked, h.packs},
		   keys.count, sums + keys.first * h.packs);
}

INLINE pack weight_of(bool paired, pack exponent)
{
	return paired ? rough_power_of_two(exponent) : power_of_two(exponent);
}

/* Stores the values of keys k and k + 1 of a block in the layout that sum_keys() reads. */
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

/* A tile's running softmax: a weight is 2^(scale score - level), and they add up to `total`. */
struct running {
	float scale;
	tile_row level, total;
};

/* Raises the level to these keys' highest scores, and shrinks the sums so far to match. */
INLINE void raise_level(bool paired, struct head h, const struct scratch *s, struct keys keys,
			struct running *run)
{
	tile_row level;
	memcpy(level, run->level, sizeof level);
	for (long k = 0; k < keys.count; k += TILE_ROWS) {
		tile scores;
		score(paired, h, keys.first + k, s->key_columns, s->query_columns, -INFINITY,
		      scores);
		UNROLLED (r, TILE_ROWS)
			UNROLLED (j, TILE_PACKS)
				level[j] = larger(scores[r][j] * run->scale, level[j]);
	}
	UNROLLED (j, TILE_PACKS) {
		const pack shrink = power_of_two(run->level[j] - level[j]);
		for (long w = 0; w < h.width; w++)
			s->result[w][j] *= shrink;
		run->total[j] *= shrink;
		run->level[j] = level[j];
	}
}

/* Computes a block's weights. Unless `regardless`, it returns false if their sum is too large. */
INLINE bool weigh(bool paired, struct head h, const struct scratch *s, struct keys keys,
		  struct running *run, bool regardless)
{
	tile_row total, *const weights = s->weights;
	memcpy(total, run->total, sizeof total);
	for (long k = 0; k < keys.count; k += TILE_ROWS) {
		tile scores;
		score(paired, h, keys.first + k, s->key_columns, s->query_columns, -INFINITY,
		      scores);
		UNROLLED (pair, TILE_ROWS / 2) {
			UNROLLED (j, TILE_PACKS) {
				pack two[2];
				UNROLLED (i, 2)
					two[i] = weight_of(paired,
							   scores[2 * pair + i][j] * run->scale -
								   run->level[j]);
				total[j] += two[0] + two[1];
				stack_two(paired, weights + k / PER_WORD, 2 * pair, j, two);
			}
		}
	}
	if (!regardless && !(pack_max(total[0] + total[1] + total[2]) < LARGEST_SUM))
		return false;
	memcpy(run->total, total, sizeof total);
	return true;
}

INLINE void attend_tile(bool paired, struct head h, const struct scratch *s, long query)
{
	struct running run = {.scale = LOG2_E / sqrtf((float)h.a->width)};
	UNROLLED (j, TILE_PACKS)
		run.level[j] = splat(-FLT_MAX);
	load_queries(paired, h, h.a->q, query, s->query_columns);
	memset(s->result, 0, h.packs * PACK * sizeof *s->result);

	raise_level(paired, h, s, (struct keys){0, TILE_ROWS}, &run);
	EACH_BLOCK (keys, h) {
		for (bool raised = false; !weigh(paired, h, s, keys, &run, raised); raised = true)
			raise_level(paired, h, s, keys, &run);
		sum_keys(paired, h, keys, s, s->weights);
	}

	UNROLLED (j, TILE_PACKS) {
		const pack share = 1 / run.total[j];
		for (long w = 0; w < h.width; w++)
			s->result[w][j] *= share;
	}
	from_columns(h, s->result, query, h.a->out);
	for (long t = 0; h.a->log_sums && t < MIN_OF(TILE_WIDTH, h.a->tokens - query); t++)
		log_sums_of(h)[query + t] = run.level[t / PACK][t % PACK] / LOG2_E +
					    logf(run.total[t / PACK][t % PACK]);
}

/* For each query of a tile: its log-sum-exp in base 2, and FlashAttention's delta, out . dout. */
struct query_statistics {
	float scale;
	tile_row level, delta;
};

INLINE struct query_statistics statistics_of(struct head h, struct heads dout, long query)
{
	struct query_statistics stats = {.scale = 1 / sqrtf((float)h.a->width)};
	for (long t = 0; t < MIN_OF(TILE_WIDTH, h.a->tokens - query); t++) {
		pack sum = splat(0);
		for (long col = 0; col < h.width; col += PACK)
			sum += fetch(h, h.a->out, query + t, col) * fetch(h, dout, query + t, col);
		((word *)stats.level)[t] = log_sums_of(h)[query + t] * LOG2_E;
		((word *)stats.delta)[t] = pack_sum(sum) * stats.scale;
	}
	return stats;
}

/* Computes the weights and the scores' gradient for keys k onward of a block. When paired, the
 * matmuls over queries need their own copies, as rows of bf16. */
INLINE void differentiate(bool paired, struct head h, const struct scratch *s, long first, long k,
			  const struct query_statistics *stats)
{
	tile_row *const weights = s->weights + (paired ? 0 : k), *const dscores =
									 s->dscores + k / PER_WORD;
	void *const weight_rows = element(BF16, s->weight_rows, k * TILE_WIDTH);
	void *const dscore_rows = element(BF16, s->dscore_rows, k * TILE_WIDTH);
	tile x;
	score(paired, h, first + k, s->key_columns, s->query_columns, -INFINITY, x);
	UNROLLED (r, TILE_ROWS) {
		UNROLLED (j, TILE_PACKS) {
			const pack weight = weight_of(paired, x[r][j] * (stats->scale * LOG2_E) -
								      stats->level[j]);
			weights[r][j] = weight;
			if (paired)
				store(BF16, true, weight_rows, r * TILE_WIDTH + j * PACK, PACK,
				      weight);
		}
	}
	score(paired, h, first + k, s->value_columns, s->dout_columns, 0, x);
	UNROLLED (pair, TILE_ROWS / 2) {
		UNROLLED (j, TILE_PACKS) {
			pack two[2];
			UNROLLED (i, 2) {
				const int r = 2 * pair + i;
				two[i] = weights[r][j] * (x[r][j] * stats->scale - stats->delta[j]);
				if (paired)
					store(BF16, true, dscore_rows, r * TILE_WIDTH + j * PACK,
					      PACK, two[i]);
			}
			stack_two(paired, dscores, 2 * pair, j, two);
		}
	}
}

INLINE void attend_tile_backward(bool paired, struct head h, const struct attention_backward *a,
				 const struct scratch *s, long query)
{
	const struct query_statistics stats = statistics_of(h, a->dout, query);
	load_queries(paired, h, h.a->q, query, s->query_columns);
	load_queries(paired, h, a->dout, query, s->dout_columns);
	to_stacked(paired, h, h.a->q, query, TILE_WIDTH, s->query_stacked);
	to_stacked(paired, h, a->dout, query, TILE_WIDTH, s->dout_stacked);
	memset(s->result, 0, h.packs * PACK * sizeof *s->result);

	EACH_BLOCK (keys, h) {
		for (long k = 0; k < keys.count; k += TILE_ROWS)
			differentiate(paired, h, s, keys.first, k, &stats);
		sum_queries(paired, h, keys, paired ? s->weight_rows : s->weights, s->dout_stacked,
			    s->dvalues);
		sum_queries(paired, h, keys, paired ? s->dscore_rows : s->dscores, s->query_stacked,
			    s->dkeys);
		sum_keys(paired, h, keys, s, s->dscores);
	}
	from_columns(h, s->result, query, a->dq);
}

INLINE void attend_tiles(bool paired, const struct attention *a, long first, long end)
{
	const long tiles = DIVIDE_UP(a->tokens, TILE_WIDTH);
	const struct scratch s = own_scratch(head_of(a, 0), false);
	for (long number = first; number < end; number++) {
		const struct head h = head_of(a, number / tiles);
		if (number == first || number % tiles == 0) {
			load_keys(paired, h, a->k, s.key_columns);
			to_stacked(paired, h, a->v, 0, h.keys, s.stacked);
		}
		attend_tile(paired, h, &s, number % tiles * TILE_WIDTH);
	}
}

INLINE void attend_head_backward(bool paired, const struct attention_backward *a, struct head h)
{
	const struct scratch s = own_scratch(h, true);
	load_keys(paired, h, h.a->k, s.key_columns);
	load_keys(paired, h, h.a->v, s.value_columns);
	to_stacked(paired, h, h.a->k, 0, h.keys, s.stacked);
	memset(s.dkeys, 0, h.keys * h.packs * sizeof(pack));
	memset(s.dvalues, 0, h.keys * h.packs * sizeof(pack));
	for (long query = 0; query < h.a->tokens; query += TILE_WIDTH)
		attend_tile_backward(paired, h, a, &s, query);
	from_rows(h, s.dkeys, h.packs, 0, h.keys, 0, a->dk);
	from_rows(h, s.dvalues, h.packs, 0, h.keys, 0, a->dv);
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
#pragma omp parallel for schedule(dynamic)
	for (long index = 0; index < a.forward.images * a.forward.heads; index++) {
		if (CAN_PAIR && a.forward.storage == BF16)
			attend_head_backward(true, &a, head_of(&a.forward, index));
		else
			attend_head_backward(false, &a, head_of(&a.forward, index));
	}
}
