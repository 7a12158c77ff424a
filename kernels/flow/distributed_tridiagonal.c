/* The steps that couple the pressure in several slabs; see common/dns/distributed_tridiagonal.c. */
#include "stencil.h"

/* The modes j and -j have equal weights, so one row of them is read from memory for both. */
INLINE const float *shared_row(const struct slab *slab, const struct cell *cell, const float *table)
{
	return table + MIN_OF(slab->n[ALONG_Y] - 2 * cell->j, 0) * slab->row;
}

INLINE struct pairs plus_weighted(struct pairs sum, pack weight, struct pairs term)
{
	const struct pairs result = {sum.re + weight * term.re, sum.im + weight * term.im};
	return result;
}

/* In these two, the body has a pack of modes in plane 0, and takes it through the given planes. */
STENCIL_KERNEL(weigh_planes, .planes = {0, 1})
{
	const float *weights = shared_row(&a->slab, cell, a->weights);
	struct pairs sum = fetch_pairs(a->sum + 2 * cell->at);
	for (int k = a->planes.first; k < a->planes.first + a->planes.count; k++) {
		const long at = cell->at + k * a->slab.plane;
		prefetch(weights + at);
		sum = plus_weighted(sum, fetch(weights + at, 0), fetch_pairs(a->folded + 2 * at));
	}
	store_cell_pairs(a->sum + 2 * cell->at, sum);
}

STENCIL_KERNEL(spread_plane, .planes = {0, 1})
{
	const float *weights = shared_row(&a->slab, cell, a->weights);
	const struct pairs term = fetch_pairs(a->plane + 2 * cell->at);
	for (int k = a->planes.first; k < a->planes.first + a->planes.count; k++) {
		const long at = cell->at + k * a->slab.plane;
		float *modes = a->folded + 2 * at;
		prefetch(weights + at);
		prefetch(modes);
		prefetch(modes + PACK);
		store_cell_pairs(modes,
				 plus_weighted(fetch_pairs(modes), fetch(weights + at, 0), term));
	}
}

STENCIL_KERNEL(part_halves, .planes = {0, 1})
{
	const long opposite_row = (cell->j ? a->slab.n[ALONG_Y] - cell->j : 0) * a->slab.row;
	const float turn = 0.5F * (float)a->direction;
	for (int n = 0; n < cell->span; n++) {
		const int i = cell->i + n;
		const float *own = a->from + 2 * (cell->at + n);
		const float *other =
			a->from + 2 * (opposite_row + (i ? a->slab.n[ALONG_X] - i : 0));
		float *to = a->to + 2 * (cell->at + n);
		to[0] = 0.5F * (own[0] + other[0]) + turn * (own[1] - other[1]);
		to[1] = 0.5F * (own[1] + other[1]) - turn * (own[0] - other[0]);
	}
}

INLINE pack factor(const struct solve_reduced_system *a, const struct cell *cell, int link,
		   int which)
{
	return get(a->factors + (link * REDUCED_FACTORS + which) * a->slab.plane, cell);
}

/* Going up, the value below a slab is known as BOND times its lowest one, plus `rest`. */
STENCIL_KERNEL(solve_reduced_system, .planes = {0, 1})
{
	pack rest = splat(0);
	for (int link = 0; link < a->links; link++) {
		float *ends = a->ends + 2 * (cell->at + link * a->slab.plane);
		const struct pairs alone = fetch_pairs(ends);
		const pack lowest = factor(a, cell, link, REDUCED_PIVOT) *
				    (alone.re + factor(a, cell, link, REDUCED_NEAR) * rest);
		const struct pairs kept = {lowest, rest};
		store_cell_pairs(ends, kept);
		rest = alone.im + factor(a, cell, link, REDUCED_FAR) *
					  (rest + factor(a, cell, link, REDUCED_COUPLING) * lowest);
	}
	pack above = factor(a, cell, a->links, REDUCED_PIVOT) * rest;
	for (int link = a->links - 1; link >= 0; link--) {
		float *ends = a->ends + 2 * (cell->at + link * a->slab.plane);
		const struct pairs kept = fetch_pairs(ends);
		const pack lowest = kept.re + factor(a, cell, link, REDUCED_PIVOT) *
						      factor(a, cell, link, REDUCED_FAR) * above;
		const struct pairs outside = {
			factor(a, cell, link, REDUCED_COUPLING) * lowest + kept.im, above};
		store_cell_pairs(ends, outside);
		above = lowest;
	}
}
