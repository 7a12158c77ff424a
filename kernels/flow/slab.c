/* Fields on their way into and out of a slab, and its walls. */
#include "stencil.h"

INLINE long dense_element(const struct slab *slab, const struct cell *cell)
{
	return ((long)cell->k * slab->n[ALONG_Y] + cell->j) * slab->n[ALONG_X] + cell->i;
}

STENCIL_KERNEL(pad_field, .planes = {0, a.slab.n[ALONG_Z]})
{
	const float *from = a->dense + dense_element(&a->slab, cell);
	put(&a->slab, a->field, cell, fetch_dense(from, cell->span));
}

STENCIL_KERNEL(unpad_field, .planes = {0, a.slab.n[ALONG_Z]})
{
	pack value = get(a->field, cell);
	if (a->average_along == ALONG_X)
		value = 0.5F * (value + get_near(&a->slab, a->field, cell, towards(ALONG_X, 1)));
	else if (a->average_along != AS_STORED) {
		const long next =
			a->average_along == ALONG_Y ? cell->to_row[HALO + 1] : a->slab.plane;
		value = 0.5F * (value + get(a->field + next, cell));
	}
	store_dense(a->dense + dense_element(&a->slab, cell), cell->span, value);
}

/* For a field at the height of the cells' centres; cell->k is the distance from either wall. */
INLINE void mirror(const struct slab *slab, float *field, const struct cell *cell)
{
	const long across = (2 * cell->k + 1) * slab->plane;
	float *top = field + slab->n[ALONG_Z] * slab->plane;
	if (!slab->below)
		put(slab, field - across, cell, get(field, cell));
	if (!slab->above)
		put(slab, top, cell, get(top - across, cell));
}

/* w is stored on the lower wall, and what lies below that is never used. */
STENCIL_KERNEL(mirror_walls, .planes = {0, HALO})
{
	mirror(&a->slab, a->fluid.c, cell);
	if (cell->k > 0)
		return;
	EACH_AXIS(axis)
	{
		if (axis != ALONG_Z)
			mirror(&a->slab, a->fluid.velocity[axis], cell);
	}
	float *w = a->fluid.velocity[ALONG_Z];
	if (!a->slab.below)
		put(&a->slab, w, cell, splat(0));
	if (!a->slab.above)
		put(&a->slab, w + a->slab.n[ALONG_Z] * a->slab.plane, cell, splat(0));
}
