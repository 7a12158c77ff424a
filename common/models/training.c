#include "models/training.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/error.h"
#include "cli/memory.h"
#include "cli/progress.h"
#include "io/table.h"
#include "models/curriculum.h"
#include "models/pace.h"
#include "nn/optimiser.h"
#include "nn/random.h"

static const struct column log_columns[] = {{"step", "1"},          {"rate", "1"},
					    {"loss", "1"},          {"rollout_profile_loss", "1"},
					    {"gradient_norm", "1"}, {"validation_loss", "1"},
					    {"energy_error", "1"},  {"alpha_error", "1"}};

struct run {
	const struct training *settings;
	struct model *model;
	struct weights *weights;
	struct corpus *set, *held_out;
	struct table_writer *log;

	struct tape *tape;
	struct curriculum *curriculum;
	struct learner *learner;
	struct optimiser optimiser;
	struct forecast forecast; /* its model is NULL without validation */
	struct validation *validation;

	double recent_loss;
	float *best; /* the learned weights to save */
	double best_scores[SCORES];
	long best_step;
};

/* Frames may fill half of the memory that the model leaves. */
static void limit_caches(struct run *run, size_t model_bytes)
{
	const size_t spare = memory_limit() - model_bytes;
	corpus_limit_cache(run->set, spare / 5 * 2);
	if (run->held_out)
		corpus_limit_cache(run->held_out, spare / 10);
}

/* The files decide the model's step, and may decide its scales. */
static void take_data(struct run *run)
{
	const struct training *t = run->settings;
	struct model *model = run->model;
	struct schooling *schooling = &model->schooling;
	run->set = corpus_open(t->files, t->stride, NULL, schooling->context);
	if (t->validation_files.count)
		run->held_out = corpus_open(t->validation_files, 0, run->set, schooling->context);

	if (t->steps)
		limit_caches(run, 0);

	const struct flow *flow = corpus_flow(run->set);
	const bool same_step =
		fabs(schooling->spacing / run->set->spacing - 1) <= SPACING_TOLERANCE;
	if (schooling->spacing > 0 && !same_step)
		note("the model's step changes from %.4g to %.4g, in units of sqrt(H / A g)",
		     schooling->spacing, run->set->spacing);
	schooling->spacing = run->set->spacing;
	nondimensional_cell(flow, schooling->cell);
	(void)flow_task(flow, model); /* which checks the fields' names */
}

static void place(struct run *run)
{
	parameters_place(&run->weights->all, run->tape, true);
	parameters_load(&run->weights->all, run->tape, run->model->source);
	optimiser_place(&run->optimiser, run->tape, &run->weights->all);
	learner_place(run->learner, run->tape);
	if (run->forecast.model)
		forecast_place(&run->forecast, run->forecast.model, run->tape);
}

static void rehearse(struct run *run)
{
	place(run);
	learner_start(run->learner);
	optimiser_step(&run->optimiser);
	if (run->forecast.model) {
		walrus_select_kernels(run->forecast.model);
		forecast_step(&run->forecast, NULL);
	}
	tape_commit(run->tape, "training this model",
		    "a smaller --batch, --context, --tokens or --model, or --precision bf16");
}

static void set_up(struct run *run, const struct backend *device, enum storage operands)
{
	const struct training *t = run->settings;
	const struct task single = flow_task(corpus_flow(run->set), run->model);
	struct task task = single;
	task.samples = t->batch;
	struct walrus *walrus = walrus_create(run->weights, &task);
	run->curriculum = curriculum_create(run->set, &walrus->task, &t->recipe, t->seed);
	run->learner = learner_create(walrus, curriculum_objective(run->curriculum));
	run->optimiser =
		(struct optimiser){.clip = t->recipe.clip, .weight_decay = t->recipe.weight_decay};
	if (run->held_out)
		run->forecast.model = walrus_create(run->weights, &single);

	run->tape = tape_create(device, operands);
	rehearse(run);
	const size_t best_bytes = run->weights->all.learned_count * sizeof(float);
	const size_t host_bytes = best_bytes + (device->is_host ? run->tape->bytes : 0);
	require_memory((double)host_bytes, "training this model");
	limit_caches(run, host_bytes);
	run->best = allocate(best_bytes, 1);
	place(run);
	if (run->held_out)
		run->validation = validation_create(run->held_out, &run->forecast);
}

static void tear_down(struct run *run)
{
	const struct backend *device = run->tape->device;
	struct walrus *walrus = run->learner->model;
	if (run->validation) {
		validation_free(run->validation);
		device->forget(&run->forecast.routine);
		walrus_free(run->forecast.model);
	}
	device->forget(&run->optimiser.routine);
	learner_free(run->learner);
	curriculum_free(run->curriculum);
	walrus_free(walrus);
	tape_destroy(run->tape);
}

static void keep_weights(struct run *run, long step)
{
	const struct parameters *all = &run->weights->all;
	run->tape->device->download(run->best, all->values, all->learned_count * sizeof(float));
	run->best_step = step;
}

/* Of equal scores, such as two infinite ones, the later weights win. */
static void keep_if_best(struct run *run, long step, double scores[SCORES])
{
	const enum score select = run->settings->select;
	validate(run->validation, run->settings->seed, scores);
	if (run->best_step && scores[select] > run->best_scores[select])
		return;
	keep_weights(run, step);
	for (int i = 0; i < SCORES; i++)
		run->best_scores[i] = scores[i];
}

struct step {
	long number; /* from 1 */
	double rate;
	bool of_rollouts;
};

static void start_step(struct run *run, struct step step, gsl_rng *random)
{
	walrus_draw(run->learner->model, run->settings->recipe.drop_path, random);
	optimiser_prepare(&run->optimiser, step.rate);
	learner_start(run->learner);
	optimiser_step(&run->optimiser);
}

/* Returns whether the step was followed by a validation. */
static bool finish_step(struct run *run, struct step step)
{
	const struct training *t = run->settings;
	const double loss = learner_loss(run->learner), norm = optimiser_norm(&run->optimiser);
	if (!isfinite(loss) || !isfinite(norm))
		fail("training diverged at step %ld: the loss is %g and its gradient's norm %g; "
		     "try a "
		     "smaller --lr",
		     step.number, loss, norm);
	if (step.of_rollouts)
		curriculum_advance(run->curriculum, run->learner);
	else
		run->recent_loss += (loss - run->recent_loss) / fmin((double)step.number, 100);

	const long every = t->validate_every ? t->validate_every : DIVIDE_UP(t->steps, 20);
	const bool validated =
		run->validation && (step.number % every == 0 || step.number == t->steps);
	double row[COUNT_OF(log_columns)] = {(double)step.number,
					     step.rate,
					     step.of_rollouts ? NAN : loss,
					     step.of_rollouts ? loss : NAN,
					     norm,
					     NAN,
					     NAN,
					     NAN};
	if (validated)
		keep_if_best(run, step.number, row + COUNT_OF(row) - SCORES);
	if (run->log)
		table_put_numbers(run->log, row, COUNT_OF(row));
	return validated;
}

static struct step prepare_step(struct run *run, long done)
{
	const struct training *t = run->settings;
	return (struct step){done + 1, recipe_rate(&t->recipe, done, t->steps),
			     curriculum_prepare(run->curriculum, &run->learner->lesson,
						(double)done / (double)t->steps)};
}

/* The host prepares each lesson while the device works on the one before. */
static void take_steps(struct run *run)
{
	const long steps = run->settings->steps;
	gsl_rng *random = random_stream(run->settings->seed, MODEL_STREAM);
	struct progress progress = progress_begin("steps", (double)steps);
	struct pace pace = {0};
	struct step next = prepare_step(run, 0);
	for (long done = 1; done <= steps; done++) {
		const struct step step = next;
		start_step(run, step, random);
		if (done < steps)
			next = prepare_step(run, done);
		const bool validated = finish_step(run, step);
		pace_mark(&pace, !validated);

		char detail[40];
		snprintf(detail, sizeof detail, "loss %.4g", run->recent_loss);
		progress_update(&progress, (double)done, detail);
	}
	progress_end(&progress);
	pace_report(&pace);
	gsl_rng_free(random);
}

static void report(struct run *run)
{
	struct attributes *attributes = &run->model->attributes;
	const double *best = run->best_scores;
	attribute_set_number(attributes, "step", (double)run->best_step);
	attribute_remove(attributes, "validation_scores");
	if (!run->held_out) {
		note("the loss ended at %.4g", run->recent_loss);
		return;
	}
	attribute_set_numbers(attributes, "validation_scores", SCORES, best);
	if (isinf(best[run->settings->select]))
		note("every validation diverged, so the last weights are kept");
	else
		note("kept step %ld: in validation its loss is %.3g, energies are off by %.1f%% "
		     "and alpha "
		     "by %.1f%%",
		     run->best_step, best[LOSS_SCORE], 100 * best[ENERGY_SCORE],
		     100 * best[ALPHA_SCORE]);
}

static void learn(struct run *run, const struct backend *device, enum storage operands)
{
	const struct training *t = run->settings;
	struct schooling *schooling = &run->model->schooling;
	set_up(run, device, operands);
	note("training %.2f million weights in %s, with %s of memory",
	     (double)run->weights->all.learned_count / 1e6, operands == BF16 ? "bf16" : "fp32",
	     readable_size((double)run->tape->bytes).text);
	take_steps(run);
	if (!run->validation)
		keep_weights(run, t->steps);
	report(run);
	schooling->rank = task_rank(&run->learner->model->task);
	schooling->profile_weight = fmax(schooling->profile_weight, t->recipe.profile_weight);
	recipe_write(&t->recipe, &run->model->attributes);
	attribute_set_number(&run->model->attributes, "batch", t->batch);
	tear_down(run);
}

void train(struct model *model, const struct training *t, const struct backend *device,
	   enum storage operands)
{
	struct run run = {.settings = t, .model = model};
	if (t->files.count)
		take_data(&run);
	struct checkpoint_writer *writer = checkpoint_create(t->output);
	if (t->log)
		run.log = table_create(t->log, log_columns, COUNT_OF(log_columns));
	if (t->normalisation == GLOBAL_SCALES)
		measure_scales(run.set, &model->normalisation);
	else if (t->normalisation == SAMPLE_SCALES)
		model->normalisation.global = false;

	run.weights = weights_declare(&model->config,
				      run.set && flow_is_plane(corpus_flow(run.set)) ? 2 : 3);
	if (t->steps)
		learn(&run, device, operands);
	attribute_set_number(&model->attributes, "seed", (double)t->seed);
	model_save(model, run.weights, run.best, writer);

	if (run.log)
		table_finish(run.log);
	if (run.held_out)
		corpus_close(run.held_out);
	if (run.set)
		corpus_close(run.set);
	free(run.best);
	weights_free(run.weights);
}
