/*
 * A course is one task with its batches and its learner: a set of the mixture, in one order of the
 * axes. All share the weights, and each optimiser step takes one course, drawn by the sets'
 * weights.
 */
#ifndef TRAIN_TASKS_H
#define TRAIN_TASKS_H
#include <gsl/gsl_randist.h>

#include "data/weighted_datasets.h"
#include "train/sampler.h"

struct course {
	struct sampler *sampler;
	struct learner *learner;
};

struct courses {
	int count;
	struct course *at;
	gsl_ran_discrete_t *chances;
	long seed;
};

/* The pointers must outlive the courses. */
struct courses courses_create(const struct datasets *datasets, const struct model *model,
			      const struct weights *weights,
			      struct sampler_options sampler_options);
void courses_free(struct courses *courses);

struct course *course_of_step(const struct courses *courses, long step);

#endif
