/* A training run under way. Private to training.c, step.c, signature.c and state.c. */
#ifndef MODELS_RUN_H
#define MODELS_RUN_H
#include "models/courses.h"
#include "models/logbook.h"
#include "models/training.h"
#include "nn/optimiser.h"

struct run {
	const struct training *settings;
	struct model *model;
	struct weights *weights;
	struct mixture *mixture;
	struct corpus *held_out;
	struct logbook book;
	char *state_file; /* NULL if the output is a stream */
	bool has_state; /* in that file */
	struct attributes signature; /* on the first rank, once it has been needed */

	struct tape *tape;
	struct portion portion;
	struct courses courses;
	const struct course *course; /* whose learner holds the next lesson */
	bool of_rollouts; /* that lesson is */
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

/* All that decides the result beyond rounding: the settings, and checksums of the starting weights
 * and of the data. */
struct attributes run_signature(const struct run *run);

/* Between steps, on every rank. The file does not depend on their number. */
void run_save(struct run *run);

/* Before the first step. Fails if its signature is another run's. */
void run_resume(struct run *run);

#endif
