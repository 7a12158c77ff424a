/* The layer norm of queries and keys, fused with RoPE. */
#include "heads.h"

#define PART_ROWS(n) ((n).tokens * (n).heads)
#define HEAD_SHAPE(n, parts) \
	.storage = (n).storage, .groups = (parts), .rows = 2 / (parts)*PART_ROWS(n), \
	.width = (n).width, .strides = STRIDES((n).x) | (n).key_offset

/* Where one head of one token finds its inputs. */
struct head_inputs {
	long at; /* in x */
	const float *gain, *bias;
	const float *rope; /* in the first of the tables */
};

INLINE struct head_inputs inputs_of(const struct head_norm n, long row)
{
	const bool is_key = row >= PART_ROWS(n);
	const struct head_index index = head_index(is_key ? row - PART_ROWS(n) : row, n.heads);
	const long weights = is_key ? n.width : 0;
	const struct head_inputs head_inputs = {
		head_offset(n.x, index) + (is_key ? n.key_offset : 0), n.gain + weights,
		n.bias + weights,
		n.rope ? n.rope + index.token % (unsigned)n.period * n.width : NULL};
	return head_inputs;
}

#define TABLE(n, which) LOAD_FLOATS(p.rope, (which) * (n).period * (n).width + col)
#define ROPE(n, x, direction) \
	((n).rope ? (x)*TABLE(n, COSINES) + swap_pairs(x) * TABLE(n, SINES) * (direction) : (x))
#define UNIT(n) ((LOAD((n).x.data, p.at + col) - mean) * inverse)

ROW_KERNEL(head_norm, HEAD_SHAPE(a, 1))
{
	const struct head_inputs p = inputs_of(a, row);
	const float share = 1.0F / (float)width;

	/* One pass is enough for the variance if it is taken about a value of the row itself. */
	const float origin = load_one(storage, a.x.data, p.at);
	pack sum = splat(0), squares = splat(0);
	EACH (col) {
		PREFETCH(a.x.data, p.at + col + AHEAD(a.x, a.heads));
		const pack x = EXISTING(LOAD(a.x.data, p.at + col) - origin, 0);
		sum += x;
		squares += x * x;
	}
	const float shift = row_sum(sum) * share, mean = origin + shift;
	const float inverse = 1 / sqrtf(row_sum(squares) * share - shift * shift + 1e-5F);

	EACH (col) {
		const pack y = UNIT(a) * LOAD_FLOATS(p.gain, col) + LOAD_FLOATS(p.bias, col);
		STORE(a.y, row * width + col, ROPE(a, y, 1.0F));
	}
	if (a.statistics && FIRST_LANE) {
		a.statistics[2 * row] = mean;
		a.statistics[2 * row + 1] = inverse;
	}
}

COLUMN_KERNEL(head_norm_weights, 3, HEAD_SHAPE(a.forward, 2), .sums = {a.dgain, a.dbias, a.dangles},
	      .accumulate = true)
{
	const struct head_norm f = a.forward;
	const struct head_inputs p = inputs_of(f, row);
	const float mean = f.statistics[2 * row], inverse = f.statistics[2 * row + 1];
	PREFETCH(a.dy, p.at + col + AHEAD(f.x, f.heads));
	PREFETCH(f.x.data, p.at + col + AHEAD(f.x, f.heads));
	const pack drotated = LOAD(a.dy, p.at + col);
	const pack dy = ROPE(f, drotated, -1.0F), unit = UNIT(f);
	sum[0] += dy * unit;
	sum[1] += dy;
	if (a.dangles) { /* RoPE keeps the cross product of a pair and its gradient */
		const pack y = unit * LOAD_FLOATS(p.gain, col) + LOAD_FLOATS(p.bias, col);
		sum[2] += dy * swap_pairs(y) * TABLE(f, ANGLE_SLOPES);
	}
}

ROW_KERNEL(head_norm_backward, HEAD_SHAPE(a.forward, 1))
{
	const struct head_norm f = a.forward;
	const struct head_inputs p = inputs_of(f, row);
	const float mean = f.statistics[2 * row], inverse = f.statistics[2 * row + 1];
	const float share = 1.0F / (float)width;

	pack sum = splat(0), products = splat(0);
	EACH (col) {
		const pack drotated = LOAD(a.gradient, p.at + col);
		const pack dunit = ROPE(f, drotated, -1.0F) * LOAD_FLOATS(p.gain, col);
		PREFETCH(a.gradient, p.at + col + AHEAD(f.x, f.heads));
		PREFETCH(f.x.data, p.at + col + AHEAD(f.x, f.heads));
		sum += dunit;
		products += dunit * UNIT(f);
	}
	const float common = row_sum(sum) * share, along_unit = row_sum(products) * share;
	EACH (col) {
		const pack drotated = LOAD(a.gradient, p.at + col);
		const pack dunit = ROPE(f, drotated, -1.0F) * LOAD_FLOATS(p.gain, col);
		STORE(a.gradient, p.at + col, (dunit - common - UNIT(f) * along_unit) * inverse);
	}
}
