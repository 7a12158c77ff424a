/*
 * The lessons of a training run. Most are samples from the files, turned at random. With profile
 * terms, some later ones instead advance the model's own rollouts by a frame, and hold only their
 * profiles to the training set's mean growth.
 */
#ifndef MODELS_CURRICULUM_H
#define MODELS_CURRICULUM_H
#include "models/learner.h"
#include "models/recipe.h"
#include "models/statistics.h"

struct curriculum;

struct teaching {
	const struct recipe *recipe;
	int batches; /* of a step; their losses add up to their mean */
	long seed;
};

/* `task` is the set's own, and the lessons have its axes in `order`. The pointers must outlive it.
 */
struct curriculum *curriculum_create(struct corpus *set, struct task task, int order,
				     struct teaching teaching, gsl_rng *random);
void curriculum_free(struct curriculum *curriculum);

struct objective curriculum_objective(const struct curriculum *curriculum);

/* Fills the lesson for a step `progress` (0 to 1) into the run. Returns whether it is of rollouts.
 */
bool curriculum_prepare(struct curriculum *curriculum, const struct lesson *lesson,
			double progress);

/* Follows each lesson of rollouts, before the next lesson but one is prepared. */
void curriculum_advance(struct curriculum *curriculum, const struct learner *learner);

#endif
