/* The record of a training run: its table of losses, and the best weights so far. */
#ifndef TRAIN_LOG_H
#define TRAIN_LOG_H
#include "io/netcdf/attributes.h"
#include "io/table/table.h"
#include "train/validation.h"

/* A row of the log. */
struct step_result {
	double number; /* from 1; 0 for the starting weights */
	double rate;
	double losses[2]; /* the means over samples from the files, and over rollouts; or NAN */
	double norm;
	double scores[SCORES]; /* NAN unless validated */
};
enum { STEP_COLUMNS = sizeof(struct step_result) / sizeof(double) };

struct training_log {
	enum score select;
	struct table_writer *table; /* or NULL */
	long steps, room;
	struct step_result *entries; /* one for each step so far */
	double recent_loss;
	struct step_result start, best; /* the number of each is -1 until it is validated */
};

static inline bool training_log_has_best(const struct training_log *book)
{
	return book->best.number >= 0;
}

/* Whether no step so far has validated as well as the starting weights. */
static inline bool training_log_keeps_start(const struct training_log *book)
{
	return book->best.number == 0;
}

struct training_log training_log_open(const char *table, enum score select);

bool has_diverged(const struct step_result *step);

/* Returns whether this step's validation is the best yet. Of equal ones, the later wins. */
bool training_log_enter(struct training_log *book, const struct step_result *step);

/* Before any step: the scores of the weights that finetuning starts from. */
void training_log_enter_start(struct training_log *book, const double scores[SCORES]);

/* Says how the run ended, and notes it in the checkpoint's attributes. */
void training_log_conclude(const struct training_log *book, long steps,
			   struct attributes *attributes);
void training_log_close(struct training_log *book);

#endif
