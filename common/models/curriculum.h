/*
 * The lessons of a training run. Most are samples from the files, turned at random. With profile
 * terms, some later ones instead advance the model's own rollouts by a frame, and hold only their
 * profiles to the training set's mean growth.
 */
#ifndef MODELS_CURRICULUM_H
#define MODELS_CURRICULUM_H
#include "models/learner.h"
#include "models/portion.h"
#include "models/recipe.h"
#include "models/statistics.h"

struct curriculum;

struct teaching {
	const struct recipe *recipe;
	struct portion portion; /* the losses of all a step's samples add up to their mean */
	long seed, steps;
};

/* `task` is the set's own; the lessons have its axes in `order`. The pointers are borrowed. */
struct curriculum *curriculum_create(struct corpus *set, struct task task, int order,
				     struct teaching teaching);
void curriculum_free(struct curriculum *curriculum);

struct objective curriculum_objective(const struct curriculum *curriculum);

/* Fills in this rank's samples of a pass. Steps count from 0. Returns whether they are rollouts. */
bool curriculum_prepare(struct curriculum *curriculum, const struct lesson *lesson, long step,
			int pass);

/* Follows each lesson of rollouts, before the next lesson but one is prepared. */
void curriculum_advance(struct curriculum *curriculum, const struct learner *learner, int pass);

struct running_rollout {
	long clip; /* that it started from */
	long next; /* the step that it predicts; 0 if it must start again */
	float *context; /* [frame, channel, cell] */
};

/* Each sample of each pass has this many, which take turns; or none. */
int curriculum_turns(const struct curriculum *curriculum);

/* One of this rank's. Turn 0 is the next to be advanced. */
struct running_rollout *curriculum_rollout(const struct curriculum *curriculum, int pass,
					   int sample, int turn);

/* From a saved state. Returns false if the files have no such clip or step. */
bool curriculum_set_stage(const struct curriculum *curriculum, struct running_rollout *rollout,
			  double clip, double next);

#endif
