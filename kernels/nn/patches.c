/* Unfolds images into patches and back, and gathers stored convolution kernels into matrices. */
#include "../kernel.h"

enum { AHEAD = 1024 }; /* values to prefetch ahead; a CPU misses such short runs */

/* A row is a patch, which is copied in runs along axis 0. */
ROW_KERNEL(unfold, .storage = a.storage, .rows = a.images * VOLUME(a.patching.count),
	   .width = a.patching.size[0] * a.channels, .strides = a.patching.stride[0] * a.channels)
{
	const struct patching p = a.patching;
	const unsigned line = (unsigned)row / p.count[0], plane = line / p.count[1];
	const long first0 = (long)((unsigned)row % p.count[0]) * p.stride[0];
	const long first1 = (long)(line % p.count[1]) * p.stride[1];
	const long first2 = (long)(plane / p.count[2]) * POINTS(p, 2) +
			    (long)(plane % p.count[2]) * p.stride[2];
	long to = row * p.size[2] * p.size[1] * width;
	for (long u2 = first2; u2 < first2 + p.size[2]; u2++) {
		for (long u1 = first1; u1 < first1 + p.size[1]; u1++, to += width) {
			const long point = (u2 * POINTS(p, 1) + u1) * POINTS(p, 0) + first0;
			EACH (col) {
				const long at = point * a.channels + col;
				PREFETCH_AS(a.image_storage, a.image, at + AHEAD);
				STORE(a.patches, to + col,
				      load(a.image_storage, whole, a.image, at, span));
			}
		}
	}
}

/* The patches from `first` to `last` cover a point; the first holds it at `tap`. */
struct cover {
	int first, last, tap;
};

INLINE struct cover cover_of(int point, int count, int size, int stride)
{
	const int last = stride == 1 ? point : point / stride;
	const int first = size == stride ? last : point < size ? 0 : (point - size) / stride + 1;
	const struct cover cover = {first, MIN_OF(last, count - 1), point - first * stride};
	return cover;
}
#define COVER(p, axis, point) \
	cover_of((int)(point), (p).count[axis], (p).size[axis], (p).stride[axis])
#define EACH_COVER(c, p, axis, patch, at) \
	for (long patch = (c).first, at = (c).tap; patch <= (c).last; \
	     patch++, at -= (p).stride[axis])

/* A row is a point of an image. */
ROW_KERNEL(fold, .storage = a.adjoint.storage,
	   .rows = a.adjoint.images * POINTS(a.adjoint.patching, 0) *
		   POINTS(a.adjoint.patching, 1) * POINTS(a.adjoint.patching, 2),
	   .width = a.adjoint.channels)
{
	const struct unfold u = a.adjoint;
	const struct patching p = u.patching;
	const unsigned line = (unsigned)row / POINTS(p, 0), plane = line / POINTS(p, 1);
	const long image = plane / POINTS(p, 2);
	const struct cover c0 = COVER(p, 0, (unsigned)row % POINTS(p, 0));
	const struct cover c1 = COVER(p, 1, line % POINTS(p, 1));
	const struct cover c2 = COVER(p, 2, plane % POINTS(p, 2));
	EACH (col) {
		pack sum = a.accumulate
				   ? load(u.image_storage, whole, u.image, row * width + col, span)
				   : splat(0);
		EACH_COVER (c2, p, 2, m2, k2) {
			EACH_COVER (c1, p, 1, m1, k1) {
				const long patches =
					((image * p.count[2] + m2) * p.count[1] + m1) * p.count[0];
				const long taps = (k2 * p.size[1] + k1) * p.size[0];
				EACH_COVER (c0, p, 0, m0, k0) {
					const long at = (patches + m0) * VOLUME(p.size) + taps + k0;
					sum += LOAD(u.patches, at * width + col);
				}
			}
		}
		store(u.image_storage, whole, u.image, row * width + col, span, sum);
	}
}

#define OVERHANG(a) MIN_OF((a).length - (a).period, (a).period)

MAP_KERNEL(wrap, .storage = F32, .rows = a.outer, .width = OVERHANG(a) * a.inner,
	   .strides = a.inner)
{
	const long end = a.length * a.inner, step = a.period * a.inner;
	float *line = a.x + row * end;
	pack total = splat(0);
	for (long at = col; at < end; at += step)
		total += load(F32, whole, line, at, (int)MIN_OF(span, end - at));
	for (long at = col; at < end; at += step)
		store(F32, whole, line, at, (int)MIN_OF(span, end - at), total);
}

/* A row is one channel of a row of the kernel, so that the larger, stored side is contiguous. */
#define KERNEL_SHAPE(g, taps) \
	.storage = (g).storage, .rows = (g).rows * (g).channels, .width = (taps), .unpacked = true
#define STORED_TAPS(g) ((g).depth * (g).tap_count)

struct slice {
	float *stored; /* NULL if the channel has no source */
	long first; /* in the kernel */
	float factor;
};

INLINE struct slice slice_of(const struct gather_kernel g, long row)
{
	const long outer = (unsigned)row / (unsigned)g.channels, channel = row - outer * g.channels;
	const int source = g.sources[channel];
	const struct slice slice = {source < 0 ? NULL
					       : g.stored + (outer * g.stored_channels + source) *
								    STORED_TAPS(g),
				    outer * g.tap_count * g.channels + channel,
				    g.factors[channel] * (channel < g.gained ? *g.gain : 1.0F)};
	return slice;
}

ROW_KERNEL(gather_kernel, KERNEL_SHAPE(a, a.tap_count))
{
	const struct slice slice = slice_of(a, row);
	EACH_ONE (tap, width) {
		float sum = 0;
		for (long i = 0; slice.stored && i < a.depth; i++)
			sum += slice.stored[a.stored_of[i * width + tap]];
		store_one(storage, a.kernel, slice.first + tap * a.channels, sum * slice.factor);
	}
}

ROW_KERNEL(scatter_kernel, KERNEL_SHAPE(a.adjoint, STORED_TAPS(a.adjoint)))
{
	const struct gather_kernel g = a.adjoint;
	const struct slice slice = slice_of(g, row);
	EACH_ONE (i, slice.stored ? width : 0)
		slice.stored[i] += slice.factor * load_one(storage, g.kernel,
							   slice.first + g.tap_of[i] * g.channels);
}
