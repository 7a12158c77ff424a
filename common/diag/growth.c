#include "diag/growth.h"

#include <math.h>

static const double wall_clearance = 0.05; /* of H */
static const double no_change = 0.1; /* relative, in d sqrt(h)/dt */

/* In both of the paper's simulations, self-similar growth starts at 2.5 times the peak's h. By
 * twice it, alpha is most of the way down, which has to do where a plume reaches the wall early. */
static const double growth_after_peak[] = {2.5, 2};
static const double least_growth = 1.15; /* of h across a window worth fitting */
static const double laminar_theta = 0.98;

struct line {
	double slope, time, root; /* of sqrt(h), and a point on it */
};

/* Each is a full width, so that all grow as 2 alpha A g (t - t0)^2. */
static double root_of_width(const struct mixing *sample, enum convention convention)
{
	const double widths[CONVENTIONS] = {sample->h, 2 * sample->bubble, 2 * sample->spike,
					    sample->bubble + sample->spike};
	return widths[convention] < 0 ? 0 : sqrt(widths[convention]);
}

static struct line fit_line(const struct mixing *record, struct window window,
			    enum convention convention)
{
	struct line line = {0};
	double count = (double)(window.last - window.first + 1), covariance = 0, variance = 0;
	for (size_t i = window.first; i <= window.last; i++) {
		line.time += record[i].time / count;
		line.root += root_of_width(&record[i], convention) / count;
	}
	const double start = root_of_width(&record[window.first], convention); /* exact if level */
	for (size_t i = window.first; i <= window.last; i++) {
		double lag = record[i].time - line.time;
		covariance += lag * (root_of_width(&record[i], convention) - start);
		variance += lag * lag;
	}
	line.slope = covariance / variance;
	return line;
}

double fit_alpha(const struct mixing *record, struct window window, double ag,
		 enum convention convention)
{
	const double slope = fit_line(record, window, convention).slope;
	return slope * fabs(slope) / (2 * ag);
}

struct growth fit_growth(const struct mixing *record, struct window window, double ag)
{
	struct line line = fit_line(record, window, BY_INTEGRAL);
	double theta = 0;
	for (size_t i = window.first; i <= window.last; i++)
		theta += record[i].theta / (double)(window.last - window.first + 1);
	return (struct growth){.alpha = fit_alpha(record, window, ag, BY_INTEGRAL),
			       .origin = line.slope != 0 ? line.time - line.root / line.slope : NAN,
			       .theta = theta};
}

/* Frames on each side of a sliding window, which holds 3 to 9 by the length of the record. */
static size_t reach_of(size_t count)
{
	return count < 20 ? 1 : count < 40 ? count / 10 : 4;
}

/* Centred; the record's ends cut it short, but leave it `least` frames. */
static struct window sliding_window(size_t count, size_t position, size_t least)
{
	const size_t reach = reach_of(count);
	struct window window = {position < reach ? 0 : position - reach,
				position + reach < count ? position + reach : count - 1};
	if (window.last + 1 < least)
		window.last = least - 1;
	if (window.first + least > count)
		window.first = count - least;
	return window;
}

double local_alpha(const struct mixing *record, size_t count, size_t position, double ag,
		   enum convention convention)
{
	if (count < GROWTH_MIN_FRAMES)
		return NAN;
	return fit_alpha(record, sliding_window(count, position, GROWTH_MIN_FRAMES), ag,
			 convention);
}

/* For choosing a window: of the full length even at the ends, lest noise there pass for a peak. */
static double slope_at(const struct mixing *record, size_t count, size_t position)
{
	const struct window window = sliding_window(count, position, 2 * reach_of(count) + 1);
	return fit_line(record, window, BY_INTEGRAL).slope;
}

static bool is_steady(const struct mixing *record, size_t count)
{
	double overall = fit_line(record, (struct window){0, count - 1}, BY_INTEGRAL).slope;
	for (size_t i = 0; i < count; i++)
		if (!(fabs(slope_at(record, count, i) - overall) < no_change * overall))
			return false;
	return true;
}

/*
 * A thin interface first thickens by diffusion, at an alpha that may be the highest of all and then
 * falls. The peak that matters is the instability's, after that; if none follows, it is the start.
 */
static size_t find_peak(const struct mixing *record, size_t count)
{
	size_t trough = 0;
	while (trough + 1 < count &&
	       slope_at(record, count, trough + 1) <= slope_at(record, count, trough))
		trough++;
	size_t peak = trough;
	for (size_t i = trough; i < count; i++)
		if (slope_at(record, count, i) > slope_at(record, count, peak))
			peak = i;
	return slope_at(record, count, peak) > (1 + no_change) * slope_at(record, count, trough)
		       ? peak
		       : 0;
}

static bool is_worth_fitting(const struct mixing *record, struct window window)
{
	return window.first + GROWTH_MIN_FRAMES <= window.last + 1 &&
	       record[window.last].h > least_growth * record[window.first].h;
}

const char *choose_window(const struct mixing *record, size_t count, struct window *window)
{
	if (count < GROWTH_MIN_FRAMES)
		return "too few frames";
	size_t clear = 0;
	while (clear < count && record[clear].clearance >= wall_clearance)
		clear++;
	if (clear < GROWTH_MIN_FRAMES)
		return "the layer is near a wall from the start";

	*window = (struct window){0, clear - 1};
	bool steady = is_steady(record, clear);
	const size_t peak = steady ? 0 : find_peak(record, clear);
	for (int attempt = 0; !steady && attempt < (clear < count ? 2 : 1); attempt++) {
		/* Not from frame 0, where a sharp interface has no width. */
		double least_h = growth_after_peak[attempt] * record[peak ? peak : 1].h;
		window->first = peak;
		while (window->first < clear && record[window->first].h < least_h)
			window->first++;
		if (is_worth_fitting(record, *window))
			break;
	}
	if (!is_worth_fitting(record, *window))
		return clear < count ? "the layer nears a wall before the early peak is over"
				     : "the record ends before the early peak is over";

	/* Diffusion passes for steady growth over a few frames, or until h has doubled. */
	bool proven = steady && clear > GROWTH_MIN_FRAMES && record[window->last].h > 2 * record->h;
	if (!proven && fit_growth(record, *window, 1).theta > laminar_theta)
		return "the layer grows by diffusion alone";
	return NULL;
}
