#include "dns/poisson_transforms.h"

#include <math.h>

#include "base/error.h"

static double fourier_wavenumber(int mode, int n)
{
	return 2 * sin(M_PI * MIN_OF(mode, n - mode) / n);
}

static void fourier_transform(const struct backend *device, struct fourier_planes planes)
{
	device->fourier_planes(planes);
}

static const struct transform transforms[] = {
	{PRESSURE_PERIODIC, PRESSURE_PERIODIC, fourier_wavenumber, fourier_transform},
};

static bool suits(const struct transform *transform, const struct boundary_rule ends[2])
{
	return transform->lower == ends[0].pressure && transform->upper == ends[1].pressure;
}

const struct transform *horizontal_transform(const struct boundary_conditions *conditions)
{
	for (const struct transform *t = transforms; t < transforms + COUNT_OF(transforms); t++)
		if (suits(t, conditions->at[AXIS_X]) && suits(t, conditions->at[AXIS_Y]))
			return t;
	fail("the Poisson solver has no transform for these boundary conditions in x and y");
}

static double eigenvalue(const struct transform *transform, const struct slab *slab, int axis,
			 int mode)
{
	const double root = transform->modified_wavenumber(mode, slab->n[axis]) *
			    slab->inverse_cell[axis] / slab->inverse_cell[AXIS_Z];
	return root * root;
}

double *horizontal_eigenvalues(const struct transform *transform, const struct slab *slab)
{
	double *all = allocate(slab->plane, sizeof *all);
	for (int j = 0; j < slab->n[AXIS_Y]; j++)
		for (int i = 0; i < slab->n[AXIS_X]; i++)
			all[j * slab->row + i] = eigenvalue(transform, slab, AXIS_X, i) +
						 eigenvalue(transform, slab, AXIS_Y, j);
	return all;
}
