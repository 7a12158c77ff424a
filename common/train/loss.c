#include "train/loss.h"

#include <stdlib.h>

#include "base/error.h"
#include "parallel/collectives.h"
#include "parallel/device.h"

static long series_count(const struct task *task)
{
	return (long)task->samples * task->channels;
}

static int scored_frames(const struct task *task)
{
	return task->stacked ? 1 : MAX_OF(task->context - 1, 1);
}

/* Lays a batch out at `memory`, unless that is NULL, and returns its size in bytes. */
static size_t lay_out(struct batch *batch, float *memory, const struct task *task)
{
	const long series = series_count(task);
	const long profiles = (task->context + 1) * task_frame(task);
	const long starts = profiles + 2 * series * task_size(task, 1).levels;
	const long shares = starts + task->context * series, weight = shares + task->samples;
	if (memory)
		*batch = (struct batch){memory, memory + profiles, (int *)(memory + starts),
					memory + shares, memory + weight};
	return (weight + 1) * sizeof(float);
}

/* The pointwise losses, and then those of the profiles. Those of the spectra follow. */
static long losses_before_spectra(const struct learner *l)
{
	const struct task *task = &l->model->task;
	const long bands = DIVIDE_UP(task_size(task, 1).levels, PROFILE_BAND);
	return series_count(task) * (scored_frames(task) + (l->objective.terms ? bands : 0));
}

static long loss_count(const struct learner *l)
{
	return losses_before_spectra(l) +
	       spectrum_term_losses(&l->objective.spectra, &l->model->task);
}

float mean_error_weight(const struct task *task, double factor)
{
	int varying = 0;
	for (int c = 0; c < task->channels; c++)
		varying +=
			task->roles[c] == PREDICTED || (task->roles[c] == FILLER && !task->stacked);
	return (float)(factor / (varying * task->samples * scored_frames(task)));
}

/* A random walk over the context, scaled by its last change, or that out of a lone frame. */
static const float *noisy_context(const struct learner *l)
{
	struct tape *tape = l->model->tape;
	const struct task *task = &l->model->task;
	const float *clean = l->sent.frames,
		    *latest = clean + MAX_OF(task->context - 1, 1) * task_frame(task);
	float *noisy = tape_floats(tape, task->context * task_frame(task));
	float *change = tape_floats(tape, series_count(task));
	measure_rms(task, tape, 1, latest, latest - task_frame(task), change);
	tape->device->add_noise((struct add_noise){.size = task_size(task, task->context),
						   .clean = clean,
						   .share = l->sent.noise_shares,
						   .change = change,
						   .live = task->live,
						   .normals = l->normals,
						   .starts = l->sent.noise_starts,
						   .noisy = noisy});
	return noisy;
}

static void score_cells(const struct learner *l, const float *context, struct tensor *output)
{
	struct tape *tape = l->model->tape;
	const struct task *task = &l->model->task;
	const long frames = scored_frames(task), groups = frames * series_count(task);
	const struct error error = {
		.increment = task_increment(task, context, frames, output->data),
		.target = l->sent.frames + (task->context + 1 - frames) * task_frame(task),
		.measure = l->objective.measure};
	float *doutput = tensor_gradient(tape, output).data;
	float *sums = tape_floats(tape, groups * error.increment.size.levels);
	float *slopes = tape_floats(tape, groups);
	tape->device->level_errors((struct level_errors){error, sums});
	tape->device->series_losses(
		(struct series_losses){error, sums, l->sent.weight, l->losses, slopes});
	tape->device->error_gradient((struct error_gradient){error, slopes, doutput});
}

static void score_profiles(const struct learner *l, const float *context,
			   const struct tensor *output)
{
	struct tape *tape = l->model->tape;
	const struct task *task = &l->model->task;
	const long last = (scored_frames(task) - 1) * task_frame(task);
	const struct increment increment =
		task_increment(task, context, 1, (const float *)output->data + last);
	const long levels = series_count(task) * increment.size.levels;
	struct moments *moments = tape_bytes(tape, levels * sizeof *moments);
	float *slopes = tape_floats(tape, 2 * levels);
	tape->device->advance((struct advance){increment, l->next});
	tape->device->level_moments((struct level_moments){increment.size, l->next, NULL, moments});
	tape->device->profile_losses((struct profile_losses){
		.size = increment.size,
		.moments = moments,
		.terms = l->terms,
		.targets = l->sent.profiles,
		.losses = l->losses + scored_frames(task) * series_count(task),
		.slopes = slopes});
	tape->device->profile_gradient(
		(struct profile_gradient){increment, slopes, (float *)output->gradient + last});
	if (l->objective.spectra.weight > 0)
		spectrum_term_score(
			&l->objective.spectra, task, tape,
			(struct spectrum_score){increment, l->next,
						l->sent.frames + task->context * task_frame(task),
						l->losses + losses_before_spectra(l),
						(float *)output->gradient + last});
}

static void work_through(const struct learner *l)
{
	struct tape *tape = l->model->tape;
	tape_start(tape);
	const float *context = l->objective.normals ? noisy_context(l) : l->sent.frames;
	network_prepare(l->model);
	struct tensor *output = network_forward(l->model, context, scored_frames(&l->model->task));
	score_cells(l, context, output);
	if (l->objective.terms)
		score_profiles(l, context, output);
	tape_backward(tape);
}

static void issue_pass(void *learner)
{
	struct learner *l = learner;
	struct tape *tape = l->model->tape;
	const struct parameters *set = &l->model->weights->all;
	if (l->kind & SUMS_OVER_RANKS)
		reduction_begin(&l->reduction, tape);
	if (l->kind & WITHOUT_SAMPLES) {
		tape_clear(tape, set->gradients, set->learned_count * sizeof(float));
	} else {
		if (!(l->kind & ADDS))
			parameters_clear_gradients(set, tape);
		work_through(l);
	}
	if (l->kind & SUMS_OVER_RANKS)
		reduction_end(&l->reduction);
}

struct learner *learner_create(struct network *model, struct objective objective)
{
	struct learner *l = allocate(1, sizeof *l);
	*l = (struct learner){.model = model, .objective = objective};
	return l;
}

void learner_allocate(struct learner *l, struct tape *tape)
{
	const struct task *task = &l->model->task;
	const struct objective *o = &l->objective;
	const size_t bytes = lay_out(NULL, NULL, task);
	network_allocate(l->model, tape);
	lay_out(&l->sent, tape_bytes(tape, bytes), task);
	if (!tape_is_dry_run(tape))
		lay_out(&l->batch, staging_allocate(tape->device, bytes), task);
	if (o->normals)
		l->normals = tape_constant(tape, o->normals, o->normal_count * sizeof(float));
	if (o->terms) {
		l->terms = tape_constant(tape, o->terms, task->channels * sizeof *o->terms);
		l->next = tape_floats(tape, task_frame(task));
	}
	if (o->spectra.weight > 0)
		spectrum_term_allocate(&l->objective.spectra, task, tape);
	l->losses = tape_floats(tape, loss_count(l));
	for (int kind = 0; kind < PASS_KINDS; kind++)
		l->passes[kind] = (struct routine){.issue = issue_pass, .context = l};
}

void learner_free(struct learner *l)
{
	const struct backend *device = l->model->tape->device;
	for (int kind = 0; kind < PASS_KINDS; kind++)
		device->forget(&l->passes[kind]);
	free(l->reduction.last_layers);
	device->release_staging(l->batch.frames);
	free(l);
}

void learner_start(struct learner *l, unsigned kind)
{
	const struct backend *device = l->model->tape->device;
	device->upload(l->sent.frames, l->batch.frames, lay_out(NULL, NULL, &l->model->task));
	network_upload_masks(l->model);
	l->kind = kind;
	if (kind & SUMS_OVER_RANKS)
		run_with_collectives(device, &l->passes[kind]);
	else
		device->run(&l->passes[kind]);
}

double learner_loss(const struct learner *l)
{
	const long count = loss_count(l);
	float *losses = allocate(count, sizeof *losses);
	l->model->tape->device->download(losses, l->losses, count * sizeof *losses);
	double total = 0;
	for (long i = 0; i < count; i++)
		total += losses[i];
	free(losses);
	return total;
}

void learner_next(const struct learner *l, float *next)
{
	l->model->tape->device->download(next, l->next, task_frame(&l->model->task) * sizeof *next);
}
