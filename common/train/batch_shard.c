#include "train/batch_shard.h"

#include "kernels/storage.h"

static struct span share_of(int count, int part, int parts)
{
	const int first = (int)((long)part * count / parts);
	return (struct span){first, (int)((part + 1L) * count / parts) - first};
}

static int part_with(int item, int count, int parts)
{
	return (int)(((item + 1L) * parts - 1) / count);
}

static struct batch_shard grid_of(int micro_batches, int samples, int columns, int ranks)
{
	return (struct batch_shard){.micro_batches = micro_batches,
				    .samples = samples,
				    .rows = MIN_OF(micro_batches, ranks / columns),
				    .columns = columns};
}

static int heaviest_load(struct batch_shard s)
{
	return DIVIDE_UP(s.micro_batches, s.rows) * DIVIDE_UP(s.samples, s.columns);
}

struct batch_shard batch_shard_of(int micro_batches, int samples, int rank, int ranks)
{
	struct batch_shard s = grid_of(micro_batches, samples, 1, ranks);
	for (int columns = 2; columns <= MIN_OF(samples, ranks); columns++) {
		const struct batch_shard wider = grid_of(micro_batches, samples, columns, ranks);
		if (heaviest_load(wider) <= heaviest_load(s)) /* A tie saves memory. */
			s = wider;
	}
	if (rank < s.rows * s.columns)
		s.own_micro_batches = share_of(micro_batches, rank / s.columns, s.rows);
	s.own_samples = share_of(samples, rank % s.columns, s.columns);
	return s;
}

int rank_with_sample(const struct batch_shard *s, int micro, int sample)
{
	return part_with(micro, s->micro_batches, s->rows) * s->columns +
	       part_with(sample, s->samples, s->columns);
}
