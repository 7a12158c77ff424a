#include "models/logbook.h"

#include <math.h>

#include "cli/error.h"

struct logbook logbook_open(const char *table, enum score select)
{
	static const struct column columns[] = {
		{"step", "1"},          {"rate", "1"},
		{"loss", "1"},          {"rollout_profile_loss", "1"},
		{"gradient_norm", "1"}, {"validation_loss", "1"},
		{"energy_error", "1"},  {"alpha_error", "1"},
		{"joint_error", "1"}};
	return (struct logbook){
		select, .table = table ? table_create(table, columns, COUNT_OF(columns)) : NULL};
}

bool has_diverged(const struct step_result *step)
{
	return !isfinite(step->norm) || !(isfinite(step->losses[0]) || isfinite(step->losses[1]));
}

bool logbook_enter(struct logbook *book, const struct step_result *step)
{
	if (!isnan(step->losses[0]))
		book->recent_loss +=
			(step->losses[0] - book->recent_loss) / fmin((double)step->number, 100);
	if (book->table) {
		table_put_numbers(book->table,
				  (double[]){(double)step->number, step->rate, step->losses[0],
					     step->losses[1], step->norm},
				  5);
		table_put_numbers(book->table, step->scores, SCORES);
	}
	const double score = step->scores[book->select];
	if (isnan(score) || (book->best.number && score > book->best.scores[book->select]))
		return false;
	book->best = *step;
	return true;
}

void logbook_conclude(const struct logbook *book, long steps, struct attributes *attributes)
{
	const double *best = book->best.scores;
	attribute_set_number(attributes, "step",
			     (double)(book->best.number ? book->best.number : steps));
	attribute_remove(attributes, "validation_scores");
	if (!book->best.number) {
		note("the loss ended at %.4g", book->recent_loss);
		return;
	}
	attribute_set_numbers(attributes, "validation_scores", SCORES, best);
	if (isinf(best[book->select]))
		note("every validation diverged, so the last one's weights are kept");
	else
		note("kept step %ld: in validation its loss is %.3g, energies are off by %.1f%% "
		     "and alpha by %.1f%%",
		     book->best.number, best[LOSS_SCORE], 100 * best[ENERGY_SCORE],
		     100 * best[ALPHA_SCORE]);
}

void logbook_close(struct logbook *book)
{
	if (book->table)
		table_finish(book->table);
}
