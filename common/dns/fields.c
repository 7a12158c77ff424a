#include "dns/fields.h"

/* Strides are odd numbers of cache lines, so that neighbours fall in different sets of a cache. */
static long odd_lines(long floats)
{
	return (DIVIDE_UP(floats, ROW_ALIGNMENT) | 1) * ROW_ALIGNMENT;
}

struct slab slab_of(const struct flow *flow)
{
	struct slab slab = {.row = odd_lines((long)flow->n[AXIS_X] + 2L * HALO)};
	slab.plane = odd_lines(slab.row * (long)flow->n[AXIS_Y]);
	for (int axis = 0; axis < AXES; axis++) {
		slab.n[axis] = (int)flow->n[axis];
		slab.inverse_cell[axis] = flow->n[axis] > 1 ? (float)(1 / flow->cell[axis]) : 0;
	}
	return slab;
}

/* Before a field's first cell and after its last: the halo planes, and their rows' images. */
static long margin(const struct slab *slab)
{
	return HALO * slab->plane + ROW_ALIGNMENT;
}

/* Each field starts a twelfth of a page after the last. A processor makes a load wait for a store
 * to the same place in another page. */
static long field_floats(const struct slab *slab)
{
	enum { PAGE = 1024, SKEW = 5 * ROW_ALIGNMENT };
	return ROUND_UP(slab->n[ALONG_Z] * slab->plane + 2 * margin(slab), PAGE) + SKEW;
}

size_t fluid_bytes(const struct slab *slab)
{
	return (slab->n[ALONG_Y] > 1 ? 4 : 3) * field_floats(slab) * sizeof(float);
}

struct fluid fluid_within(const struct slab *slab, void *memory, int number)
{
	float *field = (float *)((char *)memory + number * fluid_bytes(slab)) + margin(slab);
	struct fluid fluid = {.c = field};
	for (int axis = 0; axis < AXES; axis++)
		if (slab->n[axis] > 1)
			fluid.velocity[axis] = field += field_floats(slab);
	return fluid;
}

static size_t dense_bytes(const struct slab *slab)
{
	return sizeof(float) * slab->n[ALONG_X] * slab->n[ALONG_Y] * slab->n[ALONG_Z];
}

void field_upload(const struct backend *device, struct pad_field transfer, float *spare)
{
	if (!device->is_host) {
		device->upload(spare, transfer.dense, dense_bytes(&transfer.slab));
		transfer.dense = spare;
	}
	device->pad_field(transfer);
}

void field_download(const struct backend *device, struct unpad_field transfer, float *spare)
{
	float *host = transfer.dense;
	transfer.dense = device->is_host ? host : spare;
	device->unpad_field(transfer);
	if (!device->is_host)
		device->download(host, spare, dense_bytes(&transfer.slab));
}
