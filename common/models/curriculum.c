#include "models/curriculum.h"

#include <gsl/gsl_randist.h>
#include <stdlib.h>
#include <string.h>

#include "cli/error.h"
#include "cli/memory.h"
#include "nn/random.h"

enum { RUNNING_ROLLOUTS = 16, NOISE_STARTS = 1 << 16 };
#define ROLLOUTS_BEGIN 0.3 /* of the way through training: before, they are only noise */

struct rollout {
	float *context; /* [frame, channel, cell] */
	long next; /* the step that it predicts; 0 if it must start again */
};

struct curriculum {
	struct corpus *set;
	const struct task *task;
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
	return clip->frames - c->task->context * clip->stride;
}

/* Noise is cut from one long row of normal numbers, at random places. */
static long normal_count(const struct curriculum *c)
{
	return task_cells(c->task) + 8L * NOISE_STARTS;
}

static void create_rollouts(struct curriculum *c)
{
	const long size = c->task->context * corpus_frame_size(c->set);
	c->rollout_count = LARGER(RUNNING_ROLLOUTS, 2L * c->task->samples);
	require_memory((double)(c->rollout_count * size) * sizeof(float), "--rollout-share");
	c->rollouts = allocate(c->rollout_count, sizeof *c->rollouts);
	for (long i = 0; i < c->rollout_count; i++)
		c->rollouts[i].context = allocate(size, sizeof(float));
	c->predictions = allocate(task_frame(c->task), sizeof(float));
}

struct curriculum *curriculum_create(struct corpus *set, const struct task *task,
				     const struct recipe *recipe, int batches, long seed)
{
	struct curriculum *c = allocate(1, sizeof *c);
	*c = (struct curriculum){set, task, recipe, recipe->loss_factor / batches,
				 .random = random_stream(seed, SAMPLE_STREAM)};
	for (long i = 0; i < set->count; i++)
		c->samples += samples_in(c, &set->clips[i]);
	if (recipe->noise > 0) {
		gsl_rng *random = random_stream(seed, NOISE_STREAM);
		c->normals = allocate(normal_count(c), sizeof(float));
		for (long i = 0; i < normal_count(c); i++)
			c->normals[i] = (float)gsl_ran_gaussian_ziggurat(random, 1);
		gsl_rng_free(random);
	}
	if (recipe->profile_weight > 0) {
		c->growth = measure_growth(set,
					   c->loss_factor * recipe->profile_weight / task->samples);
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
	gsl_rng_free(c->random);
	free(c);
}

struct objective curriculum_objective(const struct curriculum *c)
{
	return (struct objective){.measure = c->recipe->loss,
				  .normals = c->normals,
				  .normal_count = normal_count(c),
				  .terms = c->growth.profiles ? c->growth.terms : NULL};
}

/* A bit for each axis. Mirroring the vertical, the last axis, also swaps the two fluids. */
static unsigned draw_mirrors(const struct curriculum *c, int allowed)
{
	const int rank = task_rank(c->task);
	const int axes = allowed == ALL_MIRRORS ? rank : allowed == SIDE_MIRRORS ? rank - 1 : 0;
	return gsl_rng_uniform_int(c->random, 1U << axes);
}

static void copy_mirrored(const struct task *task, unsigned mirrors, const float *from, float *to)
{
	const long n0 = task->cells[0], n1 = task->cells[1], n2 = task->cells[2];
#pragma omp parallel for schedule(static) if (task_cells(task) > 1 << 16)
	for (long line = 0; line < FIELD_COUNT * n2 * n1; line++) {
		const long channel = line / (n2 * n1), i2 = line / n1 % n2, i1 = line % n1;
		const float *source =
			from + ((channel * n2 + (mirrors & 4 ? n2 - 1 - i2 : i2)) * n1 +
				(mirrors & 2 ? n1 - 1 - i1 : i1)) *
				       n0;
		const bool turned =
			mirrors >> (channel == FIELD_C ? task_rank(task) - 1 : channel - 1) & 1;
		const float offset = turned && channel == FIELD_C, sign = turned ? -1 : 1;
		for (long i = 0; i < n0; i++)
			to[line * n0 + i] = offset + sign * source[mirrors & 1 ? n0 - 1 - i : i];
	}
}

static float *frame_of(const struct curriculum *c, const struct lesson *lesson, long frame,
		       long sample)
{
	return lesson->frames + (frame * c->task->samples + sample) * corpus_frame_size(c->set);
}

static void prepare_sample(struct curriculum *c, const struct lesson *lesson, long sample)
{
	const struct flow *flow = corpus_flow(c->set);
	const struct clip *clip = c->set->clips;
	long first = (long)gsl_rng_uniform_int(c->random, c->samples);
	for (; first >= samples_in(c, clip); clip++)
		first -= samples_in(c, clip);
	const unsigned mirrors = draw_mirrors(c, c->recipe->mirrors);
	for (long t = 0; t <= c->task->context; t++)
		copy_mirrored(c->task, mirrors,
			      corpus_frame(c->set, clip, first + t * clip->stride),
			      frame_of(c, lesson, t, sample));
	if (c->growth.profiles)
		measure_profiles(flow, frame_of(c, lesson, c->task->context, sample),
				 lesson->profiles + sample * profiles_size(flow));
	lesson->noise_shares[sample] = (float)(c->recipe->noise * gsl_rng_uniform(c->random));
}

/* Never upside down, since the mean growth need not be symmetric. */
static void restart(struct curriculum *c, struct rollout *rollout)
{
	const struct clip *clip = &c->set->clips[gsl_rng_uniform_int(c->random, c->set->count)];
	const unsigned mirrors = draw_mirrors(c, SMALLER(c->recipe->mirrors, SIDE_MIRRORS));
	for (long t = 0; t < c->task->context; t++)
		copy_mirrored(c->task, mirrors, corpus_frame(c->set, clip, t * clip->stride),
			      rollout->context + t * corpus_frame_size(c->set));
	rollout->next = c->task->context;
}

static void prepare_rollout(struct curriculum *c, const struct lesson *lesson, long sample)
{
	const long size = corpus_frame_size(c->set), profiles = profiles_size(corpus_flow(c->set));
	struct rollout *rollout = &c->rollouts[c->prepared++ % c->rollout_count];
	if (rollout->next == 0)
		restart(c, rollout);
	for (long t = 0; t <= c->task->context; t++) /* the last is a target that has no weight */
		memcpy(frame_of(c, lesson, t, sample),
		       rollout->context + SMALLER(t, c->task->context - 1) * size,
		       size * sizeof(float));
	memcpy(lesson->profiles + sample * profiles, c->growth.profiles + rollout->next * profiles,
	       profiles * sizeof(float));
	lesson->noise_shares[sample] = 0;
}

bool curriculum_prepare(struct curriculum *c, const struct lesson *lesson, double progress)
{
	const struct task *task = c->task;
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
	const long size = corpus_frame_size(c->set), kept = (c->task->context - 1) * size;
	learner_next(learner, c->predictions);
	for (long sample = 0; sample < c->task->samples; sample++) {
		struct rollout *rollout = &c->rollouts[c->advanced++ % c->rollout_count];
		const float *next = c->predictions + sample * size;
		memmove(rollout->context, rollout->context + size, kept * sizeof(float));
		memcpy(rollout->context + kept, next, size * sizeof(float));
		if (++rollout->next == c->growth.length ||
		    diverged_field(corpus_flow(c->set), next))
			rollout->next = 0;
	}
}
