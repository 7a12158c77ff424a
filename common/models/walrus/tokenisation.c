#include "models/walrus/tokenisation.h"

#include <math.h>

#include "base/error.h"
#include "models/walrus/weights.h"

struct strides {
	int outer, inner;
};

/* These are the pairs that the released weights were trained with. */
static const struct strides known[] = {{1, 1}, {2, 2}, {4, 2}, {6, 2}, {4, 4}, {6, 4}, {8, 4}};

/* Takes the nearest token count by ratio, and the cheaper of two that are equally near. The
 * released model has never seen an outer stride of 6 on a periodic axis. */
static struct strides choose_strides(int cells, int tokens, bool periodic)
{
	struct strides best = known[0];
	double least_miss = INFINITY;
	for (const struct strides *s = known; s < known + COUNT_OF(known); s++) {
		const double miss = fabs(log((double)cells / (s->outer * s->inner * tokens)));
		if (miss < least_miss + 1e-9 && !(periodic && s->outer == 6)) {
			least_miss = miss;
			best = *s;
		}
	}
	return best;
}

static void plan_axis(struct geometry *g, const struct task *task, int axis, int wanted)
{
	const int cells = task->cells[axis];
	const bool periodic = task->sides[axis][0] == FLOW_PERIODIC;
	const struct strides strides = choose_strides(cells, wanted, periodic);
	const int stride = strides.outer * strides.inner;
	const int reach =
		OUTER_KERNEL + (INNER_KERNEL - 1) * strides.outer; /* of a token, in cells */

	/* Room to shift a bounded axis costs one more token. */
	const bool shifts = task->jitter && stride > 1, extended = shifts && !periodic;
	const int tokens = DIVIDE_UP(cells, stride) + extended;
	const int margin = (reach - stride) / 2 + extended * stride / 2;

	g->padded[axis] = (struct padded_axis){.cells = cells,
					       .length = (tokens - 1) * stride + reach,
					       .margin = margin,
					       .low = task->sides[axis][0],
					       .high = task->sides[axis][1]};
	g->inner.count[axis] = tokens;
	g->inner.size[axis] = INNER_KERNEL;
	g->inner.stride[axis] = strides.inner;
	g->outer.count[axis] = (tokens - 1) * strides.inner + INNER_KERNEL;
	g->outer.size[axis] = OUTER_KERNEL;
	g->outer.stride[axis] = strides.outer;
	g->wraps[axis] = periodic && cells % stride == 0;
	g->max_jitter[axis] = shifts ? (periodic ? cells / 2 : margin) - 1 : 0;
	g->rolls[axis] = task->jitter && periodic;
}

static void collapse_axis(struct geometry *g, int axis)
{
	g->padded[axis] = (struct padded_axis){1, 1, 0, FLOW_PERIODIC, FLOW_PERIODIC};
	g->outer.count[axis] = g->outer.size[axis] = g->outer.stride[axis] = 1;
	g->inner.count[axis] = g->inner.size[axis] = g->inner.stride[axis] = 1;
}

struct geometry plan_geometry(const struct task *task, int tokens)
{
	struct geometry g = {.flat = -1};
	for (int axis = 0; axis < 3; axis++) {
		if (task->cells[axis] > 1) {
			plan_axis(&g, task, axis, tokens);
		} else {
			collapse_axis(&g, axis);
			g.flat = axis;
		}
	}
	return g;
}

struct geometry geometry_of_sides(struct geometry g)
{
	for (int axis = 0; axis < 3 && g.padded[axis].low == FLOW_PERIODIC; axis++)
		collapse_axis(&g, axis);
	return g;
}
