#include "models/rollout.h"

#include <stdlib.h>
#include <string.h>

#include "cli/descriptor.h"
#include "cli/device.h"
#include "cli/error.h"
#include "cli/progress.h"
#include "models/context.h"
#include "models/forecast.h"
#include "models/pace.h"
#include "nn/random.h"
#include "ranks/ranks.h"

/* The model on the device, ready for flows of one grid. */
struct emulator {
	struct flow grid; /* only its cells and boundaries count */
	struct weights *weights;
	struct tape *tape;
	struct forecast forecast;
	float *staged[2]; /* one is written out while the other is filled */
};

struct job {
	const struct model *model;
	const struct rollouts *settings;
	struct emulator *emulator;
	struct progress progress;
	struct pace pace;
	size_t diverged; /* rollouts */
	char *divergence; /* how the first of them did */
};

static void place(struct emulator *e, const struct model *model, struct network *network)
{
	parameters_place(&e->weights->all, e->tape, false);
	parameters_load(&e->weights->all, e->tape, model->source, 0);
	parameters_pack(&e->weights->all, e->tape);
	forecast_place(&e->forecast, network, e->tape);
	network_prepare(network);
}

static struct emulator *emulator_create(const struct model *model, const struct flow *flow,
					const struct backend *device, enum storage operands)
{
	const struct task task = flow_task(flow, model);
	struct emulator *e = allocate(1, sizeof *e);
	e->grid = *flow;
	e->weights = weights_declare(&model->config, task_rank(&task));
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

static void emulator_free(struct emulator *e)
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

static struct flow_writer *create_output(const struct job *job, struct flow *flow, const char *name,
					 long seed)
{
	const struct schooling *schooling = &job->model->schooling;
	flow->frames = schooling->context + job->settings->steps;
	attribute_set_text(&flow->attributes, "checkpoint", job->model->name);
	attribute_set_number(&flow->attributes, "context_frames", schooling->context);
	attribute_set_number(&flow->attributes, "rollout_seed", (double)seed);
	attribute_set_number(&flow->attributes, "profile_terms", schooling->profile_weight);
	return flow_create(name, flow, job->settings->compress);
}

static void begin(const struct emulator *e, const struct context *context,
		  struct flow_writer *writer)
{
	const struct task *task = &e->forecast.model->task;
	for (int t = 0; t < task->context; t++) {
		float *channels = context->frames + t * task_frame(task);
		struct frame frame = frame_within(&context->flow, channels);
		frame.time = context->times[t];
		flow_write_behind(writer, &frame);
		memcpy(e->staged[0], channels, task_frame(task) * sizeof(float));
		to_model_units(&context->flow, e->staged[0]);
		forecast_set(&e->forecast, t, e->staged[0]);
	}
}

/* With --keep-partial the other rollouts go on, and the job fails at its end. */
static void note_divergence(struct job *job, const struct flow *flow, const char *field, long step,
			    double time)
{
	if (job->diverged++ == 0)
		job->divergence = format_text("%s: the rollout diverged at step %ld (t = %g s): %s "
					      "is not finite or is far past anything physical",
					      flow->name, step, time, field);
	if (!job->settings->keep_partial)
		fail("%s; --keep-partial would keep the frames before it", job->divergence);
}

/* Each frame is checked and written while the device works on the next. */
static void roll_out(struct job *job, struct context *context, const char *output, long seed)
{
	const struct rollouts *settings = job->settings;
	struct emulator *e = job->emulator;
	const struct flow *flow = &context->flow;
	attribute_set_number(&context->flow.attributes, "context_end",
			     context->times[job->model->schooling.context - 1]);
	struct flow_writer *writer = create_output(job, &context->flow, output, seed);
	gsl_rng *random = random_stream(seed, MODEL_STREAM);
	begin(e, context, writer);
	if (settings->steps)
		forecast_step(&e->forecast, random);

	long step = 1;
	for (; step <= settings->steps; step++) {
		float *channels = e->staged[step % 2];
		struct frame frame = frame_within(flow, channels);
		frame.time = context->times[job->model->schooling.context - 1] +
			     (double)step * context->step;
		forecast_get(&e->forecast, channels);
		if (step < settings->steps)
			forecast_step(&e->forecast, random);
		pace_mark(&job->pace, step > 1 && step < settings->steps);

		const char *field = diverged_field(flow, channels);
		if (field) {
			note_divergence(job, flow, field, step, frame.time);
			break;
		}
		to_flow_units(flow, channels);
		flow_write_behind(writer, &frame);
		progress_update(&job->progress, (double)job->pace.steps, NULL);
	}
	(step > settings->steps ? flow_finish : flow_finish_early)(writer);
	gsl_rng_free(random);
}

/* Outputs are numbered by file and then by member. */
static void roll_out_share(struct job *job, struct share own, const struct backend *device,
			   enum storage operands)
{
	const struct rollouts *settings = job->settings;
	const size_t members = settings->members, end = own.first + own.count;
	for (size_t number = own.first; number < end;) {
		const size_t file = number / members;
		struct context context =
			context_read(settings->files.item[file], settings->start, job->model);
		if (!job->emulator || !same_grid(&job->emulator->grid, &context.flow)) {
			emulator_free(job->emulator);
			job->emulator =
				emulator_create(job->model, &context.flow, device, operands);
		}
		for (; number < end && number / members == file; number++) {
			char *output = numbered_name(settings->output, number,
						     settings->files.count * members > 1);
			roll_out(job, &context, output, settings->seed + (long)(number % members));
			free(output);
		}
		context_free(&context);
	}
}

/* Once all ranks have finished, the one with the first divergence reports them all. */
static void report_divergences(const struct job *job, size_t outputs)
{
	double all = (double)job->diverged,
	       from_last = job->diverged ? ranks.count - ranks.rank : 0;
	ranks_sum(&all, 1);
	ranks_max(&from_last, 1);
	if (from_last != ranks.count - ranks.rank)
		return;
	if (all > 1)
		fail("%s. In all, %.0f of %zu diverged; each output has the frames before that",
		     job->divergence, all, outputs);
	fail("%s; the output has the frames before it", job->divergence);
}

void roll_out_files(const struct model *model, const struct rollouts *settings,
		    const struct backend *device, enum storage operands)
{
	const size_t outputs = settings->files.count * settings->members;
	const struct share own = ranks_share(outputs, ranks.rank);
	for (size_t i = 0; i < own.count && outputs > 1; i++) { /* before any is written */
		char *name = numbered_name(settings->output, own.first + i, true);
		claim_name(name, ROLE_OUTPUT);
		free(name);
	}
	struct job job = {
		model, settings,
		.progress = progress_begin("steps", (double)own.count * (double)settings->steps)};
	if (model->schooling.profile_weight > 0)
		note("%s was trained with profile terms, which taught it the mean growth of its "
		     "training flows: its alpha is no independent evidence",
		     model->name);
	if (outputs < (size_t)ranks.count)
		note("only %zu of the %d ranks can work, since each takes whole rollouts", outputs,
		     ranks.count);

	roll_out_share(&job, own, device, operands);
	progress_end(&job.progress);
	pace_report(&job.pace);
	report_divergences(&job, outputs);
	emulator_free(job.emulator);
}
