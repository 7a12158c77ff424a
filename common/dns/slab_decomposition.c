#include "dns/slab_decomposition.h"

#include <stdlib.h>

#include "base/error.h"
#include "kernels/backend.h"
#include "parallel/ranks.h"

struct slab_decomposition split_of(const struct flow *flow, size_t block)
{
	const size_t levels = flow->n[AXIS_Z], most = levels / MAX_OF(block, HALO);
	if ((size_t)ranks.count > MAX_OF(most, 1))
		fail("%s: its %zu cells in z are enough for %zu ranks, not %d", flow->name, levels,
		     most, ranks.count);
	return (struct slab_decomposition){flow->n[AXIS_X] * flow->n[AXIS_Y], levels, block};
}

struct levels split_levels(struct slab_decomposition split, int rank)
{
	const struct share blocks = ranks_share(split.levels / split.block, rank);
	return (struct levels){blocks.first * split.block, blocks.count * split.block};
}

struct flow split_part(struct slab_decomposition split, const struct flow *whole)
{
	const struct levels mine = split_levels(split, ranks.rank);
	struct flow part = *whole;
	part.n[AXIS_Z] = mine.count;
	part.origin[AXIS_Z] = flow_edge(whole, AXIS_Z, mine.first);
	return part;
}

static size_t slab_bytes(struct slab_decomposition split, int rank)
{
	return split_levels(split, rank).count * split.area * sizeof(float);
}

void split_gather(struct slab_decomposition split, float *mine, levels_handler handle,
		  void *context)
{
	if (ranks.rank > 0) {
		ranks_send(mine, slab_bytes(split, ranks.rank), 0);
		return;
	}
	for (int rank = 0; rank < ranks.count; rank++) {
		if (rank > 0)
			ranks_receive(mine, slab_bytes(split, rank), rank);
		handle(context, split_levels(split, rank), mine);
	}
}

void split_scatter(struct slab_decomposition split, float *mine, levels_handler handle,
		   void *context)
{
	if (ranks.rank > 0) {
		ranks_receive(mine, slab_bytes(split, ranks.rank), 0);
		return;
	}
	handle(context, split_levels(split, 0), mine);
	float *theirs = ranks.count > 1 ? allocate(slab_bytes(split, 1), 1) : NULL;
	for (int rank = 1; rank < ranks.count; rank++) {
		handle(context, split_levels(split, rank), theirs);
		ranks_send(theirs, slab_bytes(split, rank), rank);
	}
	free(theirs);
}
