/* One step of training. The host prepares each batch while the device works on the one before. */
#include <math.h>

#include "base/random.h"
#include "parallel/ranks.h"
#include "train/run.h"

unsigned closing_pass(const struct run *run)
{
	const int passes = run->batch_shard.own_passes.count;
	return (ranks.count > 1 ? SUMS_OVER_RANKS : 0) | (passes > 1 ? ADDS : 0) |
	       (passes == 0 ? WITHOUT_SAMPLES : 0);
}

static void prepare_batch(struct run *run, long step, int pass)
{
	run->of_rollouts =
		sampler_prepare(run->course->sampler, &run->course->learner->batch, step, pass);
}

void prepare_step(struct run *run, long step)
{
	run->course = course_of_step(&run->courses, step);
	if (run->batch_shard.own_passes.count)
		prepare_batch(run, step, run->batch_shard.own_passes.first);
}

static void close_step(struct run *run, long step)
{
	learner_start(run->course->learner, closing_pass(run));
	optimiser_step(&run->optimiser);
	prepare_step(run, step + 1);
}

/* Of samples from the files, and of rollouts. */
struct totals {
	double losses[2], samples[2];
};

static void take_pass(struct run *run, long step, int pass, struct totals *totals)
{
	const struct training *t = run->settings;
	const struct span own = run->batch_shard.own_passes;
	const struct course *course = run->course;
	const bool of_rollouts = run->of_rollouts;
	gsl_rng *random = random_stream_at(t->seed, MODEL_STREAM, step, pass);
	network_draw_masks(course->learner->model, t->recipe.drop_path, random);
	gsl_rng_free(random);
	if (pass + 1 == own.first + own.count) {
		close_step(run, step);
	} else {
		learner_start(course->learner, pass > own.first ? ADDS : 0);
		prepare_batch(run, step, pass + 1);
	}
	totals->losses[of_rollouts] += learner_loss(course->learner);
	totals->samples[of_rollouts] += run->batch_shard.own_samples.count;
	if (of_rollouts)
		sampler_advance(course->sampler, course->learner, pass);
}

struct step_result take_step(struct run *run, long step)
{
	const struct training *t = run->settings;
	const struct span own = run->batch_shard.own_passes;
	struct step_result result = {(double)step + 1, recipe_rate(&run->recipe, step, t->steps),
				     .scores = {NAN, NAN, NAN, NAN}};
	optimiser_prepare(&run->optimiser, result.rate, run->course->learner->reduction.part);
	struct totals totals = {0};
	for (int pass = own.first; pass < own.first + own.count; pass++)
		take_pass(run, step, pass, &totals);
	if (!own.count)
		close_step(run, step);
	result.norm = optimiser_norm(&run->optimiser);

	ranks_sum((double *)&totals, sizeof totals / sizeof(double));
	for (int kind = 0; kind < 2; kind++)
		result.losses[kind] = totals.samples[kind] > 0
					      ? totals.losses[kind] * t->batch * t->accumulate /
							totals.samples[kind]
					      : NAN;
	return result;
}
