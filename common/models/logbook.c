#include "models/logbook.h"

#include <math.h>
#include <stdlib.h>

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
	if (isnan(score) || (logbook_has_best(book) && score > book->best.scores[book->select]))
		return false;
	book->best = *step;
	return true;
}

void logbook_conclude(const struct logbook *book, long steps, struct attributes *attributes)
{
	const double *best = book->best.scores;
	attribute_set_number(attributes, "step",
			     logbook_has_best(book) ? book->best.number : (double)steps);
	attribute_remove(attributes, "validation_scores");
	if (!logbook_has_best(book)) {
		note("the loss ended at %.4g", book->recent_loss);
		return;
	}
	attribute_set_numbers(attributes, "validation_scores", SCORES, best);
	if (isinf(best[book->select]))
		note("every validation diverged, so the last one's weights are kept");
	else
		note("kept step %.0f: in validation its loss is %.3g, energies are off by %.1f%% "
		     "and alpha by %.1f%%",
		     book->best.number, best[LOSS_SCORE], 100 * best[ENERGY_SCORE],
		     100 * best[ALPHA_SCORE]);
}

void logbook_close(struct logbook *book)
{
	if (book->table)
		table_finish(book->table);
	free(book->entries);
}
