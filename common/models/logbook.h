/* The record of a training run: its table of losses, and the best weights so far. */
#ifndef MODELS_LOGBOOK_H
#define MODELS_LOGBOOK_H
#include "io/table.h"
#include "models/validation.h"

struct step_result {
	long number; /* from 1 */
	double rate, norm;
	double losses[2]; /* the means over samples from the files, and over rollouts; or NAN */
	double scores[SCORES]; /* NAN unless validated */
};

struct logbook {
	enum score select;
	struct table_writer *table; /* or NULL */
	double recent_loss;
	struct step_result best; /* step 0 until one is validated */
};

struct logbook logbook_open(const char *table, enum score select);

bool has_diverged(const struct step_result *step);

/* Returns whether this step's validation is the best yet. Of equal ones, the later wins. */
bool logbook_enter(struct logbook *book, const struct step_result *step);

/* Says how the run ended, and notes it in the checkpoint's attributes. */
void logbook_conclude(const struct logbook *book, long steps, struct attributes *attributes);
void logbook_close(struct logbook *book);

#endif
