/* Stacks a model's fields as an image's channels, and back. A row is a line along axis 0. */
#include "../kernel.h"

#define LINE_SHAPE(s) \
	.storage = (s).storage, .rows = (s).samples * (s).cells[2] * (s).cells[1], \
	.width = (s).cells[0], .unpacked = true

struct line {
	long sample, cell, point; /* its first cell within a field, and within the whole image */
};

INLINE struct line line_at(const struct stacking s, long row)
{
	const long plane = row / s.cells[1], sample = plane / s.cells[2];
	const long i1 = row % s.cells[1], i2 = plane % s.cells[2];
	const long u2 = sample * (s.cells[2] + 2 * s.margin[2]) + s.margin[2] + i2;
	const long u1 = u2 * (s.cells[1] + 2 * s.margin[1]) + s.margin[1] + i1;
	const struct line line = {sample, (i2 * s.cells[1] + i1) * s.cells[0],
				  u1 * (s.cells[0] + 2 * s.margin[0]) + s.margin[0]};
	return line;
}

ROW_KERNEL(stack_frames, LINE_SHAPE(a.of))
{
	const struct stacking s = a.of;
	const struct line line = line_at(s, row);
	for (long k = 0; k < a.frames * s.used; k++) {
		const long channel = k % s.used, series = line.sample * s.channels + channel;
		const long image = k / s.used * s.samples * s.channels + series;
		const float *field = a.fields + image * VOLUME(s.cells) + line.cell;
		const float mean = s.means[channel], inverse = 1 / s.sizes[series];
		EACH_ONE (i, width)
			store_one(storage, s.image, (line.point + i) * a.frames * s.used + k,
				  (field[i] - mean) * inverse);
	}
}

ROW_KERNEL(unstack_frame, LINE_SHAPE(a.of))
{
	const struct stacking s = a.of;
	const struct line line = line_at(s, row);
	for (long channel = 0; channel < (a.backward ? s.used : s.channels); channel++) {
		const long series = line.sample * s.channels + channel;
		const long first = series * VOLUME(s.cells) + line.cell;
		EACH_ONE (i, width) {
			const long at = (line.point + i) * s.used + channel;
			if (a.backward)
				store_one(storage, s.image, at, a.fields[first + i]);
			else if (channel >= s.used)
				a.fields[first + i] = 0;
			else
				a.fields[first + i] =
					load_one(storage, s.image, at) -
					(a.last ? (a.last[first + i] - s.means[channel]) /
							  s.sizes[series]
						: 0);
		}
	}
}
