#include "initial/perturbation.h"

#include <complex.h>
#include <gsl/gsl_fft_complex.h>
#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdlib.h>

#include "base/error.h"

#define EDGE_TOLERANCE 1e-9 /* a ring's edge may fall exactly on a mode */
#define WELL_RESOLVED 4 /* cells in a wave */
#define MOST_MODES 1e9
#define LOGNORMAL_REACH 4 /* standard deviations */
#define NOTABLE_LOSS 0.01 /* of a spectrum's power */

const struct preset presets[2] = {
	{128, {.k0 = 20, .bandwidth = 0.7, .steepness = 0.12, .reynolds = 5}},
	{256, {.k0 = 32, .bandwidth = 0.3, .steepness = 0.1, .reynolds = 7}},
};

/* The longest wave along an axis, as waves in H. */
static double fundamental(const struct flow *flow, int axis)
{
	return flow->n[axis] > 1 ? flow->height / flow_length(flow, axis) : INFINITY;
}

static double cells_in_height(const struct flow *flow)
{
	return flow->height /
	       fmax(flow->cell[AXIS_X], flow_is_plane(flow) ? 0 : flow->cell[AXIS_Y]);
}

double fitting_k0(const struct flow *flow, const struct preset *preset, double bandwidth)
{
	const double k0 = preset->perturbation.k0, outer = k0 * (1 + bandwidth / 2);
	const double lowest = fmin(fundamental(flow, AXIS_X), fundamental(flow, AXIS_Y));
	if (outer >= lowest && 2 * outer < cells_in_height(flow))
		return k0;
	const double equally_resolved = k0 * cells_in_height(flow) / (double)preset->cells;
	const double fitting = fmax(lowest, fmin(k0, equally_resolved));
	note("this grid cannot hold the preset's waves (k0 = %g): taking --k0 %.4g", k0, fitting);
	return fitting;
}

static double wavenumber(const struct flow *flow, struct perturbation perturbation)
{
	return 2 * M_PI * perturbation.k0 / flow->height;
}

double perturbation_rms(const struct flow *flow, struct perturbation perturbation)
{
	return perturbation.steepness / wavenumber(flow, perturbation);
}

double perturbation_viscosity(const struct flow *flow, struct perturbation perturbation)
{
	return sqrt(flow_ag(flow) / pow(wavenumber(flow, perturbation), 3)) / perturbation.reynolds;
}

struct band {
	enum spectrum shape;
	double inner, outer; /* waves in H */
	double held, too_short; /* the modes' power, counting k and -k as one */
};

static struct band band_of(struct perturbation p)
{
	const double half_width = p.k0 * p.bandwidth / 2;
	if (p.spectrum == LOGNORMAL_SPECTRUM)
		return (struct band){p.spectrum, .outer = p.k0 * exp(LOGNORMAL_REACH * p.sigma)};
	return (struct band){p.spectrum, p.spectrum == ANNULAR_SPECTRUM ? p.k0 - half_width : 0,
			     .outer = p.k0 + half_width};
}

static double mode_power(const struct flow *flow, struct perturbation p, enum spectrum shape,
			 double radius)
{
	const double modes_in_shell = flow_is_plane(flow) ? 1 : radius;
	switch (shape) {
	case LOGNORMAL_SPECTRUM:
		return gsl_ran_lognormal_pdf(radius, log(p.k0), p.sigma) / modes_in_shell;
	case POWER_SPECTRUM:
		return pow(radius, 2 * p.slope);
	default:
		return 1;
	}
}

/* Gives one of each pair of opposite modes in the band its amplitude and a random phase. */
static void draw_modes(const struct flow *flow, struct perturbation perturbation, struct band *band,
		       gsl_rng *random, double complex *modes)
{
	const long nx = (long)flow->n[AXIS_X], ny = (long)flow->n[AXIS_Y];
	const double along_x = fundamental(flow, AXIS_X), along_y = fundamental(flow, AXIS_Y);
	const double inner = band->inner * (1 - EDGE_TOLERANCE);
	const double outer = band->outer * (1 + EDGE_TOLERANCE);
	if ((outer / along_x + 1) * (outer / along_y + 1) > MOST_MODES)
		return;
	const long last_m = (long)(outer / along_x), last_n = (long)(outer / along_y);

	for (long n = 0; n <= last_n; n++) {
		for (long m = n ? -last_m : 1; m <= last_m; m++) {
			const double radius =
				hypot((double)m * along_x, n ? (double)n * along_y : 0);
			if (radius < inner || radius > outer)
				continue;
			const double phase = perturbation.phase_range * gsl_rng_uniform(random);
			const double power = mode_power(flow, perturbation, band->shape, radius);
			if (2 * labs(m) < nx && 2 * n < ny) {
				modes[n * nx + (m < 0 ? m + nx : m)] =
					sqrt(power) * cexp(I * phase);
				band->held += power;
			} else {
				band->too_short += power;
			}
		}
	}
}

static void check_band(const struct flow *flow, struct band band, struct perturbation perturbation)
{
	const char *flag = perturbation.scale_flag ? perturbation.scale_flag : "--k0";
	const double cells = cells_in_height(flow);
	const double lost = band.too_short / (band.too_short + band.held);
	if (!(band.held > 0))
		usage_error(
			"the grid has no mode of %.4g to %.4g waves in H: along x its modes are "
			"%.4g apart, and end below %.4g; change %s or --grid",
			band.inner, band.outer, fundamental(flow, AXIS_X),
			flow->height / flow->cell[AXIS_X] / 2, flag);
	if (perturbation.quiet)
		return;
	if (lost > NOTABLE_LOSS)
		note("leaving out %.2g%% of the spectrum, in waves too short for the grid; see %s",
		     100 * lost, flag);
	else if (band.shape == ANNULAR_SPECTRUM && cells < WELL_RESOLVED * band.outer)
		note("the shortest waves span only %.2g cells; see %s", cells / band.outer, flag);
}

/* Sums the modes along one horizontal axis, in place. */
static void synthesise(const struct flow *flow, int axis, double complex *modes)
{
	const size_t n = flow->n[axis], nx = flow->n[AXIS_X], lines = nx * flow->n[AXIS_Y] / n;
	gsl_fft_complex_wavetable *table = gsl_fft_complex_wavetable_alloc(n);
	gsl_fft_complex_workspace *work = gsl_fft_complex_workspace_alloc(n);
	for (size_t line = 0; line < lines; line++) {
		double *first = (double *)(modes + (axis == AXIS_X ? line * nx : line));
		if (gsl_fft_complex_backward(first, axis == AXIS_X ? 1 : nx, n, table, work))
			fail("GSL cannot transform %zu values", n);
	}
	gsl_fft_complex_workspace_free(work);
	gsl_fft_complex_wavetable_free(table);
}

static void add_band(const struct flow *flow, struct perturbation perturbation, struct band band,
		     double rms, gsl_rng *random, double *sum)
{
	const size_t columns = flow->n[AXIS_X] * flow->n[AXIS_Y];
	double complex *modes = allocate(columns, sizeof *modes);
	draw_modes(flow, perturbation, &band, random, modes);
	check_band(flow, band, perturbation);
	synthesise(flow, AXIS_X, modes);
	synthesise(flow, AXIS_Y, modes);

	/* The real part is a sum of cosines, each with a mean square of half its power. */
	const double amplitude = rms * sqrt(2 / band.held);
	for (size_t at = 0; at < columns; at++)
		sum[at] += amplitude * creal(modes[at]);
	free(modes);
}

double *draw_perturbation(const struct flow *flow, struct perturbation perturbation,
			  gsl_rng *random)
{
	const double rms = perturbation_rms(flow, perturbation);
	const struct band band = band_of(perturbation);
	const struct band longer = {POWER_SPECTRUM, .outer = band.inner * (1 - 3 * EDGE_TOLERANCE)};
	double *displacement = allocate(flow->n[AXIS_X] * flow->n[AXIS_Y], sizeof *displacement);
	add_band(flow, perturbation, band, rms * sqrt(1 - perturbation.long_waves), random,
		 displacement);
	if (perturbation.long_waves > 0)
		add_band(flow, perturbation, longer, rms * sqrt(perturbation.long_waves), random,
			 displacement);
	return displacement;
}
