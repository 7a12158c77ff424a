#include "data/augmentation.h"

#include <string.h>

/* Each order lists the original axis that each new one was. Odd orders are odd permutations. */
static const int orders[AXIS_ORDERS][3] = {{0, 1, 2}, {1, 0, 2}, {1, 2, 0},
					   {2, 1, 0}, {2, 0, 1}, {0, 2, 1}};

static int original_channel(const struct channels *channels, int order, int channel)
{
	const int axis = channels->at[channel].axis;
	return axis < 0 ? channel : channel - axis + orders[order][axis];
}

struct task reordered_task(struct task task, const struct channels *channels, int order)
{
	const struct task original = task;
	for (int axis = 0; axis < 3; axis++) {
		task.cells[axis] = original.cells[orders[order][axis]];
		memcpy(task.sides[axis], original.sides[orders[order][axis]], sizeof *task.sides);
	}
	for (int c = 0; c < task.channels; c++)
		task.roles[c] = original.roles[original_channel(channels, order, c)];
	return task;
}

struct orientation draw_mirrors(const struct task *original, int axes, gsl_rng *random)
{
	const unsigned reversed = gsl_rng_uniform_int(random, 1U << axes);
	return (struct orientation){0, reversed, reversed >> (task_ndim(original) - 1) & 1};
}

struct orientation draw_rotation(struct orientation mirrors, int order, gsl_rng *random)
{
	const unsigned two = gsl_rng_uniform_int(random, 4), third = (two ^ two >> 1 ^ order) & 1;
	return (struct orientation){order, mirrors.reversed ^ (two | third << 2),
				    mirrors.swaps_fluids};
}

static inline void copy_line(const float *from, long step, float offset, float sign, long count,
			     float *restrict to)
{
	for (long i = 0; i < count; i++)
		to[i] = offset + sign * from[i * step];
}

void copy_oriented(const struct task *original, const struct channels *channels,
		   struct orientation orientation, const float *from, float *to)
{
	const int *cells = original->cells;
	const long strides[3] = {1, cells[0], (long)cells[0] * cells[1]};
	long n[3], step[3]; /* along the new axes */
	for (int axis = 0; axis < 3; axis++) {
		const int was = orders[orientation.order][axis];
		const bool reversed = orientation.reversed >> was & 1;
		n[axis] = cells[was];
		step[axis] = reversed ? -strides[was] : strides[was];
		from += reversed * (n[axis] - 1) * strides[was];
	}
#pragma omp parallel for schedule(static) if (task_cells(original) > 1 << 16)
	for (long line = 0; line < channels->count * n[2] * n[1]; line++) {
		const int c =
			original_channel(channels, orientation.order, (int)(line / (n[2] * n[1])));
		const int axis = channels->at[c].axis;
		const float *first = from + c * task_cells(original) +
				     line / n[1] % n[2] * step[2] + line % n[1] * step[1];
		const bool flipped =
			axis < 0 ? orientation.swaps_fluids : orientation.reversed >> axis & 1;
		const float offset = flipped && axis < 0, sign = flipped ? -1 : 1;
		if (step[0] == -1) /* A constant step lets the loop vectorise. */
			copy_line(first, -1, offset, sign, n[0], to + line * n[0]);
		else
			copy_line(first, step[0], offset, sign, n[0], to + line * n[0]);
	}
}
