/* The element-wise work of AdamW and Muon. */
#include "../kernel.h"

#define CLIPPED(c, at) \
	(LOAD_FLOATS((c).gradient, at) * \
	 MIN_OF((c).limit / (sqrtf(*(c).norm_squared) + 1e-6F), 1.0F))

MAP_KERNEL(adamw, .storage = BF16, .rows = a.rows, .width = a.width)
{
	const long at = row * a.width + col;
	const struct step_sizes step = *a.step;
	const pack gradient = CLIPPED(a.clipped, at);
	const pack first = LOAD_FLOATS(a.first, at) * a.beta1 + gradient * (1 - a.beta1);
	const pack second =
		LOAD_FLOATS(a.second, at) * a.beta2 + gradient * gradient * (1 - a.beta2);
	const pack weights = LOAD_FLOATS(a.weights, at) * step.decay -
			     first * (step.rate * step.first_correction) /
				     (square_root(second) * step.second_correction + a.epsilon);
	STORE_FLOATS(a.first, at, first);
	STORE_FLOATS(a.second, at, second);
	STORE_FLOATS(a.weights, at, weights);
	if (a.rounded)
		STORE(a.rounded, at, weights);
}

MAP_KERNEL(nesterov, .rows = a.rows, .width = a.width)
{
	const long at = row * a.width + col;
	const pack gradient = CLIPPED(a.clipped, at);
	const pack momentum = LOAD_FLOATS(a.momentum, at) * a.beta + gradient;
	STORE_FLOATS(a.momentum, at, momentum);
	STORE_FLOATS(a.lookahead, at, momentum * a.beta + gradient);
}

MAP_KERNEL(blend, .storage = a.storage, .rows = a.rows, .width = a.width)
{
	const long at = row * a.width + col;
	STORE(a.y, at, LOAD(a.x, at) * a.alpha + LOAD(a.y, at) * a.beta);
}

MAP_KERNEL(descend, .storage = a.storage, .rows = a.rows, .width = a.width)
{
	const long at = row * a.width + col;
	const pack weights = LOAD_FLOATS(a.weights, at) * a.step->decay -
			     LOAD(a.direction, at) * (a.step->rate * a.factor);
	STORE_FLOATS(a.weights, at, weights);
	if (a.rounded)
		STORE(a.rounded, at, weights);
}
