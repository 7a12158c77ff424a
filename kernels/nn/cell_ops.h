/* Operations on images with a row of channels for each cell: [image, axis 2, axis 1, axis 0,
 * channel]. */
#ifndef KERNELS_NN_CELL_OPS_H
#define KERNELS_NN_CELL_OPS_H
#include <stdbool.h>

#include "../storage.h"

/* clang-format off */
#define CELL_OPS(X) \
	X(add_rows) X(gelu) X(add_scaled) X(add_scaled_backward) X(layer_norm) X(layer_norm_sums) \
	X(layer_norm_backward) X(depthwise) X(depthwise_sums) X(stack_frames) X(unstack_frame)
/* clang-format on */

/* to (+)= from. With a stride of 0, one row of `from` serves all. */
struct add_rows {
	long rows, width, to_stride, from_stride;
	float *to;
	const float *from;
	bool accumulate;
};

/* y = x Phi(x), with Phi the normal distribution; or, backward, y is multiplied by its slope. */
struct gelu {
	enum storage storage;
	long rows, width;
	const void *x;
	void *y;
	bool backward;
};

/* y = x + gain[col] branch. */
struct add_scaled {
	enum storage storage;
	long rows, width;
	const float *x, *gain;
	const void *branch;
	float *y;
};

/* Adds to dgain. */
struct add_scaled_backward {
	struct add_scaled forward;
	const float *dy;
	void *dbranch;
	float *dgain;
};

struct row_scale {
	float mean, inverse;
};

/* y = gain[col] (x - mean) inverse + bias[col]. With a bias this is the layer norm. Without, the
 * mean is taken as 0, and `inverse` is 1 over the row's length. */
struct layer_norm {
	enum storage storage;
	long rows, width;
	const float *x, *gain, *bias;
	struct row_scale *scales;
	void *y;
};

/* Adds to dgain, and to dbias unless it is NULL. */
struct layer_norm_sums {
	struct layer_norm forward;
	const void *dy;
	float *dgain, *dbias;
};

struct layer_norm_backward {
	struct layer_norm forward;
	const void *dy;
	float *dx;
};

/* Each channel has its own filter, [axis 2, axis 1, axis 0, channel], centred on a cell. Its sizes
 * are odd. Beyond the edges of an image lie zeros. */
struct filtering {
	long images, channels;
	int cells[3], size[3];
};

/* y (+)= the filtered x + bias[channel]. The filter turned end for end gives the adjoint. */
struct depthwise {
	struct filtering of;
	const float *x, *filter;
	const float *bias; /* or NULL */
	float *y;
	bool turned, accumulate;
};

/* sums[chunk] = the filter's gradient from `lines` consecutive lines along axis 0. */
struct depthwise_sums {
	struct filtering of;
	long lines;
	const float *x, *dy;
	float *sums;
};

/* Between a model's fields (field_ops.h) and an image of their first `used` channels, each as
 * (field - means[channel]) / sizes[series]. The image has margin[axis] more cells on each side. */
struct stacking {
	enum storage storage;
	long samples, channels, used;
	int cells[3], margin[3];
	const float *means, *sizes;
	void *image;
};

/* The image's channels are [frame, used]. Its margin is left alone. */
struct stack_frames {
	struct stacking of;
	long frames;
	const float *fields;
};

/* One frame of fields from an image, less `last` in the image's terms; unused channels are zero.
 * Backward, the fields are just copied to the image. */
struct unstack_frame {
	struct stacking of;
	const float *last; /* or NULL */
	float *fields;
	bool backward;
};

#endif
