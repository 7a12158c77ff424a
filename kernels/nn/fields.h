/* For kernels on a model's fields. A row is a level, and a group is one frame of a series. */
#include "../kernel.h"

#define SERIES(size) ((size).samples * (size).channels)
#define GROUPS(size) ((size).frames * SERIES(size))
#define CELL_SHAPE(size) \
	.storage = F32, .groups = GROUPS(size), .rows = (size).levels, .width = (size).width
#define LEVEL_SHAPE(size) \
	.storage = F32, .rows = GROUPS(size) * (size).levels, .width = (size).width

/* Returns the change in a field for an output of 1. */
INLINE float unit_change(const struct increment i, long group)
{
	const int series = (int)group % (int)SERIES(i.size);
	return i.scales[series] * i.live[series % (int)i.size.channels];
}

#define NEXT(i, at) (LOAD((i).last, at) + LOAD((i).output, at) * unit_change(i, group))
