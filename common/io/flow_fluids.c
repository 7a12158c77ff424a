/*
 * The two pure fluids, as the first frame has them along its floor and its lid. Medians are proof
 * against noise and a scheme's overshoots.
 */
#include <math.h>
#include <stdlib.h>

#include "cli/error.h"
#include "io/flow_layout.h"

enum { FLOOR, LID, SIDES };
enum { RUNGS = 4 }; /* levels that are sampled from each side, a sixteenth of the box apart */

struct rung {
	double height; /* above the midplane */
	double median, spread; /* the second is between the quartiles; NAN if it is all holes */
};

static int by_value(const void *one, const void *other)
{
	const float a = *(const float *)one, b = *(const float *)other;
	return (a > b) - (a < b);
}

static struct rung survey_level(struct layout *layout, const struct flow *flow, size_t z)
{
	struct window window = whole_window(flow);
	window.first[AXIS_Z] = z;
	window.n[AXIS_Z] = 1;
	size_t cells = flow->n[AXIS_X] * flow->n[AXIS_Y], count = 0;
	float *value = allocate(cells, sizeof *value);
	layout_read(layout, flow, layout->main, 0, window, value);
	for (size_t i = 0; i < cells; i++)
		if (!isnan(value[i]))
			value[count++] = value[i];
	qsort(value, count, sizeof *value, by_value);
	const struct rung rung = {flow_centre(flow, AXIS_Z, z) - flow_midplane(flow),
				  count ? value[count / 2] : NAN,
				  count ? value[3 * count / 4] - value[count / 4] : NAN};
	free(value);
	return rung;
}

static double slope_between(struct rung a, struct rung b)
{
	return (b.median - a.median) / (b.height - a.height);
}

/* Both sides must lie on lines of one slope, but for the walls, which erode a gradient. */
static bool fit_stratification(struct rung rung[SIDES][RUNGS], double length, struct fluids *fluids)
{
	const double slope = (slope_between(rung[FLOOR][1], rung[FLOOR][RUNGS - 1]) +
			      slope_between(rung[LID][1], rung[LID][RUNGS - 1])) /
			     2;
	struct fluids fit = {.gradient = slope, .pure = true};
	for (int side = FLOOR; side < SIDES; side++) {
		for (int i = 2; i < RUNGS; i++)
			if (!(fabs(slope_between(rung[side][i - 1], rung[side][i]) / slope - 1) <
			      0.1))
				return false;
		*(side == LID ? &fit.upper : &fit.lower) =
			rung[side][2].median - slope * rung[side][2].height;
	}
	const double strength = -slope * length / (fit.upper - fit.lower); /* Gamma H */
	if (strength > 1e-3 && strength < 100)
		*fluids = fit;
	return fluids->gradient != 0;
}

/*
 * `jump` leads to the other fluid. Mixing draws the levels that way, and so does no harm unless it
 * nears the wall; only a stratification draws them the other way.
 */
static bool is_plateau(const struct rung rung[RUNGS], double jump)
{
	bool flat = rung->spread < 0.05 * fabs(jump);
	for (int i = 1; i < RUNGS; i++) {
		const double shift = (rung[i].median - rung->median) / jump;
		const double noise = (rung[i].spread + rung->spread) / fabs(jump);
		flat &= !(shift < -0.005 - noise || (i == 1 && shift > 0.02 + noise));
	}
	return flat;
}

struct fluids find_fluids(struct layout *layout, const struct flow *flow)
{
	const double rough = survey_level(layout, flow, 0).median;
	const double base = isnan(rough) ? 0 : rough; /* the rest fits a float better */
	const size_t levels = flow->n[AXIS_Z], step = levels < 4 * RUNGS ? 0 : levels / 16;
	struct rung rung[SIDES][RUNGS];
	layout->main->offset -= base;
	for (size_t i = 0; i < RUNGS; i++) {
		rung[FLOOR][i] = survey_level(layout, flow, i * step);
		rung[LID][i] = survey_level(layout, flow, levels - 1 - i * step);
	}
	layout->main->offset += base;

	struct fluids fluids = {.lower = rung[FLOOR]->median, .upper = rung[LID]->median};
	if (!fit_stratification(rung, flow_length(flow, AXIS_Z), &fluids))
		fluids.pure = is_plateau(rung[FLOOR], fluids.upper - fluids.lower) &&
			      is_plateau(rung[LID], fluids.lower - fluids.upper);
	fluids.lower += base;
	fluids.upper += base;
	return fluids;
}
