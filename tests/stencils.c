/* The solver's operations on every back end, at awkward sizes, against plain arithmetic. */
#include <complex.h>
#include <gsl/gsl_rng.h>
#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "dns/budget.h"
#include "dns/fields.h"
#include "tests/devices.h"
#include "tests/staggered.h"

/* The least sizes, primes, rows that end at or just after a pack, and enough cells for threads. */
static const size_t grids[][AXIS_COUNT] = {
	{2, 1, 2},  {2, 2, 3},   {3, 5, 2},    {17, 1, 9},   {16, 3, 4},
	{33, 7, 5}, {13, 2, 37}, {130, 1, 70}, {67, 19, 11}, {32, 16, 20},
};

struct bench {
	const struct backend *device;
	struct flow flow;
	struct solver solver; /* holds `state` */
	struct staggered state, result;
	gsl_rng *random;
};

static void fill_randomly(const struct bench *bench, float *field)
{
	for (size_t at = 0; at < flow_cells(&bench->flow); at++)
		field[at] = (float)(2 * gsl_rng_uniform(bench->random) - 1);
}

static void on_every_grid(enum test_device which, void (*check)(struct bench *bench))
{
	struct bench bench = {.device = test_device(which),
			      .random = gsl_rng_alloc(gsl_rng_mt19937)};
	for (size_t n = 0; n < sizeof grids / sizeof *grids; n++) {
		bench.flow = unit_box(grids[n][AXIS_X], grids[n][AXIS_Y], grids[n][AXIS_Z]);
		bench.flow.cell[AXIS_X] = 0.7;
		bench.flow.cell[AXIS_Y] = 1.3;
		bench.flow.cell[AXIS_Z] = 0.9;
		bench.state = state_allocate(&bench.flow);
		bench.result = state_allocate(&bench.flow);
		fill_randomly(&bench, bench.state.c);
		for (int axis = 0; axis < AXIS_COUNT; axis++)
			if (bench.flow.n[axis] > 1)
				fill_randomly(&bench, bench.state.face[axis]);
		memset(bench.state.face[AXIS_Z], 0,
		       sizeof(float) * grids[n][AXIS_X] * grids[n][AXIS_Y]);
		bench.solver = solver_create(bench.device, &bench.flow);
		solver_load(&bench.solver, bench.state, 0);
		check(&bench);
		solver_free(&bench.solver);
		state_free(bench.state);
		state_free(bench.result);
	}
	gsl_rng_free(bench.random);
}

static void expect_near(const struct bench *bench, double got, double wanted, double tolerance,
			const char *what)
{
	if (!(fabs(got - wanted) <= tolerance))
		ck_abort_msg("%s at %zu x %zu x %zu: got %.9g, wanted %.9g", what,
			     bench->flow.n[AXIS_X], bench->flow.n[AXIS_Y], bench->flow.n[AXIS_Z],
			     got, wanted);
}

static void check_transfers(struct bench *bench)
{
	const struct flow *flow = &bench->flow;
	const struct staggered got = bench->result;
	solver_save(&bench->solver, got);
	ck_assert_int_eq(
		memcmp(got.c, bench->state.c, FIELD_COUNT * flow_cells(flow) * sizeof(float)), 0);

	struct frame frame = {
		.field = {got.c, got.face[AXIS_X], got.face[AXIS_Y], got.face[AXIS_Z]}};
	solver_frame(&bench->solver, &frame);
	for (int axis = 0; axis < AXIS_COUNT; axis++) {
		for (size_t at = 0; at < flow_cells(flow); at++) {
			const struct index next = stepped(index_of(flow, at), axis, 1);
			const double sum = bench->state.face[axis][at] +
					   velocity_at(flow, bench->state, axis, next);
			expect_near(bench, got.face[axis][at], (float)(sum / 2), 0, "a centre");
		}
	}
}

static void check_cfl_rate(struct bench *bench)
{
	const size_t cells = flow_cells(&bench->flow);
	double peak = 0;
	for (size_t at = 0; at < cells; at++) {
		double rate = 0;
		for (int axis = 0; axis < AXIS_COUNT; axis++)
			rate += fabsf(bench->state.face[axis][at]) / bench->flow.cell[axis];
		peak = fmax(peak, rate);
	}
	expect_near(bench, bench->solver.cfl_rate, peak, 1e-6, "the rate");

	bench->state.face[AXIS_X][cells - 1] = NAN;
	solver_load(&bench->solver, bench->state, 0);
	ck_assert_double_infinite(bench->solver.cfl_rate);
}

static void check_overshoot(struct bench *bench)
{
	const size_t cells = flow_cells(&bench->flow);
	bench->solver.c_range[0] = -8;
	bench->solver.c_range[1] = 12;
	ck_assert_double_eq(solver_overshoot(&bench->solver), 0);

	const float values[] = {14, -13, NAN}, wanted[] = {0.1F, 0.25F, INFINITY};
	for (int i = 0; i < 3; i++) {
		bench->state.c[i % 2 ? 0 : cells - 1] = values[i];
		solver_load(&bench->solver, bench->state, 0);
		ck_assert_float_eq((float)solver_overshoot(&bench->solver), wanted[i]);
	}
}

#define VISCOSITY 0.3
#define DIFFUSIVITY 0.2
#define BUOYANCY 1.7

static double laplacian(const struct bench *bench, int field, struct index cell)
{
	double sum = 0;
	for (int axis = 0; axis < AXIS_COUNT; axis++) {
		for (int by = -1; by <= 1; by++) {
			const struct index near = stepped(cell, axis, by);
			const double value = field == FIELD_C
						     ? value_at(&bench->flow, bench->state.c, near)
						     : velocity_at(&bench->flow, bench->state,
								   field - FIELD_U, near);
			sum += (by ? 1 : -2) * value / pow(bench->flow.cell[axis], 2);
		}
	}
	return sum;
}

/* Koren's scheme as it is usually written, with a function of the ratio of two differences. */
static double carried_c(const struct bench *bench, int axis, struct index face)
{
	const double speed = velocity_at(&bench->flow, bench->state, axis, face);
	const int downwind = speed > 0 ? 1 : -1;
	double c[3];
	for (int n = 0; n < 3; n++)
		c[n] = value_at(&bench->flow, bench->state.c,
				stepped(face, axis, (n - 1) * downwind - (speed > 0)));
	const double ratio = (c[2] - c[1]) / (c[1] - c[0]);
	const double limiter = fmax(0, fmin(fmin(2 * ratio, (1 + 2 * ratio) / 3), 2));
	return speed * (c[1] + limiter * (c[1] - c[0]) / 2);
}

static double mean_velocity(const struct bench *bench, int component, struct index cell, int axis)
{
	return (velocity_at(&bench->flow, bench->state, component, cell) +
		velocity_at(&bench->flow, bench->state, component, stepped(cell, axis, -1))) /
	       2;
}

static double carried(const struct bench *bench, int field, int axis, struct index face)
{
	if (field == FIELD_C)
		return carried_c(bench, axis, face);
	return mean_velocity(bench, field - FIELD_U, face, axis) *
	       mean_velocity(bench, axis, face, field - FIELD_U);
}

static double tendency(const struct bench *bench, int field, struct index cell)
{
	const struct flow *flow = &bench->flow;
	double sum = (field == FIELD_C ? DIFFUSIVITY : VISCOSITY) * laplacian(bench, field, cell);
	for (int axis = 0; axis < AXIS_COUNT; axis++)
		sum += (carried(bench, field, axis, cell) -
			carried(bench, field, axis, stepped(cell, axis, 1))) /
		       flow->cell[axis];
	if (field == FIELD_W) {
		const double below = value_at(flow, bench->state.c, stepped(cell, AXIS_Z, -1));
		const bool upper_half = 2 * cell.along[AXIS_Z] > (long)flow->n[AXIS_Z];
		sum -= BUOYANCY * ((below + value_at(flow, bench->state.c, cell)) / 2 - upper_half);
	}
	return sum;
}

/* In place, as the last stage is, onto a start that differs from the state. */
static void check_stage(struct bench *bench)
{
	const size_t cells = flow_cells(&bench->flow);
	const float weight = 0.75F, dt = 0.5F, start = 0.25F;
	struct solver other = solver_create(bench->device, &bench->flow);
	for (size_t at = 0; at < FIELD_COUNT * cells; at++)
		bench->result.c[at] = start;
	solver_load(&other, bench->result, 0);
	bench->device->advance_flow((struct advance_flow){other.slab,
							  {0, other.slab.n[ALONG_Z]},
							  other.now,
							  other.now,
							  bench->solver.now,
							  weight,
							  dt,
							  (float)VISCOSITY,
							  (float)DIFFUSIVITY,
							  (float)BUOYANCY});
	solver_save(&other, bench->result);
	solver_free(&other);

	for (size_t at = 0; at < FIELD_COUNT * cells; at++) {
		const int field = (int)(at / cells);
		const struct index cell = index_of(&bench->flow, at % cells);
		if (field == FIELD_V && flow_is_plane(&bench->flow))
			continue;
		const double euler = bench->state.c[at] + dt * tendency(bench, field, cell);
		const bool on_wall = field == FIELD_W && cell.along[AXIS_Z] == 0;
		/* Some thirty roundings of numbers of order one. */
		expect_near(bench, bench->result.c[at],
			    on_wall ? 0 : (1 - weight) * start + weight * euler, 3e-6,
			    field_names[field]);
	}
}

/* Each plane but the first holds a wave of its own, which must become a spike, and then return. */
static void check_fourier(struct bench *bench)
{
	const struct slab slab = bench->solver.slab;
	const int nx = slab.n[ALONG_X], ny = slab.n[ALONG_Y],
		  planes = bench->solver.pressure.planes + 1;
	const size_t bytes = planes * slab.plane * sizeof(float complex);
	float complex *waves = allocate(bytes, 1), *got = allocate(bytes, 1);
	for (int k = 0; k < planes; k++)
		for (int j = 0; j < ny; j++)
			for (int i = 0; i < nx; i++)
				waves[k * slab.plane + j * slab.row + i] = (float complex)cexp(
					2 * M_PI * I * k * (1.0 * i / nx + 2.0 * j / ny));
	float *folded = bench->solver.pressure.folded;
	bench->device->upload(folded, waves, bytes);
	for (int direction = TO_MODES; direction <= TO_CELLS; direction++) {
		bench->device->fourier_planes(
			(struct fourier_planes){slab, {1, planes - 1}, folded, direction});
		bench->device->download(got, folded, bytes);
		for (int n = 0; n < planes * ny * nx; n++) {
			const int i = n % nx, j = n / nx % ny, k = n / nx / ny;
			const long at = k * slab.plane + j * slab.row + i;
			const bool spike = i == k % nx && j == 2 * k % ny;
			const float complex wanted = k && direction == TO_MODES ? spike : waves[at];
			expect_near(bench, cabsf(got[at] / (float)(k ? nx * ny : 1) - wanted), 0,
				    2e-6, "a mode");
		}
	}
	free(waves);
	free(got);
}

/* A curl plus a gradient must lose the gradient and keep the curl, in any batches of planes. */
static void check_projection(struct bench *bench)
{
	const struct flow *flow = &bench->flow;
	const struct staggered given = bench->state, curl = state_allocate(flow);
	for (size_t at = 0; at < flow_cells(flow); at++) {
		const struct index cell = index_of(flow, at);
		/* w, which is zero on the walls, serves as a stream function in both vertical
		 * planes. */
		const double stream = given.face[AXIS_Z][at];
		const double above = velocity_at(flow, given, AXIS_Z, stepped(cell, AXIS_Z, 1));
		for (int axis = AXIS_X; axis < AXIS_Z && flow->n[axis] > 1; axis++) {
			const double beside =
				velocity_at(flow, given, AXIS_Z, stepped(cell, axis, 1));
			curl.face[axis][at] = (float)((above - stream) / flow->cell[AXIS_Z] + 0.5);
			curl.face[AXIS_Z][at] -= (float)((beside - stream) / flow->cell[axis]);
		}
	}
	for (int axis = 0; axis < AXIS_COUNT; axis++) {
		for (size_t at = 0; at < flow_cells(flow); at++) {
			const double behind =
				value_at(flow, given.c, stepped(index_of(flow, at), axis, -1));
			given.face[axis][at] = curl.face[axis][at] +
					       (float)((given.c[at] - behind) / flow->cell[axis]);
		}
	}
	const int batches[] = {1, 3, bench->solver.pressure.planes};
	for (int n = 0; n < 3; n++) {
		bench->solver.pressure.batch = batches[n];
		solver_load(&bench->solver, given, 0);
		solver_project(&bench->solver);
		solver_save(&bench->solver, bench->result);
		/* Some tens of roundings of speeds up to 5. */
		for (int axis = 0; axis < AXIS_COUNT; axis++)
			expect_near(
				bench,
				largest_difference(flow, bench->result.face[axis], curl.face[axis]),
				0, 1e-5, "the curl");
		expect_near(bench, relative_divergence(flow, bench->result), 0, 5e-6,
			    "the divergence");
	}
	state_free(curl);
}

/* Summed by parts, the square of a gradient is minus the field times its Laplacian. */
static void check_budget(struct bench *bench)
{
	struct flow flow = bench->flow;
	flow.viscosity = VISCOSITY, flow.diffusivity = DIFFUSIVITY;
	const size_t cells = flow_cells(&flow), area = cells / flow.n[AXIS_Z];
	const double share = flow.cell[AXIS_Z] / (double)area;
	double wanted[TERMS] = {0}, heavy = 0;
	for (size_t at = 0; at < cells; at++) {
		const struct index cell = index_of(&flow, at);
		const double c = bench->state.c[at], spread = laplacian(bench, FIELD_C, cell);
		const double height = flow_centre(&flow, AXIS_Z, at / area) - flow_midplane(&flow);
		heavy += share * c;
		wanted[TERM_MOMENT] += share * c * height;
		wanted[TERM_VARIANCE] += share * c * c;
		wanted[TERM_GRADIENT] -= share * c * spread;
		wanted[TERM_SINKING] -= share * DIFFUSIVITY * height * spread;
		for (int axis = 0; axis < AXIS_COUNT; axis++) {
			const double u = bench->state.face[axis][at];
			wanted[TERM_KINETIC + axis] += share * u * u / 2;
			wanted[TERM_DISSIPATION] -=
				share * VISCOSITY * u * laplacian(bench, FIELD_U + axis, cell);
		}
	}
	wanted[TERM_VARIANCE] -= heavy * heavy / flow_length(&flow, AXIS_Z);

	struct budget_log budget_log = budget_log_open(&bench->solver, &flow);
	for (int term = 0; term < TERMS; term++)
		expect_near(bench, budget_log.now.term[term], wanted[term], 1e-4,
			    flow.scalar[term].name);
	budget_log_close(&budget_log);
}

#define GRID_TEST(name, check) \
	START_TEST(name) \
	{ \
		on_every_grid(_i, check); \
	} \
	END_TEST
GRID_TEST(fields_return_unchanged_or_centred, check_transfers)
GRID_TEST(cfl_rate_finds_the_peak_and_any_nan, check_cfl_rate)
GRID_TEST(overshoot_finds_either_extreme_and_any_nan, check_overshoot)
GRID_TEST(a_stage_follows_the_equations, check_stage)
GRID_TEST(a_wave_is_one_mode, check_fourier)
GRID_TEST(projection_removes_just_the_gradient, check_projection)
GRID_TEST(the_budget_log_has_the_terms_of_the_equations, check_budget)

Suite *test_suite(void)
{
	Suite *suite = suite_create("stencils");
	add_device_test(suite, fields_return_unchanged_or_centred, EVERY_DEVICE);
	add_device_test(suite, cfl_rate_finds_the_peak_and_any_nan, EVERY_DEVICE);
	add_device_test(suite, overshoot_finds_either_extreme_and_any_nan, EVERY_DEVICE);
	add_device_test(suite, a_stage_follows_the_equations, EVERY_DEVICE);
	add_device_test(suite, a_wave_is_one_mode, MAIN_DEVICES);
	add_device_test(suite, projection_removes_just_the_gradient, EVERY_DEVICE);
	add_device_test(suite, the_budget_log_has_the_terms_of_the_equations, EVERY_DEVICE);
	return suite;
}
