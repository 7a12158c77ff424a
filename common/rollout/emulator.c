#include "rollout/emulator.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/random.h"
#include "parallel/device.h"

static void place(struct emulator *e, const struct model *model, struct network *network)
{
	parameters_allocate(&e->weights->all, e->tape, false);
	parameters_load(&e->weights->all, e->tape, model->source, 0);
	parameters_pack(&e->weights->all, e->tape);
	forecast_allocate(&e->forecast, network, e->tape);
	network_prepare(network);
}

struct emulator *emulator_create(const struct model *model, const struct flow *grid,
				 const struct backend *device, enum storage operands)
{
	const struct task task = flow_task(grid, model);
	struct emulator *e = allocate(1, sizeof *e);
	e->grid = *grid;
	e->weights = weights_declare(&model->config, task_ndim(&task));
	e->tape = tape_create(device, operands);
	struct network *network = network_create(e->weights, &task);
	place(e, model, network);
	forecast_step(&e->forecast, NULL);
	tape_commit(e->tape, "this rollout",
		    "a shorter --context, a coarser grid or --precision bf16");
	place(e, model, network);
	for (int i = 0; i < 2; i++)
		e->staged[i] = staging_allocate(device, task_frame(&task) * sizeof(float));
	return e;
}

void emulator_free(struct emulator *e)
{
	if (!e)
		return;
	e->tape->device->forget(&e->forecast.routine);
	for (int i = 0; i < 2; i++)
		e->tape->device->release_staging(e->staged[i]);
	network_free(e->forecast.model);
	tape_destroy(e->tape);
	weights_free(e->weights);
	free(e);
}

static size_t frame_size(const struct trajectory *t)
{
	return FIELD_COUNT * flow_cells(&t->source.flow);
}

/* For free(). */
static char *describe_excursion(const struct trajectory *t, const float *c)
{
	const float *own = t->context->c_range;
	float range[2] = {INFINITY, -INFINITY};
	widen_range(c, flow_cells(&t->source.flow), range);
	return format_text("c spans %.3g to %.3g, far outside the context's %.3g to %.3g", range[0],
			   range[1], own[0], own[1]);
}

/* NULL, or what is wrong with the latest step; for free(). */
static char *find_fault(struct trajectory *t, const float *channels)
{
	const struct flow *flow = &t->source.flow;
	if (!field_beyond(flow, channels, t->c_limits))
		return NULL;
	const char *field = diverged_field(flow, channels);
	if (field)
		return format_text("%s is not finite or is far past anything physical", field);
	char *excursion = describe_excursion(t, channels);
	if (!t->keep_unphysical)
		return excursion;
	note("%s: the rollout is unphysical from step %zu (t = %g s) on: %s", flow->name, t->step,
	     t->source.times[t->step], excursion);
	free(excursion);
	t->c_limits[0] = -DIVERGENCE;
	t->c_limits[1] = DIVERGENCE;
	return NULL;
}

/* The frame is checked and used while the device works on the next. */
struct frame trajectory_next(struct trajectory *t)
{
	const struct flow *flow = &t->source.flow;
	struct emulator *e = t->emulator;
	float *channels = e->staged[++t->step % 2];
	const bool is_last = t->step + 1 == flow->frames;
	forecast_get(&e->forecast, channels);
	if (!is_last)
		forecast_step(&e->forecast, t->random);
	step_timer_mark(t->step_timer, t->step > 1 && !is_last);

	char *fault = find_fault(t, channels);
	if (fault)
		t->failure = format_text("%s: the rollout diverged at step %zu (t = %g s): %s",
					 flow->name, t->step, t->source.times[t->step], fault);
	free(fault);
	to_flow_units(flow, channels);
	struct frame frame = frame_within(flow, channels);
	frame.time = t->source.times[t->step];
	return frame;
}

static void read_step(struct source *source, size_t position, struct frame *frame)
{
	struct trajectory *t = (struct trajectory *)source;
	float *const *staged = t->emulator->staged;
	if (position == 0)
		to_flow_units(&source->flow, staged[0]);
	while (t->step < position && !t->failure)
		trajectory_next(t);
	const struct frame latest = frame_within(&source->flow, staged[t->step % 2]);
	frame_copy(&source->flow, &latest, frame);
}

void trajectory_begin(struct trajectory *t, long seed)
{
	struct emulator *e = t->emulator;
	const float *range = t->context->c_range;
	const float margin = range[1] > range[0] ? range[1] - range[0] : 1;
	t->c_limits[0] = fmaxf(range[0] - margin, -DIVERGENCE);
	t->c_limits[1] = fminf(range[1] + margin, DIVERGENCE);
	t->source.read = read_step;
	t->random = random_stream(seed, MODEL_STREAM);
	for (int i = 0; i < e->forecast.model->task.context; i++) {
		memcpy(e->staged[0], t->context->frames + i * frame_size(t),
		       frame_size(t) * sizeof(float));
		forecast_set(&e->forecast, i, e->staged[0]);
	}
	if (t->source.flow.frames > 1)
		forecast_step(&e->forecast, t->random);
}

void trajectory_end(struct trajectory *t)
{
	gsl_rng_free(t->random);
	free(t->failure);
}
