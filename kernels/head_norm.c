/* The layer norm of queries and keys, fused with their rotation. */
#include "heads.h"

#define HEAD_SHAPE(n, other) \
	.storage = (n).storage, .rows = (n).tokens * (n).heads, .width = (n).width, \
	.strides = STRIDES((n).x) | STRIDES(other)

/* The token's row in the first of its rotation's tables. */
INLINE const float *rotation_of(const struct head_norm n, struct head_index index)
{
	return n.rotation ? n.rotation + index.token % (unsigned)n.period * n.width : NULL;
}

#define TABLE(n, which) LOAD_FLOATS(rotation, (which) * (n).period * (n).width + col)
#define TURNED(n, x, direction) \
	(rotation ? (x)*TABLE(n, COSINES) + swap_pairs(x) * TABLE(n, SINES) * (direction) : (x))

ROW_KERNEL(head_norm, HEAD_SHAPE(a, a.y))
{
	const struct head_index index = head_index(row, a.heads);
	const long from = head_offset(a.x, index), to = head_offset(a.y, index);
	const float *rotation = rotation_of(a, index), share = 1.0F / (float)width;

	pack sum = splat(0), squares = splat(0);
	EACH (col)
		sum += LOAD(a.x.data, from + col);
	const float mean = row_sum(sum) * share;
	EACH (col) {
		const pack deviation = EXISTING(LOAD(a.x.data, from + col) - mean, 0);
		squares += deviation * deviation;
	}
	const float inverse = 1 / sqrtf(row_sum(squares) * share + 1e-5F);

	EACH (col) {
		const pack unit = (LOAD(a.x.data, from + col) - mean) * inverse;
		const pack y = unit * LOAD_FLOATS(a.gain, col) + LOAD_FLOATS(a.bias, col);
		STORE(a.y.data, to + col, TURNED(a, y, 1.0F));
	}
	if (a.statistics && FIRST_LANE) {
		a.statistics[2 * row] = mean;
		a.statistics[2 * row + 1] = inverse;
	}
}

#define UNIT(n) ((LOAD((n).x.data, head_offset((n).x, index) + col) - mean) * inverse)

COLUMN_KERNEL(head_norm_weights, 3, HEAD_SHAPE(a.forward, a.dy),
	      .sums = {a.dgain, a.dbias, a.dangles}, .accumulate = true)
{
	const struct head_norm f = a.forward;
	const struct head_index index = head_index(row, f.heads);
	const float *rotation = rotation_of(f, index);
	const float mean = f.statistics[2 * row], inverse = f.statistics[2 * row + 1];
	const pack dturned = LOAD(a.dy.data, head_offset(a.dy, index) + col);
	const pack dy = TURNED(f, dturned, -1.0F), unit = UNIT(f);
	sum[0] += dy * unit;
	sum[1] += dy;
	if (a.dangles) { /* turning keeps the cross product of a pair and its gradient */
		const pack y = unit * LOAD_FLOATS(f.gain, col) + LOAD_FLOATS(f.bias, col);
		sum[2] += dy * swap_pairs(y) * TABLE(f, LEVERS);
	}
}

ROW_KERNEL(head_norm_backward, HEAD_SHAPE(a.forward, a.gradient))
{
	const struct head_norm f = a.forward;
	const struct head_index index = head_index(row, f.heads);
	const long at = head_offset(a.gradient, index);
	const float *rotation = rotation_of(f, index), share = 1.0F / (float)width;
	const float mean = f.statistics[2 * row], inverse = f.statistics[2 * row + 1];

	pack sum = splat(0), products = splat(0);
	EACH (col) {
		const pack dturned = LOAD(a.gradient.data, at + col);
		const pack dunit = TURNED(f, dturned, -1.0F) * LOAD_FLOATS(f.gain, col);
		sum += dunit;
		products += dunit * UNIT(f);
	}
	const float common = row_sum(sum) * share, along_unit = row_sum(products) * share;
	EACH (col) {
		const pack dturned = LOAD(a.gradient.data, at + col);
		const pack dunit = TURNED(f, dturned, -1.0F) * LOAD_FLOATS(f.gain, col);
		STORE(a.gradient.data, at + col, (dunit - common - UNIT(f) * along_unit) * inverse);
	}
}
