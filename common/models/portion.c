#include "models/portion.h"

#include <limits.h>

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

struct portion portion_of(int passes, int samples, int rank, int ranks)
{
	struct portion p = {passes, samples, .rows = 1, .columns = 1};
	int least = INT_MAX;
	/* Of equal grids, the widest needs the least memory. */
	for (int columns = SMALLER(samples, ranks); columns > 0; columns--) {
		const int rows = SMALLER(passes, ranks / columns);
		const int most = DIVIDE_UP(passes, rows) * DIVIDE_UP(samples, columns);
		if (most < least) {
			least = most;
			p.rows = rows;
			p.columns = columns;
		}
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
