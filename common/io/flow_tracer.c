/* From a density, a buoyancy or any other tracer to c, by the two pure fluids. */
#include <math.h>
#include <stdlib.h>

#include "cli/error.h"
#include "cli/memory.h"
#include "io/flow_layout.h"
#include "io/units.h"

static bool is_mapped(const struct layout *layout)
{
	return layout->options.pure || layout->tracer == TRACER_DENSITY ||
	       layout->tracer == TRACER_BUOYANCY;
}

struct survey {
	double least, most;
	double rise[AXIS_COUNT]; /* the upper half's mean along an axis, less the lower's */
};

static struct survey survey_frame(struct layout *layout, const struct flow *flow)
{
	const size_t *n = flow->n;
	require_memory((double)flow_cells(flow) * sizeof(float), layout->name);
	float *frame = allocate(flow_cells(flow), sizeof *frame);
	layout_read(layout, flow, layout->main, 0, whole_window(flow), frame);
	struct survey survey = {.least = INFINITY, .most = -INFINITY};
	double sum[AXIS_COUNT][2] = {0}, count[AXIS_COUNT][2] = {0};
	for (size_t row = 0; row < n[AXIS_Y] * n[AXIS_Z]; row++)
		for (size_t x = 0; x < n[AXIS_X]; x += 1 + n[AXIS_X] / 16) {
			const double value = frame[row * n[AXIS_X] + x];
			const size_t at[] = {x, row % n[AXIS_Y], row / n[AXIS_Y]};
			survey.least = fmin(survey.least, value);
			survey.most = fmax(survey.most, value);
			for (int axis = 0; axis < AXIS_COUNT && !isnan(value); axis++) {
				sum[axis][2 * at[axis] >= n[axis]] += value;
				count[axis][2 * at[axis] >= n[axis]]++;
			}
		}
	for (int axis = 0; axis < AXIS_COUNT; axis++)
		survey.rise[axis] = sum[axis][1] / count[axis][1] - sum[axis][0] / count[axis][0];
	free(frame);
	return survey;
}

/* Only what is called c may stray far from 0 and 1, or what is stratified. */
static bool must_look_like_c(const struct layout *layout, const struct flow *flow)
{
	return !is_mapped(layout) && !is_called(layout->main->array->name, "c") &&
	       !(fabs(flow->stratification) > 0);
}

/* Many codes have y up, even in 3D, and do not say so. */
static void check_by_first_frame(struct layout *layout, const struct flow *flow)
{
	const bool unscaled = must_look_like_c(layout, flow);
	if (layout->vertical_stated && !unscaled)
		return;
	const struct survey survey = survey_frame(layout, flow);
	const char *name = layout->main->array->name, *vertical = axis_names[layout->along[AXIS_Z]];
	for (int axis = AXIS_X; axis <= AXIS_Y && !layout->vertical_stated; axis++) {
		const double rise = fabs(survey.rise[axis]);
		const char *along = axis_names[layout->along[axis]];
		if (rise > 4 * fabs(survey.rise[AXIS_Z]) && 4 * rise > survey.most - survey.least &&
		    survey.most > survey.least)
			fail("%s: %s is layered along %s, not %s; say which is up with --up %s or "
			     "--up %s",
			     layout->name, name, along, vertical, along, vertical);
	}
	if (unscaled && (survey.least < -0.5 || survey.most > 1.5))
		fail("%s: %s runs from %g to %g, so it is no concentration; give --pure "
		     "LIGHT:HEAVY, or --variables density=%s",
		     layout->name, name, survey.least, survey.most, name);
}

static void take_as_it_stands(struct layout *layout)
{
	const struct array *array = layout->main->array;
	const char *units = attribute_text(&array->attributes, "units");
	layout->main->scale = units_factor(units, "1");
	if (isnan(layout->main->scale))
		fail("%s: %s has units '%s'; give its values in the two fluids with --pure "
		     "LIGHT:HEAVY",
		     layout->name, array->name, units);
}

/* If the file's own A or A g disagrees, the floor and the lid may already be mixed. */
static void check_against_file(const struct layout *layout, const struct flow *flow,
			       const double pure[2])
{
	const struct array *array = layout->main->array;
	const bool density = layout->tracer == TRACER_DENSITY;
	if (layout->options.atwood > 0 || (density ? pure[0] <= 0 : layout->options.gravity > 0))
		return;
	const double stated = density ? flow->atwood : flow->atwood * flow->gravity;
	if (isnan(stated))
		return;
	const double found =
		density ? (pure[1] - pure[0]) / (pure[1] + pure[0])
			: (pure[0] - pure[1]) / 2 * factor_to_si(layout, array, "buoyancy");
	if (fabs(found / stated - 1) > 0.05)
		fail("%s: %s goes from %.7g to %.7g, which makes %s %.4g, but the file says %.4g; "
		     "give the pure fluids' values with --pure LIGHT:HEAVY",
		     layout->name, array->name, pure[0], pure[1], density ? "A" : "A g", found,
		     stated);
}

/* The values in the light fluid and in the heavy. */
static void choose_pure(struct layout *layout, const struct flow *flow, struct fluids fluids,
			double pure[2])
{
	const char *name = layout->main->array->name;
	if (layout->options.pure) {
		parse_pair("--pure", layout->options.pure, ':', pure);
		if (pure[0] == pure[1])
			usage_error("--pure needs two different values, not '%s'",
				    layout->options.pure);
		return;
	}
	if (!fluids.pure)
		fail("%s: the first frame of %s does not have one pure fluid at the top and the "
		     "other at the bottom; give their values with --pure LIGHT:HEAVY",
		     layout->name, name);
	const bool heavy_is_lower = layout->tracer == TRACER_BUOYANCY;
	pure[heavy_is_lower] = fmin(fluids.lower, fluids.upper);
	pure[!heavy_is_lower] = fmax(fluids.lower, fluids.upper);
	check_against_file(layout, flow, pure);
	say_inferred(layout, "c is 0 where %s is %.7g and 1 where it is %.7g", name, pure[0],
		     pure[1]);
}

static void infer_scales(struct layout *layout, struct flow *flow, double light, double heavy)
{
	/* A light fluid with next to no density is the excess over it, which does not tell A. */
	if (layout->tracer == TRACER_DENSITY && isnan(flow->atwood) && light > heavy / 50 &&
	    heavy > light) {
		flow->atwood = (heavy - light) / (heavy + light);
		say_inferred(layout, "A is %.6g", flow->atwood);
	}
	if (layout->tracer == TRACER_BUOYANCY && isnan(flow->atwood * flow->gravity) &&
	    isnan(flow->ag)) {
		flow->ag = fabs(light - heavy) / 2 *
			   factor_to_si(layout, layout->main->array, "buoyancy");
		say_inferred(layout, "A g is %.6g m/s2", flow->ag);
	}
}

/* Of the first frame's c at the floor and the lid: both are allowed, but seldom meant. */
static void remark_on(struct layout *layout, double lower, double upper)
{
	if (fmin(lower, upper) < -0.5 || fmax(lower, upper) > 1.5)
		say_inferred(layout, "c is %.4g below and %.4g above (--pure brings it to 0 and 1)",
			     lower, upper);
	else if (lower - upper > 0.5)
		say_inferred(layout, "the heavy fluid lies below (--up or --pure turns it)");
}

void describe_tracer(struct layout *layout, struct flow *flow)
{
	struct field_map *source = layout->main;
	const bool mapped = is_mapped(layout), foreign = !layout->ours || layout->variables.count;
	if (!mapped)
		take_as_it_stands(layout);
	const bool surveyed = foreign || (mapped && !layout->options.pure);
	const struct fluids fluids = surveyed ? find_fluids(layout, flow) : (struct fluids){0};
	const bool finds_gradient = fluids.gradient != 0 && isnan(flow->stratification);
	if (finds_gradient)
		flow->stratification = -fluids.gradient;
	check_by_first_frame(layout, flow);

	double pure[2] = {0, 1};
	if (mapped) {
		choose_pure(layout, flow, fluids, pure);
		source->scale = 1 / (pure[1] - pure[0]);
		source->offset = -pure[0] * source->scale;
		infer_scales(layout, flow, pure[0], pure[1]);
	}
	const double light = pure[0], jump = pure[1] - pure[0];
	if (finds_gradient) {
		flow->stratification /= jump;
		say_inferred(layout, "the stratification is %.5g per m", flow->stratification);
	}
	if (surveyed && !(fabs(flow->stratification) > 0))
		remark_on(layout, (fluids.lower - light) / jump, (fluids.upper - light) / jump);
}
