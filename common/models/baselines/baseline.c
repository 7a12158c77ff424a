#include "models/baselines/baseline.h"

#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/error.h"

enum { LONGEST_NAME = 100 };

int baseline_fields(const struct config *config)
{
	return 1 + config->ndim;
}

struct extents with_axes(const struct config *config, int count, const long sizes[], int side)
{
	struct extents shape = {.ndim = count + config->ndim};
	for (int i = 0; i < shape.ndim; i++)
		shape.size[i] = i < count ? sizes[i] : side;
	return shape;
}

#define FORMAT_NAME(name, format) \
	char name[LONGEST_NAME]; \
	va_list arguments; \
	va_start(arguments, format); \
	vsnprintf(name, sizeof(name), format, arguments); \
	va_end(arguments)

struct tensor *add_tensor(struct weights *weights, struct parameter p, const char *format, ...)
{
	FORMAT_NAME(name, format);
	const struct extents theirs = p.shape;
	p.name = format_text("%s", name);
	for (int i = 0; p.order && i < theirs.ndim; i++)
		p.shape.size[i] = theirs.size[p.order[i] - '0'];
	return &parameters_add(&weights->all, p)->tensor;
}

struct linear add_layer(struct weights *weights, struct layer_description layer, const char *format,
			...)
{
	FORMAT_NAME(name, format);
	const struct extents shape = layer.weight.shape;
	layer.weight.initial.scale = sqrt((double)shape.size[0] / (double)extents_count(shape));
	const struct parameter bias = {
		.shape = {1, {layer.outputs}}, .use = layer.bias, .initial = layer.weight.initial};
	struct linear map = {.weight = add_tensor(weights, layer.weight, "%s.weight", name)};
	if (layer.bias != UNUSED)
		map.bias = add_tensor(weights, bias, "%s.bias", name);
	return map;
}

void baseline_require(const struct network *network)
{
	const struct config *config = network->weights->config;
	const struct task *task = &network->task;
	const int *n = task->cells;
	if (task_ndim(task) != config->ndim || n[0] == 1 || n[1] == 1)
		fail("this baseline's weights fit only %dD flows", config->ndim);
	if (task->context != config->frames)
		fail("this baseline takes its frames as channels, so its weights fit only "
		     "--context %d",
		     config->frames);
	for (int c = 0; c < MAX_OF(task->channels, baseline_fields(config)); c++)
		if ((c < task->channels && task->roles[c] == PREDICTED) !=
		    (c < baseline_fields(config)))
			fail("a baseline takes exactly one scalar field and the velocities");
	if ((n[0] + 2L) * (n[1] + 2) * (n[2] + 2) > INT_MAX / task->samples)
		fail("a batch must have under 2^31 cells; use a coarser grid or a smaller batch");
}

static struct stacking stacking_of(const struct network *network, int margin)
{
	const struct task *task = &network->task;
	struct stacking s = {.samples = task->samples,
			     .channels = task->channels,
			     .used = baseline_fields(network->weights->config),
			     .means = task->means,
			     .sizes = task->sizes};
	for (int axis = 0; axis < 3; axis++) {
		s.cells[axis] = task->cells[axis];
		s.margin[axis] = task->cells[axis] > 1 ? margin : 0;
	}
	return s;
}

static void clear_margin(struct tape *tape, struct stacking s, const struct tensor *image)
{
	if (s.margin[0])
		tape_clear(tape, s.image,
			   tensor_rows(image) * image->width * storage_size(s.storage));
}

struct tensor *stack_frames(const struct network *network, const float *context, int margin)
{
	struct tape *tape = network->tape;
	struct stacking s = stacking_of(network, margin);
	long points = 1;
	for (int axis = 0; axis < 3; axis++)
		points *= s.cells[axis] + 2 * s.margin[axis];
	struct tensor *image = tape_tensor(tape, tape->operands, s.samples, points,
					   network->task.context * s.used);
	image->constant = true;
	s.storage = image->storage;
	s.image = image->data;
	clear_margin(tape, s, image);
	tape->device->stack_frames((struct stack_frames){s, network->task.context, context});
	return image;
}

struct unstack_saved {
	struct tensor *image, *fields;
	struct stacking of;
};

static void unstack_backward(struct tape *tape, const void *saved)
{
	const struct unstack_saved *s = saved;
	struct stacking of = s->of;
	of.storage = s->image->gradient_storage;
	of.image = tensor_gradient(tape, s->image).data;
	clear_margin(tape, of, s->image);
	tape->device->unstack_frame(
		(struct unstack_frame){of, .fields = s->fields->gradient, .backward = true});
}

/* With z-scores the image is the next frame itself, and the output its change from the last. */
struct tensor *unstack_frame(const struct network *network, const float *context,
			     struct tensor *image, int margin)
{
	struct tape *tape = network->tape;
	const struct task *task = &network->task;
	const float *last = context + (task->context - 1) * task_frame(task);
	struct unstack_saved s = {
		image, tape_tensor(tape, F32, task->samples, task->channels, task_cells(task)),
		stacking_of(network, margin)};
	s.of.storage = F32;
	s.of.image = image->data;
	tape->device->unstack_frame((struct unstack_frame){
		s.of, task->normalisation.z_scores ? last : NULL, .fields = s.fields->data});
	TAPE_RECORD(tape, unstack_backward, s);
	return s.fields;
}
