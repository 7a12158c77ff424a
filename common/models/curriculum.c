#include "models/curriculum.h"

#include <gsl/gsl_randist.h>
#include <stdlib.h>
#include <string.h>

#include "cli/error.h"
#include "cli/memory.h"
#include "models/orientation.h"
#include "nn/random.h"

enum { RUNNING_ROLLOUTS = 16, NOISE_STARTS = 1 << 16 };
#define ROLLOUTS_BEGIN 0.3 /* of the way through training: before, they are only noise */

struct rollout {
	const struct clip *clip; /* that it started from */
	float *context; /* [frame, channel, cell] */
	long next; /* the step that it predicts; 0 if it must start again */
};

struct curriculum {
	struct corpus *set;
	struct task task;
	int order;
	const struct recipe *recipe;
	double loss_factor; /* of one batch */
	gsl_rng *random;
	long samples; /* in the whole set */
	float *normals;
	struct mean_growth growth;

	struct rollout *rollouts;
	long rollout_count, prepared, advanced; /* they take turns */
	float *predictions;
};

static long samples_in(const struct curriculum *c, const struct clip *clip)
{
	return clip->frames - c->task.context * clip->stride;
}

/* Noise is cut from one long row of normal numbers, at random places. */
static long normal_count(const struct curriculum *c)
{
	return task_cells(&c->task) + 8L * NOISE_STARTS;
}

static void create_rollouts(struct curriculum *c)
{
	const long size = c->task.context * corpus_frame_size(c->set);
	c->rollout_count = LARGER(RUNNING_ROLLOUTS, 2L * c->task.samples);
	require_memory((double)(c->rollout_count * size) * sizeof(float), "--rollout-share");
	c->rollouts = allocate(c->rollout_count, sizeof *c->rollouts);
	for (long i = 0; i < c->rollout_count; i++)
		c->rollouts[i].context = allocate(size, sizeof(float));
	c->predictions = allocate(task_frame(&c->task), sizeof(float));
}

struct curriculum *curriculum_create(struct corpus *set, struct task task, int order,
				     struct teaching teaching, gsl_rng *random)
{
	const struct recipe *recipe = teaching.recipe;
	struct curriculum *c = allocate(1, sizeof *c);
	*c = (struct curriculum){
		set, task, order, recipe, recipe->loss_factor / teaching.batches, .random = random};
	for (long i = 0; i < set->count; i++)
		c->samples += samples_in(c, &set->clips[i]);
	if (recipe->noise > 0) {
		gsl_rng *noise = random_stream(teaching.seed, NOISE_STREAM);
		c->normals = allocate(normal_count(c), sizeof(float));
		for (long i = 0; i < normal_count(c); i++)
			c->normals[i] = (float)gsl_ran_gaussian_ziggurat(noise, 1);
		gsl_rng_free(noise);
	}
	if (recipe->profile_weight > 0 && !set->sampling.own_fields) {
		c->growth =
			measure_growth(set, c->loss_factor * recipe->profile_weight / task.samples);
		if (recipe->rollout_share > 0)
			create_rollouts(c);
	}
	return c;
}

void curriculum_free(struct curriculum *c)
{
	for (long i = 0; i < c->rollout_count; i++)
		free(c->rollouts[i].context);
	free(c->rollouts);
	free(c->predictions);
	free(c->growth.profiles);
	free(c->normals);

	free(c);
}

struct objective curriculum_objective(const struct curriculum *c)
{
	return (struct objective){
		.measure = c->recipe->loss,
		.normals = c->normals,
		.normal_count = normal_count(c),
		.terms = c->growth.profiles ? c->growth.terms : NULL,
		.spectra.weight = c->growth.profiles
					  ? (float)(c->loss_factor * c->recipe->spectrum_weight /
						    (c->task.samples * c->task.channels))
					  : 0};
}

/* Only a flow's fluids can be swapped, to stand it on its head. */
static struct orientation mirrored(const struct curriculum *c, int allowed)
{
	const bool vertical = allowed == ALL_MIRRORS && !c->set->sampling.own_fields;
	return draw_mirrors(&c->task, allowed == NO_MIRRORS ? 0 : task_rank(&c->task) - !vertical,
			    c->random);
}

static void copy_frame(const struct curriculum *c, const struct clip *clip, long position,
		       struct orientation orientation, float *to)
{
	copy_oriented(&c->task, &c->set->channels, orientation,
		      corpus_frame(c->set, clip, position), to);
}

/* As many frames as the range allows, and as are left in the file. */
static long draw_stride(const struct curriculum *c, const struct clip *clip, long first)
{
	const struct range strides = c->set->sampling.strides;
	const long most = SMALLER(clip->stride * strides.last / strides.first,
				  (clip->frames - 1 - first) / c->task.context);
	return most > clip->stride
		       ? clip->stride +
				 (long)gsl_rng_uniform_int(c->random, most - clip->stride + 1)
		       : most;
}

static float *frame_of(const struct curriculum *c, const struct lesson *lesson, long frame,
		       long sample)
{
	return lesson->frames + (frame * c->task.samples + sample) * corpus_frame_size(c->set);
}

static void prepare_sample(struct curriculum *c, const struct lesson *lesson, long sample)
{
	const struct flow *flow = corpus_flow(c->set);
	const struct clip *clip = c->set->clips;
	long first = (long)gsl_rng_uniform_int(c->random, c->samples);
	for (; first >= samples_in(c, clip); clip++)
		first -= samples_in(c, clip);
	const long stride = draw_stride(c, clip, first);
	struct orientation orientation = mirrored(c, c->recipe->mirrors);
	if (c->recipe->rotate)
		orientation = draw_rotation(orientation, c->order, c->random);
	for (long t = 0; t <= c->task.context; t++)
		copy_frame(c, clip, first + t * stride, orientation,
			   frame_of(c, lesson, t, sample));
	if (c->growth.profiles)
		measure_profiles(flow, frame_of(c, lesson, c->task.context, sample),
				 lesson->profiles + sample * profiles_size(flow));
	lesson->noise_shares[sample] = (float)(c->recipe->noise * gsl_rng_uniform(c->random));
}

/* Never upside down, since the mean growth need not be symmetric. */
static void restart(struct curriculum *c, struct rollout *rollout)
{
	const struct clip *clip = &c->set->clips[gsl_rng_uniform_int(c->random, c->set->count)];
	const struct orientation mirrors = mirrored(c, SMALLER(c->recipe->mirrors, SIDE_MIRRORS));
	for (long t = 0; t < c->task.context; t++)
		copy_frame(c, clip, t * clip->stride, mirrors,
			   rollout->context + t * corpus_frame_size(c->set));
	rollout->clip = clip;
	rollout->next = c->task.context;
}

static void prepare_rollout(struct curriculum *c, const struct lesson *lesson, long sample)
{
	const long size = corpus_frame_size(c->set), profiles = profiles_size(corpus_flow(c->set));
	struct rollout *rollout = &c->rollouts[c->prepared++ % c->rollout_count];
	if (rollout->next == 0)
		restart(c, rollout);
	for (long t = 0; t < c->task.context; t++)
		memcpy(frame_of(c, lesson, t, sample), rollout->context + t * size,
		       size * sizeof(float));
	/* Of the file's own frame at this stage, only the spectra count. */
	copy_frame(c, rollout->clip, rollout->next * rollout->clip->stride, (struct orientation){0},
		   frame_of(c, lesson, c->task.context, sample));
	memcpy(lesson->profiles + sample * profiles, c->growth.profiles + rollout->next * profiles,
	       profiles * sizeof(float));
	lesson->noise_shares[sample] = 0;
}

bool curriculum_prepare(struct curriculum *c, const struct lesson *lesson, double progress)
{
	const struct task *task = &c->task;
	const bool of_rollouts = c->rollouts && progress >= ROLLOUTS_BEGIN &&
				 gsl_rng_uniform(c->random) < c->recipe->rollout_share;
	for (long sample = 0; sample < task->samples; sample++)
		(of_rollouts ? prepare_rollout : prepare_sample)(c, lesson, sample);
	for (int i = 0; i < task->context * task->samples * task->channels; i++)
		lesson->noise_starts[i] = 8 * (int)gsl_rng_uniform_int(c->random, NOISE_STARTS);
	*lesson->weight = of_rollouts ? 0 : mean_error_weight(task, c->loss_factor);
	return of_rollouts;
}

void curriculum_advance(struct curriculum *c, const struct learner *learner)
{
	const long size = corpus_frame_size(c->set), kept = (c->task.context - 1) * size;
	learner_next(learner, c->predictions);
	for (long sample = 0; sample < c->task.samples; sample++) {
		struct rollout *rollout = &c->rollouts[c->advanced++ % c->rollout_count];
		const float *next = c->predictions + sample * size;
		memmove(rollout->context, rollout->context + size, kept * sizeof(float));
		memcpy(rollout->context + kept, next, size * sizeof(float));
		if (++rollout->next == c->growth.length ||
		    diverged_field(corpus_flow(c->set), next))
			rollout->next = 0;
	}
}
