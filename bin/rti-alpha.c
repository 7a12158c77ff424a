/* The mixing layer's width and growth coefficient, a row a frame or file; or its profiles. */
#include <stdint.h>
#include <stdlib.h>

#include "cli/error.h"
#include "diag/report.h"
#include "diag/tally.h"
#include "diag/window.h"

static bool summary, profiles, mean;
static double threshold = USUAL_THRESHOLD;
static struct window_options window_options;

static const struct flag flags[] = {
	OPT_SWITCH("summary", &summary, "print a row a file: the late-time fit and its window"),
	OPT_WINDOW(&window_options),
	OPT_SWITCH("profiles", &profiles, "print a row a frame and level: the mean of c"),
	OPT_SWITCH("mean", &mean, "average over the files frame by frame, and add the spread"),
	OPT_REAL("threshold", &threshold, DBL_MIN, 0.5, "FRACTION",
		 "of the other fluid, at the tips of bubbles and spikes"),
	OPT_TABLE_OUTPUT,
	OPT_FRAMES,
	OPT_SCALES,
	OPT_END,
};

static const struct tool tool = {
	.summary =
		"Prints the mixing width h, the growth coefficient of h = 2 alpha A g (t - t0)^2,\n"
		"the mixing fraction theta, and the heights of bubbles and spikes.",
	.operands = "[FILE]...",
	.max_operands = SIZE_MAX,
	.example = "rti-alpha -o alpha.csv run3.nc\n"
		   "rti-alpha --summary --mean --window-time 2.1:3 run3/*.nc",
	.flags = flags,
};

static const struct column frame_columns[] = {
	{"frame", "1"},           {"time", "s"},         {"h", "m"},
	{"alpha", "1"},           {"theta", "1"},        {"bubble", "m"},
	{"spike", "m"},           {"alpha_bubble", "1"}, {"alpha_spike", "1"},
	{"alpha_threshold", "1"}, {"h_sd", "m"},         {"alpha_sd", "1"},
};

static const struct column summary_columns[] = {
	{"file", NULL},       {"alpha", "1"},           {"t0", "s"},         {"theta", "1"},
	{"first_frame", "1"}, {"last_frame", "1"},      {"first_time", "s"}, {"last_time", "s"},
	{"window", NULL},     {"first_h", "m"},         {"last_h", "m"},     {"alpha_bubble", "1"},
	{"alpha_spike", "1"}, {"alpha_threshold", "1"}, {"alpha_sd", "1"},
};

static const struct column profile_columns[] = {
	{"frame", "1"}, {"time", "s"}, {"z", "m"}, {"c", "1"}, {"c_rms", "1"}, {"c_sd", "1"},
};

static double alpha_at(const struct record *record, size_t row, enum convention convention)
{
	return local_alpha(record->mixing, record->count, row, record->ag, convention);
}

static void put_frames(const struct report *report, const struct survey *survey)
{
	const struct record *record = &survey->mean;
	for (size_t i = 0; i < record->count; i++) {
		const struct mixing *m = &record->mixing[i];
		const double row[] = {(double)record->frame[i],
				      m->time,
				      m->h,
				      alpha_at(record, i, BY_INTEGRAL),
				      m->theta,
				      m->bubble,
				      m->spike,
				      alpha_at(record, i, BY_BUBBLES),
				      alpha_at(record, i, BY_SPIKES),
				      alpha_at(record, i, BY_THRESHOLDS)};
		table_put_numbers(report->table, row, COUNT_OF(row));

		struct tally h = {0}, alpha = {0};
		for (size_t member = 0; member < survey->ensemble.members; member++) {
			tally_add(&h, survey->member[member].mixing[i].h);
			tally_add(&alpha, alpha_at(&survey->member[member], i, BY_INTEGRAL));
		}
		const double spreads[] = {tally_deviation(h), tally_deviation(alpha)};
		report_end_row(report, record->name, spreads, COUNT_OF(spreads));
	}
}

static void put_if(bool exist, struct table_writer *table, const double *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		table_put_number(table, exist ? numbers[i] : NAN);
}

static void put_summary(const struct report *report, const struct survey *survey)
{
	const struct record *record = &survey->mean;
	const struct mixing *m = record->mixing;
	struct window window = {0, record->count - 1};
	const char *no_window = find_window(record, &window_options, &window);

	const struct growth fit = fit_growth(m, window, record->ag);
	const double usual[] = {fit.alpha,
				fit.origin,
				fit.theta,
				(double)record->frame[window.first],
				(double)record->frame[window.last],
				m[window.first].time,
				m[window.last].time};
	const double others[] = {m[window.first].h, m[window.last].h,
				 fit_alpha(m, window, record->ag, BY_BUBBLES),
				 fit_alpha(m, window, record->ag, BY_SPIKES),
				 fit_alpha(m, window, record->ag, BY_THRESHOLDS)};
	struct tally alpha = {0};
	for (size_t member = 0; !no_window && member < survey->ensemble.members; member++)
		tally_add(&alpha,
			  fit_growth(survey->member[member].mixing, window, record->ag).alpha);

	table_put_text(report->table, record->name);
	put_if(!no_window, report->table, usual, COUNT_OF(usual));
	table_put_text(report->table, window_status(&window_options, no_window));
	put_if(!no_window, report->table, others, COUNT_OF(others));
	report_end_row(report, record->name, &(double){tally_deviation(alpha)}, 1);
}

#define TOO_FEW "%s: too few frames for alpha, which needs %d"

static void put_growth(const struct report *report, struct texts files)
{
	struct survey survey = survey_measure(files, SURVEY_MIXING, threshold, &shared.input);
	if (survey.mean.count < GROWTH_MIN_FRAMES) {
		if (summary)
			fail(TOO_FEW, survey.mean.name, GROWTH_MIN_FRAMES);
		note(TOO_FEW, survey.mean.name, GROWTH_MIN_FRAMES);
	}
	(summary ? put_summary : put_frames)(report, &survey);
	survey_free(&survey);
}

static void put_profile(const struct report *report, struct ensemble *ensemble, size_t position)
{
	const struct flow *flow = ensemble->flow;
	const size_t levels = flow->n[AXIS_Z];
	struct tally *c = allocate(2 * levels, sizeof *c), *variance = c + levels;
	for (size_t member = 0; member < ensemble->members; member++) {
		const struct frame frame = ensemble_read(ensemble, member, position);
		struct level *profile =
			mean_profile(member_flow(ensemble, member), frame.field[FIELD_C]);
		for (size_t z = 0; z < levels; z++) {
			tally_add(&c[z], profile[z].mean);
			tally_add(&variance[z], level_variance(profile[z]));
		}
		free(profile);
	}
	for (size_t z = 0; z < levels; z++) {
		const double row[] = {(double)ensemble->frame.index, ensemble->frame.time,
				      flow_centre(flow, AXIS_Z, z), c[z].mean,
				      sqrt(variance[z].mean)};
		table_put_numbers(report->table, row, COUNT_OF(row));
		report_end_row(report, ensemble->name, &(double){tally_deviation(c[z])}, 1);
	}
	free(c);
}

static void put_profiles(const struct report *report, struct texts files)
{
	struct ensemble ensemble =
		ensemble_open(files, READ_ANY_BOUNDARY | READ_UNEVEN | READ_HOLES, &shared.input);
	for (size_t member = 1; member < ensemble.members; member++)
		require_same_axis(member_flow(&ensemble, member), ensemble.flow, AXIS_Z);
	for (size_t position = 0; position < ensemble.frames; position++)
		put_profile(report, &ensemble, position);
	ensemble_close(&ensemble);
}

int main(int argc, char **argv)
{
	const struct texts files = parse_options(argc, argv, &tool);
	parse_window(&window_options, summary);
	if (summary && profiles)
		usage_error("give --summary or --profiles, not both");
	if (profiles)
		report_files(files, mean, LAYOUT(profile_columns, 1), put_profiles);
	else if (summary)
		report_files(files, mean, LAYOUT(summary_columns, 1), put_growth);
	else
		report_files(files, mean, LAYOUT(frame_columns, 2), put_growth);
	return 0;
}
