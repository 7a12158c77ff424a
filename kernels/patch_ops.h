/* What turns convolutions into products. Images are [image, axis 2, axis 1, axis 0, channel]. */
#ifndef KERNELS_PATCH_OPS_H
#define KERNELS_PATCH_OPS_H
#include <stdbool.h>

#include "storage.h"

#define PATCH_OPS(X) X(unfold) X(fold) X(wrap) X(gather_kernel) X(scatter_kernel)

/* count[a] patches of size[a] points, stride[a] apart, span (count - 1) stride + size points. */
struct patching {
	int count[3], size[3], stride[3];
};

#define POINTS(p, axis) (((p).count[axis] - 1) * (p).stride[axis] + (p).size[axis])
#define VOLUME(sizes) ((long)(sizes)[0] * (sizes)[1] * (sizes)[2])

/* Copies the images' patches to rows [image, patch], each laid out as a small image. */
struct unfold {
	enum storage storage, image_storage;
	long images, channels;
	struct patching patching;
	void *image, *patches;
};

/* Its adjoint: each point of the images becomes the sum of the patches' values there. */
struct fold {
	struct unfold adjoint;
	bool accumulate; /* add to the images */
};

/* In x[outer, length, inner], indices a period apart all get their sum. It is its own adjoint. */
struct wrap {
	long outer, length, period, inner;
	float *x;
};

/*
 * kernel[row, tap, channel] = factors[channel] times the sum over `depth` values, `depth_stride`
 * apart, from stored[row, sources[channel], taps[tap]]. A source of -1 gives zero.
 */
struct gather_kernel {
	enum storage storage;
	long rows, tap_count, channels, stored_channels, stored_taps, depth, depth_stride;
	const int *taps, *sources;
	const float *factors;
	const float *gain; /* one more factor for the first `gained` channels */
	long gained;
	float *stored;
	void *kernel;
};

/* Its adjoint, added to `stored`. */
struct scatter_kernel {
	struct gather_kernel adjoint;
};

#endif
