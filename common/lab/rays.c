/* Resamples rows between pixels and the rays of a light sheet. */
#include "lab/rays.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/vectorised.h"

struct rays rays_create(struct fan fan, size_t width, size_t height)
{
	const double last = (double)width - 1, widening = 1 + fmax(fan.spread, 0) * (double)height;
	struct rays rays = {fan, width, height, .count = (size_t)lround(last * widening) + 1};
	rays.spacing = last / (double)(rays.count - 1);
	rays.step = allocate(rays.count, sizeof *rays.step);
	rays.rows = allocate(rays.count, sizeof *rays.rows);
	for (size_t r = 0; r < rays.count; r++) {
		const double entry = (double)r * rays.spacing,
			     slope = fan.tilt + fan.spread * entry;
		const double room = 0.5 + (slope < 0 ? entry : last - entry);
		rays.step[r] = (float)hypot(1, slope);
		rays.rows[r] = (int)fmin(1 + room / fabs(slope), (double)height);
	}
	return rays;
}

void rays_free(struct rays *rays)
{
	free(rays->step);
	free(rays->rows);
}

/* to[i] = from[first + i step] */
VECTORISED static void resample(const float *restrict from, int from_count, float first, float step,
				float *restrict to, int count)
{
	const float last = (float)(from_count - 1);
	for (int i = 0; i < count; i++) {
		const float free_at = first + (float)i * step, above = free_at > 0 ? free_at : 0;
		const float at = above < last ? above : last;
		const int left = (int)at < from_count - 2 ? (int)at : from_count - 2;
		to[i] = from[left] + (at - (float)left) * (from[left + 1] - from[left]);
	}
}

/* In this row, ray r is at x = first + r apart. */
static void locate_rays(const struct rays *rays, size_t row, double *first, double *apart)
{
	*first = rays->fan.tilt * (double)row;
	*apart = rays->spacing * (1 + rays->fan.spread * (double)row);
}

void row_to_rays(const struct rays *rays, size_t row, const float *pixels, float *along)
{
	double first = 0, apart = 0;
	locate_rays(rays, row, &first, &apart);
	resample(pixels, (int)rays->width, (float)first, (float)apart, along, (int)rays->count);
}

void row_to_pixels(const struct rays *rays, size_t row, const float *along, float unlit,
		   float *pixels)
{
	double first = 0, apart = 0;
	locate_rays(rays, row, &first, &apart);
	resample(along, (int)rays->count, (float)(-first / apart), (float)(1 / apart), pixels,
		 (int)rays->width);
	const double last = first + apart * (double)(rays->count - 1);
	for (size_t i = 0; i < rays->width && (double)i < first - 1; i++)
		pixels[i] = unlit;
	for (size_t i = rays->width - 1; i > 0 && (double)i > last + 1; i--)
		pixels[i] = unlit;
}
