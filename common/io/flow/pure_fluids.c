/* Medians and quartiles are used throughout, since noise and overshoots do not move them. */
#include "io/flow/pure_fluids.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"

enum { FLOOR, LID, SIDES };
enum { PARTS = 16 }; /* Sampled levels lie this fraction of the box apart. */
enum { DEPTH = 4 }; /* So many of them, from each side, must show the fluid. */
enum { MOST_VALUES = 2048 }; /* A sample takes no more from its level. */

static const double pure_tolerance = 0.01; /* of the jump between the fluids, for --pure */

/* The statistics of one level; NAN if it is all holes. */
struct sample {
	double height; /* above the midplane */
	double mean, median;
	double spread; /* between the quartiles */
	double noise; /* the spread that the differences between neighbours account for */
	double doubt; /* four standard errors of the median */
};

static int by_value(const void *one, const void *other)
{
	const float a = *(const float *)one, b = *(const float *)other;
	return (a > b) - (a < b);
}

/* Sorts the values. */
static double interquartile_range(float *values, size_t count)
{
	qsort(values, count, sizeof *values, by_value);
	return count ? values[3 * count / 4] - values[count / 4] : NAN;
}

static struct sample sample_level(const struct flow *flow, struct level_source source, size_t z,
				  double base)
{
	const size_t cells = flow->n[AXIS_X] * flow->n[AXIS_Y];
	const size_t stride = (cells + MOST_VALUES - 1) / MOST_VALUES | 1;
	float *level = allocate(cells, sizeof *level), value[MOST_VALUES], step[MOST_VALUES];
	source.read(source.context, z, base, level);
	size_t values = 0, steps = 0;
	double sum = 0;
	for (size_t i = 0; i < cells; i += stride) {
		if (!isnan(level[i]))
			sum += value[values++] = level[i];
		if (i && !isnan(level[i] - level[i - 1]))
			step[steps++] = level[i] - level[i - 1];
	}
	free(level);
	const double spread = interquartile_range(value, values);
	return (struct sample){.height = flow_centre(flow, AXIS_Z, z) - flow_midplane(flow),
			       .mean = sum / (double)values,
			       .median = values ? value[values / 2] : NAN,
			       .spread = spread,
			       .noise = fmax(interquartile_range(step, steps), 0) / M_SQRT2,
			       .doubt = 4 * spread / sqrt((double)values)};
}

static double slope_between(struct sample a, struct sample b)
{
	return (b.median - a.median) / (b.height - a.height);
}

/* Both sides must lie on lines of one slope, but for the walls, which erode a gradient. */
static bool fit_stratification(struct sample sample[SIDES][DEPTH], double length,
			       struct pure_fluids *fluids)
{
	const double slope = (slope_between(sample[FLOOR][1], sample[FLOOR][DEPTH - 1]) +
			      slope_between(sample[LID][1], sample[LID][DEPTH - 1])) /
			     2;
	struct pure_fluids fit = {.gradient = slope, .pure = true};
	for (int side = FLOOR; side < SIDES; side++) {
		const struct sample *s = sample[side];
		for (int i = 2; i < DEPTH; i++) {
			const double error = slope_between(s[i - 1], s[i]) - slope;
			if (!(fabs(error) < 0.1 * fabs(slope)))
				return false;
			fit.doubt = fmax(fit.doubt, fabs(error) * length / 2 + s[i].doubt);
		}
		*(side == LID ? &fit.upper : &fit.lower) = s[2].median - slope * s[2].height;
	}
	const double strength = -slope * length / (fit.upper - fit.lower); /* Gamma H */
	if (strength > 1e-3 && strength < 100)
		*fluids = fit;
	return fluids->gradient != 0;
}

/* Whether a level varies by more than its noise and this much. */
static bool is_uneven(struct sample sample, double allowed)
{
	return sample.spread > allowed + 2 * sample.noise;
}

/*
 * `jump` leads to the other fluid. Mixing draws the levels that way, and so does no harm unless it
 * nears the wall; only a stratification draws them the other way.
 */
static bool is_plateau(const struct sample sample[DEPTH], double jump)
{
	bool flat = sample->spread < 0.25 * fabs(jump) && !is_uneven(*sample, 0.05 * fabs(jump));
	for (int i = 1; i < DEPTH; i++) {
		const double shift = (sample[i].median - sample->median) / jump;
		const double doubt = hypot(sample[i].doubt, sample->doubt) / fabs(jump);
		flat &= !(shift < -0.005 - doubt || (i == 1 && shift > 0.02 + doubt));
	}
	return flat;
}

/* A profile that still slopes near the wall may be far from the pure fluid at the wall. */
static double doubt_of_plateau(const struct sample sample[DEPTH])
{
	const double slope = fabs(sample[2].median - sample->median);
	return sample->doubt + 10 * fmax(slope - hypot(sample[2].doubt, sample->doubt), 0);
}

struct pure_fluids find_fluids(const struct flow *flow, struct level_source source)
{
	const double rough = sample_level(flow, source, 0, 0).median;
	const double base = isnan(rough) ? 0 : rough;
	const size_t levels = flow->n[AXIS_Z], step = levels / PARTS;
	struct sample sample[SIDES][DEPTH];
	for (size_t i = 0; i < DEPTH; i++) {
		sample[FLOOR][i] = sample_level(flow, source, i * step, base);
		sample[LID][i] = sample_level(flow, source, levels - 1 - i * step, base);
	}

	struct pure_fluids fluids = {.lower = sample[FLOOR]->median, .upper = sample[LID]->median};
	if (!fit_stratification(sample, flow_length(flow, AXIS_Z), &fluids)) {
		const double jump = fluids.upper - fluids.lower;
		fluids.pure = is_plateau(sample[FLOOR], jump) && is_plateau(sample[LID], -jump);
		fluids.doubt = fmax(doubt_of_plateau(sample[FLOOR]), doubt_of_plateau(sample[LID]));
		if (!step) /* So few levels cannot show that the layer has ended. */
			fluids.doubt = INFINITY;
	}
	fluids.lower += base;
	fluids.upper += base;
	return fluids;
}

/* The measured values in the order of `pure`, whichever fluid lies on top. */
static void order_like(struct pure_fluids fluids, const double pure[2], double measured[2])
{
	const bool rising = pure[1] > pure[0];
	measured[!rising] = fmin(fluids.lower, fluids.upper);
	measured[rising] = fmax(fluids.lower, fluids.upper);
}

bool fluids_differ(struct pure_fluids fluids, const double pure[2], double share)
{
	double measured[2];
	order_like(fluids, pure, measured);
	const double allowed = share * fabs(fluids.upper - fluids.lower) + fluids.doubt;
	return fluids.pure &&
	       fmax(fabs(measured[0] - pure[0]), fabs(measured[1] - pure[1])) > allowed;
}

void parse_pure(const char *option, double pure[2])
{
	parse_pair("--pure", option, ':', pure);
	if (pure[0] == pure[1])
		usage_error("--pure needs two different values, not '%s'", option);
}

void check_pure(const struct flow *flow, struct pure_fluids fluids, const double pure[2])
{
	double measured[2];
	order_like(fluids, pure, measured);
	if (fluids_differ(fluids, pure, pure_tolerance))
		fail("%s: --pure says %.7g:%.7g, but the first frame shows both fluids, at other "
		     "values; give --pure %.7g:%.7g",
		     flow->name, pure[0], pure[1], measured[0], measured[1]);
}

/*
 * Whether the frame has a thin layer, and yet a fluid far from it is not uniform. The outermost
 * levels are left out, since a view may take in the tank's floor and lid.
 */
static bool is_unevenly_lit(const struct flow *flow, struct level_source source)
{
	struct sample s[PARTS + 1];
	for (size_t i = 0; i <= PARTS; i++)
		s[i] = sample_level(flow, source, i * (flow->n[AXIS_Z] - 1) / PARTS, 0);
	int layer = 3;
	for (int i = layer; i <= PARTS - 3; i++)
		if (fabs(s[i + 1].mean - s[i - 1].mean) >
		    fabs(s[layer + 1].mean - s[layer - 1].mean))
			layer = i;
	const double jump = fabs(s[layer + 2].mean - s[layer - 2].mean);
	bool thin = jump > 0.9 * fabs(s[layer + 3].mean - s[layer - 3].mean), uneven = false;
	for (int i = 1; i < PARTS; i++) {
		const struct sample outer = s[i < layer ? 1 : PARTS - 1];
		if (abs(i - layer) < 4)
			continue;
		thin &= jump > 2 * hypot(s[i].noise, s[i].doubt);
		uneven |= is_uneven(s[i], 0.1 * jump) ||
			  fabs(s[i].median - outer.median) >
				  0.02 * jump + hypot(s[i].doubt, outer.doubt);
	}
	return thin && uneven;
}

struct picture {
	const float *counts;
	size_t width;
};

static void read_row(const void *context, size_t z, double base, float *values)
{
	const struct picture *picture = context;
	for (size_t x = 0; x < picture->width; x++) {
		const float count = picture->counts[z * picture->width + x];
		values[x] = isfinite(count) ? (float)(count - base) : NAN;
	}
}

void find_pure_counts(struct flow *flow, const float *counts, const char *option, double pure[2])
{
	const struct picture picture = {counts, flow->n[AXIS_X]};
	const struct level_source source = {read_row, &picture};
	const struct pure_fluids fluids = find_fluids(flow, source);
	if (fluids.gradient == 0 && flow->n[AXIS_Z] >= PARTS && is_unevenly_lit(flow, source))
		fail("%s: the pure fluids are not uniform in the first frame, so the counts are "
		     "not "
		     "linear in c; rti-plif corrects raw fluorescence for the light sheet and for "
		     "absorption",
		     flow->name);
	if (option) {
		parse_pure(option, pure);
		check_pure(flow, fluids, pure);
	} else if (fluids.pure) {
		pure[0] = fluids.lower;
		pure[1] = fluids.upper;
		note("%s: c is 0 at %.7g counts, as at the bottom, and 1 at %.7g, as at the top",
		     flow->name, pure[0], pure[1]);
	} else {
		fail("%s: the first frame does not have one pure fluid at the top and the other at "
		     "the bottom; give their counts with --pure LIGHT:HEAVY or, if it is raw "
		     "fluorescence, use rti-plif",
		     flow->name);
	}
	if (fluids.gradient != 0) {
		flow->stratification = -fluids.gradient / (pure[1] - pure[0]);
		note("%s: the stratification is %.5g per m", flow->name, flow->stratification);
	}
}
