/* Indexing for kernels whose rows are the heads of tokens. There are fewer than 2^32 rows, and a
 * 32-bit division is several times cheaper on a GPU. */
#include "../kernel.h"

#define STRIDES(heads) ((heads).stride | (heads).head_stride)

/* The distance to prefetch, about sixteen rows. Heads lie in pieces of a wide row, which defeats a
 * CPU's own prefetching. */
#define AHEAD(array, heads) ((array).stride * ((heads) < 16 ? 4 : 1))

struct head_index {
	unsigned token, head;
};

INLINE struct head_index head_index(long row, long heads)
{
	const struct head_index index = {(unsigned)row / (unsigned)heads,
					 (unsigned)row % (unsigned)heads};
	return index;
}

INLINE long head_offset(struct heads array, struct head_index index)
{
	return index.token * array.stride + index.head * array.head_stride;
}
