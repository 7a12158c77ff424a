/* The table from the pressure's conditions at the two ends of an axis to the transform along it. */
#ifndef DNS_POISSON_TRANSFORMS_H
#define DNS_POISSON_TRANSFORMS_H
#include "dns/boundary_conditions.h"
#include "kernels/backend.h"

struct transform {
	enum pressure_condition lower, upper;
	/* The second difference over n unit cells multiplies a mode by minus the square of this. */
	double (*modified_wavenumber)(int mode, int n);
	void (*apply)(const struct backend *device, struct fourier_planes planes); /* in x and y */
};

/* Fails if the table has no transform that suits both x and y. */
const struct transform *horizontal_transform(const struct boundary_conditions *conditions);

/* The eigenvalues of -dz^2 times the horizontal Laplacian, laid out as a plane, for free(). */
double *horizontal_eigenvalues(const struct transform *transform, const struct slab *slab);

#endif
