#include "dns/initial.h"

#include <complex.h>
#include <gsl/gsl_fft_complex.h>
#include <gsl/gsl_rng.h>
#include <math.h>
#include <stdlib.h>

#include "cli/error.h"

#define EDGE_TOLERANCE 1e-9 /* a ring's edge may fall exactly on a mode */
#define WELL_RESOLVED 4 /* cells in a wave */
#define MOST_MODES 1e9
#define ERF_IS_ONE 6 /* from here on, in double precision */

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
	const double k0 = preset->ripples.k0, outer = k0 * (1 + bandwidth / 2);
	const double lowest = fmin(fundamental(flow, AXIS_X), fundamental(flow, AXIS_Y));
	if (outer >= lowest && 2 * outer < cells_in_height(flow))
		return k0;
	const double equally_resolved = k0 * cells_in_height(flow) / (double)preset->cells;
	const double fitting = fmax(lowest, fmin(k0, equally_resolved));
	note("this grid cannot hold the preset's waves (k0 = %g): taking --k0 %.4g", k0, fitting);
	return fitting;
}

static double wavenumber(const struct flow *flow, struct ripples ripples)
{
	return 2 * M_PI * ripples.k0 / flow->height;
}

double ripple_viscosity(const struct flow *flow, struct ripples ripples)
{
	return sqrt(flow_ag(flow) / pow(wavenumber(flow, ripples), 3)) / ripples.reynolds;
}

struct ring {
	double inner, outer; /* waves in H */
	size_t held, too_short; /* modes, counting k and -k as one */
};

/* Sets one of each pair of opposite modes in the ring to a random phase. */
static void draw_modes(const struct flow *flow, struct ring *ring, unsigned long seed,
		       double complex *modes)
{
	const long nx = (long)flow->n[AXIS_X], ny = (long)flow->n[AXIS_Y];
	const double along_x = fundamental(flow, AXIS_X), along_y = fundamental(flow, AXIS_Y);
	const double inner = ring->inner * (1 - EDGE_TOLERANCE);
	const double outer = ring->outer * (1 + EDGE_TOLERANCE);
	if ((outer / along_x + 1) * (outer / along_y + 1) > MOST_MODES)
		return;
	const long last_m = (long)(outer / along_x), last_n = (long)(outer / along_y);

	gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
	gsl_rng_set(random, seed + 1); /* GSL takes 0 to mean another seed */
	for (long n = 0; n <= last_n; n++) {
		for (long m = n ? -last_m : 1; m <= last_m; m++) {
			const double radius =
				hypot((double)m * along_x, n ? (double)n * along_y : 0);
			if (radius < inner || radius > outer)
				continue;
			const double phase = 2 * M_PI * gsl_rng_uniform(random);
			if (2 * labs(m) < nx && 2 * n < ny) {
				modes[n * nx + (m + nx) % nx] = cexp(I * phase);
				ring->held++;
			} else {
				ring->too_short++;
			}
		}
	}
	gsl_rng_free(random);
}

static void check_ring(const struct flow *flow, struct ring ring)
{
	const double cells = cells_in_height(flow);
	if (!ring.held)
		usage_error(
			"the grid has no mode of %.4g to %.4g waves in H: along x its modes are "
			"%.4g apart, and end below %.4g; change --k0, --bandwidth or --grid",
			ring.inner, ring.outer, fundamental(flow, AXIS_X),
			flow->height / flow->cell[AXIS_X] / 2);
	if (ring.too_short)
		note("leaving out %zu of the band's %zu modes, which are too short for the grid",
		     ring.too_short, ring.too_short + ring.held);
	else if (cells < WELL_RESOLVED * ring.outer)
		note("the shortest waves span only %.2g cells; a smaller --k0 would resolve them",
		     cells / ring.outer);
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

double *annular_interface(const struct flow *flow, struct ripples ripples, unsigned long seed)
{
	const size_t columns = flow->n[AXIS_X] * flow->n[AXIS_Y];
	double complex *modes = allocate(columns, sizeof *modes);
	struct ring ring = {.inner = ripples.k0 * (1 - ripples.bandwidth / 2),
			    .outer = ripples.k0 * (1 + ripples.bandwidth / 2)};
	draw_modes(flow, &ring, seed, modes);
	check_ring(flow, ring);
	synthesise(flow, AXIS_X, modes);
	synthesise(flow, AXIS_Y, modes);

	/* The real part is a sum of cosines, each with a mean square of a half. */
	const double rms = ripples.steepness / wavenumber(flow, ripples);
	const double amplitude = rms * sqrt(2 / (double)ring.held);
	double *displacement = allocate(columns, sizeof *displacement);
	for (size_t at = 0; at < columns; at++)
		displacement[at] = amplitude * creal(modes[at]);
	free(modes);
	return displacement;
}

void fill_layers(const struct flow *flow, const double *displacement, double thickness, float *c)
{
	const size_t columns = flow->n[AXIS_X] * flow->n[AXIS_Y];
#pragma omp parallel for schedule(static)
	for (size_t k = 0; k < flow->n[AXIS_Z]; k++) {
		const double height = flow_centre(flow, AXIS_Z, k) - flow_midplane(flow);
		for (size_t at = 0; at < columns; at++) {
			const double x = (height - displacement[at]) / thickness;
			c[k * columns + at] =
				fabs(x) < ERF_IS_ONE ? (float)((1 + erf(x)) / 2) : x > 0;
		}
	}
}
