/* Spectra and correlations against closed forms. */
#include <gsl/gsl_rng.h>
#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "measure/profile.h"
#include "spectra/spectrum.h"
#include "tests/suite.h"

struct analysis {
	struct flow flow;
	struct frame frame;
	struct bins bins;
	double *value;
};

/* Three levels of cubes 0.1 m wide. */
static struct analysis box(size_t nx, size_t ny, enum flow_boundary sides)
{
	struct flow flow = flow_blank();
	flow.n[AXIS_X] = nx, flow.n[AXIS_Y] = ny, flow.n[AXIS_Z] = 3;
	flow.cell[AXIS_X] = flow.cell[AXIS_Y] = flow.cell[AXIS_Z] = 0.1;
	flow.boundary[AXIS_X] = flow.boundary[AXIS_Y] = sides;
	flow.has[FIELD_C] = true;
	return (struct analysis){flow, frame_allocate(&flow), .value = NULL};
}

/* With so many waves across the box in x and y, on a slope and a different mean at each level. */
static void add_wave(struct analysis *a, double along_x, double along_y, double slope)
{
	const size_t nx = a->flow.n[AXIS_X], ny = a->flow.n[AXIS_Y];
	for (size_t i = 0; i < flow_cells(&a->flow); i++) {
		const size_t row = i / nx, level = row / ny;
		const double x = (double)(i % nx) / (double)nx, y = (double)(row % ny) / (double)ny;
		a->frame.field[FIELD_C][i] +=
			(float)(cos(2 * M_PI * (along_x * x + along_y * y) + 1) + slope * (x - y) +
				(double)level);
	}
}

static void analyse(struct analysis *a, enum binning binning)
{
	struct analyser *analyser = analyser_create(&a->flow, binning);
	a->bins = analyser_bins(analyser);
	a->value = allocate(SPECTRA * a->bins.count, sizeof *a->value);
	analyse_frame(analyser, &a->frame, a->value);
	analyser_free(analyser);
}

static double shell_sum(const struct analysis *a, size_t first, size_t last)
{
	double sum = 0;
	for (size_t n = first; n <= last; n++)
		sum += a->value[n - 1];
	return sum;
}

static void discard(struct analysis a)
{
	frame_free(&a.frame);
	free(a.value);
}

/* The box is half as wide in y, so two waves across it are four along x. */
START_TEST(a_wave_falls_in_its_shell)
{
	struct analysis a = box(24, 12, FLOW_PERIODIC);
	add_wave(&a, 3, -2, 0);
	analyse(&a, IN_SHELLS);
	ck_assert_double_eq_tol(a.bins.step, 2 * M_PI / 2.4, 1e-12);
	for (size_t n = 1; n <= a.bins.count; n++)
		ck_assert_double_eq_tol(shell_sum(&a, n, n), n == 5 ? 0.5 : 0, 1e-6);
	ck_assert_double_nan(a.value[SPECTRUM_KE * a.bins.count]);
	discard(a);
}
END_TEST

START_TEST(shells_add_up_to_the_variance)
{
	static const size_t sizes[][2] = {{2, 1},  {7, 1},  {16, 1},   {8, 8},
					  {9, 14}, {22, 5}, {600, 600}};
	gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		struct analysis a = box(sizes[i][0], sizes[i][1], FLOW_PERIODIC);
		for (size_t at = 0; at < flow_cells(&a.flow); at++)
			a.frame.field[FIELD_C][at] = (float)(100 + gsl_rng_uniform(random));
		analyse(&a, IN_SHELLS);
		struct level *c = mean_profile(&a.flow, a.frame.field[FIELD_C]);
		const double variance =
			level_variance(c[0]) + level_variance(c[1]) + level_variance(c[2]);
		ck_assert_double_eq_tol(3 * shell_sum(&a, 1, a.bins.count) / variance, 1, 5e-7);
		free(c);
		discard(a);
	}
	gsl_rng_free(random);
}
END_TEST

/* Without the window and the trend's removal, the far shells would hold a tenth of the variance. */
START_TEST(open_sides_leak_nothing)
{
	for (size_t ny = 1; ny <= 64; ny *= 64) {
		struct analysis a = box(64, ny, FLOW_OPEN);
		add_wave(&a, 10.5, 0, 5);
		analyse(&a, IN_SHELLS);
		ck_assert_double_eq_tol(shell_sum(&a, 8, 13), 0.5, 1e-3);
		ck_assert_double_lt(shell_sum(&a, 20, a.bins.count), 1e-6);
		discard(a);
	}
}
END_TEST

/* Of cos(k x), over the separations in a ring, or at its one separation along a line. */
static double ring_mean(double k, int ring, bool line)
{
	double sum = 0, count = 0;
	for (int y = line ? 0 : -63; y <= (line ? 0 : 64); y++)
		for (int x = -63; x <= 64; x++)
			if (lround(hypot(x, y)) == ring)
				sum += cos(k * x), count++;
	return sum / count;
}

/* Between open sides, the pairs at a separation do not span whole waves. */
START_TEST(a_wave_has_its_correlation)
{
	static const struct {
		size_t ny;
		enum flow_boundary sides;
		double waves, tolerance;
	} cases[] = {{1, FLOW_PERIODIC, 3, 1e-6},
		     {1, FLOW_OPEN, 10.5, 0.03},
		     {128, FLOW_PERIODIC, 3, 1e-6}};
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct analysis a = box(128, cases[i].ny, cases[i].sides);
		add_wave(&a, cases[i].waves, 0, 0);
		analyse(&a, IN_RINGS);
		ck_assert_uint_eq(a.bins.count, 65);
		const double k = 2 * M_PI * cases[i].waves / 128;
		for (int ring = 0; ring < 65; ring++)
			ck_assert_double_eq_tol(a.value[ring], ring_mean(k, ring, cases[i].ny == 1),
						cases[i].tolerance);
		discard(a);
	}
}
END_TEST

START_TEST(the_bands_are_the_papers)
{
	const struct range middle = usual_band((struct bins){.nyquist = 64}, BAND_MIDDLE);
	const struct range high = usual_band((struct bins){.nyquist = 64}, BAND_HIGH);
	ck_assert(middle.first == 8 && middle.last == 31 && high.first == 32 && high.last == 64);
	const double spectrum[] = {9, 3, 1, 9}, reference[] = {0, 2, 4, 1};
	ck_assert_double_eq(band_error(spectrum, reference, (struct range){2, 3, 1}), 0.625);
	ck_assert_double_nan(band_error(spectrum, reference, (struct range){1, 3, 1}));
}
END_TEST

Suite *test_suite(void)
{
	return SUITE_OF("spectra", a_wave_falls_in_its_shell, shells_add_up_to_the_variance,
			open_sides_leak_nothing, a_wave_has_its_correlation,
			the_bands_are_the_papers);
}
