/*
 * The flow solver's operations, on a staggered grid that is periodic in x and y and has walls in z.
 * c lies at the cells' centres, and each velocity on the cells' lower faces along its own axis.
 */
#ifndef KERNELS_FLOW_OPS_H
#define KERNELS_FLOW_OPS_H
#include <stdbool.h>

#define FLOW_OPS(X) \
	X(pad_field) \
	X(unpad_field) \
	X(fill_wall_halos) \
	X(advance_flow) \
	X(cfl_rate) \
	X(scalar_deviation) \
	X(budget_sums) \
	X(fold_divergence) \
	X(thomas_sweep) \
	X(join_halves) \
	X(subtract_gradient) \
	X(sum_weighted_planes) \
	X(add_weighted_plane) \
	X(separate_halves) \
	X(solve_reduced_system)

#include "../grid.h"

enum {
	HALO = 2, /* the reach of the widest stencil */
	ROW_ALIGNMENT = 16, /* floats: a cache line, and the widest pack */
};

/*
 * Cell (i, j, k) of a field is element i + j row + k plane. Each row has a halo of HALO periodic
 * images at either end, which a kernel updates as it writes the row. The slab has HALO planes below
 * and above, for fill_wall_halos or a neighbouring slab to fill. y needs no halo, since each row
 * finds its neighbours once.
 */
struct slab {
	int n[AXIS_COUNT]; /* a 2D flow has one cell in y, and no v */
	long row, plane; /* multiples of ROW_ALIGNMENT */
	float inverse_cell[AXIS_COUNT]; /* 1/m */
	int below, above; /* planes of the box that are other ranks'; 0 at a wall */
};

static inline bool is_whole_box(const struct slab *slab)
{
	return slab->below + slab->above == 0;
}

/* On a small grid, starting a CPU's threads costs more than they save. */
static inline bool is_worth_threads(const struct slab *slab)
{
	return slab->plane * slab->n[AXIS_Z] > 8192;
}

struct planes {
	int first, count;
};

/* The fields that the solver advances, each with a slab's layout. A 2D flow's v is NULL. */
struct fluid {
	float *c;
	float *velocity[AXIS_COUNT];
};

/* Copies a dense [z][y][x] array into a field. */
struct pad_field {
	struct slab slab;
	float *field;
	const float *dense;
};

/* Copies a field into a dense array. Given the axis of a velocity, it averages each cell's two
 * faces. */
enum { AS_STORED = -1 };
struct unpad_field {
	struct slab slab;
	float *dense;
	const float *field;
	int average_along; /* or AS_STORED */
};

/* Sets w to zero on the walls, and fills the halo planes behind them with mirror images. */
struct fill_wall_halos {
	struct slab slab;
	struct fluid fluid;
	float tangential_factor[2]; /* for u and v, at the bottom and at the top */
};

/*
 * A Runge-Kutta stage without the pressure: to = start + weight (from + dt d(from)/dt - start).
 * `to` may be `start`, but not `from`.
 */
struct advance_flow {
	struct slab slab;
	struct planes planes;
	struct fluid to, start, from;
	float weight, dt;
	float viscosity, diffusivity; /* m2/s */
	float buoyancy; /* 2 A g: the downward acceleration for each unit of c */
};

/* Raises *peak to the largest |u|/dx + |v|/dy + |w|/dz. A NaN counts as infinite. */
struct cfl_rate {
	struct slab slab;
	struct fluid fluid;
	float *peak;
};

/* Raises *peak to the largest |c - middle|. A NaN counts as infinite. */
struct scalar_deviation {
	struct slab slab;
	const float *c;
	float middle;
	float *peak;
};

/*
 * Sums for the budgets of energy and variance, over each column of cells within each of `layers`
 * layers of nearly equal depth. `sums` is dense: [sum][layer][y][x].
 */
enum budget_sum {
	SUM_SPEED, /* + axis: that velocity squared */
	SUM_STRAIN = SUM_SPEED + AXIS_COUNT, /* |grad u|^2, as viscosity differences it */
	SUM_GRADIENT, /* |grad c|^2, as diffusion differences it */
	SUM_RISE, /* c in the cell above, less c */
	SUM_C,
	SUM_MIXED, /* c (1 - c) */
	SUM_MOMENT, /* (c - 1/2) times the height above the middle, in cells */
	BUDGET_SUMS
};
struct budget_sums {
	struct slab slab;
	struct fluid fluid;
	int layers;
	float *sums;
};

/*
 * The remaining operations make up the Poisson solve and the correction, which common/dns/poisson.c
 * explains. A folded array is complex, with a field's strides: its plane k has the slab's plane k
 * as the real part, and the plane as far from the top as the imaginary part.
 */

/* folded = -div u dz / (nx ny). A middle plane, which has no mirror image, is real. */
struct fold_divergence {
	struct slab slab;
	struct planes planes;
	float *folded;
	struct fluid fluid;
};

/* Transforms each plane in x and y, in place, without normalising. */
enum fourier_direction { TO_MODES, TO_CELLS };
struct fourier_planes {
	struct slab slab;
	struct planes planes;
	float *folded;
	enum fourier_direction direction;
};

/*
 * One sweep of the Thomas algorithm for every mode, carrying on from the plane next to the given
 * ones: f[k] = pivot[k] (f[k] + f[k - 1]) going up, or f[k] += pivot[k] f[k + 1] going down.
 */
enum sweep_direction { SUBSTITUTE_DOWN = -1, ELIMINATE_UP = 1 };
struct thomas_sweep {
	struct slab slab;
	struct planes planes;
	float *folded;
	const float *pivots; /* real, with a field's strides */
	enum sweep_direction direction;
};

/* For one plane of modes: beyond = even (g + last) + odd (g - last), where g is `last` with its two
 * halves of the slab exchanged. */
struct join_halves {
	struct slab slab;
	float *beyond;
	const float *last;
	const float *even, *odd; /* a real plane each */
};

/* u -= dz grad(folded), in the given planes and on their faces towards the middle. */
struct subtract_gradient {
	struct slab slab;
	struct planes planes;
	struct fluid fluid;
	const float *folded;
};

/* These make up the distributed tridiagonal solve, which common/dns/distributed_tridiagonal.c
 * explains. Weights are real, with a field's strides, and equal for the modes j and -j. */

/* sum += weights[k] folded[k], over the given planes. */
struct sum_weighted_planes {
	struct slab slab;
	struct planes planes;
	float *sum;
	const float *folded, *weights;
};

/* folded[k] += weights[k] plane. */
struct add_weighted_plane {
	struct slab slab;
	struct planes planes;
	float *folded;
	const float *plane, *weights;
};

/* Turns the Fourier modes of a folded plane into the Hartley modes of its two halves, as the real
 * and imaginary parts, or turns them back. */
enum separation { RECOMBINE = -1, SEPARATE = 1 };
struct separate_halves {
	struct slab slab;
	float *to;
	const float *from;
	enum separation direction;
};

/* For a plane of separated modes from each of `slabs` slabs, replaces the lowest and highest values
 * that the slab would have alone by the true values below and above it. `factors` has
 * REDUCED_FACTORS real planes for each slab, and for the upper wall. */
enum { REDUCED_NEAR, REDUCED_FAR, REDUCED_COUPLING, REDUCED_PIVOT, REDUCED_FACTORS };
struct solve_reduced_system {
	struct slab slab;
	int slabs;
	float *ends;
	const float *factors;
};

#endif
