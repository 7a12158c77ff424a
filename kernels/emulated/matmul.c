/* The warp emulator's matmul: the call that cuBLASLt would get, computed as its manual defines. */
#include "kernels/cpu/pack.h"
#include "kernels/cuda/blas_call.h"
#include "kernels/entry.h"

/* Returns the offset of element (i, j) of op(x). */
static long position(const struct blas_matrix *x, long member, long i, long j)
{
	const long row = x->transposed ? j : i, column = x->transposed ? i : j;
	assert(row < x->rows && column < x->columns && x->rows <= x->leading);
	return member * x->batch_stride + column * x->leading + row;
}

static float entry(const struct blas_matrix *x, long member, long i, long j)
{
	return load_one(x->storage, x->data, position(x, member, i, j));
}

void emulated_matmul(struct matmul p)
{
	const struct blas_call call = blas_call(&p);
	const long depth = call.a.transposed ? call.a.rows : call.a.columns;
#pragma omp parallel for collapse(2)
	for (long member = 0; member < call.batch; member++) {
		for (long j = 0; j < call.d.columns; j++) {
			for (long i = 0; i < call.d.rows; i++) {
				float sum = call.bias ? load_one(call.d.storage, call.bias, i) : 0;
				if (call.beta != 0)
					sum += call.beta * entry(&call.d, member, i, j);
				for (long k = 0; k < depth; k++)
					sum += entry(&call.a, member, i, k) *
					       entry(&call.b, member, k, j);
				store_one(call.d.storage, (void *)call.d.data,
					  position(&call.d, member, i, j), sum);
			}
		}
	}
}
