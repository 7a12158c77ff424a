/* Diagnostics against closed forms. */
#include <math.h>

#include "diag/energy.h"
#include "diag/growth.h"
#include "tests/suite.h"

enum { NX = 6, NY = 5, NZ = 2000, FRAMES = 101 };
static const double width = 0.4; /* of the ramp, in a box 1 m high whose bottom is at z = 3 m */

static struct flow ramp_flow(void)
{
	struct flow flow = flow_blank();
	flow.n[AXIS_X] = NX, flow.n[AXIS_Y] = NY, flow.n[AXIS_Z] = NZ;
	flow.cell[AXIS_Z] = 1.0 / NZ;
	flow.origin[AXIS_Z] = 3;
	flow.has[FIELD_C] = flow.has[FIELD_U] = flow.has[FIELD_W] = true;
	flow.atwood = 0.25, flow.gravity = 8, flow.height = 1;
	return flow;
}

/* c = C +- contrast C (1 - C) about a linear C(z); u = 3 and w = +-4. */
static struct frame ramp(const struct flow *flow, double span, double contrast)
{
	struct frame frame = frame_allocate(flow);
	for (size_t i = 0; i < flow_cells(flow); i++) {
		double height = flow_centre(flow, AXIS_Z, i / NX / NY) - 3.5, sign = i % 2 ? 1 : -1;
		double mean = fmin(fmax(0.5 + height / span, 0), 1);
		frame.field[FIELD_C][i] = (float)(mean + sign * contrast * mean * (1 - mean));
		frame.field[FIELD_U][i] = 3;
		frame.field[FIELD_W][i] = (float)(4 * sign);
	}
	return frame;
}

/* The tolerances are the midpoint rule's error, of order (dz / width)^2. */
START_TEST(a_ramp_has_its_width)
{
	struct flow flow = ramp_flow();
	struct frame frame = ramp(&flow, width, 1);
	struct mixing mixing = measure_mixing(&flow, &frame);
	ck_assert_double_eq_tol(mixing.h, width, 1e-6);
	ck_assert_double_eq_tol(mixing.theta, 1 - (1.0 / 30) / (1.0 / 6), 1e-6);
	ck_assert_double_eq_tol(mixing.bubble, 0.49 * width, 1e-6);
	ck_assert_double_eq_tol(mixing.spike, 0.49 * width, 1e-6);
	ck_assert_double_eq_tol(mixing.clearance, 0.5 - 0.49 * width, 1e-6);
	frame_free(&frame);
}
END_TEST

START_TEST(a_ramp_has_released_its_energy)
{
	struct flow flow = ramp_flow();
	struct frame step = ramp(&flow, 1e-9, 0), frame = ramp(&flow, width, 1);
	ck_assert_double_eq_tol(potential_energy(&flow, &step) - potential_energy(&flow, &frame),
				2 * width * width / 12, 1e-6);
	ck_assert_double_eq_tol(kinetic_energy(&flow, &frame), 12.5, 1e-12);
	ck_assert_double_nan(measure_mixing(&flow, &step).theta);
	frame_free(&step);
	frame_free(&frame);
}
END_TEST

static struct mixing record[FRAMES];

/* Slightly uneven times, from 0 to about 3. */
static void make_record(double (*h)(double time), double theta)
{
	for (int i = 0; i < FRAMES; i++) {
		double time = 0.03 * (i + 0.2 * sin(i));
		record[i] = (struct mixing){
			.time = time, .h = h(time), .theta = theta, .clearance = 0.3};
	}
}

static double self_similar(double time)
{
	return 2 * 0.02 * 3 * (time + 0.5) * (time + 0.5);
}

static double diffusive(double time)
{
	return 0.05 * sqrt(time + 0.01);
}

/* Diffusion with the highest alpha of all, a burst around t = 1, and then alpha = 0.02. */
static double peaked(double time)
{
	double root =
		0.06 * (1 - exp(-time / 0.05)) + 0.2 * time + 0.04 * (1 + erf((time - 1) / 0.3));
	return (0.05 + root) * (0.05 + root);
}

START_TEST(self_similar_growth_is_exact)
{
	make_record(self_similar, 0.8);
	for (size_t i = 0; i < FRAMES; i++)
		ck_assert_double_eq_tol(local_alpha(record, FRAMES, i, 3), 0.02, 1e-12);
	struct window window;
	ck_assert_ptr_null(choose_window(record, FRAMES, &window));
	ck_assert(window.first == 0 && window.last == FRAMES - 1);
	struct growth fit = fit_growth(record, window, 3);
	ck_assert_double_eq_tol(fit.alpha, 0.02, 1e-12);
	ck_assert_double_eq_tol(fit.origin, -0.5, 1e-12);
	ck_assert_double_eq_tol(fit.theta, 0.8, 1e-12);
}
END_TEST

START_TEST(the_window_avoids_the_peak_and_the_walls)
{
	make_record(peaked, 0.8);
	record[90].clearance = 0.04;
	struct window window;
	ck_assert_ptr_null(choose_window(record, FRAMES, &window));
	ck_assert_uint_eq(window.last, 89);
	ck_assert_double_eq_tol(fit_growth(record, window, 1).alpha, 0.02, 1e-4);
}
END_TEST

/* As the wall comes sooner, the window starts earlier rather than vanish at once. */
START_TEST(an_early_wall_moves_the_window_back)
{
	make_record(peaked, 0.8);
	struct window usual, window;
	ck_assert_ptr_null(choose_window(record, FRAMES, &usual));
	record[usual.first + 1].clearance = 0.04;
	ck_assert_ptr_null(choose_window(record, FRAMES, &window));
	ck_assert_uint_eq(window.last, usual.first);
	ck_assert_double_eq_tol(record[window.first].h / record[usual.first].h, 2 / 2.5, 0.03);
}
END_TEST

static void assert_no_window(size_t count, const char *reason)
{
	const char *found = choose_window(record, count, &(struct window){0});
	ck_assert_msg(found && strstr(found, reason), "%zu frames: expected '%s'", count, reason);
}

START_TEST(some_records_have_no_window)
{
	make_record(peaked, 0.8);
	assert_no_window(2, "too few");
	assert_no_window(35, "ends before");
	assert_no_window(50, "ends before");
	record[50].clearance = 0.04;
	assert_no_window(FRAMES, "nears a wall");
	make_record(diffusive, 1);
	assert_no_window(3, "diffusion");
	assert_no_window(FRAMES, "diffusion");
}
END_TEST

Suite *test_suite(void)
{
	return SUITE_OF("diag", a_ramp_has_its_width, a_ramp_has_released_its_energy,
			self_similar_growth_is_exact, the_window_avoids_the_peak_and_the_walls,
			an_early_wall_moves_the_window_back, some_records_have_no_window);
}
