#include "compare/scores.h"

#include <stdlib.h>

#include "base/error.h"
#include "measure/running_mean.h"

enum score {
	H_ERROR,
	ALPHA_ERROR,
	KE_ERROR,
	DPE_ERROR,
	VRMSE,
	FIELD_VRMSE, /* + field */
	BAND_ERROR = FIELD_VRMSE + FIELD_COUNT, /* + band: for c, and then for KE */
	MASS_DRIFT = BAND_ERROR + 2 * USUAL_BANDS,
	DIVERGENCE_DRIFT,
	SCORE_COUNT
};

#define SCORE_COLUMNS(of) \
	{of "h_error", "1"}, {of "alpha_error", "1"}, {of "ke_error", "1"}, {of "dpe_error", "1"}, \
		{of "vrmse", "1"}, {of "vrmse_c", "1"}, {of "vrmse_u", "1"}, {of "vrmse_v", "1"}, \
		{of "vrmse_w", "1"}, {of "band_mid_c", "1"}, {of "band_high_c", "1"}, \
		{of "band_mid_ke", "1"}, {of "band_high_ke", "1"}, {of "mass_drift", "1"}, \
	{ \
		of "divergence_drift", "1" \
	}

static const struct column frame_columns[] = {
	{"frame", "1"},    {"time", "s"},         {"h", "m"},        {"h_ref", "m"},
	{"alpha", "1"},    {"alpha_ref", "1"},    {"ke", "m3 s-2"},  {"ke_ref", "m3 s-2"},
	{"dpe", "m3 s-2"}, {"dpe_ref", "m3 s-2"}, SCORE_COLUMNS(""), SCORE_COLUMNS("repeat_"),
};

static const struct column summary_columns[] = {
	{"files", "1"},          {"ended_early", "1"},     {"frames", "1"},
	{"first_time", "s"},     {"last_time", "s"},       {"late_first_time", "s"},
	{"late_last_time", "s"}, {"alpha", "1"},           {"alpha_ref", "1"},
	{"worst_h_error", "1"},  {"worst_ke_error", "1"},  {"worst_dpe_error", "1"},
	SCORE_COLUMNS(""),       SCORE_COLUMNS("repeat_"), {"caution", NULL},
};

struct table_layout score_layout(bool summary)
{
	return summary ? LAYOUT(summary_columns, 0) : LAYOUT(frame_columns, 0);
}

static double relative_error(double value, double reference)
{
	return reference != 0 ? (value - reference) / fabs(reference) : value == 0 ? 0 : NAN;
}

static double alpha_at(const struct comparison *c, enum candidate who, size_t row)
{
	return who == REPETITION
		       ? 0
		       : local_alpha(c->mixing[who], c->rows, row, c->whole.ag, BY_INTEGRAL);
}

static void score_row(const struct comparison *c, enum candidate who, size_t row,
		      double score[SCORE_COUNT])
{
	const double *got = measures_of(c, who, row), *truth = measures_of(c, REFERENCE, row);
	score[H_ERROR] = relative_error(c->mixing[who][row].h, c->mixing[REFERENCE][row].h);
	score[ALPHA_ERROR] = relative_error(alpha_at(c, who, row), alpha_at(c, REFERENCE, row));
	score[KE_ERROR] = relative_error(got[MEASURE_KINETIC], truth[MEASURE_KINETIC]);
	score[DPE_ERROR] = relative_error(got[MEASURE_RELEASED], truth[MEASURE_RELEASED]);
	struct running_mean vrmse = {0};
	for (int f = 0; f < FIELD_COUNT; f++)
		running_mean_add(&vrmse, score[FIELD_VRMSE + f] = got[MEASURE_VRMSE + f]);
	score[VRMSE] = running_mean_value(vrmse);
	for (int i = 0; i < 2 * USUAL_BANDS; i++) {
		const size_t at = MEASURE_SHELLS + i / USUAL_BANDS * c->shells.count;
		score[BAND_ERROR + i] =
			band_error(got + at, truth + at, usual_band(c->shells, i % USUAL_BANDS));
	}
	score[MASS_DRIFT] = got[MEASURE_MASS] - truth[MEASURE_MASS];
	score[DIVERGENCE_DRIFT] = got[MEASURE_DIVERGENCE] - truth[MEASURE_DIVERGENCE];
	for (int i = 0; who == REPETITION && row < c->context_rows && i < SCORE_COUNT; i++)
		score[i] = NAN;
}

static struct range checked(const struct comparison *c, struct range frames)
{
	return range_within(frames, c->whole.count, "--frames", c->whole.name, "frames");
}

static bool is_among(const struct comparison *c, size_t row, struct range frames)
{
	const long frame = (long)c->position[row];
	return frame >= frames.first && frame <= frames.last &&
	       (frame - frames.first) % frames.step == 0;
}

void put_scores(const struct results_table *report, const char *name,
		const struct comparison *comparison, struct range frames)
{
	const struct comparison *c = comparison;
	frames = checked(c, frames);
	struct table_writer *table = report->table;
	for (size_t row = 0; row < c->rows; row++) {
		if (!is_among(c, row, frames))
			continue;
		const double *got = measures_of(c, PREDICTION, row);
		const double *truth = measures_of(c, REFERENCE, row);
		const double curves[] = {
			(double)c->position[row],     c->mixing[REFERENCE][row].time,
			c->mixing[PREDICTION][row].h, c->mixing[REFERENCE][row].h,
			alpha_at(c, PREDICTION, row), alpha_at(c, REFERENCE, row),
			got[MEASURE_KINETIC],         truth[MEASURE_KINETIC],
			got[MEASURE_RELEASED],        truth[MEASURE_RELEASED]};
		table_put_numbers(table, curves, COUNT_OF(curves));
		for (enum candidate who = PREDICTION; who < CANDIDATES; who++) {
			double score[SCORE_COUNT];
			score_row(c, who, row, score);
			table_put_numbers(table, score, SCORE_COUNT);
		}
		results_end_row(report, name, NULL, 0);
	}
}

/* Some of a comparison's predicted rows. */
struct selection {
	struct range frames;
	struct window rows;
	size_t count;
};

static struct selection select_rows(const struct comparison *c, struct range frames,
				    struct window positions)
{
	struct selection chosen = {.frames = frames};
	for (size_t row = c->context_rows; row < c->rows; row++)
		if (is_among(c, row, frames) && c->position[row] >= positions.first &&
		    c->position[row] <= positions.last)
			chosen.rows =
				(struct window){chosen.count++ ? chosen.rows.first : row, row};
	return chosen;
}

struct magnitudes {
	double mean[SCORE_COUNT], worst[SCORE_COUNT];
};

static struct magnitudes magnitudes_over(const struct comparison *c, enum candidate who,
					 struct selection chosen)
{
	struct magnitudes found;
	struct running_mean magnitude[SCORE_COUNT] = {0};
	for (int i = 0; i < SCORE_COUNT; i++)
		found.worst[i] = NAN;
	for (size_t row = chosen.rows.first; chosen.count && row <= chosen.rows.last; row++) {
		double score[SCORE_COUNT];
		score_row(c, who, row, score);
		for (int i = 0; is_among(c, row, chosen.frames) && i < SCORE_COUNT; i++) {
			running_mean_add(&magnitude[i], fabs(score[i]));
			found.worst[i] = fmax(found.worst[i], fabs(score[i]));
		}
	}
	for (int i = 0; i < SCORE_COUNT; i++)
		found.mean[i] = running_mean_value(magnitude[i]);
	return found;
}

static double late_alpha(const struct comparison *c, enum candidate who, struct selection late)
{
	return late.count < GROWTH_MIN_FRAMES
		       ? NAN
		       : fit_alpha(c->mixing[who], late.rows, c->whole.ag, BY_INTEGRAL);
}

/* Early on, most shells hold nothing but rounding, so bands are judged late if they can be. */
static struct magnitudes summarise(const struct comparison *c, enum candidate who,
				   struct selection scored, struct selection late)
{
	struct magnitudes all = magnitudes_over(c, who, scored);
	const struct magnitudes lately = magnitudes_over(c, who, late);
	for (int i = BAND_ERROR; late.count && i < MASS_DRIFT; i++)
		all.mean[i] = lately.mean[i];
	all.mean[ALPHA_ERROR] =
		fabs(relative_error(late_alpha(c, who, late), late_alpha(c, REFERENCE, late)));
	return all;
}

static size_t count_early_ends(const struct comparison *c, size_t position)
{
	const struct mixing *m = c->whole.mixing;
	const double slack = position ? 0.01 * (m[position].time - m[position - 1].time) : 0;
	size_t count = 0;
	for (size_t file = 0; file < c->files; file++)
		count += position && c->reach[file] < m[position].time + slack;
	if (count)
		note("%zu of %zu predictions end before %g s, and the scores cover only what all "
		     "reach",
		     count, c->files, m[position].time);
	return count;
}

static void put_span(struct table_writer *table, const struct comparison *c,
		     struct selection chosen)
{
	table_put_number(table, chosen.count ? c->mixing[REFERENCE][chosen.rows.first].time : NAN);
	table_put_number(table, chosen.count ? c->mixing[REFERENCE][chosen.rows.last].time : NAN);
}

/* Adds to the reference's caution, which may be NULL. */
static char *check_prediction(const struct comparison *c, const char *name, struct window rows,
			      char *caution)
{
	const struct time_series record = {.name = name,
					   .ag = c->whole.ag,
					   .count = c->rows,
					   .frame = c->position,
					   .mixing = c->mixing[PREDICTION]};
	char *fault = check_window(&record, rows, false);
	if (fault)
		caution = join_text(join_text(caution, "; ", "in the prediction"), ": ", fault);
	free(fault);
	return caution;
}

void put_score_summary(const struct results_table *report, const char *name,
		       const struct comparison *comparison, struct range frames,
		       const struct window_options *window)
{
	const struct comparison *c = comparison;
	frames = checked(c, frames);
	struct window positions = {0, (size_t)frames.last}, everything = positions;
	const bool no_window = find_window(&c->whole, window, &positions) != NULL;
	const struct selection late =
		no_window ? (struct selection){0} : select_rows(c, frames, positions);
	const struct selection scored = window->given ? late : select_rows(c, frames, everything);
	const struct magnitudes got = summarise(c, PREDICTION, scored, late);
	const size_t early = count_early_ends(c, window->given ? positions.last : everything.last);
	char *caution = no_window ? NULL : check_window(&c->whole, positions, true);
	if (late.count >= GROWTH_MIN_FRAMES)
		caution = check_prediction(c, name, late.rows, caution);

	struct table_writer *table = report->table;
	const double counts[] = {(double)c->files, (double)early, (double)scored.count};
	const double figures[] = {late_alpha(c, PREDICTION, late), late_alpha(c, REFERENCE, late),
				  got.worst[H_ERROR], got.worst[KE_ERROR], got.worst[DPE_ERROR]};
	table_put_numbers(table, counts, COUNT_OF(counts));
	put_span(table, c, scored);
	put_span(table, c, late);
	table_put_numbers(table, figures, COUNT_OF(figures));
	table_put_numbers(table, got.mean, SCORE_COUNT);
	table_put_numbers(table, summarise(c, REPETITION, scored, late).mean, SCORE_COUNT);
	table_put_text(table, caution ? caution : "");
	results_end_row(report, name, NULL, 0);
	free(caution);
}
