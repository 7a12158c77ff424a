/* The record of a training run: its table of losses, and the best weights so far. */
#ifndef MODELS_LOGBOOK_H
#define MODELS_LOGBOOK_H
#include "io/attributes.h"
#include "io/table.h"
#include "models/validation.h"

/* A row of the log. */
struct step_result {
	double number; /* from 1; 0 for the starting weights */
	double rate;
	double losses[2]; /* the means over samples from the files, and over rollouts; or NAN */
	double norm;
	double scores[SCORES]; /* NAN unless validated */
};
enum { STEP_COLUMNS = sizeof(struct step_result) / sizeof(double) };

struct logbook {
	enum score select;
	struct table_writer *table; /* or NULL */
	long steps, room;
	struct step_result *entries; /* one for each step so far */
	double recent_loss;
	struct step_result start, best; /* the number of each is -1 until it is validated */
};

static inline bool logbook_has_best(const struct logbook *book)
{
	return book->best.number >= 0;
}

/* Whether no step so far has validated as well as the starting weights. */
static inline bool logbook_keeps_start(const struct logbook *book)
{
	return book->best.number == 0;
}

struct logbook logbook_open(const char *table, enum score select);

bool has_diverged(const struct step_result *step);

/* Returns whether this step's validation is the best yet. Of equal ones, the later wins. */
bool logbook_enter(struct logbook *book, const struct step_result *step);

/* Before any step: the scores of the weights that finetuning starts from. */
void logbook_enter_start(struct logbook *book, const double scores[SCORES]);

/* Says how the run ended, and notes it in the checkpoint's attributes. */
void logbook_conclude(const struct logbook *book, long steps, struct attributes *attributes);
void logbook_close(struct logbook *book);

#endif
