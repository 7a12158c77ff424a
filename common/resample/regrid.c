#include "resample/regrid.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/vectorised.h"

/* A new edge this near an old one, in the narrowest cells, is taken to lie on it. */
#define SAME_EDGE 1e-4

/* Lines of cells that are worked on together: side by side in memory, or rows for a pass in x. */
enum { LINES = 2048, ROWS = 32 };
enum { AT_ONCE = 4 }; /* cells of a line, so that several stream from memory together */

/* An edge of the new grid, within a cell of the old. */
struct cut {
	size_t cell;
	double fraction; /* of the cell, below the edge */

	/* The cell's lower and upper edge values are its mean + share * (neighbour - mean). */
	size_t neighbour[2];
	double share[2];
};

struct pass {
	int axis;
	size_t outer, from, to, inner; /* it takes [outer][from][inner] to [outer][to][inner] */
	double *width; /* [from] */
	struct cut *cut; /* [to + 1] */
};

struct regrid {
	int passes;
	struct pass pass[AXIS_COUNT];
	float *between[AXIS_COUNT - 1];
	size_t cells; /* of the result */
};

/* At the end of an axis that is not periodic, the slope from the other side carries on. */
static void meet_neighbours(const struct pass *pass, bool periodic, struct cut *cut)
{
	const size_t n = pass->from, at = cut->cell;
	const size_t beside[2] = {(at + n - 1) % n, (at + 1) % n};
	for (int side = 0; side < 2; side++) {
		const bool end = !periodic && at == (side ? n - 1 : 0);
		const size_t other = cut->neighbour[side] = beside[end ? !side : side];
		cut->share[side] =
			(end ? -1 : 1) * pass->width[at] / (pass->width[at] + pass->width[other]);
	}
}

static void place_cuts(struct pass *pass, const struct flow *from, const struct flow *to)
{
	const int axis = pass->axis;
	double slack = INFINITY;
	pass->width = allocate(pass->from, sizeof *pass->width);
	for (size_t i = 0; i < pass->from; i++) {
		pass->width[i] = flow_width(from, axis, i);
		slack = fmin(slack, pass->width[i]);
	}
	for (size_t i = 0; i < pass->to; i++)
		slack = fmin(slack, flow_width(to, axis, i));
	slack *= SAME_EDGE;

	pass->cut = allocate(pass->to + 1, sizeof *pass->cut);
	for (size_t i = 0, at = 0; i <= pass->to; i++) {
		const double edge = flow_edge(to, axis, i);
		while (at < pass->from && edge > flow_edge(from, axis, at + 1) - slack)
			at++;
		const double within = edge - flow_edge(from, axis, at);
		pass->cut[i].cell = at;
		if (at < pass->from && within > slack) {
			pass->cut[i].fraction = within / pass->width[at];
			meet_neighbours(pass, from->boundary[axis] == FLOW_PERIODIC, &pass->cut[i]);
		}
	}
}

static bool changes_nothing(const struct pass *pass)
{
	for (size_t i = 0; i <= pass->to; i++)
		if (pass->cut[i].cell != i || pass->cut[i].fraction > 0)
			return false;
	return pass->from == pass->to;
}

static void pass_free(struct pass *pass)
{
	free(pass->width);
	free(pass->cut);
}

/* `n` is the grid so far. */
static void add_pass(struct regrid *regrid, size_t *n, int axis, const struct flow *from,
		     const struct flow *to)
{
	struct pass pass = {
		.axis = axis, .outer = 1, .from = n[axis], .to = to->n[axis], .inner = 1};
	for (int other = 0; other < AXIS_COUNT; other++)
		if (other != axis)
			*(other < axis ? &pass.inner : &pass.outer) *= n[other];
	place_cuts(&pass, from, to);
	if (changes_nothing(&pass))
		pass_free(&pass);
	else
		regrid->pass[regrid->passes++] = pass;
	n[axis] = to->n[axis];
}

struct regrid *regrid_plan(const struct flow *from, const struct flow *to)
{
	struct regrid *regrid = allocate(1, sizeof *regrid);
	regrid->cells = flow_cells(to);
	size_t n[AXIS_COUNT];
	memcpy(n, from->n, sizeof n);

	/* Axes that shrink go first, and x, the slowest, where the field is smallest. */
	static const int order[] = {AXIS_Z, AXIS_Y, AXIS_X, AXIS_X, AXIS_Y, AXIS_Z};
	for (int i = 0; i < 2 * AXIS_COUNT; i++) {
		const int axis = order[i];
		if (from->n[axis] > 1 && (to->n[axis] > from->n[axis]) == (i >= AXIS_COUNT))
			add_pass(regrid, n, axis, from, to);
	}
	for (int i = 0; i + 1 < regrid->passes; i++) {
		const struct pass *pass = &regrid->pass[i];
		const size_t cells = pass->outer * pass->to * pass->inner;
		require_memory((double)cells * sizeof(float), "resampling");
		regrid->between[i] = allocate(cells, sizeof(float));
	}
	return regrid;
}

bool regrid_is_idle(const struct regrid *regrid)
{
	return !regrid->passes;
}

/* Cell i of line k is at i * along + k * across. */
struct lines {
	size_t count, along, across;
};

/* The nearest to `value` between 0 and `limit`, which may have either sign. */
static inline double confine(double value, double limit)
{
	const double low = limit < 0 ? limit : 0, high = limit > 0 ? limit : 0;
	const double raised = value > low ? value : low;
	return raised < high ? raised : high;
}

/* Each line's integral over the part of the cut's cell that lies below it. */
static inline void integrate_to(const struct pass *pass, const struct cut *cut, bool bounded,
				const float *from, struct lines lines, double *restrict part)
{
	const float *here = from + cut->cell * lines.along;
	const float *below = from + cut->neighbour[0] * lines.along;
	const float *above = from + cut->neighbour[1] * lines.along;
	const double f = cut->fraction, length = f * pass->width[cut->cell];
	const bool at_end = cut->share[0] < 0 || cut->share[1] < 0;
	const double bend = bounded && at_end ? 0 : 1 - f;
#pragma omp simd
	for (size_t k = 0; k < lines.count; k++) {
		const size_t at = k * lines.across;
		const double mean = here[at];
		const double fall = cut->share[0] * (mean - below[at]);
		const double rise = cut->share[1] * (above[at] - mean);
		const double low = bounded ? confine(fall, 2 * rise) : fall;
		const double high = bounded ? confine(rise, 2 * fall) : rise;
		part[k] = length * (mean - bend * ((1 - f) * low + f * high));
	}
}

/* Adds the integrals over whole cells, and returns their length. */
static inline double add_cells(const struct pass *pass, size_t first, size_t count,
			       const float *from, struct lines lines, double *restrict sum)
{
	const double *width = pass->width + first;
	double length = 0;
	for (size_t k = 0; k < lines.count; k++)
		for (size_t i = 0; i < count; i++)
			sum[k] += width[i] * from[(first + i) * lines.along + k * lines.across];
	for (size_t i = 0; i < count; i++)
		length += width[i];
	return length;
}

VECTORISED static void regrid_lines(const struct pass *pass, bool bounded, const float *from,
				    struct lines lines, float *to, size_t to_across)
{
	double sum[LINES], part[LINES];
	double length = 0, part_length = 0;
	memset(sum, 0, lines.count * sizeof *sum);
	for (size_t i = 0, cell = pass->cut[0].cell; i <= pass->to; i++) {
		const struct cut *cut = &pass->cut[i];
		for (; cell + AT_ONCE <= cut->cell; cell += AT_ONCE)
			length += add_cells(pass, cell, AT_ONCE, from, lines, sum);
		for (; cell < cut->cell; cell++)
			length += add_cells(pass, cell, 1, from, lines, sum);
		if (cut->fraction > 0) {
			integrate_to(pass, cut, bounded, from, lines, part);
			part_length = cut->fraction * pass->width[cell];
		} else {
			memset(part, 0, lines.count * sizeof *part);
			part_length = 0;
		}
		const double weight = i ? 1 / (length + part_length) : 0;
		for (size_t k = 0; i && k < lines.count; k++)
			to[(i - 1) * lines.along + k * to_across] =
				(float)((sum[k] + part[k]) * weight);
		for (size_t k = 0; k < lines.count; k++)
			sum[k] = -part[k];
		length = -part_length;
	}
}

static void run_pass(const struct pass *pass, bool bounded, const float *from, float *to)
{
	const bool in_x = pass->axis == AXIS_X;
	const size_t sheets = in_x ? 1 : pass->outer, count = in_x ? pass->outer : pass->inner;
	const size_t batch = in_x ? ROWS : LINES;
	const size_t across = in_x ? pass->from : 1, to_across = in_x ? pass->to : 1;
#pragma omp parallel for collapse(2) if (sheets * count * pass->from >= WORTH_THREADS)
	for (size_t sheet = 0; sheet < sheets; sheet++)
		for (size_t k = 0; k < count; k += batch) {
			const struct lines lines = {count - k < batch ? count - k : batch,
						    pass->inner, across};
			regrid_lines(pass, bounded, from + sheet * pass->from * count + k * across,
				     lines, to + sheet * pass->to * count + k * to_across,
				     to_across);
		}
}

void regrid_apply(struct regrid *regrid, const float *from, bool bounded, float *to)
{
	if (!regrid->passes)
		memcpy(to, from, regrid->cells * sizeof *to);
	for (int i = 0; i < regrid->passes; i++) {
		float *result = i + 1 < regrid->passes ? regrid->between[i] : to;
		run_pass(&regrid->pass[i], bounded, from, result);
		from = result;
	}
}

void regrid_free(struct regrid *regrid)
{
	for (int i = 0; i < regrid->passes; i++)
		pass_free(&regrid->pass[i]);
	for (size_t i = 0; i < COUNT_OF(regrid->between); i++)
		free(regrid->between[i]);
	free(regrid);
}
