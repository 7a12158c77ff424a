/* The width of the mixing layer and its growth coefficient, a row a frame or a row a file. */
#include <math.h>
#include <stdint.h>

#include "cli/error.h"
#include "diag/growth.h"
#include "diag/record.h"
#include "io/table.h"

static bool summary, mean;
static struct range window_frames = {0, RANGE_TO_END, 1};
static const char *window_text;
static double window_times[2] = {-INFINITY, INFINITY};

static const struct flag flags[] = {
	OPT_SWITCH("summary", &summary, "print a row a file: the late-time fit and its window"),
	OPT_RANGE("window", &window_frames, "A:B",
		  "fit these frames (default: chosen from the data)"),
	OPT_TEXT("window-time", &window_text, "T0:T1", "fit the frames between these times, in s"),
	OPT_SWITCH("mean", &mean, "average h over the files first, frame by frame"),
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
	{"frame", "1"}, {"time", "s"},   {"h", "m"},     {"alpha", "1"},
	{"theta", "1"}, {"bubble", "m"}, {"spike", "m"}, {"file", NULL},
};

static const struct column summary_columns[] = {
	{"file", NULL},      {"alpha", "1"},       {"t0", "s"},
	{"theta", "1"},      {"first_frame", "1"}, {"last_frame", "1"},
	{"first_time", "s"}, {"last_time", "s"},   {"window", NULL},
};

static void put_frames(struct table_writer *table, const struct record *record, bool named)
{
	if (record->count < GROWTH_MIN_FRAMES)
		note("%s: too few frames for alpha, which needs %d", record->name,
		     GROWTH_MIN_FRAMES);
	for (size_t i = 0; i < record->count; i++) {
		const struct mixing *m = &record->mixing[i];
		double alpha = local_alpha(record->mixing, record->count, i, record->ag);
		double row[] = {(double)record->frame[i],
				m->time,
				m->h,
				alpha,
				m->theta,
				m->bubble,
				m->spike};
		table_put_numbers(table, row, COUNT_OF(row));
		if (named)
			table_put_text(table, record->name);
	}
}

static bool window_is_given(void)
{
	return window_text || option_given(&window_frames);
}

static struct window given_window(const struct record *record)
{
	const struct mixing *m = record->mixing;
	size_t last = record->count - 1, taken = 0;
	double slack = 1e-4 * (m[last].time - m[0].time) / (double)last; /* for rounded times */
	struct window window = {0};
	for (size_t i = 0; i <= last; i++) {
		long frame = (long)record->frame[i];
		if (frame < window_frames.first || frame > window_frames.last ||
		    m[i].time < window_times[0] - slack || m[i].time > window_times[1] + slack)
			continue;
		window = (struct window){i - taken++, i};
	}
	if (taken < GROWTH_MIN_FRAMES)
		fail("%s: the window holds %zu of its frames (%zu to %zu, %g to %g s); a fit needs "
		     "%d",
		     record->name, taken, record->frame[0], record->frame[last], m[0].time,
		     m[last].time, GROWTH_MIN_FRAMES);
	return window;
}

static void put_summary(struct table_writer *table, const struct record *record)
{
	if (record->count < GROWTH_MIN_FRAMES)
		fail("%s: too few frames for alpha, which needs %d", record->name,
		     GROWTH_MIN_FRAMES);
	struct window window = {0};
	const char *no_window = NULL;
	if (window_is_given())
		window = given_window(record);
	else
		no_window = choose_window(record->mixing, record->count, &window);

	table_put_text(table, record->name);
	if (no_window) {
		note("%s: no late-time alpha: %s; --window fits regardless", record->name,
		     no_window);
		for (size_t i = 2; i < COUNT_OF(summary_columns); i++)
			table_put_number(table, NAN);
		table_put_text(table, no_window);
		return;
	}
	struct growth fit = fit_growth(record->mixing, window, record->ag);
	double row[] = {fit.alpha,
			fit.origin,
			fit.theta,
			(double)record->frame[window.first],
			(double)record->frame[window.last],
			record->mixing[window.first].time,
			record->mixing[window.last].time};
	table_put_numbers(table, row, COUNT_OF(row));
	table_put_text(table, window_is_given() ? "given" : "chosen");
}

int main(int argc, char **argv)
{
	struct texts files = parse_options(argc, argv, &tool);
	if (window_text && option_given(&window_frames))
		usage_error("give --window or --window-time, not both");
	if (window_is_given() && !summary)
		usage_error("a window applies only to --summary");
	if (window_text)
		parse_interval("--window-time", window_text, window_times);

	size_t group = mean ? files.count : 1;
	bool named = group < files.count;
	struct table_writer *table =
		summary ? table_create(shared.output, summary_columns, COUNT_OF(summary_columns))
			: table_create(shared.output, frame_columns,
				       COUNT_OF(frame_columns) - !named);
	for (size_t at = 0; at < files.count; at += group) {
		struct texts some = {group, files.item + at};
		struct record record = record_measure(some, MEASURE_MIXING, &shared.input);
		if (summary)
			put_summary(table, &record);
		else
			put_frames(table, &record, named);
		record_free(&record);
	}
	table_finish(table);
	return 0;
}
