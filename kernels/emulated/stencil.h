/* stencil.h's loops for tests. Cells go backwards, to catch a kernel that counts on their order. */
#include "kernels/cpu/stencil_pack.h"

enum { SWEEP_PLANES = 8 };

#define STENCIL_KERNEL(op, ...) \
	STENCIL_BODY(op); \
	void ENTRY(op)(const struct op a) \
	{ \
		const struct stencil_region region = {__VA_ARGS__}; \
		const int packs = DIVIDE_UP(a.slab.n[AXIS_X], PACK), ny = a.slab.n[AXIS_Y]; \
		for (int n = packs * ny * region.planes.count - 1; n >= 0; n--) { \
			const int row = n / packs; \
			struct cell cell = \
				row_start(&a.slab, row % ny, region.planes.first + row / ny); \
			pack peak = splat(0); \
			move_along_row(&a.slab, &cell, n % packs * PACK, PACK); \
			if (ny == 1) \
				op##_body(true, &a, &cell, &peak); \
			else \
				op##_body(false, &a, &cell, &peak); \
			if (region.peak) \
				*region.peak = fmaxf(*region.peak, pack_max(peak)); \
		} \
	} \
	STENCIL_BODY(op)
