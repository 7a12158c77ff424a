#include "train/log.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

struct training_log training_log_open(const char *table, enum score select)
{
	static const struct column columns[] = {
		{"step", "1"},          {"rate", "1"},
		{"loss", "1"},          {"rollout_profile_loss", "1"},
		{"gradient_norm", "1"}, {"validation_loss", "1"},
		{"energy_error", "1"},  {"alpha_error", "1"},
		{"joint_error", "1"}};
	return (struct training_log){
		select, .table = table ? table_create_log(table, columns, COUNT_OF(columns)) : NULL,
		.start.number = -1, .best.number = -1};
}

bool has_diverged(const struct step_result *step)
{
	return !isfinite(step->norm) || !(isfinite(step->losses[0]) || isfinite(step->losses[1]));
}

bool training_log_enter(struct training_log *book, const struct step_result *step)
{
	if (book->steps == book->room) {
		book->room = 2 * book->room + 1024;
		book->entries = reallocate(book->entries, book->room, sizeof *book->entries);
	}
	book->entries[book->steps++] = *step;
	if (!isnan(step->losses[0]))
		book->recent_loss +=
			(step->losses[0] - book->recent_loss) / fmin(step->number, 100);
	if (book->table)
		table_put_numbers(book->table, (const double *)step, STEP_COLUMNS);
	const double score = step->scores[book->select];
	if (isnan(score) ||
	    (training_log_has_best(book) && score > book->best.scores[book->select]))
		return false;
	book->best = *step;
	return true;
}

void training_log_enter_start(struct training_log *book, const double scores[SCORES])
{
	book->start = (struct step_result){.rate = NAN, .losses = {NAN, NAN}, .norm = NAN};
	memcpy(book->start.scores, scores, sizeof book->start.scores);
	book->best = book->start;
	if (book->table)
		table_put_numbers(book->table, (const double *)&book->start, STEP_COLUMNS);
}

static void note_scores(const char *lead, const struct step_result *step)
{
	const double *scores = step->scores;
	note("%s step %.0f: in validation its loss is %.3g, energies are off by %.1f%% and alpha "
	     "by %.1f%%",
	     lead, step->number, scores[LOSS_SCORE], 100 * scores[ENERGY_SCORE],
	     100 * scores[ALPHA_SCORE]);
}

void training_log_conclude(const struct training_log *book, long steps,
			   struct attributes *attributes)
{
	if (!training_log_keeps_start(book))
		attribute_set_number(attributes, "step",
				     training_log_has_best(book) ? book->best.number
								 : (double)steps);
	attribute_remove(attributes, "validation_scores");
	if (!training_log_has_best(book)) {
		note("the loss ended at %.4g", book->recent_loss);
		return;
	}
	attribute_set_numbers(attributes, "validation_scores", SCORES, book->best.scores);
	if (book->start.number == 0 && !training_log_keeps_start(book))
		note_scores("started from", &book->start);
	if (isinf(book->best.scores[book->select]))
		note("every validation diverged, so the last one's weights are kept");
	else
		note_scores("kept", &book->best);
	if (training_log_keeps_start(book))
		note("no step validated as well as the starting weights, so they are unchanged; "
		     "try a smaller --lr, more --steps or more data");
}

void training_log_close(struct training_log *book)
{
	if (book->table)
		table_finish(book->table);
	free(book->entries);
}
