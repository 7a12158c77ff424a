#include "models/courses.h"

#include <stdlib.h>

#include "cli/error.h"
#include "models/orientation.h"
#include "nn/random.h"

struct courses courses_create(const struct mixture *mixture, const struct model *model,
			      const struct weights *weights, int samples, struct teaching teaching)
{
	const int orders = teaching.recipe->rotate ? AXIS_ORDERS : 1;
	struct courses all = {.count = mixture->count * orders,
			      .random = random_stream(teaching.seed, SAMPLE_STREAM)};
	all.at = allocate(all.count, sizeof *all.at);
	double *chances = allocate(all.count, sizeof *chances);
	for (int i = 0; i < all.count; i++) {
		const struct ingredient *from = &mixture->at[i / orders];
		struct task task = ingredient_task(from, model);
		task.samples = samples;
		struct curriculum *curriculum =
			curriculum_create(from->set, task, i % orders, teaching, all.random);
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
	gsl_rng_free(courses->random);
	free(courses->at);
}

struct course *courses_draw(const struct courses *courses)
{
	return courses->at +
	       (courses->count > 1 ? gsl_ran_discrete(courses->random, courses->chances) : 0);
}
