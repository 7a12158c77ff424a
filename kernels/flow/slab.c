/* Copies between dense arrays and a slab's fields, and the halos behind its walls. */
#include "stencil.h"

INLINE long dense_element(const struct slab *slab, const struct cell *cell)
{
	return ((long)cell->k * slab->n[AXIS_Y] + cell->j) * slab->n[AXIS_X] + cell->i;
}

STENCIL_KERNEL(pad_field, .planes = {0, a.slab.n[AXIS_Z]})
{
	const float *from = a->dense + dense_element(&a->slab, cell);
	put(&a->slab, a->field, cell, load_unaligned(from, cell->span));
}

STENCIL_KERNEL(unpad_field, .planes = {0, a.slab.n[AXIS_Z]})
{
	pack value = get(a->field, cell);
	if (a->average_along == AXIS_X)
		value = 0.5F * (value + get_near(&a->slab, a->field, cell, towards(AXIS_X, 1)));
	else if (a->average_along != AS_STORED) {
		const long next =
			a->average_along == AXIS_Y ? cell->to_row[HALO + 1] : a->slab.plane;
		value = 0.5F * (value + get(a->field + next, cell));
	}
	store_unaligned(a->dense + dense_element(&a->slab, cell), cell->span, value);
}

/* The field lies at the height of the cells' centres, and cell->k is the distance from a wall. */
INLINE void mirror(const struct slab *slab, float *field, const struct cell *cell,
		   const float factor[2])
{
	const long across = (2 * cell->k + 1) * slab->plane;
	float *top = field + slab->n[AXIS_Z] * slab->plane;
	if (!slab->below)
		put(slab, field - across, cell, factor[0] * get(field, cell));
	if (!slab->above)
		put(slab, top, cell, factor[1] * get(top - across, cell));
}

/* w is stored on the lower wall, and what lies below that is never used. */
STENCIL_KERNEL(fill_wall_halos, .planes = {0, HALO})
{
	const float zero_flux[2] = {1, 1};
	mirror(&a->slab, a->fluid.c, cell, zero_flux);
	if (cell->k > 0)
		return;
	EACH_AXIS(axis)
	{
		if (axis != AXIS_Z)
			mirror(&a->slab, a->fluid.velocity[axis], cell, a->tangential_factor);
	}
	float *w = a->fluid.velocity[AXIS_Z];
	if (!a->slab.below)
		put(&a->slab, w, cell, splat(0));
	if (!a->slab.above)
		put(&a->slab, w + a->slab.n[AXIS_Z] * a->slab.plane, cell, splat(0));
}
