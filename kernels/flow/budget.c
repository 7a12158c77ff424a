/* The sums behind the budgets of energy and variance; see common/dns/budget.c. */
#include "stencil.h"

/* Sums the squared differences across the cell's upper faces. */
INLINE pack squared_gradient(const bool is_2d, const struct slab *slab, const float *field,
			     const struct cell *cell)
{
	const pack here = get(field, cell);
	pack sum = splat(0);
	prefetch(field + cell->at);
	EACH_AXIS(axis)
	{
		const pack slope = slab->inverse_cell[axis] *
				   (get_near(slab, field, cell, towards(axis, 1)) - here);
		sum = sum + slope * slope;
	}
	return sum;
}

/* The part of |grad u|^2 on a wall, which is the cell's lower face. Only half of it is in the box.
 */
INLINE pack wall_strain(const bool is_2d, const struct budget_sums *a, const struct cell *cell)
{
	pack sum = splat(0);
	EACH_AXIS(axis)
	{
		const float *field = a->fluid.velocity[axis];
		const pack shear = a->slab.inverse_cell[AXIS_Z] *
				   (get(field, cell) - get(field - a->slab.plane, cell));
		if (axis != AXIS_Z)
			sum = sum + shear * shear;
	}
	return 0.5F * sum;
}

INLINE void add_cell(const bool is_2d, const struct budget_sums *a, const struct cell *cell,
		     pack sum[BUDGET_SUMS])
{
	EACH_AXIS(axis)
	{
		const float *field = a->fluid.velocity[axis];
		sum[SUM_SPEED + axis] = sum[SUM_SPEED + axis] + get(field, cell) * get(field, cell);
		sum[SUM_STRAIN] = sum[SUM_STRAIN] + squared_gradient(is_2d, &a->slab, field, cell);
	}
	const pack c = get(a->fluid.c, cell);
	const pack above = get_near(&a->slab, a->fluid.c, cell, towards(AXIS_Z, 1));
	const float height =
		0.5F * (float)(2 * cell->k + 1 + a->slab.below - a->slab.n[AXIS_Z] - a->slab.above);
	sum[SUM_GRADIENT] = sum[SUM_GRADIENT] + squared_gradient(is_2d, &a->slab, a->fluid.c, cell);
	sum[SUM_RISE] = sum[SUM_RISE] + (above - c);
	sum[SUM_C] = sum[SUM_C] + c;
	sum[SUM_MIXED] = sum[SUM_MIXED] + c * (splat(1) - c);
	sum[SUM_MOMENT] = sum[SUM_MOMENT] + height * (c - splat(0.5F));
}

/* The body's cell->k is a layer, and it takes a pack of columns through that layer's planes. */
STENCIL_KERNEL(budget_sums, .planes = {0, a.layers})
{
	const int *n = a->slab.n;
	const int first = (int)((long)n[AXIS_Z] * cell->k / a->layers);
	const int end = (int)((long)n[AXIS_Z] * (cell->k + 1) / a->layers);
	pack sum[BUDGET_SUMS];
	UNROLLED
		for (int s = 0; s < BUDGET_SUMS; s++)
			sum[s] = splat(0);

	struct cell here = *cell;
	here.at += (first - cell->k) * a->slab.plane;
	if (first + a->slab.below == 0)
		sum[SUM_STRAIN] = wall_strain(is_2d, a, &here);
	for (here.k = first; here.k < end; here.k++, here.at += a->slab.plane)
		add_cell(is_2d, a, &here, sum);
	if (end == n[AXIS_Z] + a->slab.above) /* The last cell counted both halves. */
		sum[SUM_STRAIN] = sum[SUM_STRAIN] - wall_strain(is_2d, a, &here);

	const long area = (long)n[AXIS_X] * n[AXIS_Y];
	float *to = a->sums + cell->k * area + (long)cell->j * n[AXIS_X] + cell->i;
	UNROLLED
		for (int s = 0; s < BUDGET_SUMS; s++)
			store_unaligned(to + s * area * a->layers, cell->span, sum[s]);
}
