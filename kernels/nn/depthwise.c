/* Depthwise convolution. A window of RUN cells slides along axis 0 in registers, so that each load
 * serves RUN multiplications. */
#include "../kernel.h"

enum { RUN = 8, TAPS = 8 };

#define EACH_IN_RUN(j) UNROLL for (int j = 0; j < RUN; j++)
#define LINES(f) ((f).images * (f).cells[2] * (f).cells[1])

/* Loads a line's value at a cell, or zero beyond its ends. */
#define PADDED(line, cell) \
	((unsigned)(cell) < (unsigned)f.cells[0] ? LOAD(line, (cell)*f.channels + col) : splat(0))

/* sums[j] += the sum over t < count of factors[t step] line[first + t + j]. */
INLINE void slide(const enum storage storage, const bool whole, const struct filtering f, int col,
		  int span, const float *line, int first, const float *factors, long step,
		  int count, pack sums[RUN])
{
	for (int start = 0; start < count; start += TAPS) {
		pack window[RUN + TAPS - 1];
		UNROLL for (int j = 0; j < RUN - 1; j++) window[j] =
			PADDED(line, first + start + j);
		UNROLL for (int t = 0; t < TAPS; t++)
		{
			if (start + t == count)
				break;
			const pack factor = LOAD(factors, (start + t) * step + col);
			window[t + RUN - 1] = PADDED(line, first + start + t + RUN - 1);
			EACH_IN_RUN (j)
				sums[j] += factor * window[t + j];
		}
	}
}

/* A row is a run of cells. */
MAP_KERNEL(depthwise, .storage = F32, .rows = LINES(a.of) * DIVIDE_UP(a.of.cells[0], RUN),
	   .width = a.of.channels)
{
	const struct filtering f = a.of;
	const unsigned runs = DIVIDE_UP(f.cells[0], RUN), line = (unsigned)row / runs;
	const int first = (int)((unsigned)row % runs * RUN);
	const int i1 = (int)(line % f.cells[1]), i2 = (int)(line / f.cells[1] % f.cells[2]);
	const int reach1 = f.size[1] / 2, reach2 = f.size[2] / 2;
	const long length = f.cells[0] * f.channels, step = a.flipped ? -f.channels : f.channels;
	const float *centre = a.filter + (long)f.size[2] * f.size[1] * f.size[0] / 2 * f.channels;
	pack sums[RUN];
	EACH_IN_RUN (j)
		sums[j] = a.bias ? LOAD(a.bias, col) : splat(0);
	for (long d2 = -MIN_OF(reach2, i2); d2 <= MIN_OF(reach2, f.cells[2] - 1 - i2); d2++)
		for (long d1 = -MIN_OF(reach1, i1); d1 <= MIN_OF(reach1, f.cells[1] - 1 - i1); d1++)
			slide(storage, whole, f, col, span,
			      a.x + (line + d2 * f.cells[1] + d1) * length, first - f.size[0] / 2,
			      centre + ((d2 * f.size[1] + d1) * f.size[0] - f.size[0] / 2) * step,
			      step, f.size[0], sums);
	EACH_IN_RUN (j) {
		const long at = line * length + (first + j) * f.channels + col;
		if (first + j < f.cells[0])
			STORE(a.y, at, a.accumulate ? LOAD(a.y, at) + sums[j] : sums[j]);
	}
}

/* A row is a run of the filter's taps, for one chunk. */
MAP_KERNEL(depthwise_sums, .storage = F32,
	   .rows = DIVIDE_UP(LINES(a.of), a.lines) * a.of.size[2] * a.of.size[1] *
		   DIVIDE_UP(a.of.size[0], RUN),
	   .width = a.of.channels)
{
	const struct filtering f = a.of;
	const unsigned runs = DIVIDE_UP(f.size[0], RUN), taps = (unsigned)row / runs;
	const int first = (int)((unsigned)row % runs * RUN);
	const int d1 = (int)(taps % f.size[1]) - f.size[1] / 2;
	const int d2 = (int)(taps / f.size[1] % f.size[2]) - f.size[2] / 2;
	const long chunk = taps / f.size[1] / f.size[2], length = f.cells[0] * f.channels;
	pack sums[RUN];
	EACH_IN_RUN (j)
		sums[j] = splat(0);
	for (long line = chunk * a.lines; line < MIN_OF((chunk + 1) * a.lines, LINES(f)); line++) {
		const unsigned i1 = (unsigned)line % f.cells[1] + d1;
		const unsigned i2 = (unsigned)line / f.cells[1] % f.cells[2] + d2;
		if (i1 < (unsigned)f.cells[1] && i2 < (unsigned)f.cells[2])
			slide(storage, whole, f, col, span,
			      a.x + (line + (long)d2 * f.cells[1] + d1) * length,
			      first - f.size[0] / 2, a.dy + line * length, f.channels, f.cells[0],
			      sums);
	}
	EACH_IN_RUN (j)
		if (first + j < f.size[0])
			STORE(a.sums, ((long)taps * f.size[0] + first + j) * f.channels + col,
			      sums[j]);
}
