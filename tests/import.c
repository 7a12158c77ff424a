/* Resampling and the filling of holes, against closed forms and invariants. */
#include <gsl/gsl_rng.h>
#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "resample/fill_holes.h"
#include "resample/regrid.h"
#include "tests/suite.h"

/* The unit cube, or the unit square if ny is 1. */
static struct flow box(size_t nx, size_t ny, size_t nz)
{
	struct flow flow = flow_blank();
	const size_t n[] = {nx, ny, nz};
	for (int axis = 0; axis < AXIS_COUNT; axis++) {
		flow.n[axis] = n[axis];
		flow.cell[axis] = 1 / (double)n[axis];
		flow.boundary[axis] = FLOW_OPEN;
	}
	return flow;
}

/* Gives the cells random widths, up to threefold apart. */
static void stretch(struct flow *flow, int axis, gsl_rng *random)
{
	const size_t last = 2 * flow->n[axis];
	double *places = allocate(last + 1, sizeof *places);
	for (size_t i = 0; i < last; i += 2) {
		const double half = 1 + 2 * gsl_rng_uniform(random);
		places[i + 1] = places[i] + half;
		places[i + 2] = places[i + 1] + half;
	}
	for (size_t i = 0; i <= last; i++)
		places[i] /= places[last];
	flow_set_uneven(flow, axis, places);
}

static struct flow random_box(bool plane, bool uneven, gsl_rng *random)
{
	const size_t nx = 2 + gsl_rng_uniform_int(random, 40),
		     ny = 2 + gsl_rng_uniform_int(random, 30);
	struct flow flow = box(nx, plane ? 1 : ny, 2 + gsl_rng_uniform_int(random, 20));
	for (int axis = 0; uneven && axis < AXIS_COUNT; axis++)
		if (flow.n[axis] > 1)
			stretch(&flow, axis, random);
	return flow;
}

static size_t index_along(const struct flow *flow, int axis, size_t at)
{
	for (int lower = 0; lower < axis; lower++)
		at /= flow->n[lower];
	return at % flow->n[axis];
}

static double centre(const struct flow *flow, int axis, size_t at)
{
	return flow_centre(flow, axis, index_along(flow, axis, at));
}

static double ramp(const struct flow *flow, size_t at)
{
	return centre(flow, AXIS_X, at) - 2 * centre(flow, AXIS_Y, at) +
	       3 * centre(flow, AXIS_Z, at);
}

/* A cell's exact mean of sin 2 pi x. */
static double wave(const struct flow *flow, size_t at)
{
	const double half_turn = M_PI * flow->cell[AXIS_X];
	return sin(2 * M_PI * centre(flow, AXIS_X, at)) * sin(half_turn) / half_turn;
}

static float *sample(const struct flow *flow, double (*value)(const struct flow *, size_t))
{
	float *field = allocate(flow_cells(flow), sizeof *field);
	for (size_t at = 0; at < flow_cells(flow); at++)
		field[at] = (float)value(flow, at);
	return field;
}

/* Frees the field. */
static double worst_error(const struct flow *flow, float *field,
			  double (*value)(const struct flow *, size_t))
{
	ck_assert_uint_eq(count_holes(field, flow_cells(flow)), 0);
	double worst = 0;
	for (size_t at = 0; at < flow_cells(flow); at++)
		worst = fmax(worst, fabs(field[at] - value(flow, at)));
	free(field);
	return worst;
}

/* Frees the field. */
static float *resampled(const struct flow *from, float *field, bool bounded, const struct flow *to)
{
	float *result = allocate(flow_cells(to), sizeof *result);
	struct regrid *regrid = regrid_plan(from, to);
	regrid_apply(regrid, field, bounded, result);
	regrid_free(regrid);
	free(field);
	return result;
}

static double integral(const struct flow *flow, const float *field)
{
	double sum = 0;
	for (size_t at = 0; at < flow_cells(flow); at++) {
		double volume = 1;
		for (int axis = 0; axis < AXIS_COUNT; axis++)
			volume *= flow_width(flow, axis, index_along(flow, axis, at));
		sum += volume * field[at];
	}
	return sum;
}

START_TEST(a_linear_field_is_exact_on_any_part_of_any_grid)
{
	gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
	for (int trial = 0; trial < 40; trial++) {
		struct flow from = random_box(trial % 2, trial / 2 % 2, random);
		struct flow to = random_box(trial % 2, false, random);
		to.origin[AXIS_X] = 0.3 * gsl_rng_uniform(random);
		to.cell[AXIS_X] *= 0.7;
		/* An edge may move by 1e-4 of a cell to meet an old one. */
		ck_assert_double_lt(
			worst_error(&to, resampled(&from, sample(&from, ramp), false, &to), ramp),
			2e-5);
		flow_free(&from);
	}
	gsl_rng_free(random);
}
END_TEST

START_TEST(a_sharp_field_keeps_its_integral_and_its_bounds)
{
	gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
	for (int trial = 0; trial < 40; trial++) {
		struct flow from = random_box(trial % 2, trial / 2 % 2, random);
		const struct flow to = random_box(trial % 2, false, random);
		from.boundary[AXIS_X] = trial % 3 ? FLOW_OPEN : FLOW_PERIODIC;
		float *field = allocate(flow_cells(&from), sizeof *field);
		for (size_t at = 0; at < flow_cells(&from); at++)
			field[at] = (float)fmin(1, fmax(0, 3 * gsl_rng_uniform(random) - 1));
		const double before = integral(&from, field);

		field = resampled(&from, field, true, &to);
		ck_assert_double_eq_tol(integral(&to, field), before, 1e-6);
		size_t outside = 0;
		for (size_t at = 0; at < flow_cells(&to); at++)
			outside += !(field[at] > -1e-12 && field[at] <= 1);
		ck_assert_uint_eq(outside, 0);
		free(field);
		flow_free(&from);
	}
	gsl_rng_free(random);
}
END_TEST

START_TEST(a_periodic_wave_converges_at_second_order)
{
	double error[2];
	for (size_t i = 0; i < 2; i++) {
		struct flow from = box(20 << i, 1, 2);
		const struct flow to = box(70 << i, 1, 2);
		from.boundary[AXIS_X] = FLOW_PERIODIC;
		error[i] =
			worst_error(&to, resampled(&from, sample(&from, wave), false, &to), wave);
	}
	ck_assert_double_lt(error[0], 0.02);
	ck_assert_double_gt(error[0] / error[1], 3.8);
}
END_TEST

/* A linear field solves Laplace's equation, so a hole that touches no side should not show. */
START_TEST(holes_in_a_linear_field_are_mended)
{
	const struct flow flows[] = {box(101, 1, 90), box(21, 20, 23)};
	for (const struct flow *flow = flows; flow < flows + COUNT_OF(flows); flow++)
		for (int large = 0; large < 2; large++) {
			float *field = sample(flow, ramp);
			for (size_t at = 0; at < flow_cells(flow); at++) {
				double radius = 0;
				for (int axis = 0; axis < AXIS_COUNT; axis++)
					radius = hypot(radius, centre(flow, axis, at) - 0.5);
				if (radius < 0.35 && (large || at % 13 < 2))
					field[at] = NAN;
			}
			fill_holes(field, flow->n);
			/* The field changes by 2.5 across the large hole. */
			ck_assert_double_lt(worst_error(flow, field, ramp), large ? 0.02 : 1e-6);
		}
}
END_TEST

START_TEST(one_value_fills_a_whole_field)
{
	float field[7 * 5 * 3];
	for (size_t at = 0; at < COUNT_OF(field); at++)
		field[at] = at == 31 ? 0.25F : NAN;
	fill_holes(field, (size_t[]){7, 5, 3});
	for (size_t at = 0; at < COUNT_OF(field); at++)
		ck_assert_float_eq(field[at], 0.25F);
}
END_TEST

Suite *test_suite(void)
{
	return SUITE_OF("import", a_linear_field_is_exact_on_any_part_of_any_grid,
			a_sharp_field_keeps_its_integral_and_its_bounds,
			a_periodic_wave_converges_at_second_order,
			holes_in_a_linear_field_are_mended, one_value_fills_a_whole_field);
}
