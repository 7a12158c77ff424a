#include "train/tasks.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/random.h"
#include "data/augmentation.h"

struct courses courses_create(const struct datasets *datasets, const struct model *model,
			      const struct weights *weights, struct sampler_options sampler_options)
{
	const int orders = sampler_options.recipe->rotate ? AXIS_ORDERS : 1;
	const struct span own = sampler_options.batch_shard.own_samples;
	struct courses all = {.count = datasets->count * orders, .seed = sampler_options.seed};
	all.at = allocate(all.count, sizeof *all.at);
	double *chances = allocate(all.count, sizeof *chances);
	for (int i = 0; i < all.count; i++) {
		const struct weighted_dataset *from = &datasets->at[i / orders];
		struct task task = weighted_dataset_task(from, model);
		task.samples = own.count;
		task.samples_before = own.first;
		task.samples_after = sampler_options.batch_shard.samples - own.first - own.count;
		struct sampler *sampler =
			sampler_create(from->set, task, i % orders, sampler_options);
		task = reordered_task(task, &from->set->channels, i % orders);
		all.at[i] = (struct course){sampler, learner_create(network_create(weights, &task),
								    sampler_objective(sampler))};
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
		sampler_free(c->sampler);
	}
	gsl_ran_discrete_free(courses->chances);
	free(courses->at);
}

struct course *course_of_step(const struct courses *courses, long step)
{
	gsl_rng *random = random_stream_at(courses->seed, DATASET_STREAM, step, 0);
	struct course *course = courses->at + gsl_ran_discrete(random, courses->chances);
	gsl_rng_free(random);
	return course;
}
