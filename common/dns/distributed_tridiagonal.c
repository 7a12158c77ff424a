/*
 * For each mode, a slab's lowest and highest values depend linearly on the two just outside it:
 *
 *	lowest = lowest_alone + near below + far above,
 *	highest = highest_alone + far below + near above.
 *
 * One slab's `below` is the `highest` of the one beneath, or at a wall its own `lowest`; so the
 * slabs form a chain, which is solved by elimination. Each rank does that for a share of the modes.
 * Only one plane a rank is thus transposed, and not the whole field.
 */
#include "dns/distributed_tridiagonal.h"

#include <stdlib.h>

#include "base/error.h"
#include "dns/fields.h"
#include "parallel/collectives.h"
#include "parallel/device.h"
#include "parallel/ranks.h"

enum { MODES_IN_ROW = 64 };

/* One mode's factors, `stride` apart. The mean mode is made zero at the top. */
static void factorise(double lambda, const double *depths, long stride, float *factors)
{
	double bond = 1;
	for (int link = 0; link < ranks.count; link++, factors += REDUCED_FACTORS * stride) {
		double near = 0, far = 1;
		for (int k = 0; k < (int)depths[link]; k++) {
			near = 1 / (2 + lambda - near);
			far *= near;
		}
		const double pivot = 1 / (1 - near * bond);
		factors[REDUCED_NEAR * stride] = (float)near;
		factors[REDUCED_FAR * stride] = (float)far;
		factors[REDUCED_COUPLING * stride] = (float)bond;
		factors[REDUCED_PIVOT * stride] = (float)pivot;
		bond = near + far * far * bond * pivot;
	}
	factors[REDUCED_PIVOT * stride] = lambda > 0 ? (float)(1 / (1 - bond)) : 0;
}

static float *upload_factors(const struct backend *device, const struct slab *slab, long modes)
{
	double *depths = allocate(ranks.count, sizeof *depths);
	depths[ranks.rank] = slab->n[ALONG_Z];
	ranks_sum(depths, ranks.count);

	const size_t bytes = sizeof(float) * (ranks.count + 1) * REDUCED_FACTORS * modes;
	float *table = allocate(bytes, 1), *factors = device_allocate(device, bytes);
#pragma omp parallel for schedule(static)
	for (long mode = 0; mode < modes; mode++) {
		const long at = ranks.rank * modes + mode, i = at % slab->row, j = at / slab->row;
		if (i < slab->n[ALONG_X] && j < slab->n[ALONG_Y])
			factorise(mode_eigenvalue(slab, (int)i, (int)j), depths, modes,
				  table + mode);
	}
	device->upload(factors, table, bytes);
	free(table);
	free(depths);
	return factors;
}

struct tridiagonal tridiagonal_create(const struct backend *device, const struct slab *slab)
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
		.parted = memory,
		.reduced = memory + floats,
		.factors = upload_factors(device, slab, modes),
		.messages = allocate(ranks.count, 2 * sizeof(struct message)),
	};
}

void tridiagonal_free(struct tridiagonal *coupling)
{
	coupling->device->release(coupling->parted);
	coupling->device->release(coupling->factors);
	free(coupling->messages);
}

static void transpose(const struct tridiagonal *coupling, float *to, float *from)
{
	const long floats = 2 * coupling->modes.plane;
	struct message *message = coupling->messages;
	for (int peer = 0; peer < ranks.count; peer++, to += floats, from += floats) {
		*message++ = (struct message){RECEIVE, peer, to, floats * sizeof *to};
		*message++ = (struct message){SEND, peer, from, floats * sizeof *from};
	}
	collective_exchange(coupling->messages, 2 * ranks.count);
	collectives_finish();
}

void tridiagonal_solve(const struct tridiagonal *c, const float *ends, float *outside)
{
	c->device->part_halves((struct part_halves){c->slab, c->parted, ends, PART});
	transpose(c, c->reduced, c->parted);
	c->device->solve_reduced_system(
		(struct solve_reduced_system){c->modes, ranks.count, c->reduced, c->factors});
	transpose(c, c->parted, c->reduced);
	c->device->part_halves((struct part_halves){c->slab, outside, c->parted, REUNITE});
}
