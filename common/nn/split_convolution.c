/*
 * Patches of 8 points at a stride of 4 hold each point twice, and in 3D eight times. Cut into
 * blocks of 4 they hold it once. One matmul then applies each part of the kernel to each block,
 * and a patch's result is the sum of its blocks' results:
 *
 *	y[patch] = sum over shifts s of (kernel's part s) . block[patch + s]
 *
 * The arithmetic is nearly the same. Far less is copied if the kernel has few rows, and the
 * matmul's operands are closer to square.
 */
#include "nn/split_convolution.h"

/* Copying a value takes as long as this many multiplications on a CPU, and more on a GPU. */
enum { COPY_COST = 100 };

/* `axes` has a bit for each axis to split, if its stride divides the patch. */
static struct splitting split_along(struct patching p, unsigned axes)
{
	struct splitting s = {p, p};
	for (int axis = 0; axis < 3; axis++) {
		const bool split = axes >> axis & 1 && p.size[axis] % p.stride[axis] == 0;
		s.shifts.size[axis] = split ? p.size[axis] / p.stride[axis] : 1;
		s.shifts.stride[axis] = 1;
		s.blocks.size[axis] /= s.shifts.size[axis];
		s.blocks.count[axis] = POINTS(s.shifts, axis);
	}
	return s;
}

bool is_split(struct splitting splitting)
{
	return VOLUME(splitting.shifts.size) > 1;
}

/* Estimates the time for one image. Blocks are copied in cache, but stacked ones through memory. */
static long cost(struct splitting s, const struct tensor *kernel)
{
	const long shifts = VOLUME(s.shifts.size), weights = kernel->positions * kernel->width;
	const long copies = kernel->width / shifts + is_split(s) * 2 * shifts * kernel->positions;
	return VOLUME(s.blocks.count) * (weights + COPY_COST * copies) +
	       is_split(s) * COPY_COST * weights;
}

struct splitting choose_splitting(struct patching patching, const struct tensor *kernel)
{
	struct splitting best = split_along(patching, 0);
	for (unsigned axes = 7; axes > 0; axes--) /* ties go to the longest runs */
		if (cost(split_along(patching, axes), kernel) < cost(best, kernel))
			best = split_along(patching, axes);
	return best;
}

struct kernel_saved {
	struct tensor *kernel, *split;
	struct split_kernel op;
};

static void split_kernel_backward(struct tape *tape, const void *saved)
{
	const struct kernel_saved *s = saved;
	const struct gradient dkernel = tensor_gradient(tape, s->kernel);
	struct split_kernel op = s->op;
	op.storage = F32;
	op.kernel = dkernel.data;
	op.split = s->split->gradient;
	op.backward = true;
	op.accumulate = dkernel.accumulate;
	if (dkernel.data)
		tape->device->split_kernel(op);
}

struct tensor *split_kernel(struct tape *tape, struct tensor *kernel, struct splitting splitting)
{
	const int *block = splitting.blocks.size, *n = splitting.shifts.size;
	struct tensor *split = tape_tensor(tape, tape->operands, 1, kernel->positions * VOLUME(n),
					   kernel->width / VOLUME(n));
	split->gradient_storage = F32;
	split->constant = kernel->constant;
	const struct kernel_saved s = {kernel, split,
				       .op = {.storage = split->storage,
					      .rows = kernel->positions,
					      .channels = split->width / VOLUME(block),
					      .shifts = {n[0], n[1], n[2]},
					      .block = {block[0], block[1], block[2]},
					      .kernel = kernel->data,
					      .split = split->data}};
	tape->device->split_kernel(s.op);
	TAPE_RECORD(tape, split_kernel_backward, s);
	return split;
}

struct shifts_saved {
	struct tensor *image, *stacked;
	struct patching shifts;
};

static struct stack_shifts of_values(const struct shifts_saved *s)
{
	return (struct stack_shifts){.storage = s->stacked->storage,
				     .image_storage = s->image->storage,
				     .images = s->image->images,
				     .channels = s->image->width,
				     .shifts = s->shifts,
				     .image = s->image->data,
				     .stacked = s->stacked->data};
}

static struct stack_shifts of_gradients(struct tape *tape, const struct shifts_saved *s)
{
	struct stack_shifts op = of_values(s);
	op.image_storage = s->image->gradient_storage;
	op.image = tensor_gradient(tape, s->image).data;
	op.stacked = tensor_gradient(tape, s->stacked).data;
	return op;
}

static void stack_shifts_backward(struct tape *tape, const void *saved)
{
	tape->device->sum_shifts((struct sum_shifts){of_gradients(tape, saved)});
}

struct tensor *stack_shifts(struct tape *tape, struct tensor *x, struct splitting splitting)
{
	struct tensor *stacked =
		tape_tensor(tape, tape->operands, x->images, VOLUME(splitting.blocks.count),
			    VOLUME(splitting.shifts.size) * x->width);
	const struct shifts_saved s = {x, stacked, splitting.shifts};
	tape->device->stack_shifts(of_values(&s));
	TAPE_RECORD(tape, stack_shifts_backward, s);
	return stacked;
}

static void sum_shifts_backward(struct tape *tape, const void *saved)
{
	tape->device->stack_shifts(of_gradients(tape, saved));
}

struct tensor *sum_shifts(struct tape *tape, struct tensor *stacked, struct splitting splitting)
{
	struct tensor *y = tape_tensor(tape, F32, stacked->images, VOLUME(splitting.shifts.count),
				       stacked->width / VOLUME(splitting.shifts.size));
	const struct shifts_saved s = {y, stacked, splitting.shifts};
	tape->device->sum_shifts((struct sum_shifts){of_values(&s)});
	tensor_drop(tape, stacked);
	TAPE_RECORD(tape, sum_shifts_backward, s);
	return y;
}
