/* The softmax between the matmuls of attention, where a back end has no fused kernel. */
#include "../kernel.h"

#define SOFTMAX_SHAPE(s) \
	.storage = (s).storage, .rows = (s).rows, .width = (s).width, .strides = (s).stride

ROW_KERNEL(softmax, SOFTMAX_SHAPE(a))
{
	const long at = row * a.stride;
	const float scale = a.scale * LOG2_E;
	pack tops = splat(-INFINITY), sum = splat(0);
	EACH (col)
		tops = larger(tops, EXISTING(LOAD_FLOATS(a.scores, at + col), -INFINITY));
	const float top = row_max(tops);
	EACH (col)
		sum += EXISTING(power_of_two((LOAD_FLOATS(a.scores, at + col) - top) * scale), 0);
	const float share = 1 / row_sum(sum);
	EACH (col)
		STORE(a.weights, at + col,
		      power_of_two((LOAD_FLOATS(a.scores, at + col) - top) * scale) * share);
}

ROW_KERNEL(softmax_backward, SOFTMAX_SHAPE(a.forward))
{
	const struct softmax f = a.forward;
	const long at = row * f.stride;
	pack sum = splat(0);
	EACH (col)
		sum += LOAD(f.weights, at + col) * LOAD_FLOATS(f.scores, at + col);
	const float common = row_sum(sum);
	EACH (col) {
		const pack change = LOAD_FLOATS(f.scores, at + col) - common;
		STORE(f.weights, at + col, LOAD(f.weights, at + col) * change * f.scale);
	}
}
