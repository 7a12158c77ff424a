/* Strided convolutions as products. A tensor's positions run [axis 2, axis 1, axis 0]. */
#ifndef NN_CONVOLUTION_H
#define NN_CONVOLUTION_H
#include "nn/tape.h"

/* To float, with a kernel [out, tap x in].  */
struct tensor *convolve(struct tape *tape, struct tensor *x, struct tensor *kernel,
			struct patching patching);

/* The transpose, to float, with a kernel [in, tap x out]. Along an axis that wraps, x repeats. */
struct tensor *convolve_transposed(struct tape *tape, struct tensor *x, struct tensor *kernel,
				   struct patching patching, const bool wraps[3]);

#endif
