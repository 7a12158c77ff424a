/*
 * The projection solves laplacian(f) = div(u) / dz, and takes dz grad(f) from u. Fourier transforms
 * in x and y leave a tridiagonal system for each mode,
 *
 *	-f[k - 1] + (2 + lambda) f[k] - f[k + 1] = r[k],	f[-1] = f[0],	f[nz] = f[nz - 1].
 *
 * It is real, and looks the same from either wall. So the slab is folded, with its upper half as
 * the imaginary part of the lower: transforms are then complex, which libraries do fastest, and one
 * sweep eliminates from both walls at once. The halves meet only in the middle.
 *
 * A slab that is one of several is eliminated as if f were zero outside it, and a weighted sum of
 * its planes gives the values that its ends would then have. From those, coupling.c finds the true
 * values outside. They go in the plane below the first, and the substitution adds their effect.
 */
#include "dns/poisson.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>

#include "base/error.h"
#include "dns/fields.h"
#include "parallel/device.h"

/* A CPU's batch of folded planes, for each thread: one that stays in the second cache. */
enum { CACHED_BYTES = 512 << 10 };

static int folded_planes(const struct slab *slab)
{
	return DIVIDE_UP(slab->n[ALONG_Z], 2);
}

static size_t pivot_bytes(const struct slab *slab)
{
	return (folded_planes(slab) + 2) * slab->plane * sizeof(float);
}

size_t pressure_bytes(const struct slab *slab)
{
	return (is_whole_box(slab) ? 3 : 4) * pivot_bytes(slab);
}

/*
 * One mode's pivots, and the weights with which join_halves gives the value that the substitution
 * starts from. The mean mode is fixed only up to a constant, and is made zero in the middle.
 */
static void factorise(const struct slab *slab, double lambda, float *column)
{
	const int planes = folded_planes(slab);
	double pivot = is_whole_box(slab) ? 1 : 0, previous = pivot;
	for (int k = 0; k < planes; k++) {
		previous = pivot;
		pivot = 1 / (2 + lambda - previous);
		column[k * slab->plane] = (float)pivot;
	}
	double even, odd;
	if (slab->n[ALONG_Z] % 2) {
		const double middle = pivot < 1 ? 1 / (1 - pivot * previous) : 0;
		even = (middle - 0.5) / pivot;
		odd = 0.5 / pivot;
	} else {
		even = pivot < 1 ? 0.5 / (1 - pivot) : 0;
		odd = 0.5 / (1 + pivot);
	}
	column[planes * slab->plane] = (float)even;
	column[(planes + 1) * slab->plane] = (float)odd;
}

static void multiply_up(const struct slab *slab, double lambda, float *column)
{
	double pivot = 0, product = 1;
	for (int k = 0; k <= folded_planes(slab); k++) {
		column[k * slab->plane] = (float)product;
		pivot = 1 / (2 + lambda - pivot);
		product *= pivot;
	}
}

static float *upload_table(const struct backend *device, const struct slab *slab,
			   void (*fill)(const struct slab *slab, double lambda, float *column))
{
	float *table = allocate(pivot_bytes(slab), 1);
#pragma omp parallel for collapse(2) schedule(static)
	for (int j = 0; j < slab->n[ALONG_Y]; j++)
		for (int i = 0; i < slab->n[ALONG_X]; i++)
			fill(slab, mode_eigenvalue(slab, i, j), table + j * slab->row + i);
	float *uploaded = device_allocate(device, pivot_bytes(slab));
	device->upload(uploaded, table, pivot_bytes(slab));
	free(table);
	return uploaded;
}

static void clear_plane(const struct pressure *p, float *plane)
{
	p->device->copy((struct copy){.to = plane, .bytes = 2 * p->slab.plane * sizeof *plane});
}

struct pressure pressure_create(const struct backend *device, const struct slab *slab)
{
	const int cached = (int)DIVIDE_UP(CACHED_BYTES, 2 * slab->plane * sizeof(float));
	float *memory = device_allocate(device, 2 * pivot_bytes(slab));
	device->copy((struct copy){.to = memory, .bytes = 2 * pivot_bytes(slab)});
	struct pressure pressure = {
		.device = device,
		.slab = *slab,
		.planes = folded_planes(slab),
		.batch = device->is_host ? cached * omp_get_max_threads() : folded_planes(slab),
		.folded = memory + 2 * slab->plane,
		.pivots = upload_table(device, slab, factorise),
	};
	if (!is_whole_box(slab)) {
		pressure.reach = upload_table(device, slab, multiply_up);
		pressure.ends = device_allocate(device, 2 * slab->plane * sizeof(float));
		pressure.coupling = tridiagonal_create(device, slab);
		clear_plane(&pressure, pressure.ends);
	}
	return pressure;
}

void pressure_free(struct pressure *pressure)
{
	pressure->device->release(pressure->folded - 2 * pressure->slab.plane);
	pressure->device->release(pressure->pivots);
	if (pressure->ends) {
		pressure->device->release(pressure->reach);
		pressure->device->release(pressure->ends);
		tridiagonal_free(&pressure->coupling);
	}
}

static void transform(const struct pressure *p, struct planes planes,
		      enum fourier_direction direction)
{
	p->device->fourier_planes((struct fourier_planes){p->slab, planes, p->folded, direction});
}

static void sweep(const struct pressure *p, struct planes planes, enum sweep_direction direction)
{
	p->device->sweep_modes(
		(struct sweep_modes){p->slab, planes, p->folded, p->pivots, direction});
}

static void join(const struct pressure *p)
{
	const long plane = p->slab.plane, end = p->planes * plane;
	p->device->join_halves((struct join_halves){
		.slab = p->slab,
		.beyond = p->folded + 2 * end,
		.last = p->folded + 2 * (end - plane),
		.even = p->pivots + end,
		.odd = p->pivots + end + plane,
	});
}

static float *outside(const struct pressure *p)
{
	return p->folded - 2 * p->slab.plane;
}

static void add_to_ends(const struct pressure *p, struct planes planes)
{
	p->device->weigh_planes(
		(struct weigh_planes){p->slab, planes, p->ends, p->folded, p->reach});
}

static void add_outside(const struct pressure *p, struct planes planes)
{
	if (planes.count > 0)
		p->device->spread_plane((struct spread_plane){
			p->slab, planes, p->folded, outside(p), p->reach + p->slab.plane});
}

/* Finds the values outside, and mends the last plane, from which the substitution starts. */
static void couple(const struct pressure *p)
{
	add_to_ends(p, (struct planes){p->planes, 1});
	tridiagonal_solve(&p->coupling, p->ends, outside(p));
	clear_plane(p, p->ends);
	add_outside(p, (struct planes){p->planes - 1, 1});
	join(p);
}

/* The plane outside goes with the first batch, and gives the gradient on the slab's outer faces. A
 * GPU transforms it both ways, although it starts as zeros, so as to need only one plan. */
static struct planes with_outside(const struct pressure *p, struct planes batch)
{
	return p->ends && batch.first == 0 ? (struct planes){-1, batch.count + 1} : batch;
}

void pressure_gather(const struct pressure *p, struct fluid fluid, int first, int end)
{
	for (; first < end; first += p->batch) {
		const struct planes batch = {first, MIN_OF(p->batch, end - first)};
		p->device->fold_divergence(
			(struct fold_divergence){p->slab, batch, p->folded, fluid});
		transform(p, p->device->is_host ? batch : with_outside(p, batch), TO_MODES);
		sweep(p, batch, ELIMINATE_UP);
		if (p->ends)
			add_to_ends(p, batch);
	}
}

void pressure_project(const struct pressure *pressure, struct fluid fluid, int gathered)
{
	const struct backend *device = pressure->device;
	const struct slab slab = pressure->slab;
	float *folded = pressure->folded;

	pressure_gather(pressure, fluid, gathered, pressure->planes);
	join(pressure);
	if (pressure->ends)
		couple(pressure);
	/* The substitution runs a plane ahead, since it needs the last one's modes to carry on. */
	for (int end = pressure->planes, solved = end; end > 0; end -= pressure->batch) {
		const int first = MAX_OF(end - pressure->batch, 0), ahead = MAX_OF(first - 1, 0);
		const struct planes batch =
			with_outside(pressure, (struct planes){first, end - first});
		if (pressure->ends)
			add_outside(pressure,
				    (struct planes){ahead,
						    MIN_OF(solved, pressure->planes - 1) - ahead});
		if (ahead < solved)
			sweep(pressure, (struct planes){ahead, solved - ahead}, SUBSTITUTE_DOWN);
		solved = ahead;
		transform(pressure, batch, TO_CELLS);
		device->subtract_gradient((struct subtract_gradient){slab, batch, fluid, folded});
	}
	if (pressure->ends)
		clear_plane(pressure, outside(pressure));
}
