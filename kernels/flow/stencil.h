/*
 * The vocabulary in which a stencil is written once, in the common subset of C and CUDA.
 *
 *   STENCIL_KERNEL(op, region)   the body handles the `cell` that starts a pack of neighbours in x.
 *                                It runs for all of a.slab in the region's planes, in any order.
 *
 * A `pack` has + - *, splat(), smaller(), larger(), where_positive() and lane(). Each back end also
 * supplies its accesses to memory:
 *
 *   fetch(address, shift)        the pack that starts up to HALO floats from an aligned address
 *   deposit(address, span, x)    the first `span` values of x, to an aligned address
 *   fetch_pairs, store_cell_pairs   a whole pack of complex numbers
 *   fetch_dense, store_dense   `span` values at any address
 *   prefetch(address)             a hint that what follows it is wanted soon, and not yet in cache
 *
 * Lanes beyond a row's end hold anything, NaN included, and must not reach a result.
 */
#ifndef KERNELS_FLOW_STENCIL_H
#define KERNELS_FLOW_STENCIL_H
#include <math.h>

#include "../entry.h"

struct region {
	struct planes planes;
	float *peak; /* if not NULL, raised to the largest value that a body leaves in its *peak */
};

struct cell {
	int i, j, k;
	int span; /* how many of the pack's cells exist */
	int heading; /* on a CPU, 1 or -1: towards the plane that is taken next */
	long at; /* its element in a field */
	long to_row[2 * HALO + 1]; /* from there to the rows j - HALO ... j + HALO */
};

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define UNUSED __attribute__((unused))

/* `flat` (the flow is 2D) is a constant to a body, so each case compiles to its own loop. */
#define STENCIL_BODY(op) \
	INLINE void op##_body(UNUSED const bool flat, const struct op *a, const struct cell *cell, \
			      UNUSED pack *peak)

#ifdef __CUDACC__
#define INLINE static __device__ __forceinline__
#define UNROLLED PRAGMA(unroll)
#else
#include "../cpu/pack.h"
#define UNROLLED PRAGMA(GCC unroll 16)
#endif

/* The first cell of a row. */
INLINE struct cell row_start(const struct slab *slab, int j, int k)
{
	const int ny = slab->n[ALONG_Y];
	struct cell cell = {.j = j, .k = k, .at = j * slab->row + k * slab->plane};
	UNROLLED
		for (int step = -HALO; step <= HALO; step++) {
			const int wrap = j + step < 0 ? ny : j + step >= ny ? -ny : 0;
			cell.to_row[HALO + step] = step && ny > 1 ? (step + wrap) * slab->row : 0;
		}
	return cell;
}

INLINE void move_along_row(const struct slab *slab, struct cell *cell, int i, int width)
{
	cell->at += i - cell->i;
	cell->i = i;
	cell->span = MIN_OF(slab->n[ALONG_X] - i, width);
}

#if defined __CUDACC__
#include "../cuda/stencil.h"
#elif defined EMULATE_WARP
#include "../emulated/stencil.h"
#else
#include "../cpu/stencil.h"
#endif

/* Unrolled, so that the axis is a constant. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define EACH_AXIS(axis) \
	UNROLLED \
		for (int axis = 0; axis < AXES; axis++) \
			if (!flat || (axis) != ALONG_Y)
// NOLINTEND(bugprone-macro-parentheses)

/* A displacement in cells, known at compile time. */
struct offset {
	int along[AXES];
};

INLINE struct offset moved(struct offset from, int axis, int cells)
{
	from.along[axis] += cells;
	return from;
}

INLINE struct offset towards(int axis, int cells)
{
	const struct offset none = {{0, 0, 0}};
	return moved(none, axis, cells);
}

INLINE pack get(const float *field, const struct cell *cell)
{
	return fetch(field + cell->at, 0);
}

INLINE pack get_near(const struct slab *slab, const float *field, const struct cell *cell,
		     struct offset by)
{
	const long rows = cell->to_row[HALO + by.along[ALONG_Y]] + by.along[ALONG_Z] * slab->plane;
	return fetch(field + cell->at + rows, by.along[ALONG_X]);
}

/* Stores a pack, and the periodic images of any of its cells that are near an end of the row. */
INLINE void put(const struct slab *slab, float *field, const struct cell *cell, pack value)
{
	const int nx = slab->n[ALONG_X];
	float *to = field + cell->at;
	prefetch(to);
	store_cells(to, cell->span, value);
	if (cell->i == 0) {
		UNROLLED
			for (int n = 0; n < HALO; n++)
				to[nx + n] = lane(value, n);
	}
	if (cell->i + PACK > nx - HALO) {
		UNROLLED
			for (int image = -HALO; image < 0; image++) {
				const int n = nx + image - cell->i;
				if (n >= 0 && n < PACK)
					to[n - nx] = lane(value, n);
			}
	}
}

#endif
