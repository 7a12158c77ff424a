/*
 * A cascade of grids: the holes are first filled on a grid of half the size, and that guess is then
 * relaxed by a fixed number of sweeps. So the time is proportional to the cells, whatever the
 * holes.
 */
#include "resample/fill_holes.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/vectorised.h"

enum { MAX_SWEEPS = 40, MAX_LEVELS = 17 }; /* FLOW_MAX_AXIS halves to one cell in 16 steps */

struct level {
	float *field;
	size_t n[AXIS_COUNT], cells, holes;
};

struct hole {
	size_t at;
	unsigned char has[AXIS_COUNT][2]; /* a neighbour below, and one above */
};

VECTORISED static size_t count_nans(const float *field, size_t cells)
{
	size_t holes = 0;
	for (size_t i = 0; i < cells; i++)
		holes += isnan(field[i]) != 0;
	return holes;
}

size_t count_holes(const float *field, size_t cells)
{
	return count_nans(field, cells);
}

/* The cell of a level that holds this cell of the next finer one. */
static size_t block_of(const struct level *coarse, size_t x, size_t y, size_t z)
{
	return (z / 2 * coarse->n[AXIS_Y] + y / 2) * coarse->n[AXIS_X] + x / 2;
}

static struct level level_of(float *field, const size_t *n)
{
	return (struct level){.field = field,
			      .n = {n[AXIS_X], n[AXIS_Y], n[AXIS_Z]},
			      .cells = n[AXIS_X] * n[AXIS_Y] * n[AXIS_Z]};
}

/* The mean of what is known in each block of two cells a side: 0 / 0, a hole, if nothing is. */
static struct level halve(const struct level *fine)
{
	const size_t *n = fine->n;
	struct level coarse = level_of(
		NULL, (size_t[]){(n[AXIS_X] + 1) / 2, (n[AXIS_Y] + 1) / 2, (n[AXIS_Z] + 1) / 2});
	coarse.field = allocate(coarse.cells, sizeof *coarse.field);
	unsigned char *known = allocate(coarse.cells, 1);
	const float *value = fine->field;
	for (size_t z = 0; z < n[AXIS_Z]; z++)
		for (size_t y = 0; y < n[AXIS_Y]; y++)
			for (size_t x = 0; x < n[AXIS_X]; x++, value++)
				if (!isnan(*value)) {
					coarse.field[block_of(&coarse, x, y, z)] += *value;
					known[block_of(&coarse, x, y, z)]++;
				}
	for (size_t i = 0; i < coarse.cells; i++)
		coarse.field[i] /= (float)known[i];
	coarse.holes = count_holes(coarse.field, coarse.cells);
	free(known);
	return coarse;
}

static struct hole hole_at(const size_t *n, const size_t *place, size_t at)
{
	struct hole hole = {.at = at};
	for (int axis = 0; axis < AXIS_COUNT; axis++) {
		hole.has[axis][0] = place[axis] > 0;
		hole.has[axis][1] = place[axis] + 1 < n[axis];
	}
	return hole;
}

/* Gives each hole the value of its block, and lists them; for free(). */
static struct hole *guess(const struct level *fine, const struct level *coarse)
{
	const size_t *n = fine->n;
	struct hole *holes = allocate(fine->holes, sizeof *holes), *next = holes;
	for (size_t z = 0, at = 0; z < n[AXIS_Z]; z++)
		for (size_t y = 0; y < n[AXIS_Y]; y++)
			for (size_t x = 0; x < n[AXIS_X]; x++, at++)
				if (isnan(fine->field[at])) {
					fine->field[at] = coarse->field[block_of(coarse, x, y, z)];
					*next++ = hole_at(n, (size_t[]){x, y, z}, at);
				}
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
	struct level level[MAX_LEVELS] = {level_of(field, n)};
	level->holes = count_holes(field, level->cells);
	int depth = 0;
	for (; level[depth].holes && level[depth].holes < level[depth].cells; depth++)
		level[depth + 1] = halve(&level[depth]);

	for (; depth > 0; depth--) {
		const struct level *fine = &level[depth - 1];
		struct hole *holes = guess(fine, &level[depth]);
		for (int sweep = 0; sweep < MAX_SWEEPS; sweep++)
			if (!relax(fine->field, fine->n, holes, fine->holes))
				break;
		free(holes);
		free(level[depth].field);
	}
}
