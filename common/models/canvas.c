#include "models/canvas.h"

long canvas_points(const struct geometry *g)
{
	return (long)g->canvas[0].length * g->canvas[1].length * g->canvas[2].length;
}

long canvas_channels(const struct task *task)
{
	return ROUND_UP((long)task->channels, CHANNEL_GROUP);
}

struct tensor *paint_canvas(struct tape *tape, const struct task *task, const struct geometry *g,
			    const int *jitter, const float *context)
{
	struct tensor *canvas =
		tape_tensor(tape, tape->operands, (long)task->context * task->samples,
			    canvas_points(g), canvas_channels(task));
	canvas->constant = true;
	tape->device->paint_canvas(
		(struct paint_canvas){.storage = canvas->storage,
				      .images = canvas->images,
				      .samples = task->samples,
				      .channels = task->channels,
				      .axis = {g->canvas[0], g->canvas[1], g->canvas[2]},
				      .jitter = jitter,
				      .fields = context,
				      .scales = task->sizes,
				      .canvas = canvas->data});
	return canvas;
}

struct tensor *paint_sides(struct tape *tape, const struct geometry *g, const int *jitter)
{
	struct tensor *canvas =
		tape_tensor(tape, tape->operands, 1, canvas_points(g), CHANNEL_GROUP);
	canvas->constant = true;
	tape->device->paint_sides((struct paint_sides){
		canvas->storage, {g->canvas[0], g->canvas[1], g->canvas[2]}, jitter, canvas->data});
	return canvas;
}

struct crop_saved {
	struct tensor *canvas, *fields, *bias;
	struct crop_canvas op;
};

static void crop_backward(struct tape *tape, const void *saved)
{
	const struct crop_saved *s = saved;
	const long points = tensor_rows(s->canvas);
	struct crop_canvas op = s->op;
	op.backward = true;
	op.fields = s->fields->gradient;
	op.canvas = tensor_gradient(tape, s->canvas).data;
	tape_clear(tape, op.canvas, points * op.channels * sizeof(float));
	tape->device->crop_canvas(op);

	/* Whole lines first, since a point's few channels would not fill a pack. */
	const long length = op.axis[0].length;
	float *line = tape_floats(tape, length * op.channels);
	tape->device->column_sums((struct column_sums){.rows = points / length,
						       .width = length * op.channels,
						       .x = op.canvas,
						       .sums = line});
	tape->device->column_sums(
		(struct column_sums){.rows = length,
				     .width = op.channels,
				     .x = line,
				     .sums = tensor_gradient(tape, s->bias).data});
}

struct tensor *crop_canvas(struct tape *tape, struct tensor *canvas, const struct geometry *g,
			   const int *jitter, struct tensor *bias)
{
	const long cells = (long)g->canvas[0].cells * g->canvas[1].cells * g->canvas[2].cells;
	struct tensor *fields = tape_tensor(tape, F32, canvas->images, canvas->width, cells);
	const struct crop_saved s = {canvas, fields, bias,
				     .op = {.images = canvas->images,
					    .channels = canvas->width,
					    .axis = {g->canvas[0], g->canvas[1], g->canvas[2]},
					    .jitter = jitter,
					    .bias = bias->data,
					    .fields = fields->data,
					    .canvas = canvas->data}};
	tape->device->crop_canvas(s.op);
	tensor_drop(tape, canvas);
	TAPE_RECORD(tape, crop_backward, s);
	return fields;
}
