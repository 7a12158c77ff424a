/*
 * For each mode, a slab's lowest and highest values depend linearly on the two just outside it:
 *
 *	lowest = lowest_alone + near below + far above,
 *	highest = highest_alone + far below + near above.
 *
 * One slab's `below` is the `highest` of the one beneath, or at a wall its own `lowest`; so these
 * equations form a reduced system, which each rank solves by elimination for a share of the modes.
 * Only one plane a rank is thus transposed, and not the whole field.
 */
#include "dns/distributed_tridiagonal.h"

#include <stdlib.h>

#include "base/error.h"
#include "parallel/collectives.h"
#include "parallel/device.h"
#include "parallel/ranks.h"

enum { MODES_IN_ROW = 64 };

/* Writes one mode's factors, `stride` apart. The mean mode is made zero at the top. */
static void factorise(double lambda, const double *depths, long stride, float *factors)
{
	double coupling = 1;
	for (int s = 0; s < ranks.count; s++, factors += REDUCED_FACTORS * stride) {
		double near = 0, far = 1;
		for (int k = 0; k < (int)depths[s]; k++) {
			near = 1 / (2 + lambda - near);
			far *= near;
		}
		const double pivot = 1 / (1 - near * coupling);
		factors[REDUCED_NEAR * stride] = (float)near;
		factors[REDUCED_FAR * stride] = (float)far;
		factors[REDUCED_COUPLING * stride] = (float)coupling;
		factors[REDUCED_PIVOT * stride] = (float)pivot;
		coupling = near + far * far * coupling * pivot;
	}
	factors[REDUCED_PIVOT * stride] = lambda > 0 ? (float)(1 / (1 - coupling)) : 0;
}

static float *upload_factors(const struct backend *device, const struct slab *slab,
			     const double *eigenvalues, long modes)
{
	double *depths = allocate(ranks.count, sizeof *depths);
	depths[ranks.rank] = slab->n[AXIS_Z];
	ranks_sum(depths, ranks.count);

	const size_t bytes = sizeof(float) * (ranks.count + 1) * REDUCED_FACTORS * modes;
	float *table = allocate(bytes, 1), *factors = device_allocate(device, bytes);
#pragma omp parallel for schedule(static)
	for (long mode = 0; mode < modes; mode++) {
		const long at = ranks.rank * modes + mode, i = at % slab->row, j = at / slab->row;
		if (i < slab->n[AXIS_X] && j < slab->n[AXIS_Y])
			factorise(eigenvalues[at], depths, modes, table + mode);
	}
	device->upload(factors, table, bytes);
	free(table);
	free(depths);
	return factors;
}

struct tridiagonal tridiagonal_create(const struct backend *device, const struct slab *slab,
				      const double *eigenvalues)
{
	const long modes = ROUND_UP(DIVIDE_UP(slab->plane, ranks.count), MODES_IN_ROW);
	const size_t floats = 2 * modes * ranks.count;
	float *memory = device_allocate(device, 2 * floats * sizeof *memory);
	device->copy((struct copy){.to = memory, .bytes = 2 * floats * sizeof *memory});
	return (struct tridiagonal){
		.device = device,
		.slab = *slab,
		.modes = {.n = {MODES_IN_ROW, (int)(modes / MODES_IN_ROW), 1},
			  .row = MODES_IN_ROW,
			  .plane = modes},
		.separated = memory,
		.reduced = memory + floats,
		.factors = upload_factors(device, slab, eigenvalues, modes),
		.messages = allocate(ranks.count, 2 * sizeof(struct message)),
	};
}

void tridiagonal_free(struct tridiagonal *system)
{
	system->device->release(system->separated);
	system->device->release(system->factors);
	free(system->messages);
}

static void transpose(const struct tridiagonal *system, float *to, float *from)
{
	const long floats = 2 * system->modes.plane;
	struct message *message = system->messages;
	for (int peer = 0; peer < ranks.count; peer++, to += floats, from += floats) {
		*message++ = (struct message){RECEIVE, peer, to, floats * sizeof *to};
		*message++ = (struct message){SEND, peer, from, floats * sizeof *from};
	}
	collective_exchange(system->messages, 2 * ranks.count);
	collectives_finish();
}

void tridiagonal_solve(const struct tridiagonal *system, const float *ends, float *outside)
{
	system->device->separate_halves(
		(struct separate_halves){system->slab, system->separated, ends, SEPARATE});
	transpose(system, system->reduced, system->separated);
	system->device->solve_reduced_system((struct solve_reduced_system){
		system->modes, ranks.count, system->reduced, system->factors});
	transpose(system, system->separated, system->reduced);
	system->device->separate_halves(
		(struct separate_halves){system->slab, outside, system->separated, RECOMBINE});
}
