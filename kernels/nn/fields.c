/* The moments and scales of a model's fields, their increments, and training noise. */
#include "fields.h"

ROW_KERNEL(level_moments, LEVEL_SHAPE(a.size))
{
	pack sum = splat(0), squares = splat(0);
	EACH (col) {
		pack x = LOAD(a.x, row * width + col);
		if (a.minus)
			x -= LOAD(a.minus, row * width + col);
		sum += x;
		squares += x * x;
	}
	const struct moments moments = {row_sum(sum) / (float)width,
					row_sum(squares) / (float)width};
	if (FIRST_LANE)
		a.moments[row] = moments;
}

ROW_KERNEL(series_rms, .storage = F32, .rows = SERIES(a.size), .width = a.size.levels,
	   .unpacked = true)
{
	float sum = 0;
	for (long frame = 0; frame < a.size.frames; frame++)
		EACH_ONE (level, width)
			sum += a.moments[(frame * SERIES(a.size) + row) * width + level]
				       .mean_square;
	const float rms = sqrtf(team_sum(sum) / (float)MAX_OF(a.size.frames * width, 1));
	if (FIRST_LANE)
		a.rms[row] = a.size.frames ? MAX_OF(a.floor, rms) : 1;
}

MAP_KERNEL(advance, CELL_SHAPE(a.increment.size))
{
	const long at = row * a.increment.size.width + col;
	STORE(a.next, at, NEXT(a.increment, at));
}

MAP_KERNEL(add_noise, .storage = F32, .groups = SERIES(a.size), .rows = a.size.levels,
	   .width = a.size.width)
{
	const int sample = (int)group / (int)a.size.channels;
	const float deviation =
		a.share[sample] * a.change[group] * a.live[group - sample * a.size.channels];
	const long cell = (row - group * a.size.levels) * a.size.width + col;
	pack walk = splat(0);
	for (long image = group; image < GROUPS(a.size); image += SERIES(a.size)) {
		const long at = image * a.size.levels * a.size.width + cell;
		walk += LOAD(a.normals, a.starts[image] + cell);
		STORE(a.noisy, at, LOAD(a.clean, at) + walk * deviation);
	}
}
