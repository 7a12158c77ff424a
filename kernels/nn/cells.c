/* GELU, layer scale and layer norm, which act on each cell's row of channels. */
#include "../kernel.h"

MAP_KERNEL(add_rows, .storage = F32, .rows = a.rows, .width = a.width,
	   .strides = a.to_stride | a.from_stride)
{
	const long at = row * a.to_stride + col;
	const pack from = LOAD(a.from, row * a.from_stride + col);
	STORE(a.to, at, a.accumulate ? LOAD(a.to, at) + from : from);
}

/* `tail` is 1 - Phi(|x|) to 1e-7, by Abramowitz and Stegun's 26.2.17. */
MAP_KERNEL(gelu, .storage = a.storage, .rows = a.rows, .width = a.width)
{
	const long at = row * a.width + col;
	const pack x = LOAD(a.x, at), size = larger(x * -1.0F, x);
	const pack density = 0.39894228F * power_of_two(x * x * (-0.5F * LOG2_E));
	const pack t = 1.0F / (1.0F + 0.2316419F * size);
	const pack high = (1.330274429F * t - 1.821255978F) * t + 1.781477937F;
	const pack tail = ((high * t - 0.356563782F) * t + 0.319381530F) * t * density;
	if (a.backward)
		STORE(a.y, at, LOAD(a.y, at) * (0.5F + sign(x) * (0.5F - tail) + x * density));
	else
		STORE(a.y, at, larger(splat(0), x) - size * tail);
}

MAP_KERNEL(add_scaled, .storage = a.storage, .rows = a.rows, .width = a.width)
{
	const long at = row * a.width + col;
	STORE_FLOATS(a.y, at, LOAD_FLOATS(a.x, at) + LOAD_FLOATS(a.gain, col) * LOAD(a.branch, at));
}

#define AS_FORWARD .storage = a.forward.storage, .rows = a.forward.rows, .width = a.forward.width

COLUMN_KERNEL(add_scaled_backward, 1, AS_FORWARD, .sums = {a.dgain}, .accumulate = true)
{
	const long at = row * a.forward.width + col;
	const pack dy = LOAD_FLOATS(a.dy, at);
	sum[0] += dy * LOAD(a.forward.branch, at);
	STORE(a.dbranch, at, dy * LOAD_FLOATS(a.forward.gain, col));
}

#define NORM_EPSILON 1e-6F

ROW_KERNEL(layer_norm, .storage = a.storage, .rows = a.rows, .width = a.width)
{
	const float *x = a.x + row * width;
	const float origin = a.bias ? x[0] : 0, share = 1 / (float)width;
	pack sum = splat(0), squares = splat(0);
	EACH (col) { /* shifting by x[0] avoids cancellation in the variance */
		const pack deviation = EXISTING(LOAD_FLOATS(x, col) - origin, 0);
		sum += deviation;
		squares += deviation * deviation;
	}
	const float offset = a.bias ? row_sum(sum) * share : 0, total = row_sum(squares);
	const float mean = origin + offset;
	const float square = a.bias ? total * share - offset * offset + NORM_EPSILON
				    : MAX_OF(NORM_EPSILON * NORM_EPSILON, total);
	const struct row_scale scale = {mean, 1 / sqrtf(square)};
	EACH (col) {
		const pack y =
			(LOAD_FLOATS(x, col) - mean) * scale.inverse * LOAD_FLOATS(a.gain, col);
		STORE(a.y, row * width + col, a.bias ? y + LOAD_FLOATS(a.bias, col) : y);
	}
	if (FIRST_LANE)
		a.scales[row] = scale;
}

#define NORMED(f) ((LOAD_FLOATS((f).x, row * (f).width + col) - scale.mean) * scale.inverse)

COLUMN_KERNEL(layer_norm_sums, 2, AS_FORWARD, .sums = {a.dgain, a.dbias}, .accumulate = true)
{
	const struct row_scale scale = a.forward.scales[row];
	const pack dy = LOAD(a.dy, row * a.forward.width + col);
	sum[0] += dy * NORMED(a.forward);
	sum[1] += dy;
}

ROW_KERNEL(layer_norm_backward, AS_FORWARD)
{
	const struct layer_norm f = a.forward;
	const struct row_scale scale = f.scales[row];
	pack sum = splat(0), moment = splat(0);
	EACH (col) {
		const pack dnormed = LOAD(a.dy, row * width + col) * LOAD_FLOATS(f.gain, col);
		sum += dnormed;
		moment += dnormed * NORMED(f);
	}
	const float mean = f.bias ? row_sum(sum) / (float)width : 0;
	const float along = row_sum(moment) / (f.bias ? (float)width : 1);
	EACH (col) {
		const pack dnormed = LOAD(a.dy, row * width + col) * LOAD_FLOATS(f.gain, col);
		STORE_FLOATS(a.dx, row * width + col,
			     (dnormed - mean - NORMED(f) * along) * scale.inverse);
	}
}
