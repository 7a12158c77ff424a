/*
 * A course is one task with its lessons and its learner: a set of the mixture, in one order of the
 * axes. All share the weights, and each optimiser step takes one course, drawn by the sets'
 * weights.
 */
#ifndef MODELS_COURSES_H
#define MODELS_COURSES_H
#include <gsl/gsl_randist.h>

#include "models/curriculum.h"
#include "models/mixture.h"

struct course {
	struct curriculum *curriculum;
	struct learner *learner;
};

struct courses {
	int count;
	struct course *at;
	gsl_ran_discrete_t *chances;
	long seed;
};

/* The pointers must outlive the courses. */
struct courses courses_create(const struct mixture *mixture, const struct model *model,
			      const struct weights *weights, struct teaching teaching);
void courses_free(struct courses *courses);

struct course *course_of_step(const struct courses *courses, long step);

#endif
