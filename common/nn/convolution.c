#include "nn/convolution.h"

#include "nn/layers.h"
#include "nn/split_convolution.h"

/* Convolutions by im2col and matmul. A convolution and its transpose both relate an image, a matrix
 * with a row for each patch, and a kernel [that matrix's width, a patch's values]. The unfolded
 * patches are many times larger than the image, so they exist only a slab at a time. */
struct convolution {
	struct tensor *image, *rows, *kernel;
	struct patching patching;
	int periods[3]; /* of the image, or 0 */
};

/* A slab is some layers of patches along the slowest axis of one image, or some whole images. */
struct slab_of_patches {
	long first_row, rows, first_point;
	struct unfold op;
};

static int slowest_axis(struct patching p)
{
	return POINTS(p, 2) > 1 ? 2 : 1;
}

/* Merges points along axis 0 that are always copied together into one with more channels. */
static struct unfold merge_runs(struct unfold op)
{
	struct patching *p = &op.patching;
	int run = p->stride[0];
	while (p->size[0] % run || p->stride[0] % run)
		run--;
	p->size[0] /= run;
	p->stride[0] /= run;
	op.channels *= run;
	return op;
}

/* The slab has no rows once `first_row` is past the last. */
static struct slab_of_patches slab_from(const struct tape *tape, const struct convolution *c,
					long first_row)
{
	struct patching p = c->patching;
	const int axis = slowest_axis(p);
	const long in_image = VOLUME(p.count), in_layer = in_image / p.count[axis];
	const long image = first_row / in_image, layer = first_row % in_image / in_layer;
	const long cached =
		(long)(tape->slab_bytes / (c->kernel->width * storage_size(tape->operands)));
	const long fitting = MAX_OF(cached, c->kernel->positions); /* each slab reads the kernel */
	const long first_point = (image * POINTS(p, axis) + layer * p.stride[axis]) *
				 (c->image->positions / POINTS(p, axis));
	const long images = MIN_OF(MAX_OF(fitting / in_image, 1), c->image->images - image);
	p.count[axis] = (int)MIN_OF(MAX_OF(fitting / in_layer, 1), p.count[axis] - layer);
	return (struct slab_of_patches){
		first_row, images * VOLUME(p.count), first_point,
		merge_runs((struct unfold){tape->operands, c->image->storage, images,
					   c->image->width, .patching = p})};
}

#define EACH_SLAB(s, tape, c) \
	for (struct slab_of_patches s = slab_from(tape, c, 0); s.rows; \
	     s = slab_from(tape, c, s.first_row + s.rows))

static void *allocate_patches(struct tape *tape, const struct convolution *c)
{
	return tape_tensor(tape, tape->operands, 1, slab_from(tape, c, 0).rows, c->kernel->width)
		->data;
}

static struct unfold slab_unfold(const struct convolution *c, struct slab_of_patches s, void *image,
				 void *patches)
{
	s.op.image = element(c->image->storage, image, s.first_point * c->image->width);
	s.op.patches = patches;
	return s.op;
}

/* The results to compute from an image's patches. A NULL member is skipped. */
struct patch_results {
	void *rows; /* = patches kernel^T, in the storage of c->rows */
	const void *weights; /* if given, the kernel's gradient gets weights^T patches */
};

static void multiply_patches(struct tape *tape, const struct convolution *c, void *image,
			     struct patch_results to)
{
	const long width = c->rows->width, depth = c->kernel->width;
	const enum storage storage = tape->operands,
			   result = to.weights ? c->rows->gradient_storage : c->rows->storage;
	const struct gradient dkernel =
		to.weights ? tensor_gradient(tape, c->kernel) : (struct gradient){0};
	const struct tensor *mark = tape->newest;
	void *patches = allocate_patches(tape, c);
	EACH_SLAB (s, tape, c) {
		tape->device->unfold(slab_unfold(c, s, image, patches));
		if (to.rows)
			tape->device->matmul(
				(struct matmul){storage, result, s.rows, width, depth,
						.a = {patches, .stride = depth},
						.b = {c->kernel->data, depth, .transposed = true},
						.c = element(result, to.rows, s.first_row * width),
						.c_stride = width});
		if (dkernel.data)
			tape->device->matmul((struct matmul){
				storage, F32, width, depth, s.rows,
				.a = {element(storage, to.weights, s.first_row * width), width,
				      .transposed = true},
				.b = {patches, .stride = depth}, .c = dkernel.data,
				.c_stride = depth,
				.accumulate = dkernel.accumulate || s.first_row > 0});
	}
	tape_release(tape, mark, NULL);
}

/* Computes image = fold(rows x kernel), which sums overlapping patches. */
static void sum_patches(struct tape *tape, const struct convolution *c, const void *rows,
			void *image)
{
	const long width = c->rows->width, depth = c->kernel->width;
	const enum storage storage = tape->operands;
	const bool overlapping = slab_from(tape, c, 0).rows < c->rows->positions;
	const struct tensor *mark = tape->newest;
	void *patches = allocate_patches(tape, c);
	if (overlapping)
		tape_clear(tape, image,
			   tensor_rows(c->image) * c->image->width *
				   storage_size(c->image->storage));
	EACH_SLAB (s, tape, c) {
		tape->device->matmul((struct matmul){
			storage, storage, s.rows, depth, width,
			.a = {element(storage, rows, s.first_row * width), .stride = width},
			.b = {c->kernel->data, .stride = depth}, .c = patches, .c_stride = depth});
		tape->device->fold((struct fold){slab_unfold(c, s, image, patches), overlapping});
	}
	tape_release(tape, mark, NULL);
}

static void convolve_backward(struct tape *tape, const void *saved)
{
	const struct convolution *c = saved;
	const void *dy = gradient_as_operand(tape, c->rows);
	multiply_patches(tape, c, c->image->data, (struct patch_results){.weights = dy});
	if (!c->image->constant)
		sum_patches(tape, c, dy, tensor_gradient(tape, c->image).data);
}

static struct tensor *convolve_to(struct tape *tape, enum storage result, struct tensor *x,
				  struct tensor *kernel, struct patching patching)
{
	struct tensor *y =
		tape_tensor(tape, result, x->images, VOLUME(patching.count), kernel->positions);
	const struct convolution c = {x, y, kernel, .patching = patching};
	multiply_patches(tape, &c, x->data, (struct patch_results){.rows = y->data});
	TAPE_RECORD(tape, convolve_backward, c);
	return y;
}

struct tensor *convolve(struct tape *tape, struct tensor *x, struct tensor *kernel,
			struct patching patching)
{
	const struct splitting s = choose_splitting(patching, kernel);
	if (!is_split(s))
		return convolve_to(tape, F32, x, kernel, patching);
	kernel = split_kernel(tape, kernel, s);
	return sum_shifts(tape, convolve_to(tape, tape->operands, x, kernel, s.blocks), s);
}

static void wrap_ends(struct tape *tape, const struct convolution *c, float *values)
{
	long inner = c->image->width, outer = tensor_rows(c->image);
	for (int axis = 0; axis < 3; axis++) {
		const long length = POINTS(c->patching, axis);
		const long period = c->periods[axis];
		outer /= length;
		if (period && length > period)
			tape->device->wrap((struct wrap){outer, length, period, inner, values});
		inner *= length;
	}
}

static void convolve_transposed_backward(struct tape *tape, const void *saved)
{
	const struct convolution *c = saved;
	wrap_ends(tape, c, c->image->gradient);
	multiply_patches(
		tape, c, c->image->gradient,
		(struct patch_results){tensor_gradient(tape, c->rows).data, c->rows->data});
}

struct tensor *convolve_transposed(struct tape *tape, struct tensor *x, struct tensor *kernel,
				   struct patching patching, const bool wraps[3])
{
	const struct splitting s = choose_splitting(patching, kernel);
	if (is_split(s)) {
		kernel = split_kernel(tape, kernel, s);
		x = stack_shifts(tape, x, s);
	}
	struct tensor *y =
		tape_tensor(tape, F32, x->images,
			    (long)POINTS(patching, 0) * POINTS(patching, 1) * POINTS(patching, 2),
			    kernel->width / VOLUME(s.blocks.size));
	struct convolution c = {y, x, kernel, .patching = s.blocks};
	for (int axis = 0; axis < 3; axis++)
		c.periods[axis] = wraps[axis] * patching.count[axis] * patching.stride[axis];
	sum_patches(tape, &c, x->data, y->data);
	wrap_ends(tape, &c, y->data);
	TAPE_RECORD(tape, convolve_transposed_backward, c);
	return y;
}
