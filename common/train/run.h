/* A training run under way. Private to training.c, step.c, fingerprint.c and state.c. */
#ifndef TRAIN_RUN_H
#define TRAIN_RUN_H
#include "io/saved_state.h"
#include "nn/optimiser.h"
#include "train/log.h"
#include "train/tasks.h"
#include "train/training.h"

struct run {
	const struct training *settings;
	struct recipe recipe; /* the settings', but for a rate that is changed on resuming */
	struct model *model;
	struct training_metadata start; /* the model's, before this run */
	struct weights *weights;
	struct datasets *datasets;
	struct dataset *held_out;
	struct training_log book;
	struct saved_state state;
	long saved_steps; /* that it has taken */
	long pending_steps; /* of a state that waits to replace that one, or 0 */
	struct attributes fingerprint; /* on the first rank, once it has been needed */

	struct tape *tape;
	struct batch_shard batch_shard;
	struct courses courses;
	const struct course *course; /* whose learner holds the next batch */
	bool of_rollouts; /* that batch is */
	struct optimiser optimiser;
	struct forecast forecast; /* its model is NULL without validation */
	struct validation *validation;

	long diverged_at; /* a step, or 0 */
	float *best; /* the learned weights to save; only on the first rank */
};

/* The kind of this rank's last pass in a step. */
unsigned closing_pass(const struct run *run);

/* Steps count from 0. Taking one also prepares the next. */
void prepare_step(struct run *run, long step);
struct step_result take_step(struct run *run, long step);

/* Before any weight changes: makes a finetuning's start the best so far, if it is validated.
 * `scores` are those that are known already, or NULL. */
void run_enter_start(struct run *run, const double *scores);

#define RECIPE_INHERITED "inherits_recipe" /* in a fingerprint */

/* All that decides the result beyond rounding: the settings, and checksums of the starting weights
 * and of the data. */
struct attributes run_fingerprint(const struct run *run);

char *state_name(const char *output); /* for free() */

/* Between steps, on every rank. The file does not depend on their number. */
void run_save(struct run *run);

/* Lets the state that was last saved, if any is waiting, replace the one before. It should wait
 * until a step has shown that its weights are sound. */
void run_commit_state(struct run *run);

/* Before the first step. Fails if its fingerprint is another run's. */
void run_resume(struct run *run);

#endif
