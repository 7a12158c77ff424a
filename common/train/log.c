#include "train/log.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

struct step_result step_result_new(long number)
{
	return step_from_row((double[]){(double)number, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN});
}

static void step_to_row(struct step_result s, double row[STEP_COLUMNS])
{
	const double first[] = {s.number, s.rate, s.loss, s.rollout_loss, s.gradient_norm};
	memcpy(mempcpy(row, first, sizeof first), s.scores, sizeof s.scores);
}

struct step_result step_from_row(const double row[STEP_COLUMNS])
{
	struct step_result s = {.number = row[0],
				.rate = row[1],
				.loss = row[2],
				.rollout_loss = row[3],
				.gradient_norm = row[4]};
	memcpy(s.scores, row + STEP_COLUMNS - SCORES, sizeof s.scores);
	return s;
}

struct training_log training_log_open(const char *table, enum score select)
{
	static const struct column columns[STEP_COLUMNS] = {
		{"step", "1"},          {"rate", "1"},
		{"loss", "1"},          {"rollout_profile_loss", "1"},
		{"gradient_norm", "1"}, {"validation_loss", "1"},
		{"energy_error", "1"},  {"alpha_error", "1"},
		{"joint_error", "1"}};
	return (struct training_log){
		select, .table = table ? table_create_log(table, columns, COUNT_OF(columns)) : NULL,
		.start.number = UNSET, .best.number = UNSET};
}

bool has_diverged(const struct step_result *step)
{
	return !isfinite(step->gradient_norm) ||
	       !(isfinite(step->loss) || isfinite(step->rollout_loss));
}

bool training_log_add(struct training_log *log, struct step_result step)
{
	if (log->steps == log->capacity) {
		log->capacity = 2 * log->capacity + 1024;
		log->rows = reallocate(log->rows, log->capacity, sizeof *log->rows);
	}
	double *row = log->rows[log->steps++];
	step_to_row(step, row);
	if (log->table)
		table_put_numbers(log->table, row, STEP_COLUMNS);
	if (!isnan(step.loss))
		log->recent_loss += (step.loss - log->recent_loss) / fmin(step.number, 100);
	const double score = step.scores[log->select];
	if (isnan(score) || (training_log_has_best(log) && score > log->best.scores[log->select]))
		return false;
	log->best = step;
	return true;
}

void training_log_add_start(struct training_log *log, const double scores[SCORES])
{
	log->start = step_result_new(0);
	memcpy(log->start.scores, scores, sizeof log->start.scores);
	log->best = log->start;
	double row[STEP_COLUMNS];
	step_to_row(log->start, row);
	if (log->table)
		table_put_numbers(log->table, row, STEP_COLUMNS);
}

static void note_scores(const char *lead, const struct step_result *step)
{
	const double *scores = step->scores;
	note("%s step %.0f: in validation its loss is %.3g, energies are off by %.1f%% and alpha "
	     "by %.1f%%",
	     lead, step->number, scores[LOSS_SCORE], 100 * scores[ENERGY_SCORE],
	     100 * scores[ALPHA_SCORE]);
}

void training_log_conclude(const struct training_log *log, long steps,
			   struct attributes *attributes)
{
	if (!training_log_keeps_start(log))
		attribute_set_number(attributes, "step",
				     training_log_has_best(log) ? log->best.number : (double)steps);
	attribute_remove(attributes, "validation_scores");
	if (!training_log_has_best(log)) {
		note("the loss ended at %.4g", log->recent_loss);
		return;
	}
	attribute_set_numbers(attributes, "validation_scores", SCORES, log->best.scores);
	if (log->start.number == 0 && !training_log_keeps_start(log))
		note_scores("started from", &log->start);
	if (isinf(log->best.scores[log->select]))
		note("every validation diverged, so the last one's weights are kept");
	else
		note_scores("kept", &log->best);
	if (training_log_keeps_start(log))
		note("no step validated as well as the starting weights, so they are unchanged; "
		     "try a smaller --lr, more --steps or more data");
}

void training_log_close(struct training_log *log)
{
	if (log->table)
		table_finish(log->table);
	free(log->rows);
}
