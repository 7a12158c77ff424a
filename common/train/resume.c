/*
 * The state of a training run, as a file of tensors. The first rank writes it, and all read it.
 * No generator is stored, since every draw follows from the seed and the step.
 */
#include <stdlib.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/error.h"
#include "nn/optimiser_shards.h"
#include "parallel/ranks.h"
#include "train/run.h"

#define OPTIMISER_STEPS "optimiser_steps"
#define START_SCORES "start_scores"
enum { SLICE = 1 << 24 }; /* values of a long array, in one tensor */

static const char *const array_names[] = {[MASTER_WEIGHTS] = "weights",
					  [FIRST_MOMENTS] = "first_moments",
					  [SECOND_MOMENTS] = "second_moments",
					  [SHARDED_ARRAYS] = "best_weights"};

static struct extents row_of(long count)
{
	return (struct extents){1, {count}};
}

static struct extents log_shape(long steps)
{
	return (struct extents){2, {steps, STEP_COLUMNS}};
}

static const struct attributes *fingerprint(struct run *run)
{
	if (ranks.rank == 0 && !run->fingerprint.count)
		run->fingerprint = run_fingerprint(run);
	return &run->fingerprint;
}

/* The starting weights, if they are the best, need not be stored. */
static bool has_best_step(const struct run *run)
{
	return training_log_has_best(&run->book) && !training_log_keeps_start(&run->book);
}

static void save_arrays(const struct run *run, struct checkpoint_writer *file)
{
	const long count = run->weights->all.learned_count;
	float *values = allocate(file ? MIN_OF(count, SLICE) : 0, sizeof *values);
	for (int array = 0; array < SHARDED_ARRAYS + has_best_step(run); array++) {
		for (long first = 0; first < count; first += SLICE) {
			const struct slice slice = {first, MIN_OF(first + SLICE, count)};
			if (array < SHARDED_ARRAYS)
				shards_collect(&run->optimiser, array, slice, values);
			char *name = format_text("%s.%ld", array_names[array], first / SLICE);
			if (file)
				checkpoint_write(file, name, row_of(slice.end - first),
						 array < SHARDED_ARRAYS ? values
									: run->best + first);
			free(name);
		}
	}
	free(values);
}

static void resume_arrays(const struct run *run, const struct checkpoint *file)
{
	const long count = run->weights->all.learned_count;
	const bool with_best = run->best && has_best_step(run);
	float *values = allocate(MIN_OF(count, SLICE), sizeof *values);
	for (int array = 0; array < SHARDED_ARRAYS + with_best; array++) {
		for (long first = 0; first < count; first += SLICE) {
			const struct slice slice = {first, MIN_OF(first + SLICE, count)};
			char *name = format_text("%s.%ld", array_names[array], first / SLICE);
			checkpoint_read(file, name, row_of(slice.end - first),
					array < SHARDED_ARRAYS ? values : run->best + first);
			if (array < SHARDED_ARRAYS)
				shards_restore(&run->optimiser, array, slice, values);
			free(name);
		}
	}
	free(values);
}

/* One of a course's running rollouts, which are numbered [pass, sample, turn]. */
struct seat {
	int rank;
	struct running_rollout *rollout; /* on that rank; elsewhere NULL */
};

static long seat_count(const struct run *run, int course)
{
	return (long)run->batch_shard.passes * run->batch_shard.samples *
	       sampler_turns(run->courses.at[course].sampler);
}

static struct seat seat_at(const struct run *run, int course, long number)
{
	const struct sampler *c = run->courses.at[course].sampler;
	const long place = number / sampler_turns(c);
	const int pass = (int)(place / run->batch_shard.samples),
		  sample = (int)(place % run->batch_shard.samples),
		  rank = rank_with_sample(&run->batch_shard, pass, sample);
	return (struct seat){
		rank, rank == ranks.rank
			      ? sampler_rollout(c, pass, sample, (int)(number % sampler_turns(c)))
			      : NULL};
}

static long context_size(const struct run *run, int course)
{
	const struct task *task = &run->courses.at[course].learner->model->task;
	return task->context * task_frame(task) / task->samples;
}

static void save_rollouts(const struct run *run, int course, struct checkpoint_writer *file)
{
	const long count = seat_count(run, course), size = context_size(run, course);
	double(*stages)[2] = allocate(count, sizeof *stages);
	float *received = allocate(size, sizeof *received);
	for (long i = 0; i < count; i++) {
		const struct seat seat = seat_at(run, course, i);
		if (seat.rollout) {
			stages[i][0] = (double)seat.rollout->trajectory;
			stages[i][1] = (double)seat.rollout->next;
		}
		if (seat.rollout && !file)
			ranks_send(seat.rollout->context, size * sizeof *received, 0);
		if (!seat.rollout && file)
			ranks_receive(received, size * sizeof *received, seat.rank);
		char *name = format_text("rollouts.%d.%ld", course, i);
		if (file)
			checkpoint_write(file, name, row_of(size),
					 seat.rollout ? seat.rollout->context : received);
		free(name);
	}
	ranks_sum(*stages, (int)(2 * count));
	char *name = format_text("rollout_stages.%d", course);
	if (file)
		checkpoint_write_doubles(file, name, (struct extents){2, {count, 2}}, *stages);
	free(name);
	free(received);
	free(stages);
}

static void resume_rollouts(const struct run *run, int course, const struct checkpoint *file)
{
	const long count = seat_count(run, course);
	double(*stages)[2] = allocate(count, sizeof *stages);
	char *name = format_text("rollout_stages.%d", course);
	checkpoint_read_doubles(file, name, (struct extents){2, {count, 2}}, *stages);
	free(name);
	for (long i = 0; i < count; i++) {
		struct running_rollout *rollout = seat_at(run, course, i).rollout;
		if (!rollout)
			continue;
		if (!sampler_set_stage(run->courses.at[course].sampler, rollout, stages[i][0],
				       stages[i][1]))
			fail("%s: is damaged: a rollout lies beyond the files", run->state.name);
		name = format_text("rollouts.%d.%ld", course, i);
		checkpoint_read(file, name, row_of(context_size(run, course)), rollout->context);
		free(name);
	}
	free(stages);
}

void run_save(struct run *run)
{
	struct checkpoint_writer *file = saved_state_begin(&run->state);
	save_arrays(run, file);
	for (int course = 0; course < run->courses.count; course++)
		if (seat_count(run, course))
			save_rollouts(run, course, file);
	if (file) {
		double steps[PARAMETER_PARTS];
		for (int part = 0; part < PARAMETER_PARTS; part++)
			steps[part] = (double)run->optimiser.steps[part];
		checkpoint_write_doubles(file, OPTIMISER_STEPS, row_of(PARAMETER_PARTS), steps);
		checkpoint_write_doubles(file, "log", log_shape(run->book.steps),
					 (const double *)run->book.entries);
		if (run->book.start.number == 0)
			checkpoint_write_doubles(file, START_SCORES, row_of(SCORES),
						 run->book.start.scores);
	}
	run->pending_steps = run->book.steps;
}

void run_commit_state(struct run *run)
{
	if (!run->pending_steps)
		return;
	saved_state_commit(&run->state, fingerprint(run));
	run->saved_steps = run->pending_steps;
	run->pending_steps = 0;
}

static void resume_log(struct run *run, const struct checkpoint *file)
{
	double steps[PARAMETER_PARTS];
	checkpoint_read_doubles(file, OPTIMISER_STEPS, row_of(PARAMETER_PARTS), steps);
	for (int part = 0; part < PARAMETER_PARTS; part++) {
		if (!(steps[part] >= 0 && steps[part] < (double)run->settings->steps))
			fail("%s: is damaged: it has taken %g steps", run->state.name, steps[part]);
		run->optimiser.steps[part] = (long)steps[part];
	}
	const long done = run->optimiser.steps[0];
	struct step_result *entries = allocate(done, sizeof *entries);
	checkpoint_read_doubles(file, "log", log_shape(done), (double *)entries);
	for (long i = 0; i < done; i++)
		training_log_enter(&run->book, &entries[i]);
	free(entries);
}

char *state_name(const char *output)
{
	return format_text("%s.state", output);
}

int saved_recipe(const char *output)
{
	char *name = state_name(output);
	int recipe = -1;
	if (access(name, F_OK) == 0) {
		struct checkpoint *file = checkpoint_open(name);
		if (!attribute_find(checkpoint_attributes(file), RECIPE_INHERITED))
			recipe = recipe_recorded(checkpoint_attributes(file));
		checkpoint_close(file);
		release_claim(name);
	}
	free(name);
	return recipe;
}

void run_resume(struct run *run)
{
	struct checkpoint *file = saved_state_open(&run->state, fingerprint(run));
	if (checkpoint_has(file, START_SCORES)) {
		double scores[SCORES];
		checkpoint_read_doubles(file, START_SCORES, row_of(SCORES), scores);
		run_enter_start(run, scores);
	} else {
		run_enter_start(run, NULL);
	}
	resume_log(run, file);
	run->saved_steps = run->book.steps;
	resume_arrays(run, file);
	for (int course = 0; course < run->courses.count; course++)
		if (seat_count(run, course))
			resume_rollouts(run, course, file);
	checkpoint_close(file);
	note("resuming from %s, after step %ld", run->state.name, run->book.steps);
}
