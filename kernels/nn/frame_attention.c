/* Causal attention between the few frames at one position, which is too small for a matmul. */
#include "heads.h"

#define HEADS_SHAPE(a) \
	.storage = (a).storage, .rows = (a).size.positions * (a).size.heads, \
	.width = (a).size.width, .strides = STRIDES((a).x) | STRIDES((a).y)
#define SCORES_SHAPE(a) \
	.storage = F32, .groups = (a).size.frames, .rows = (a).size.positions, \
	.width = (a).size.heads

/* Returns the offset of the scores of frame t against frame s. */
INLINE long pair_offset(struct frame_pairs size, long t, long s)
{
	return (t * size.frames + s) * size.positions * size.heads;
}

#define FRAME_OFFSET(array, t) \
	(head_offset(array, index) + (t)*a.size.positions * (array).stride + col)

#define PREFETCH_BOTH(t) \
	(PREFETCH(a.x.data, FRAME_OFFSET(a.x, t) + AHEAD(a.x, a.size.heads)), \
	 PREFETCH(a.y.data, FRAME_OFFSET(a.y, t) + AHEAD(a.y, a.size.heads)))

INLINE long bucket(long lag)
{
	const long exact = LAG_BUCKETS / 2;
	if (lag < exact)
		return lag;
	const long coarse = exact + (long)((float)exact * log2f((float)lag / (float)exact));
	return MIN_OF(coarse, LAG_BUCKETS - 1);
}

ROW_KERNEL(frame_scores, HEADS_SHAPE(a))
{
	const struct head_index index = head_index(row, a.size.heads);
	for (long t = 0; t < a.size.frames; t++) {
		EACH (col)
			PREFETCH_BOTH(t);
		for (long s = 0; s <= t; s++) {
			pack sum = splat(0);
			EACH (col)
				sum += LOAD(a.x.data, FRAME_OFFSET(a.x, t)) *
				       LOAD(a.y.data, FRAME_OFFSET(a.y, s));
			const float score = row_sum(sum);
			if (FIRST_LANE)
				a.scores[pair_offset(a.size, t, s) + row] = score;
		}
	}
}

#define SCORE_OFFSET(s) \
	(pair_offset(a.size, group, s) + (row - group * a.size.positions) * a.size.heads + col)
#define LOGIT(s) \
	(LOAD(a.scores, SCORE_OFFSET(s)) * scale + \
	 LOAD(a.bias, bucket(group - (s)) * a.size.heads + col))

MAP_KERNEL(frame_softmax, SCORES_SHAPE(a))
{
	const float scale = 1 / sqrtf((float)a.size.width);
	pack top = LOGIT(0), total = splat(0);
	for (long s = 1; s <= group; s++)
		top = larger(top, LOGIT(s));
	for (long s = 0; s <= group; s++)
		total += power_of_two((LOGIT(s) - top) * LOG2_E);
	for (long s = 0; s < a.size.frames; s++)
		STORE(a.scores, SCORE_OFFSET(s),
		      s <= group ? power_of_two((LOGIT(s) - top) * LOG2_E) / total : splat(0));
}

MAP_KERNEL(frame_softmax_backward, SCORES_SHAPE(a))
{
	const float scale = 1 / sqrtf((float)a.size.width);
	pack common = splat(0);
	for (long s = 0; s <= group; s++)
		common += LOAD(a.weights, SCORE_OFFSET(s)) * LOAD(a.gradient, SCORE_OFFSET(s));
	for (long s = 0; s < a.size.frames; s++) {
		const long at = SCORE_OFFSET(s);
		STORE(a.gradient, at,
		      s <= group ? LOAD(a.weights, at) * (LOAD(a.gradient, at) - common) * scale
				 : splat(0));
	}
}

MAP_KERNEL(frame_mix, HEADS_SHAPE(a))
{
	const struct head_index index = head_index(row, a.size.heads);
	for (long t = 0; t < a.size.frames; t++) {
		const long end = a.transposed ? a.size.frames : t + 1;
		PREFETCH_BOTH(t);
		pack y = splat(0);
		for (long s = a.transposed ? t : 0; s < end; s++) {
			const long pair = pair_offset(a.size, MAX_OF(t, s), MIN_OF(t, s));
			y += LOAD(a.x.data, FRAME_OFFSET(a.x, s)) * a.weights[pair + row];
		}
		STORE(a.y.data, FRAME_OFFSET(a.y, t), y);
	}
}

MAP_KERNEL(lag_gradients, .storage = F32, .rows = 1, .width = a.size.heads)
{
	const float unscale = sqrtf((float)a.size.width);
	for (long t = 0; t < a.size.frames; t++) {
		for (long s = 0; s <= t; s++) {
			const pack dbias =
				LOAD(a.sums, (t * a.size.frames + s) * a.size.heads + col);
			const long at = bucket(t - s) * a.size.heads + col;
			STORE(a.dbias, at, LOAD(a.dbias, at) + dbias * unscale);
		}
	}
}
