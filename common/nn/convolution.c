#include "nn/convolution.h"

#include <stdlib.h>

#include "cli/error.h"
#include "nn/layers.h"

static long points(struct patching p, int axis)
{
	return (p.count[axis] - 1L) * p.stride[axis] + p.size[axis];
}

static long volume(const int sizes[3])
{
	return (long)sizes[0] * sizes[1] * sizes[2];
}

/* Points along axis 0 that always move together count as one with more channels: longer runs. */
static struct unfold unfolding(const struct tensor *image, const struct tensor *patches,
			       struct patching p)
{
	int run = p.stride[0];
	while (p.size[0] % run || p.stride[0] % run)
		run--;
	p.size[0] /= run;
	p.stride[0] /= run;
	return (struct unfold){.storage = patches->storage,
			       .image_storage = image->storage,
			       .images = image->images,
			       .channels = image->width * run,
			       .patching = p,
			       .image = image->data,
			       .patches = patches->data};
}

struct patches_saved {
	struct tensor *image, *patches;
	struct patching patching;
	bool wraps[3];
};

static struct unfold of_gradients(struct tape *tape, const struct patches_saved *s)
{
	struct unfold op = unfolding(s->image, s->patches, s->patching);
	op.image = tensor_gradient(tape, s->image).data;
	op.patches = tensor_gradient(tape, s->patches).data;
	return op;
}

static void unfold_backward(struct tape *tape, const void *saved)
{
	const struct patches_saved *s = saved;
	if (!s->image->constant)
		tape->device->fold((struct fold){of_gradients(tape, s)});
}

struct tensor *convolve(struct tape *tape, struct tensor *x, struct tensor *kernel,
			struct patching patching)
{
	struct tensor *patches =
		tape_tensor(tape, tape->operands, x->images, volume(patching.count), kernel->width);
	patches->constant = x->constant;
	tape->device->unfold(unfolding(x, patches, patching));
	tensor_drop(tape, x);
	const struct patches_saved s = {.image = x, .patches = patches, .patching = patching};
	TAPE_RECORD(tape, unfold_backward, s);

	struct tensor *y = linear(tape, patches, (struct linear){.weight = kernel}, F32);
	if (!tape->recording)
		tensor_drop(tape, patches);
	return y;
}

static void wrap_ends(struct tape *tape, const struct patches_saved *s, float *values)
{
	long inner = s->image->width, outer = tensor_rows(s->image);
	for (int axis = 0; axis < 3; axis++) {
		const long length = points(s->patching, axis);
		const long period = (long)s->patching.count[axis] * s->patching.stride[axis];
		outer /= length;
		if (s->wraps[axis] && length > period)
			tape->device->wrap((struct wrap){outer, length, period, inner, values});
		inner *= length;
	}
}

static void fold_backward(struct tape *tape, const void *saved)
{
	const struct patches_saved *s = saved;
	wrap_ends(tape, s, s->image->gradient);
	tape->device->unfold(of_gradients(tape, s));
}

struct tensor *spread(struct tape *tape, struct tensor *x, struct tensor *kernel,
		      struct patching patching, const bool wraps[3])
{
	struct tensor *patches = linear(
		tape, x, (struct linear){.weight = kernel, .transposed = true}, tape->operands);
	struct tensor *y =
		tape_tensor(tape, F32, x->images,
			    points(patching, 0) * points(patching, 1) * points(patching, 2),
			    kernel->width / volume(patching.size));
	const struct patches_saved s = {y, patches, patching, {wraps[0], wraps[1], wraps[2]}};
	tape->device->fold((struct fold){unfolding(y, patches, patching)});
	wrap_ends(tape, &s, y->data);
	tensor_drop(tape, patches);
	TAPE_RECORD(tape, fold_backward, s);
	return y;
}

/* Where each tap starts in a stored slice, in which axis 2 runs fastest. */
static void place_taps(struct tape *tape, struct selection s, struct gather_kernel *op)
{
	const int strides[3] = {s.stored_size[1] * s.stored_size[2], s.stored_size[2], 1};
	int size[3];
	for (int axis = 0; axis < 3; axis++)
		size[axis] = axis == s.collapsed ? 1 : s.stored_size[axis];
	op->tap_count = volume(size);
	op->stored_taps = volume(s.stored_size);
	op->depth = op->stored_taps / op->tap_count;
	op->depth_stride = s.collapsed < 0 ? 0 : strides[s.collapsed];

	int *taps = allocate(op->tap_count, sizeof *taps);
	for (int tap = 0; tap < op->tap_count; tap++)
		taps[tap] = tap % size[0] * strides[0] + tap / size[0] % size[1] * strides[1] +
			    tap / size[0] / size[1] * strides[2];
	op->taps = tape_constant(tape, taps, op->tap_count * sizeof *taps);
	free(taps);
}

struct selector selector_place(struct tape *tape, struct tensor *stored, struct selection s)
{
	int *sources = allocate(s.channels, sizeof *sources);
	float *factors = allocate(s.channels, sizeof *factors);
	for (int c = 0; c < s.channels; c++) {
		sources[c] = s.sources ? s.sources[c] : c;
		factors[c] = s.factors ? s.factors[c] : s.factor;
	}
	struct selector selector = {.op = {.rows = s.rows,
					   .channels = s.channels,
					   .stored_channels = s.stored_channels,
					   .gain = s.gain ? s.gain->data : NULL,
					   .gained = s.gained,
					   .stored = stored->data},
				    .stored = stored,
				    .gain = s.gain};
	place_taps(tape, s, &selector.op);
	selector.op.sources = tape_constant(tape, sources, s.channels * sizeof *sources);
	selector.op.factors = tape_constant(tape, factors, s.channels * sizeof *factors);
	for (long c = s.gained; c < s.channels; c++)
		factors[c] = 0;
	selector.gained_factors = tape_constant(tape, factors, s.channels * sizeof *factors);
	free(sources);
	free(factors);
	return selector;
}

struct kernel_saved {
	const struct selector *selector;
	struct tensor *kernel;
};

static void select_kernel_backward(struct tape *tape, const void *saved)
{
	const struct kernel_saved *s = saved;
	const struct selector *selector = s->selector;
	struct gather_kernel op = selector->op;
	op.storage = F32;
	op.kernel = s->kernel->gradient;
	op.stored = tensor_gradient(tape, selector->stored).data;
	if (op.stored)
		tape->device->scatter_kernel((struct scatter_kernel){op});
	if (!selector->gain || selector->gain->constant)
		return;

	/* The kernel is linear in the gain: its slope is the gained channels, gathered without it.
	 */
	const long width = op.tap_count * op.channels;
	op.stored = selector->op.stored;
	op.factors = selector->gained_factors;
	op.gained = 0;
	op.kernel = tape_floats(tape, op.rows * width);
	tape->device->gather_kernel(op);
	dot(tape, op.kernel, s->kernel->gradient, op.rows, width,
	    tensor_gradient(tape, selector->gain));
}

struct tensor *select_kernel(struct tape *tape, const struct selector *selector,
			     enum storage storage)
{
	struct gather_kernel op = selector->op;
	struct tensor *kernel = tape_tensor(tape, storage, 1, op.rows, op.tap_count * op.channels);
	kernel->gradient_storage = F32;
	op.storage = storage;
	op.kernel = kernel->data;
	tape->device->gather_kernel(op);
	const struct kernel_saved s = {selector, kernel};
	TAPE_RECORD(tape, select_kernel_backward, s);
	return kernel;
}
