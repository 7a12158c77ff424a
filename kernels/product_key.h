/* All that a library's plan for a product depends on, to be compared with memcmp. */
#ifndef KERNELS_PRODUCT_KEY_H
#define KERNELS_PRODUCT_KEY_H
#include "matrix_ops.h"

struct product_key {
	long numbers[16];
};

static inline struct product_key product_key(const struct product *p)
{
	return (struct product_key){{p->storage, p->result, p->m, p->n, p->k, p->batch, p->a.stride,
				     p->a.transposed, p->a.batch_stride, p->b.stride,
				     p->b.transposed + 2 * p->b.packed, p->b.batch_stride,
				     p->c_stride, p->c_batch_stride, p->bias != NULL,
				     p->accumulate}};
}

#endif
