#include "dns/initial.h"

#include <math.h>
#include <stdlib.h>

#include "cli/error.h"
#include "kernels/storage.h"

#define ERF_IS_ONE 6 /* from here on, in double precision */
#define THERMAL_VOLUME 0.1 /* of the box, before overlaps */

/* c at a depth into the heavy fluid, in thicknesses. */
static float across_interface(double depth)
{
	return fabs(depth) < ERF_IS_ONE ? (float)((1 + erf(depth)) / 2) : depth > 0;
}

static double above_middle(const struct flow *flow, size_t k)
{
	return flow_centre(flow, AXIS_Z, k) - flow_midplane(flow);
}

void fill_interfaces(const struct flow *flow, enum flow_kind kind, const double *displacement,
		     double thickness, float *c)
{
	const size_t nx = flow->n[AXIS_X], columns = nx * flow->n[AXIS_Y];
	const double length = flow_length(flow, AXIS_X), up = kind == RAYLEIGH_TAYLOR ? 1 : -1;
#pragma omp parallel for schedule(static)
	for (size_t k = 0; k < flow->n[AXIS_Z]; k++) {
		const double height = up * above_middle(flow, k);
		for (size_t at = 0; at < columns; at++) {
			const double x = ((double)(at % nx) + 0.5) * flow->cell[AXIS_X];
			const double depth = kind == GRAVITY_CURRENT
						     ? length / 4 - fabs(x - length / 2)
						     : height;
			c[k * columns + at] =
				across_interface((depth - displacement[at]) / thickness);
		}
	}
}

/* The centre is in cells. The ball wraps round the sides. */
static void add_ball(const struct flow *flow, const double centre[AXIS_COUNT], double radius,
		     double thickness, float *c)
{
	const long nx = (long)flow->n[AXIS_X], ny = (long)flow->n[AXIS_Y],
		   nz = (long)flow->n[AXIS_Z];
	long low[AXIS_COUNT], high[AXIS_COUNT];
	for (int axis = 0; axis < AXIS_COUNT; axis++) {
		const double reach = fmin((radius + ERF_IS_ONE * thickness) / flow->cell[axis],
					  (double)flow->n[axis]);
		low[axis] = (long)floor(centre[axis] - reach);
		high[axis] = (long)ceil(centre[axis] + reach);
	}
	for (long k = LARGER(low[AXIS_Z], 0); k < SMALLER(high[AXIS_Z], nz); k++) {
		const double z = ((double)k + 0.5 - centre[AXIS_Z]) * flow->cell[AXIS_Z];
		for (long j = low[AXIS_Y]; j < high[AXIS_Y]; j++) {
			const double y = ((double)j + 0.5 - centre[AXIS_Y]) * flow->cell[AXIS_Y];
			float *row = c + (k * ny + (j + ny) % ny) * nx;
			for (long i = low[AXIS_X]; i < high[AXIS_X]; i++) {
				const double x =
					((double)i + 0.5 - centre[AXIS_X]) * flow->cell[AXIS_X];
				const double depth = sqrt(x * x + y * y + z * z) - radius;
				float *cell = &row[(i + nx) % nx];
				*cell = fminf(*cell, across_interface(depth / thickness));
			}
		}
	}
}

static void fill_thermals(const struct flow *flow, double usual_radius, double thickness,
			  gsl_rng *random, float *c)
{
	const bool plane = flow_is_plane(flow);
	double volume = THERMAL_VOLUME * flow_length(flow, AXIS_X) * flow_length(flow, AXIS_Z) *
			(plane ? 1 : flow_length(flow, AXIS_Y));
	for (size_t at = 0; at < flow_cells(flow); at++)
		c[at] = 1;
	while (volume > 0) {
		const double radius = usual_radius * exp2(2 * gsl_rng_uniform(random) - 1);
		double centre[AXIS_COUNT];
		for (int axis = 0; axis < AXIS_COUNT; axis++)
			centre[axis] = (double)flow->n[axis] * gsl_rng_uniform(random);
		centre[AXIS_Y] = plane ? 0.5 : centre[AXIS_Y];
		centre[AXIS_Z] /= 2;
		add_ball(flow, centre, radius, thickness, c);
		volume -= M_PI * radius * radius * (plane ? 1 : 4 * radius / 3);
	}
}

static void stratify(const struct flow *flow, float *c)
{
	const size_t columns = flow->n[AXIS_X] * flow->n[AXIS_Y];
	for (size_t k = 0; k < flow->n[AXIS_Z]; k++) {
		const float background = (float)(flow->stratification * above_middle(flow, k));
		for (size_t at = 0; at < columns; at++)
			c[k * columns + at] -= background;
	}
}

void fill_fluids(const struct flow *flow, enum flow_kind kind, struct ripples ripples,
		 double thickness, gsl_rng *random, float *c)
{
	if (kind == THERMALS) {
		const double radius = flow->height / ripples.k0;
		if (radius < fmax(flow->cell[AXIS_X], flow->cell[AXIS_Z]))
			usage_error(
				"thermals of radius H / k0 are smaller than a cell; lower --k0");
		fill_thermals(flow, radius, thickness, random, c);
	} else {
		double *displacement = draw_ripples(flow, ripples, random);
		fill_interfaces(flow, kind, displacement, thickness, c);
		free(displacement);
	}
	if (!isnan(flow->stratification))
		stratify(flow, c);
}
