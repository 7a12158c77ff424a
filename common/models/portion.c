#include "models/portion.h"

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

static struct portion grid_of(int passes, int samples, int columns, int ranks)
{
	return (struct portion){passes, samples, SMALLER(passes, ranks / columns),
				.columns = columns};
}

static int heaviest_load(struct portion p)
{
	return DIVIDE_UP(p.passes, p.rows) * DIVIDE_UP(p.samples, p.columns);
}

struct portion portion_of(int passes, int samples, int rank, int ranks)
{
	struct portion p = grid_of(passes, samples, 1, ranks);
	for (int columns = 2; columns <= SMALLER(samples, ranks); columns++) {
		const struct portion wider = grid_of(passes, samples, columns, ranks);
		if (heaviest_load(wider) <= heaviest_load(p)) /* if equal, it needs less memory */
			p = wider;
	}
	if (rank < p.rows * p.columns)
		p.own_passes = share_of(passes, rank / p.columns, p.rows);
	p.own_samples = share_of(samples, rank % p.columns, p.columns);
	return p;
}

int rank_with_sample(const struct portion *p, int pass, int sample)
{
	return sharer_with(pass, p->passes, p->rows) * p->columns +
	       sharer_with(sample, p->samples, p->columns);
}
