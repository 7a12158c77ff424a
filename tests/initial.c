/* The annular interface, against the paper's table and a plain Fourier sum. */
#include <complex.h>
#include <math.h>
#include <stdlib.h>

#include "dns/initial.h"
#include "tests/staggered.h"
#include "tests/suite.h"

static double complex coefficient(const struct flow *flow, const double *displacement, int m, int n)
{
	const size_t nx = flow->n[AXIS_X], ny = flow->n[AXIS_Y];
	double complex sum = 0, along_y = 1;
	const double complex turn_x = cexp(-2 * M_PI * I * m / (double)nx);
	const double complex turn_y = cexp(-2 * M_PI * I * n / (double)ny);
	for (size_t j = 0; j < ny; j++, along_y *= turn_y) {
		double complex wave = along_y;
		for (size_t i = 0; i < nx; i++, wave *= turn_x)
			sum += displacement[j * nx + i] * wave;
	}
	return sum / (double)(nx * ny);
}

/* If the ring's modes have all of the variance, in equal shares, no other mode has any. */
static void check_preset(const struct preset *preset, int modes, double viscosity)
{
	const struct ripples ripples = preset->ripples;
	const struct flow flow = unit_box(80, 75, 2);
	const double rms = ripples.steepness / (2 * M_PI * ripples.k0);
	double *displacement = annular_interface(&flow, ripples, 1), variance = 0;
	for (size_t at = 0; at < flow_cells(&flow) / 2; at++)
		variance += 2 * pow(displacement[at], 2) / (double)flow_cells(&flow);
	ck_assert_double_eq_tol(sqrt(variance) / rms, 1, 1e-12);

	int found = 0;
	double complex phases = 0;
	for (int n = -37; n <= 37; n++) {
		for (int m = -37; m <= 37; m++) {
			if (fabs(hypot(m, n) / ripples.k0 - 1) > ripples.bandwidth / 2 + 1e-9)
				continue;
			const double complex mode =
				coefficient(&flow, displacement, m, n) * sqrt(modes) / rms;
			ck_assert_double_eq_tol(cabs(mode), 1, 1e-9);
			phases += n > 0 ? mode : 0;
			found++;
		}
	}
	ck_assert_int_eq(found, modes);
	ck_assert_double_lt(cabs(phases), 4 * sqrt(modes / 2.0)); /* a random walk */
	ck_assert_double_eq_tol(ripple_viscosity(&flow, ripples) / viscosity, 1, 3e-4);
	free(displacement);
}

START_TEST(presets_are_the_papers)
{
	check_preset(&presets[0], 1772, 1.420e-4);
	check_preset(&presets[1], 1936, 5.011e-5);
}
END_TEST

START_TEST(a_seed_gives_the_same_modes_on_any_grid)
{
	const struct ripples ripples = {.k0 = 4, .bandwidth = 1, .steepness = 0.1};
	const struct flow coarse = unit_box(9, 11, 2), fine = unit_box(32, 30, 2);
	double *cut = annular_interface(&coarse, ripples, 7);
	double *whole = annular_interface(&fine, ripples, 7);
	double *other = annular_interface(&fine, ripples, 8);
	const double complex wanted = coefficient(&fine, whole, -3, 2);
	ck_assert_double_eq_tol(carg(coefficient(&coarse, cut, -3, 2) / wanted), 0, 1e-9);
	ck_assert_double_gt(fabs(carg(coefficient(&fine, other, -3, 2) / wanted)), 1e-6);
	free(cut);
	free(whole);
	free(other);
}
END_TEST

Suite *test_suite(void)
{
	return SUITE_OF("initial", presets_are_the_papers, a_seed_gives_the_same_modes_on_any_grid);
}
