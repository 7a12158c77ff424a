#include "rollout/forecast.h"

static float *frame_at(const struct forecast *f, int position)
{
	return f->context + position * task_frame(&f->model->task);
}

static size_t frame_bytes(const struct forecast *f)
{
	return task_frame(&f->model->task) * sizeof(float);
}

static void issue_step(void *context)
{
	const struct forecast *f = context;
	struct tape *tape = f->model->tape;
	const struct task *task = &f->model->task;
	const struct tensor *mark = tape->newest;
	const float *output = network_forward(f->model, f->context, 1)->data;
	for (int position = 1; position < task->context; position++)
		tape->device->copy((struct copy){frame_at(f, position - 1), frame_at(f, position),
						 frame_bytes(f)});
	tape->device->advance((struct advance){task_increment(task, f->context, 1, output),
					       frame_at(f, task->context - 1)});
	tape_release(tape, mark, NULL);
}

void forecast_allocate(struct forecast *f, struct network *model, struct tape *tape)
{
	network_allocate(model, tape);
	*f = (struct forecast){
		.model = model,
		.context = tape_floats(tape, model->task.context * task_frame(&model->task)),
		.routine = {.issue = issue_step, .context = f}};
}

void forecast_set(const struct forecast *f, int position, const float *frame)
{
	f->model->tape->device->upload(frame_at(f, position), frame, frame_bytes(f));
}

void forecast_step(struct forecast *f, gsl_rng *random)
{
	if (random)
		network_draw_masks(f->model, 0, random);
	network_upload_masks(f->model);
	f->model->tape->device->run(&f->routine);
}

void forecast_get(const struct forecast *f, float *frame)
{
	f->model->tape->device->download(frame, frame_at(f, f->model->task.context - 1),
					 frame_bytes(f));
}
