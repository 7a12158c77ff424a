/* Finds the late stage of growth: after the early peak of alpha(t), and before the walls. */
#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "measure/uncertainty.h"

static const double no_change = 0.1; /* relative, in d sqrt(h)/dt */

/* In both of the paper's simulations, self-similar growth starts at 2.5 times the peak's h. */
static const double growth_after_peak = 2.5;

static const double clear_of_peak = 1.8; /* Before h has grown so much, a dip may be noise. */
static const double least_growth = 1.15; /* of h across a window worth fitting */

/*
 * d sqrt(h)/dt at each position, for free(). Each fit spans a twelfth of the record, even at its
 * ends, lest a fast camera's noise pass for a peak.
 */
static double *smooth_slopes(const struct mixing *record, size_t count)
{
	const size_t span = count < 25 ? GROWTH_MIN_FRAMES : count / 25 * 2 + 1;
	const size_t stride = 1 + span / 16; /* This keeps the cost linear in the count. */
	double *slope = allocate(count, sizeof *slope);
	for (size_t i = 0; i < count; i++) {
		size_t first = i < span / 2 ? 0 : i - span / 2;
		first = first + span > count ? count - span : first;
		slope[i] = i % stride
				   ? slope[i - 1]
				   : growth_slope(record, (struct window){first, first + span - 1});
	}
	return slope;
}

/*
 * Whether alpha is the same throughout. The top of the early peak looks so too: while h grows by
 * e^R, up to three times, the slopes of its quarters differ by only 0.08 R^2. A record that short
 * must be much flatter, and one of three frames, which could straddle the peak, nearly exact.
 */
static bool is_steady(const struct mixing *record, size_t count, const double *slope)
{
	const struct window all = {0, count - 1};
	const double overall = growth_slope(record, all);
	for (size_t i = 0; i < count; i++)
		if (!(fabs(slope[i] - overall) < no_change * overall))
			return false;
	if (record[all.last].h > 4 * record->h)
		return true;
	const size_t parts = count_parts(all);
	double least = INFINITY, most = 0;
	for (size_t part = 0; part < parts; part++) {
		least = fmin(least, growth_slope(record, window_part(all, part, parts)));
		most = fmax(most, growth_slope(record, window_part(all, part, parts)));
	}
	const double folds = log(record[all.last].h / record->h);
	return most - least < (parts > 2 ? 0.025 : 2e-4) * folds * folds * overall;
}

/*
 * A thin interface first thickens by diffusion, at an alpha that may be the highest of all and then
 * falls. The instability's peak is the first high maximum after h has doubled; later plumes may
 * give higher ones. Returns `count` if alpha never rises after the position `from`.
 */
static size_t find_peak(const struct mixing *record, size_t count, const double *slope, size_t from)
{
	/* Not from frame 0 alone, where a sharp interface has no width. */
	const double start = fmax(record[0].h, record[1].h / 2);
	bool *risen = allocate(count, sizeof *risen);
	double trough = INFINITY, highest = 0;
	for (size_t i = from; i < count; i++) {
		trough = fmin(trough, slope[i]);
		risen[i] = record[i].h > 2 * start && slope[i] > (1 + no_change) * trough;
		highest = risen[i] ? fmax(highest, slope[i]) : highest;
	}
	size_t peak = count;
	for (size_t i = 0; i < count; i++) {
		if (risen[i] && slope[i] > (peak < count ? slope[peak] : 0.7 * highest))
			peak = i;
		else if (peak < count && record[i].h > clear_of_peak * record[peak].h)
			break;
	}
	/* The top is flat, so noise moves the highest point far more than the middle. */
	size_t first = peak, last = peak;
	for (size_t i = from; peak < count && i < count; i++)
		if (risen[i] && slope[i] > 0.93 * slope[peak] &&
		    fabs(log(record[i].h / record[peak].h)) < log(clear_of_peak))
			first = i < first ? i : first, last = i > last ? i : last;
	free(risen);
	return (first + last) / 2;
}

/* In a record that starts on or after the peak, the fastest growth before h has doubled. */
static size_t fastest_at_start(const struct mixing *record, size_t count, const double *slope)
{
	size_t fastest = 1;
	for (size_t i = 1; i < count && record[i].h <= 2 * record[1].h; i++)
		if (slope[i] > slope[fastest])
			fastest = i;
	return fastest;
}

struct stage {
	size_t start; /* of the late stage, or the count */
	bool proven; /* whether its growth is shown not to be diffusion */
};

static size_t start_after(const struct mixing *record, size_t count, size_t peak)
{
	size_t start = peak;
	while (start < count && !(record[start].h >= growth_after_peak * record[peak].h))
		start++;
	return start;
}

static bool is_worth_fitting(const struct mixing *record, size_t count, size_t start)
{
	return start + GROWTH_MIN_FRAMES <= count &&
	       record[count - 1].h > least_growth * record[start].h;
}

/* A barrier that leaves the view makes a peak of its own, so a later one is tried if there is no
 * plateau. */
static size_t start_after_peaks(const struct mixing *record, size_t count, const double *slope,
				size_t peak)
{
	size_t start = start_after(record, count, peak);
	while (is_worth_fitting(record, count, start) &&
	       !has_plateau(record, (struct window){start, count - 1})) {
		peak = find_peak(record, count, slope, peak + 1);
		const size_t later = peak < count ? start_after(record, count, peak) : count;
		if (!is_worth_fitting(record, count, later))
			break;
		start = later;
	}
	return start;
}

static struct stage find_late_stage(const struct mixing *record, size_t count)
{
	double *slope = smooth_slopes(record, count);
	/* Diffusion passes for steady growth over a few frames, or until h has doubled. */
	struct stage stage = {0, count > GROWTH_MIN_FRAMES && record[count - 1].h > 2 * record->h};
	if (!is_steady(record, count, slope)) {
		const size_t peak = find_peak(record, count, slope, 0);
		stage.proven = peak < count;
		stage.start = stage.proven ? start_after_peaks(record, count, slope, peak)
					   : start_after(record, count,
							 fastest_at_start(record, count, slope));
	}
	free(slope);
	return stage;
}

size_t late_start(const struct mixing *record, size_t count)
{
	return count < GROWTH_MIN_FRAMES ? count : find_late_stage(record, count).start;
}

size_t count_clear(const struct mixing *record, size_t count)
{
	size_t clear = 0;
	while (clear < count && record[clear].clearance >= WALL_CLEARANCE)
		clear++;
	return clear;
}

const char *choose_window(const struct mixing *record, size_t count, struct window *window)
{
	if (count < GROWTH_MIN_FRAMES)
		return "too few frames";
	const size_t clear = count_clear(record, count);
	if (clear < GROWTH_MIN_FRAMES)
		return "the layer is near a wall from the start";

	const struct stage stage = find_late_stage(record, clear);
	const bool fits = is_worth_fitting(record, clear, stage.start);
	*window = (struct window){fits ? stage.start : 0, clear - 1};
	if (!stage.proven && fit_growth(record, *window, 1).theta > LAMINAR_THETA)
		return "the layer grows by diffusion alone";
	if (!fits && !stage.proven)
		return "the record shows neither the early peak nor enough growth to rule it out";
	if (!fits)
		return clear < count ? "the layer nears a wall before the early peak is over"
				     : "the record ends before the early peak is over";
	return NULL;
}
