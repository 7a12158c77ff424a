/*
 * A cascade of grids: the holes are first filled on a grid of half the size, and that guess is then
 * relaxed by a fixed number of sweeps. So the time is proportional to the cells, whatever the
 * holes.
 */
#include "import/fill.h"

#include <math.h>
#include <stdlib.h>

#include "cli/error.h"
#include "cli/vectorised.h"

enum { MAX_SWEEPS = 40 };

struct hole {
	size_t at;
	unsigned char has[AXIS_COUNT][2]; /* a neighbour below, and one above */
};

VECTORISED size_t count_holes(const float *field, size_t cells)
{
	size_t holes = 0;
	for (size_t i = 0; i < cells; i++)
		holes += isnan(field[i]) != 0;
	return holes;
}

static size_t volume(const size_t *n)
{
	return n[AXIS_X] * n[AXIS_Y] * n[AXIS_Z];
}

/* Where, on a grid of `half` cells, the row that holds this row of the finer grid begins. */
static size_t coarse_row(size_t row, const size_t *n, const size_t *half)
{
	return (row / n[AXIS_Y] / 2 * half[AXIS_Y] + row % n[AXIS_Y] / 2) * half[AXIS_X];
}

/* The mean of what is known in each block of two cells a side: 0 / 0, a hole, if nothing is. */
static float *halve(const float *field, const size_t *n, const size_t *half)
{
	float *sum = allocate(volume(half), sizeof *sum);
	unsigned char *known = allocate(volume(half), 1);
	for (size_t row = 0; row < n[AXIS_Y] * n[AXIS_Z]; row++)
		for (size_t x = 0, first = coarse_row(row, n, half); x < n[AXIS_X]; x++, field++)
			if (!isnan(*field)) {
				sum[first + x / 2] += *field;
				known[first + x / 2]++;
			}
	for (size_t i = 0; i < volume(half); i++)
		sum[i] /= (float)known[i];
	free(known);
	return sum;
}

/* Lists the holes, and gives each the value of its block on the coarser grid. */
static struct hole *guess(float *field, const size_t *n, size_t count)
{
	const size_t half[] = {(n[AXIS_X] + 1) / 2, (n[AXIS_Y] + 1) / 2, (n[AXIS_Z] + 1) / 2};
	float *coarse = halve(field, n, half);
	fill_holes(coarse, half);

	struct hole *holes = allocate(count, sizeof *holes), *hole = holes;
	for (size_t at = 0; at < volume(n); at++) {
		if (!isnan(field[at]))
			continue;
		const size_t row = at / n[AXIS_X];
		const size_t place[] = {at % n[AXIS_X], row % n[AXIS_Y], row / n[AXIS_Y]};
		field[at] = coarse[coarse_row(row, n, half) + place[AXIS_X] / 2];
		for (int axis = 0; axis < AXIS_COUNT; axis++) {
			hole->has[axis][0] = place[axis] > 0;
			hole->has[axis][1] = place[axis] + 1 < n[axis];
		}
		hole++->at = at;
	}
	free(coarse);
	return holes;
}

/* One sweep of Gauss and Seidel. False if it changed nothing. */
static bool relax(float *field, const size_t *n, const struct hole *holes, size_t count)
{
	const size_t stride[] = {1, n[AXIS_X], n[AXIS_X] * n[AXIS_Y]};
	bool changed = false;
	for (const struct hole *hole = holes; hole < holes + count; hole++) {
		float *here = field + hole->at;
		double sum = 0;
		int neighbours = 0;
		for (int axis = AXIS_Z; axis >= AXIS_X; axis--) {
			sum += hole->has[axis][1] ? *(here + stride[axis]) : 0;
			sum += hole->has[axis][0] ? *(here - stride[axis]) : 0;
			neighbours += hole->has[axis][0] + hole->has[axis][1];
		}
		const float mean = (float)(sum / neighbours);
		changed |= mean != *here;
		*here = mean;
	}
	return changed;
}

void fill_holes(float *field, const size_t n[AXIS_COUNT])
{
	const size_t count = count_holes(field, volume(n));
	if (!count || count == volume(n))
		return;
	struct hole *holes = guess(field, n, count);
	for (int sweep = 0; sweep < MAX_SWEEPS; sweep++)
		if (!relax(field, n, holes, count))
			break;
	free(holes);
}
