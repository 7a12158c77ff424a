#include "train/sampler.h"

#include <gsl/gsl_randist.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/random.h"
#include "data/augmentation.h"

enum { RUNNING_ROLLOUTS = 16, NOISE_STARTS = 1 << 16 };
#define ROLLOUTS_BEGIN 0.3 /* of the way through training: before, they are only noise */

struct sampler {
	struct dataset *set;
	struct task task;
	int order;
	const struct recipe *recipe;
	struct batch_shard batch_shard;
	long seed, steps;
	double loss_factor; /* of one sample */
	gsl_rng *random; /* of the sample in hand */
	long samples; /* in the whole set */
	bool symmetric; /* its flows may be mirrored in the vertical */
	float *normals;
	struct mean_growth growth;

	int turns;
	struct running_rollout *rollouts; /* [own pass, turn, own sample] */
	struct tally {
		long prepared, advanced;
	} * tallies; /* [own pass]: batches of rollouts */
	float *predictions;
};

static long samples_in(const struct sampler *c, const struct trajectory *trajectory)
{
	return trajectory->frames - c->task.context * trajectory->stride;
}

/* Noise is cut from one long row of normal numbers, at random places. */
static long normal_count(const struct sampler *c)
{
	return task_cells(&c->task) + 8L * NOISE_STARTS;
}

static long own_rollouts(const struct sampler *c)
{
	return (long)c->batch_shard.own_passes.count * c->turns * c->task.samples;
}

/* With two turns, a batch can be prepared while the one before is still under way. */
static void create_rollouts(struct sampler *c)
{
	const long size = c->task.context * dataset_frame_size(c->set);
	c->turns = MAX_OF(
		DIVIDE_UP(RUNNING_ROLLOUTS, c->batch_shard.passes * c->batch_shard.samples), 2);
	require_memory((double)(own_rollouts(c) * size) * sizeof(float), "--rollout-share");
	c->rollouts = allocate(own_rollouts(c), sizeof *c->rollouts);
	for (long i = 0; i < own_rollouts(c); i++)
		c->rollouts[i].context = allocate(size, sizeof(float));
	c->tallies = allocate(c->batch_shard.own_passes.count, sizeof *c->tallies);
	c->predictions = allocate(task_frame(&c->task), sizeof(float));
}

struct sampler *sampler_create(struct dataset *set, struct task task, int order,
			       struct sampler_options sampler_options)
{
	const struct recipe *recipe = sampler_options.recipe;
	const struct batch_shard batch_shard = sampler_options.batch_shard;
	struct sampler *c = allocate(1, sizeof *c);
	*c = (struct sampler){set,
			      task,
			      order,
			      recipe,
			      batch_shard,
			      sampler_options.seed,
			      sampler_options.steps,
			      .loss_factor = recipe->loss_factor /
					     (batch_shard.passes * batch_shard.samples)};
	for (long i = 0; i < set->count; i++)
		c->samples += samples_in(c, &set->trajectories[i]);
	c->symmetric = dataset_is_symmetric(set);
	if (recipe->noise > 0) {
		gsl_rng *noise = random_stream(sampler_options.seed, NOISE_STREAM);
		c->normals = allocate(normal_count(c), sizeof(float));
		for (long i = 0; i < normal_count(c); i++)
			c->normals[i] = (float)gsl_ran_gaussian_ziggurat(noise, 1);
		gsl_rng_free(noise);
	}
	if (recipe->profile_weight > 0 && !set->options.own_fields) {
		c->growth = measure_growth(set, c->loss_factor * recipe->profile_weight);
		if (recipe->rollout_share > 0)
			create_rollouts(c);
	}
	return c;
}

void sampler_free(struct sampler *c)
{
	for (long i = 0; i < own_rollouts(c); i++)
		free(c->rollouts[i].context);
	free(c->rollouts);
	free(c->tallies);
	free(c->predictions);
	free(c->growth.profiles);
	free(c->normals);
	free(c);
}

struct objective sampler_objective(const struct sampler *c)
{
	return (struct objective){
		.measure = c->recipe->loss,
		.normals = c->normals,
		.normal_count = normal_count(c),
		.terms = c->growth.profiles ? c->growth.terms : NULL,
		.spectra.weight = c->growth.profiles
					  ? (float)(c->loss_factor * c->recipe->spectrum_weight /
						    c->task.channels)
					  : 0};
}

static struct orientation mirrored(const struct sampler *c, int allowed)
{
	const bool vertical = allowed == ALL_MIRRORS && c->symmetric;
	return draw_mirrors(&c->task, allowed == NO_MIRRORS ? 0 : task_ndim(&c->task) - !vertical,
			    c->random);
}

static void copy_frame(const struct sampler *c, const struct trajectory *trajectory, long position,
		       struct orientation orientation, float *to)
{
	copy_oriented(&c->task, &c->set->channels, orientation,
		      dataset_frame(c->set, trajectory, position), to);
}

/* As many frames as the range allows, and as are left in the file. */
static long draw_stride(const struct sampler *c, const struct trajectory *trajectory, long first)
{
	const struct range strides = c->set->options.strides;
	const long most = MIN_OF(trajectory->stride * strides.last / strides.first,
				 (trajectory->frames - 1 - first) / c->task.context);
	return most > trajectory->stride
		       ? trajectory->stride +
				 (long)gsl_rng_uniform_int(c->random, most - trajectory->stride + 1)
		       : most;
}

static float *frame_of(const struct sampler *c, const struct batch *batch, long frame, long sample)
{
	return batch->frames + (frame * c->task.samples + sample) * dataset_frame_size(c->set);
}

static void prepare_sample(struct sampler *c, const struct batch *batch, long sample)
{
	const struct flow *flow = dataset_flow(c->set);
	const struct trajectory *trajectory = c->set->trajectories;
	long first = (long)gsl_rng_uniform_int(c->random, c->samples);
	for (; first >= samples_in(c, trajectory); trajectory++)
		first -= samples_in(c, trajectory);
	const long stride = draw_stride(c, trajectory, first);
	struct orientation orientation = mirrored(c, c->recipe->mirrors);
	if (c->recipe->rotate)
		orientation = draw_rotation(orientation, c->order, c->random);
	for (long t = 0; t <= c->task.context; t++)
		copy_frame(c, trajectory, first + t * stride, orientation,
			   frame_of(c, batch, t, sample));
	if (c->growth.profiles)
		measure_profiles(flow, frame_of(c, batch, c->task.context, sample),
				 batch->profiles + sample * profiles_size(flow));
	batch->noise_shares[sample] = (float)(c->recipe->noise * gsl_rng_uniform(c->random));
}

/* Never upside down, since the mean growth need not be symmetric. */
static void restart(struct sampler *c, struct running_rollout *rollout)
{
	rollout->trajectory = (long)gsl_rng_uniform_int(c->random, c->set->count);
	const struct trajectory *trajectory = &c->set->trajectories[rollout->trajectory];
	const struct orientation mirrors = mirrored(c, MIN_OF(c->recipe->mirrors, SIDE_MIRRORS));
	for (long t = 0; t < c->task.context; t++)
		copy_frame(c, trajectory, t * trajectory->stride, mirrors,
			   rollout->context + t * dataset_frame_size(c->set));
	rollout->next = c->task.context;
}

static void prepare_rollout(struct sampler *c, const struct batch *batch, long sample,
			    struct running_rollout *rollout)
{
	const long size = dataset_frame_size(c->set),
		   profiles = profiles_size(dataset_flow(c->set));
	if (rollout->next == 0)
		restart(c, rollout);
	const struct trajectory *trajectory = &c->set->trajectories[rollout->trajectory];
	for (long t = 0; t < c->task.context; t++)
		memcpy(frame_of(c, batch, t, sample), rollout->context + t * size,
		       size * sizeof(float));
	/* Of the file's own frame at this stage, only the spectra count. */
	copy_frame(c, trajectory, rollout->next * trajectory->stride, (struct orientation){0},
		   frame_of(c, batch, c->task.context, sample));
	memcpy(batch->profiles + sample * profiles, c->growth.profiles + rollout->next * profiles,
	       profiles * sizeof(float));
	batch->noise_shares[sample] = 0;
}

static struct tally *tally_of(const struct sampler *c, int pass)
{
	return &c->tallies[pass - c->batch_shard.own_passes.first];
}

/* This rank's rollouts in the pass's batch of that number. */
static struct running_rollout *rollouts_of(const struct sampler *c, int pass, long batch)
{
	const long own_pass = pass - c->batch_shard.own_passes.first;
	return c->rollouts + (own_pass * c->turns + batch % c->turns) * c->task.samples;
}

static bool masks_rollouts(const struct sampler *c, long step, int pass)
{
	if (!c->turns || (double)step < ROLLOUTS_BEGIN * (double)c->steps)
		return false;
	gsl_rng *random = random_stream_at(c->seed, BATCH_STREAM, step, pass);
	const double drawn = gsl_rng_uniform(random);
	gsl_rng_free(random);
	return drawn < c->recipe->rollout_share;
}

static void draw_noise(const struct sampler *c, const struct batch *batch, long sample)
{
	const struct task *task = &c->task;
	for (long t = 0; t < task->context; t++)
		for (int i = 0; i < task->channels; i++)
			batch->noise_starts[(t * task->samples + sample) * task->channels + i] =
				8 * (int)gsl_rng_uniform_int(c->random, NOISE_STARTS);
}

bool sampler_prepare(struct sampler *c, const struct batch *batch, long step, int pass)
{
	const struct task *task = &c->task;
	const long first = (long)pass * c->batch_shard.samples + c->batch_shard.own_samples.first;
	struct running_rollout *rollouts =
		masks_rollouts(c, step, pass) ? rollouts_of(c, pass, tally_of(c, pass)->prepared++)
					      : NULL;
	for (long sample = 0; sample < task->samples; sample++) {
		c->random = random_stream_at(c->seed, SAMPLE_STREAM, step, first + sample);
		draw_noise(c, batch, sample);
		if (rollouts)
			prepare_rollout(c, batch, sample, &rollouts[sample]);
		else
			prepare_sample(c, batch, sample);
		gsl_rng_free(c->random);
	}
	*batch->weight = rollouts ? 0 : mean_error_weight(task, c->loss_factor * task->samples);
	return rollouts != NULL;
}

void sampler_advance(struct sampler *c, const struct learner *learner, int pass)
{
	const long size = dataset_frame_size(c->set), kept = (c->task.context - 1) * size;
	struct running_rollout *rollouts = rollouts_of(c, pass, tally_of(c, pass)->advanced++);
	learner_next(learner, c->predictions);
	for (long sample = 0; sample < c->task.samples; sample++) {
		struct running_rollout *rollout = &rollouts[sample];
		const float *next = c->predictions + sample * size;
		memmove(rollout->context, rollout->context + size, kept * sizeof(float));
		memcpy(rollout->context + kept, next, size * sizeof(float));
		if (++rollout->next == c->growth.length ||
		    diverged_field(dataset_flow(c->set), next))
			rollout->next = 0;
	}
}

int sampler_turns(const struct sampler *c)
{
	return c->turns;
}

struct running_rollout *sampler_rollout(const struct sampler *c, int pass, int sample, int turn)
{
	return rollouts_of(c, pass, tally_of(c, pass)->advanced + turn) +
	       (sample - c->batch_shard.own_samples.first);
}

bool sampler_set_stage(const struct sampler *c, struct running_rollout *rollout, double trajectory,
		       double next)
{
	if (!(trajectory >= 0 && trajectory < (double)c->set->count && next >= 0 &&
	      next < (double)c->growth.length))
		return false;
	rollout->trajectory = (long)trajectory;
	rollout->next = (long)next;
	return true;
}
