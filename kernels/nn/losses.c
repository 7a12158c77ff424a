/* The training losses and their gradients: pointwise errors, and those of profiles and spectra. */
#include "fields.h"

/* The error is in units of the output, and zero in channels that are not predicted. */
#define ERROR(e, at) \
	((LOAD((e).increment.output, at) - \
	  (LOAD((e).target, at) - LOAD((e).increment.last, at)) / \
		  (e).increment.scales[(int)group % (int)SERIES((e).increment.size)]) * \
	 (e).increment.live[(int)group % (int)(e).increment.size.channels])

ROW_KERNEL(level_errors, LEVEL_SHAPE(a.error.increment.size))
{
	const long group = row / a.error.increment.size.levels;
	pack sum = splat(0);
	EACH (col) {
		const pack error = ERROR(a.error, row * width + col);
		sum += error * (a.error.measure == MEAN_ABSOLUTE_ERROR ? sign(error) : error);
	}
	const float total = row_sum(sum);
	if (FIRST_LANE)
		a.sums[row] = total;
}

ROW_KERNEL(series_losses, .storage = F32, .rows = GROUPS(a.error.increment.size),
	   .width = a.error.increment.size.levels)
{
	const float cells = (float)(a.error.increment.size.width * width);
	pack sum = splat(0);
	EACH (col)
		sum += LOAD(a.sums, row * width + col);
	const bool root = a.error.measure == RMS_ERROR;
	const float power = a.error.measure == MEAN_SQUARE_ERROR ? 2 : 1;
	const float mean = row_sum(sum) / cells, error = root ? sqrtf(mean) : mean;
	if (FIRST_LANE) {
		a.losses[row] = *a.weight * error;
		a.slopes[row] = power * *a.weight / cells / (root && error > 0 ? error : 1);
	}
}

MAP_KERNEL(error_gradient, CELL_SHAPE(a.error.increment.size))
{
	const long at = row * a.error.increment.size.width + col;
	const pack error = ERROR(a.error, at);
	STORE(a.doutput, at,
	      (a.error.measure == MEAN_ABSOLUTE_ERROR ? sign(error) : error) * a.slopes[group]);
}

#define BANDS(size) DIVIDE_UP((size).levels, PROFILE_BAND)

ROW_KERNEL(profile_losses, .storage = F32, .rows = SERIES(a.size) * BANDS(a.size), .width = 1)
{
	const long series = row / BANDS(a.size), lowest = row % BANDS(a.size) * PROFILE_BAND;
	const long first = series * a.size.levels + lowest;
	const long count = MIN_OF(PROFILE_BAND, a.size.levels - lowest);
	const struct profile_term term = a.terms[series % a.size.channels];

	float errors[2] = {0, 0}, slopes[2], loss = 0;
	for (long level = first; level < first + count; level++) {
		const struct moments m = a.moments[level];
		errors[0] += m.mean - a.targets[2 * level];
		errors[1] +=
			m.mean_square - term.centring * m.mean * m.mean - a.targets[2 * level + 1];
	}
	for (int i = 0; i < 2; i++) {
		loss += term.weights[i] * fabsf(errors[i]) / (float)count;
		slopes[i] = copysignf(term.weights[i], errors[i]) / (float)(count * a.size.width);
	}
	a.losses[row] = loss;
	for (long level = first; level < first + count; level++) {
		a.slopes[2 * level] =
			slopes[0] - 2 * slopes[1] * term.centring * a.moments[level].mean;
		a.slopes[2 * level + 1] = 2 * slopes[1];
	}
}

MAP_KERNEL(profile_gradient, CELL_SHAPE(a.increment.size))
{
	const long at = row * a.increment.size.width + col;
	const pack dnext = a.slopes[2 * row] + NEXT(a.increment, at) * a.slopes[2 * row + 1];
	STORE(a.doutput, at, LOAD(a.doutput, at) + dnext * unit_change(a.increment, group));
}

ROW_KERNEL(spectrum_losses, .storage = F32, .rows = SERIES(a.increment.size) * a.shells, .width = 1)
{
	const float change = unit_change(a.increment, row / a.shells);
	const float floor = a.floor * change * change + 1e-30F, power = a.powers[row] + floor;
	const float log_ratio = change > 0 ? logf(power / (a.targets[row] + floor)) : 0;
	a.losses[row] = a.weight * fabsf(log_ratio);
	a.slopes[row] = copysignf(2 * a.weight * change, log_ratio) / power;
}

MAP_KERNEL(scale_modes, CELL_SHAPE(a.size))
{
	const long at = row * a.size.width + col;
	STORE(a.modes, at, LOAD(a.modes, at) * LOAD(a.factors, group * a.size.width + col));
}
