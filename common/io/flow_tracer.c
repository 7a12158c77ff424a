/*
 * From a density or buoyancy to c, by the two pure fluids. They are what the first frame has along
 * its floor and its lid, where medians are proof against noise and a scheme's overshoots.
 */
#include <math.h>
#include <stdlib.h>

#include "cli/error.h"
#include "cli/memory.h"
#include "io/flow_layout.h"
#include "io/units.h"

static int by_value(const void *one, const void *other)
{
	const float a = *(const float *)one, b = *(const float *)other;
	return (a > b) - (a < b);
}

struct level {
	double median, spread; /* the second is between the quartiles; NAN if it is all holes */
};

static struct level survey_level(struct layout *layout, const struct flow *flow, size_t z)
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
	struct level level = {NAN, NAN};
	if (count)
		level = (struct level){value[count / 2], value[3 * count / 4] - value[count / 4]};
	free(value);
	return level;
}

/* The values in the light fluid and in the heavy. */
static void find_pure(struct layout *layout, const struct flow *flow, double pure[2])
{
	struct field_map *source = layout->main;
	const size_t top = flow->n[AXIS_Z] - 1;
	const double rough =
		survey_level(layout, flow, 0).median; /* the rest fits a float better */
	source->offset = isnan(rough) ? 0 : -rough;
	const struct level floor = survey_level(layout, flow, 0),
			   lid = survey_level(layout, flow, top);
	if (!(fmax(floor.spread, lid.spread) < 0.05 * fabs(lid.median - floor.median)))
		fail("%s: the first frame of %s does not have one pure fluid at the top and the "
		     "other at "
		     "the bottom; give their values with --pure LIGHT:HEAVY",
		     layout->name, source->array->name);
	const bool heavy_is_lower = layout->tracer == TRACER_BUOYANCY;
	pure[heavy_is_lower] = rough + fmin(floor.median, lid.median);
	pure[!heavy_is_lower] = rough + fmax(floor.median, lid.median);
}

struct survey {
	double least, most;
	double rise[AXIS_COUNT]; /* the mean of the upper half along an axis, less the lower half's
				  */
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

/* Many codes have y up, even in 3D, and do not say so. */
static void check_by_first_frame(struct layout *layout, const struct flow *flow)
{
	const bool unscaled = layout->tracer == TRACER_UNKNOWN && !layout->options.pure;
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
		     "LIGHT:HEAVY, or "
		     "--variables density=%s",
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

/* If the file's own A or A g disagrees, the floor and the lid may be stratified or already mixed.
 */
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
		     "give the pure "
		     "fluids' values with --pure LIGHT:HEAVY",
		     layout->name, array->name, pure[0], pure[1], density ? "A" : "A g", found,
		     stated);
}

void describe_tracer(struct layout *layout, struct flow *flow)
{
	struct field_map *source = layout->main;
	const bool density = layout->tracer == TRACER_DENSITY,
		   buoyancy = layout->tracer == TRACER_BUOYANCY;
	const bool mapped = layout->options.pure || density || buoyancy;
	if (!mapped)
		take_as_it_stands(layout);
	check_by_first_frame(layout, flow);
	if (!mapped)
		return;

	double pure[2];
	if (layout->options.pure) {
		parse_pair("--pure", layout->options.pure, ':', pure);
	} else {
		find_pure(layout, flow, pure);
		check_against_file(layout, flow, pure);
	}
	const double light = pure[0], heavy = pure[1];
	if (light == heavy)
		usage_error("--pure needs two different values, not '%s'", layout->options.pure);
	source->scale = 1 / (heavy - light);
	source->offset = -light / (heavy - light);
	if (!layout->options.pure)
		say_inferred(layout, "c is 0 where %s is %.7g and 1 where it is %.7g",
			     source->array->name, light, heavy);

	if (density && isnan(flow->atwood) && light > 0 && heavy > light) {
		flow->atwood = (heavy - light) / (heavy + light);
		say_inferred(layout, "A is %.6g", flow->atwood);
	}
	if (buoyancy && isnan(flow->atwood * flow->gravity) && isnan(flow->ag)) {
		flow->ag =
			fabs(light - heavy) / 2 * factor_to_si(layout, source->array, "buoyancy");
		say_inferred(layout, "A g is %.6g m/s2", flow->ag);
	}
}
