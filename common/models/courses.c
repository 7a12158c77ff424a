#include "models/courses.h"

#include <stdlib.h>

#include "cli/error.h"
#include "models/orientation.h"
#include "nn/random.h"

struct courses courses_create(const struct mixture *mixture, const struct model *model,
			      const struct weights *weights, struct teaching teaching)
{
	const int orders = teaching.recipe->rotate ? AXIS_ORDERS : 1;
	const struct span own = teaching.portion.own_samples;
	struct courses all = {.count = mixture->count * orders, .seed = teaching.seed};
	all.at = allocate(all.count, sizeof *all.at);
	double *chances = allocate(all.count, sizeof *chances);
	for (int i = 0; i < all.count; i++) {
		const struct ingredient *from = &mixture->at[i / orders];
		struct task task = ingredient_task(from, model);
		task.samples = own.count;
		task.samples_before = own.first;
		task.samples_after = teaching.portion.samples - own.first - own.count;
		struct curriculum *curriculum =
			curriculum_create(from->set, task, i % orders, teaching);
		task = reordered_task(task, &from->set->channels, i % orders);
		all.at[i] = (struct course){curriculum,
					    learner_create(network_create(weights, &task),
							   curriculum_objective(curriculum))};
		chances[i] = from->weight;
	}
	all.chances = gsl_ran_discrete_preproc(all.count, chances);
	free(chances);
	return all;
}

void courses_free(struct courses *courses)
{
	for (struct course *c = courses->at; c < courses->at + courses->count; c++) {
		struct network *network = c->learner->model;
		learner_free(c->learner);
		network_free(network);
		curriculum_free(c->curriculum);
	}
	gsl_ran_discrete_free(courses->chances);
	free(courses->at);
}

struct course *course_of_step(const struct courses *courses, long step)
{
	gsl_rng *random = random_stream_at(courses->seed, COURSE_STREAM, step, 0);
	struct course *course = courses->at + gsl_ran_discrete(random, courses->chances);
	gsl_rng_free(random);
	return course;
}
