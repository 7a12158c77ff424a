#include "models/context.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/error.h"
#include "cli/memory.h"

static void check_flow(const struct flow *flow, const struct model *model)
{
	const struct schooling *s = &model->schooling;
	if (s->rank && (s->rank == 2) != flow_is_plane(flow))
		fail("%s is %dD, but %s was trained on %dD flows", flow->name, 5 - s->rank,
		     model->name, s->rank);
	double cell[AXIS_COUNT];
	nondimensional_cell(flow, cell);
	for (int axis = 0; axis < AXIS_COUNT; axis++) {
		if (s->cell[axis] > 0 && cell[axis] > 0 &&
		    fabs(cell[axis] / s->cell[axis] - 1) > 0.02) {
			note("%s: its cells are %.4g H in %s, but the model was trained on %.4g H",
			     flow->name, cell[axis], axis_names[axis], s->cell[axis]);
			return;
		}
	}
}

/* Reads on to the frame one step after `previous`. With no step known, the next will do. */
static void read_step(struct flow_reader *reader, double previous, double step, struct frame *frame)
{
	const struct flow *flow = flow_of(reader);
	const double scale = flow_time_scale(flow);
	double before = previous;
	while (flow_read(reader, frame)) {
		const double steps = (frame->time - previous) / step;
		if (step == 0 || fabs(steps - 1) <= SPACING_TOLERANCE)
			return;
		if (steps > 1)
			fail("%s: its frames are %.4g apart in units of sqrt(H / A g) (%.4g s), "
			     "but the model needs a spacing of %.4g (%.4g s) or a whole fraction "
			     "of that",
			     flow->name, (frame->time - before) / scale, frame->time - before,
			     step / scale, step);
		before = frame->time;
	}
	fail("%s has too few frames for the model's context; try an earlier --start or a shorter "
	     "--context",
	     flow->name);
}

struct context context_read(const char *name, long start, const struct model *model)
{
	struct flow_reader *reader = flow_open(name, READ_VELOCITY, &shared.input);
	const struct flow *flow = flow_of(reader);
	const int count = model->schooling.context;
	const size_t size = FIELD_COUNT * flow_cells(flow);
	check_flow(flow, model);
	if ((size_t)start >= flow->frames)
		fail("%s has %zu frames, so --start must be below that", flow->name, flow->frames);
	require_memory((double)count * (double)size * sizeof(float), flow->name);
	struct context context = {.flow = flow_copy(flow),
				  .frames = allocate(count * size, sizeof(float)),
				  .step = model->schooling.spacing * flow_time_scale(flow)};

	struct frame frame = {0};
	for (long skipped = 0; skipped < start; skipped++)
		flow_read(reader, &frame);
	for (int t = 0; t < count; t++) {
		frame = frame_within(flow, context.frames + t * size);
		if (t == 0)
			flow_read(reader, &frame);
		else
			read_step(reader, context.times[t - 1], context.step, &frame);
		context.times[t] = frame.time;
		if (t > 0) /* the file's own, so that predictions fall on its frames */
			context.step = (frame.time - context.times[0]) / t;
	}
	if (context.step == 0) { /* an untrained model and one frame of context */
		frame = (struct frame){0};
		read_step(reader, context.times[0], 0, &frame);
		context.step = frame.time - context.times[0];
	}
	context.flow.name = format_text("%s", flow->name);
	attribute_remove(&context.flow.attributes, "source_file");
	if (strcmp(name, "-") != 0)
		attribute_set_text(&context.flow.attributes, "source_file", name);
	flow_close(reader);
	return context;
}

void context_free(struct context *context)
{
	free((char *)context->flow.name);
	flow_free(&context->flow);
	free(context->frames);
}
