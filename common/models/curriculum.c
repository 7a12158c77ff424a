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

struct curriculum {
	struct corpus *set;
	struct task task;
	int order;
	const struct recipe *recipe;
	struct portion portion;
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
	} * tallies; /* [own pass]: lessons of rollouts */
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

static long own_rollouts(const struct curriculum *c)
{
	return (long)c->portion.own_passes.count * c->turns * c->task.samples;
}

/* With two turns, a lesson can be prepared while the one before is still under way. */
static void create_rollouts(struct curriculum *c)
{
	const long size = c->task.context * corpus_frame_size(c->set);
	c->turns = LARGER(DIVIDE_UP(RUNNING_ROLLOUTS, c->portion.passes * c->portion.samples), 2);
	require_memory((double)(own_rollouts(c) * size) * sizeof(float), "--rollout-share");
	c->rollouts = allocate(own_rollouts(c), sizeof *c->rollouts);
	for (long i = 0; i < own_rollouts(c); i++)
		c->rollouts[i].context = allocate(size, sizeof(float));
	c->tallies = allocate(c->portion.own_passes.count, sizeof *c->tallies);
	c->predictions = allocate(task_frame(&c->task), sizeof(float));
}

struct curriculum *curriculum_create(struct corpus *set, struct task task, int order,
				     struct teaching teaching)
{
	const struct recipe *recipe = teaching.recipe;
	const struct portion portion = teaching.portion;
	struct curriculum *c = allocate(1, sizeof *c);
	*c = (struct curriculum){set,
				 task,
				 order,
				 recipe,
				 portion,
				 teaching.seed,
				 teaching.steps,
				 .loss_factor =
					 recipe->loss_factor / (portion.passes * portion.samples)};
	for (long i = 0; i < set->count; i++)
		c->samples += samples_in(c, &set->clips[i]);
	c->symmetric = corpus_is_symmetric(set);
	if (recipe->noise > 0) {
		gsl_rng *noise = random_stream(teaching.seed, NOISE_STREAM);
		c->normals = allocate(normal_count(c), sizeof(float));
		for (long i = 0; i < normal_count(c); i++)
			c->normals[i] = (float)gsl_ran_gaussian_ziggurat(noise, 1);
		gsl_rng_free(noise);
	}
	if (recipe->profile_weight > 0 && !set->sampling.own_fields) {
		c->growth = measure_growth(set, c->loss_factor * recipe->profile_weight);
		if (recipe->rollout_share > 0)
			create_rollouts(c);
	}
	return c;
}

void curriculum_free(struct curriculum *c)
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

struct objective curriculum_objective(const struct curriculum *c)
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

static struct orientation mirrored(const struct curriculum *c, int allowed)
{
	const bool vertical = allowed == ALL_MIRRORS && c->symmetric;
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
static void restart(struct curriculum *c, struct running_rollout *rollout)
{
	rollout->clip = (long)gsl_rng_uniform_int(c->random, c->set->count);
	const struct clip *clip = &c->set->clips[rollout->clip];
	const struct orientation mirrors = mirrored(c, SMALLER(c->recipe->mirrors, SIDE_MIRRORS));
	for (long t = 0; t < c->task.context; t++)
		copy_frame(c, clip, t * clip->stride, mirrors,
			   rollout->context + t * corpus_frame_size(c->set));
	rollout->next = c->task.context;
}

static void prepare_rollout(struct curriculum *c, const struct lesson *lesson, long sample,
			    struct running_rollout *rollout)
{
	const long size = corpus_frame_size(c->set), profiles = profiles_size(corpus_flow(c->set));
	if (rollout->next == 0)
		restart(c, rollout);
	const struct clip *clip = &c->set->clips[rollout->clip];
	for (long t = 0; t < c->task.context; t++)
		memcpy(frame_of(c, lesson, t, sample), rollout->context + t * size,
		       size * sizeof(float));
	/* Of the file's own frame at this stage, only the spectra count. */
	copy_frame(c, clip, rollout->next * clip->stride, (struct orientation){0},
		   frame_of(c, lesson, c->task.context, sample));
	memcpy(lesson->profiles + sample * profiles, c->growth.profiles + rollout->next * profiles,
	       profiles * sizeof(float));
	lesson->noise_shares[sample] = 0;
}

static struct tally *tally_of(const struct curriculum *c, int pass)
{
	return &c->tallies[pass - c->portion.own_passes.first];
}

/* This rank's rollouts in the pass's lesson of that number. */
static struct running_rollout *rollouts_of(const struct curriculum *c, int pass, long lesson)
{
	const long own_pass = pass - c->portion.own_passes.first;
	return c->rollouts + (own_pass * c->turns + lesson % c->turns) * c->task.samples;
}

static bool draws_rollouts(const struct curriculum *c, long step, int pass)
{
	if (!c->turns || (double)step < ROLLOUTS_BEGIN * (double)c->steps)
		return false;
	gsl_rng *random = random_stream_at(c->seed, LESSON_STREAM, step, pass);
	const double drawn = gsl_rng_uniform(random);
	gsl_rng_free(random);
	return drawn < c->recipe->rollout_share;
}

static void draw_noise(const struct curriculum *c, const struct lesson *lesson, long sample)
{
	const struct task *task = &c->task;
	for (long t = 0; t < task->context; t++)
		for (int i = 0; i < task->channels; i++)
			lesson->noise_starts[(t * task->samples + sample) * task->channels + i] =
				8 * (int)gsl_rng_uniform_int(c->random, NOISE_STARTS);
}

bool curriculum_prepare(struct curriculum *c, const struct lesson *lesson, long step, int pass)
{
	const struct task *task = &c->task;
	const long first = (long)pass * c->portion.samples + c->portion.own_samples.first;
	struct running_rollout *rollouts =
		draws_rollouts(c, step, pass) ? rollouts_of(c, pass, tally_of(c, pass)->prepared++)
					      : NULL;
	for (long sample = 0; sample < task->samples; sample++) {
		c->random = random_stream_at(c->seed, SAMPLE_STREAM, step, first + sample);
		draw_noise(c, lesson, sample);
		if (rollouts)
			prepare_rollout(c, lesson, sample, &rollouts[sample]);
		else
			prepare_sample(c, lesson, sample);
		gsl_rng_free(c->random);
	}
	*lesson->weight = rollouts ? 0 : mean_error_weight(task, c->loss_factor * task->samples);
	return rollouts != NULL;
}

void curriculum_advance(struct curriculum *c, const struct learner *learner, int pass)
{
	const long size = corpus_frame_size(c->set), kept = (c->task.context - 1) * size;
	struct running_rollout *rollouts = rollouts_of(c, pass, tally_of(c, pass)->advanced++);
	learner_next(learner, c->predictions);
	for (long sample = 0; sample < c->task.samples; sample++) {
		struct running_rollout *rollout = &rollouts[sample];
		const float *next = c->predictions + sample * size;
		memmove(rollout->context, rollout->context + size, kept * sizeof(float));
		memcpy(rollout->context + kept, next, size * sizeof(float));
		if (++rollout->next == c->growth.length ||
		    diverged_field(corpus_flow(c->set), next))
			rollout->next = 0;
	}
}

int curriculum_turns(const struct curriculum *c)
{
	return c->turns;
}

struct running_rollout *curriculum_rollout(const struct curriculum *c, int pass, int sample,
					   int turn)
{
	return rollouts_of(c, pass, tally_of(c, pass)->advanced + turn) +
	       (sample - c->portion.own_samples.first);
}

bool curriculum_set_stage(const struct curriculum *c, struct running_rollout *rollout, double clip,
			  double next)
{
	if (!(clip >= 0 && clip < (double)c->set->count && next >= 0 &&
	      next < (double)c->growth.length))
		return false;
	rollout->clip = (long)clip;
	rollout->next = (long)next;
	return true;
}
