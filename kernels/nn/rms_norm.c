/* Walrus's RMS norm, which acts on each channel of an image over all its positions. */
#include <float.h>

#include "../kernel.h"

#define NORM_SHAPE(n) \
	.storage = (n).storage, .groups = (n).groups, .rows = (n).rows, .width = (n).width

MAP_KERNEL(inverse_rms, .storage = F32, .rows = a.groups, .width = a.width)
{
	const long at = row * a.width + col;
	STORE(a.inverse, at,
	      1.0F / square_root(LOAD(a.squares, at) / (float)a.count + FLT_EPSILON));
}

#define FACTOR(n) (LOAD_FLOATS((n).gain, col) * LOAD_FLOATS((n).inverse, group * (n).width + col))

MAP_KERNEL(rms_norm, NORM_SHAPE(a))
{
	const long at = row * a.width + col;
	const pack y = LOAD_FLOATS(a.x, at) * FACTOR(a);
	STORE(a.y, at, a.silu ? silu(y) : y);
}

COLUMN_KERNEL(rms_norm_moments, 1, NORM_SHAPE(a.forward), .sums = {a.moments})
{
	const struct rms_norm f = a.forward;
	const long at = row * f.width + col;
	const pack x = LOAD_FLOATS(f.x, at), dy = LOAD(a.dy, at);
	sum[0] += x * (f.silu ? dy * silu_slope(x * FACTOR(f)) : dy);
}

MAP_KERNEL(rms_norm_backward, NORM_SHAPE(a.forward))
{
	const struct rms_norm f = a.forward;
	const long at = row * f.width + col, channel = group * f.width + col;
	const pack x = LOAD_FLOATS(f.x, at), factor = FACTOR(f);
	const pack inverse = LOAD_FLOATS(f.inverse, channel);
	const pack along_x = LOAD_FLOATS(a.moments, channel) * inverse * inverse;
	pack dy = LOAD(a.dy, at);
	if (f.silu)
		dy *= silu_slope(x * factor);
	const pack dx = factor * (dy - x * along_x * (1.0F / (float)f.rows));
	STORE_FLOATS(a.dx, at, a.accumulate ? dx + LOAD_FLOATS(a.dx, at) : dx);
}
