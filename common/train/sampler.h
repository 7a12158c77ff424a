/*
 * The batches of a training run. Most are samples from the files, turned at random. With profile
 * terms, some later ones instead advance the model's own rollouts by a frame, and hold only their
 * profiles to the training set's mean growth.
 */
#ifndef TRAIN_SAMPLER_H
#define TRAIN_SAMPLER_H
#include "data/statistics.h"
#include "train/batch_shard.h"
#include "train/loss.h"
#include "train/recipe.h"

struct sampler;

struct sampler_options {
	const struct recipe *recipe;
	struct batch_shard
		batch_shard; /* the losses of all a step's samples add up to their mean */
	long seed, steps;
};

/* `task` is the set's own; the batches have its axes in `order`. The pointers are borrowed. */
struct sampler *sampler_create(struct dataset *set, struct task task, int order,
			       struct sampler_options sampler_options);
void sampler_free(struct sampler *sampler);

struct objective sampler_objective(const struct sampler *sampler);

/* Fills in this rank's samples of a pass. Steps count from 0. Returns whether they are rollouts. */
bool sampler_prepare(struct sampler *sampler, const struct batch *batch, long step, int pass);

/* Follows each batch of rollouts, before the next batch but one is prepared. */
void sampler_advance(struct sampler *sampler, const struct learner *learner, int pass);

struct running_rollout {
	long trajectory; /* that it started from */
	long next; /* the step that it predicts; 0 if it must start again */
	float *context; /* [frame, channel, cell] */
};

/* Each sample of each pass has this many, which take turns; or none. */
int sampler_turns(const struct sampler *sampler);

/* One of this rank's. Turn 0 is the next to be advanced. */
struct running_rollout *sampler_rollout(const struct sampler *sampler, int pass, int sample,
					int turn);

/* From a saved state. Returns false if the files have no such trajectory or step. */
bool sampler_set_stage(const struct sampler *sampler, struct running_rollout *rollout,
		       double trajectory, double next);

#endif
