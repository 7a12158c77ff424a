/* Strided convolutions as products. A tensor's positions run [axis 2, axis 1, axis 0]. */
#ifndef NN_CONVOLUTION_H
#define NN_CONVOLUTION_H
#include "nn/tape.h"

/* To float, with a kernel [out, tap x in]. The values of x are used up. */
struct tensor *convolve(struct tape *tape, struct tensor *x, struct tensor *kernel,
			struct patching patching);

/* The transpose, to float, with a kernel [in, tap x out]. Along an axis that wraps, x repeats. */
struct tensor *spread(struct tape *tape, struct tensor *x, struct tensor *kernel,
		      struct patching patching, const bool wraps[3]);

/* A stored tensor [rows, channels, size 0, size 1, size 2], and the part of it to use. */
struct selection {
	long rows, stored_channels;
	int stored_size[3];
	int collapsed; /* an axis to sum over, or -1 */
	long channels;
	const int *sources; /* [channels]: a stored channel, or -1 for zeros; NULL takes each in
			       turn */
	const float *factors; /* [channels], or NULL for `factor` */
	float factor;
	struct tensor *gain; /* a learned factor for the first `gained` channels, or NULL */
	long gained;
};

struct selector {
	struct gather_kernel op;
	struct tensor *stored, *gain;
	const float *gained_factors; /* zero for the channels that the gain leaves alone */
};

/* Puts the selection's tables on the device. */
struct selector selector_place(struct tape *tape, struct tensor *stored,
			       struct selection selection);

/* The selection as a matrix [rows, tap x channel], with taps in the order of positions. */
struct tensor *select_kernel(struct tape *tape, const struct selector *selector,
			     enum storage storage);

#endif
