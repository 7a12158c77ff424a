/* The steps of the projection, apart from its Fourier transforms; see common/dns/poisson.c. */
#include "stencil.h"

/* The cell as far from the top as this one is from the bottom. */
INLINE struct cell partner(const struct slab *slab, const struct cell *cell)
{
	struct cell other = *cell;
	other.k = slab->n[ALONG_Z] - 1 - cell->k;
	other.at += (other.k - cell->k) * slab->plane;
	return other;
}

/* dz over the cell's size along an axis. */
INLINE float aspect(const struct slab *slab, int axis)
{
	return axis == ALONG_Z ? 1 : slab->inverse_cell[axis] / slab->inverse_cell[ALONG_Z];
}

INLINE pack inflow(const bool flat, const struct fold_divergence *a, const struct cell *cell)
{
	pack sum = splat(0);
	EACH_AXIS(axis)
	{
		const float *field = a->fluid.velocity[axis];
		const bool wall =
			axis == ALONG_Z && cell->k == a->slab.n[ALONG_Z] + a->slab.above - 1;
		prefetch(field + cell->at);
		const pack out =
			wall ? splat(0) : get_near(&a->slab, field, cell, towards(axis, 1));
		sum = sum + aspect(&a->slab, axis) * (get(field, cell) - out);
	}
	return 1 / ((float)a->slab.n[ALONG_X] * (float)a->slab.n[ALONG_Y]) * sum;
}

STENCIL_KERNEL(fold_divergence, .planes = a.planes)
{
	const struct cell upper = partner(&a->slab, cell);
	const struct pairs both = {inflow(flat, a, cell),
				   upper.k == cell->k ? splat(0) : inflow(flat, a, &upper)};
	prefetch(a->folded + 2 * cell->at);
	prefetch(a->folded + 2 * cell->at + PACK);
	store_cell_pairs(a->folded + 2 * cell->at, both);
}

INLINE pack recurrence(enum sweep_direction direction, pack pivot, pack here, pack before)
{
	return direction == ELIMINATE_UP ? pivot * (here + before) : here + pivot * before;
}

/* The body has a pack of modes in the first plane, and takes it through all the others. */
STENCIL_KERNEL(sweep_modes, .planes = {a.planes.first, 1})
{
	const int count = a->planes.count;
	const long step = a->direction * a->slab.plane;
	long at = a->direction == ELIMINATE_UP ? cell->at : cell->at + (count - 1) * a->slab.plane;
	/* The modes j and -j have equal pivots, so one row of them is read from memory for both. */
	const float *pivots = a->pivots + MIN_OF(a->slab.n[ALONG_Y] - 2 * cell->j, 0) * a->slab.row;
	struct pairs carried = fetch_pairs(a->folded + 2 * (at - step));
	for (int done = 0; done < count; done += AHEAD, at += AHEAD * step) {
		struct pairs here[AHEAD];
		pack pivot[AHEAD];
		UNROLLED
			for (int n = 0; n < AHEAD; n++) {
				const long next = at + MIN_OF(n, count - 1 - done) * step;
				here[n] = fetch_pairs(a->folded + 2 * next);
				pivot[n] = fetch(pivots + next, 0);
				prefetch(a->folded + 2 * next);
				prefetch(a->folded + 2 * next + PACK);
				prefetch(pivots + next);
			}
		UNROLLED
			for (int n = 0; n < AHEAD; n++) {
				carried.re =
					recurrence(a->direction, pivot[n], here[n].re, carried.re);
				carried.im =
					recurrence(a->direction, pivot[n], here[n].im, carried.im);
				if (done + n < count)
					store_cell_pairs(a->folded + 2 * (at + n * step), carried);
			}
	}
}

/* Exchanging a plane's real and imaginary parts turns its mode f(k) into i conj f(-k). */
STENCIL_KERNEL(join_halves, .planes = {0, 1})
{
	const long opposite_row = (cell->j ? a->slab.n[ALONG_Y] - cell->j : 0) * a->slab.row;
	for (int n = 0; n < cell->span; n++) {
		const int i = cell->i + n;
		const long mode = cell->at + n;
		const long opposite = opposite_row + (i ? a->slab.n[ALONG_X] - i : 0);
		for (int part = 0; part < 2; part++) {
			const float own = a->last[2 * mode + part];
			const float other = a->last[2 * opposite + 1 - part];
			a->beyond[2 * mode + part] =
				a->even[mode] * (other + own) + a->odd[mode] * (other - own);
		}
	}
}

/* The pressure one cell back along x or y. A transform leaves no periodic images. */
INLINE struct pairs pressure_behind(const struct subtract_gradient *a, const struct cell *cell,
				    int axis, struct pairs here)
{
	if (axis == ALONG_Y)
		return fetch_pairs(a->folded + 2 * (cell->at + cell->to_row[HALO - 1]));
	const float *before = a->folded + 2 * (cell->at - 1 + (cell->i ? 0 : a->slab.n[ALONG_X]));
	const struct pairs shifted = {shifted_in(before[0], here.re),
				      shifted_in(before[1], here.im)};
	return shifted;
}

/* Everything is loaded before anything is stored, so that a GPU waits for memory only once. */
STENCIL_KERNEL(subtract_gradient, .planes = a.planes)
{
	const struct slab *slab = &a->slab;
	const struct cell upper = partner(slab, cell);
	const int apart = upper.k - cell->k;
	const struct pairs here = fetch_pairs(a->folded + 2 * cell->at);
	struct pairs velocity[AXES];
	EACH_AXIS(axis)
	{
		const float *field = a->fluid.velocity[axis];
		struct pairs rise;
		if (axis == ALONG_Z) {
			const struct pairs inner =
				fetch_pairs(a->folded + 2 * (cell->at + slab->plane));
			rise.re = inner.re - here.re;
			rise.im = here.im - (apart == 1 ? here.re : inner.im);
		} else {
			const struct pairs behind = pressure_behind(a, cell, axis, here);
			rise.re = here.re - behind.re;
			rise.im = here.im - behind.im;
		}
		velocity[axis].re = get_near(slab, field, cell, towards(ALONG_Z, axis == ALONG_Z)) -
				    aspect(slab, axis) * rise.re;
		velocity[axis].im = get(field, &upper) - aspect(slab, axis) * rise.im;
	}
	/* In the middle, the two halves share a plane of cells or of faces. */
	EACH_AXIS(axis)
	{
		float *field = a->fluid.velocity[axis];
		if (axis != ALONG_Z)
			put(slab, field, cell, velocity[axis].re);
		else if (apart > 1)
			put(slab, field + slab->plane, cell, velocity[axis].re);
		if (apart > 0)
			put(slab, field, &upper, velocity[axis].im);
	}
}
