#include "train/batch_shard.h"

#include "kernels/storage.h"

static struct span share_of(int count, int sharer, int sharers)
{
	const int first = (int)((long)sharer * count / sharers);
	return (struct span){first, (int)((sharer + 1L) * count / sharers) - first};
}

static int sharer_with(int item, int count, int sharers)
{
	return (int)(((item + 1L) * sharers - 1) / count);
}

static struct batch_shard grid_of(int passes, int samples, int columns, int ranks)
{
	return (struct batch_shard){passes, samples, MIN_OF(passes, ranks / columns),
				    .columns = columns};
}

static int heaviest_load(struct batch_shard p)
{
	return DIVIDE_UP(p.passes, p.rows) * DIVIDE_UP(p.samples, p.columns);
}

struct batch_shard batch_shard_of(int passes, int samples, int rank, int ranks)
{
	struct batch_shard p = grid_of(passes, samples, 1, ranks);
	for (int columns = 2; columns <= MIN_OF(samples, ranks); columns++) {
		const struct batch_shard wider = grid_of(passes, samples, columns, ranks);
		if (heaviest_load(wider) <= heaviest_load(p)) /* if equal, it needs less memory */
			p = wider;
	}
	if (rank < p.rows * p.columns)
		p.own_passes = share_of(passes, rank / p.columns, p.rows);
	p.own_samples = share_of(samples, rank % p.columns, p.columns);
	return p;
}

int rank_with_sample(const struct batch_shard *p, int pass, int sample)
{
	return sharer_with(pass, p->passes, p->rows) * p->columns +
	       sharer_with(sample, p->samples, p->columns);
}
