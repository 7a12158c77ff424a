/*
 * One step of training: sample, forward, loss, backward, update. Work on the device is only
 * started, and the host waits for a micro-batch's loss once it has sampled the next micro-batch.
 */
#include <math.h>

#include "base/random.h"
#include "parallel/ranks.h"
#include "train/run.h"

/* The sums over a step's micro-batches, of the dataset's samples [0] and of rollouts [1]. */
struct totals {
	double losses[2], samples[2];
};

/* A rank without samples still has to take part in the sum over ranks. */
unsigned backprop_flags(const struct batch_shard *shard, int micro)
{
	const struct span own = shard->own_micro_batches;
	return (own.count == 0 ? WITHOUT_SAMPLES : 0) | (micro > own.first ? ACCUMULATES : 0) |
	       (ranks.count > 1 && micro + 1 >= own.first + own.count ? SUMS_OVER_RANKS : 0);
}

/* Draws the samples and the masks of a micro-batch, unless they have been prefetched. */
static void sample(struct run *run, long step, int micro)
{
	const long number = step * run->shard.micro_batches + micro + 1;
	if (run->sampled == number || !run->shard.own_micro_batches.count)
		return;
	run->sampled = number;
	struct training_task *task = task_of_step(&run->tasks, step);
	sampler_fill(&task->sampler, &task->rollouts, step, micro, &task->backprop.batch);
	loss_make_targets(&task->backprop.loss, &task->backprop.batch);
	gsl_rng *random = random_stream_at(run->options->seed, MODEL_STREAM, step, micro);
	network_draw_masks(task->backprop.network, run->recipe.drop_path, random);
	gsl_rng_free(random);
}

/* Waits for a micro-batch's loss, and for its predictions if it advances rollouts. */
static void collect(struct run *run, struct training_task *task, int micro, struct totals *totals)
{
	const struct backprop *b = &task->backprop;
	const bool of_rollouts = b->flags & OF_ROLLOUTS;
	if (micro < run->shard.own_micro_batches.first)
		return;
	totals->losses[of_rollouts] += loss_value(&b->loss, run->tape->device);
	totals->samples[of_rollouts] += run->shard.own_samples.count;
	if (of_rollouts) {
		run->tape->device->download(task->rollouts.predictions, b->loss.predicted,
					    task_frame(&b->network->task) * sizeof(float));
		rollout_buffer_advance(&task->rollouts, micro);
	}
}

static struct step_result result_of(const struct run *run, long step, double rate, struct totals t)
{
	struct step_result result = step_result_new(step + 1);
	result.rate = rate;
	result.gradient_norm = optimiser_norm(&run->optimiser);
	double sums[] = {t.losses[0], t.losses[1], t.samples[0], t.samples[1]};
	ranks_sum(sums, 4);
	const int batch = run->shard.samples, accumulate = run->shard.micro_batches;
	result.loss = sums[2] > 0 ? sums[0] * batch * accumulate / sums[2] : NAN;
	result.rollout_loss = sums[3] > 0 ? sums[1] * batch * accumulate / sums[3] : NAN;
	return result;
}

struct step_result train_step(struct run *run, long step)
{
	struct training_task *task = task_of_step(&run->tasks, step);
	const struct span own = run->shard.own_micro_batches;
	const double rate = recipe_rate(&run->recipe, step, run->options->steps);
	struct totals totals = {0};

	optimiser_prepare(&run->optimiser, rate, task->backprop.reduction.part);
	for (int micro = own.first; micro < own.first + MAX_OF(own.count, 1); micro++) {
		sample(run, step, micro);
		collect(run, task, micro - 1, &totals);
		forward_loss_backward(&task->backprop, backprop_flags(&run->shard, micro));
	}
	optimiser_step(&run->optimiser);

	sample(run, step + 1, own.first);
	collect(run, task, own.first + own.count - 1, &totals);
	return result_of(run, step, rate, totals);
}
