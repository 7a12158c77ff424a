/* Chooses an axis's range and ticks, and places its label. */
#include "plot/axis.h"

#include <stdlib.h>

#include "base/error.h"
#include "plot/text_size.h"

/* Beyond these, the arithmetic of spans and ticks would overflow. */
#define LARGEST 1e150
#define SMALLEST 1e-150

bool axis_can_show(const struct axis *axis, double value)
{
	return fabs(value) < LARGEST && (!axis->log || value > SMALLEST);
}

void axis_include(struct axis *axis, double value)
{
	if (!axis_can_show(axis, value))
		return;
	axis->low = fmin(axis->low, value);
	axis->high = fmax(axis->high, value);
}

void axis_pad(struct axis *axis, double share)
{
	if (axis->low > axis->high)
		axis->low = axis->high = 1;
	double low = axis->low, high = axis->high, size = fmax(fabs(low), fabs(high));
	bool single = high - low <= 1e-9 * size + (axis->log ? 0 : SMALLEST);
	if (axis->log) {
		double factor = single ? 2 : pow(high / low, share);
		axis->low /= factor;
		axis->high *= factor;
		return;
	}
	double room = !single ? share * (high - low) : size > SMALLEST ? size / 2 : 1;
	axis->low = low == 0 ? 0 : low - room;
	axis->high = high == 0 && !single ? 0 : high + room;
}

void axis_override(struct axis *axis, const double range[2], const char *option)
{
	axis->low = isfinite(range[0]) ? range[0] : axis->low;
	axis->high = isfinite(range[1]) ? range[1] : axis->high;
	bool given = isfinite(range[0]) || isfinite(range[1]);
	if (given && !(axis_can_show(axis, axis->low) && axis_can_show(axis, axis->high) &&
		       axis->high - axis->low > 1e-9 * fabs(axis->high)))
		usage_error("%s leaves nothing to draw: %s from %g to %g%s", option, axis->label,
			    axis->low, axis->high, axis->log ? ", on a logarithmic axis" : "");
}

double axis_fraction(const struct axis *axis, double value)
{
	return axis->log ? log(value / axis->low) / log(axis->high / axis->low)
			 : (value - axis->low) / (axis->high - axis->low);
}

/* Writes a number as in print: with a true minus, and 2×10⁻⁵ for 2e-05. */
static void write_number(struct tick *tick, bool as_power)
{
	static const char *const raised[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
	double size = fabs(tick->value);
	int exponent = size > 0 && as_power ? (int)floor(log10(size) + 1e-9) : 0;
	double factor = size / pow(10, exponent);
	FILE *text = fmemopen(tick->text, sizeof tick->text, "w");
	if (!text)
		fail("out of memory");
	fputs(tick->value < 0 ? "−" : "", text);
	if (!exponent || fabs(factor - 1) > 1e-9)
		fprintf(text, "%.10g%s", factor, exponent ? "×" : "");
	if (exponent) {
		char digits[16];
		snprintf(digits, sizeof digits, "%d", exponent);
		fputs("10", text);
		for (const char *digit = digits; *digit; digit++)
			fputs(*digit == '-' ? "⁻" : raised[*digit - '0'], text);
	}
	fclose(text);
}

static void add_tick(struct ticks *ticks, const struct axis *axis, double value, bool major)
{
	double fraction = axis_fraction(axis, value);
	if (fraction < -1e-6 || fraction > 1 + 1e-6 || ticks->count == COUNT_OF(ticks->tick))
		return;
	struct tick *tick = &ticks->tick[ticks->count++];
	*tick = (struct tick){.value = value};
	double largest = fmax(fabs(axis->low), fabs(axis->high));
	if (major)
		write_number(tick, largest >= (axis->log ? 1e4 : 1e6) ||
					   (axis->log ? axis->low < 1e-3 : largest < 1e-3));
	ticks->widest = fmax(ticks->widest, text_width(tick->text));
}

static double room_for(const struct ticks *ticks, bool horizontal)
{
	return horizontal ? fmax(ticks->widest + 14, 38) : 34;
}

/* Uses the smallest step of 1, 2 or 5 times a power of ten that leaves room for the numbers. */
static struct ticks even_ticks(const struct axis *axis, double length, bool horizontal)
{
	double span = axis->high - axis->low, decade = pow(10, floor(log10(span / 10)));
	struct ticks ticks = {0};
	static const double factors[] = {1, 2, 5, 10, 20, 50, 100};
	for (size_t i = 0; i < COUNT_OF(factors); i++) {
		double step = decade * factors[i], first = floor(axis->low / step);
		ticks = (struct ticks){0};
		for (int k = 0; k <= (int)(span / step) + 2; k++)
			add_tick(&ticks, axis, (first + k) * step, true);
		if (ticks.count <= 11 && length * step / span >= room_for(&ticks, horizontal))
			break;
	}
	return ticks;
}

/* Ticks mark powers of ten and, over a short span, also 2 and 5 times each. */
static struct ticks log_ticks(const struct axis *axis, double length, bool horizontal)
{
	double decades = log10(axis->high / axis->low), pitch = length / decades;
	int every = (int)ceil((horizontal ? 50 : 26) / pitch);
	bool between = decades < 2 && pitch * log10(2) > (horizontal ? 46 : 20);
	struct ticks ticks = {0};
	for (int power = (int)floor(log10(axis->low)); power <= log10(axis->high) + 1e-6; power++)
		for (int digit = 1; power % every == 0 && digit < (decades < 6 ? 10 : 2); digit++)
			add_tick(&ticks, axis, digit * pow(10, power),
				 digit == 1 || (between && (digit == 2 || digit == 5)));
	return ticks;
}

struct ticks axis_ticks(const struct axis *axis, double length, bool horizontal)
{
	return axis->log && axis->high > 5 * axis->low ? log_ticks(axis, length, horizontal)
						       : even_ticks(axis, length, horizontal);
}

void axis_send(const struct gnuplot *gnuplot, const char *name, const struct axis *axis,
	       const struct ticks *ticks)
{
	FILE *script = gnuplot->script;
	fprintf(script, "unset logscale %s\nset %srange [%.15g:%.15g]\n", name, name, axis->low,
		axis->high);
	if (axis->log)
		fprintf(script, "set logscale %s\n", name);
	fprintf(script,
		ticks->count ? "set %stics nomirror out textcolor 'black' (" : "unset %stics\n",
		name);
	for (size_t i = 0; i < ticks->count; i++) {
		const struct tick *tick = &ticks->tick[i];
		fprintf(script, "'%s' %.15g %d%s", tick->text,
			fmin(fmax(tick->value, axis->low), axis->high), !*tick->text,
			i + 1 < ticks->count ? ", " : ")\n");
	}
}

static double label_length(double axis_length)
{
	return fmax(axis_length + 30, 240);
}

double room_beside(const struct ticks *ticks)
{
	return ticks->widest + 20 + LINE;
}

double further_room(const char *label, double length)
{
	return LINE * fmax(count_lines(label, label_length(length)) - 1, 0);
}

void label_below(const struct gnuplot *gnuplot, struct page_box panel, const char *label)
{
	struct page_point position = {panel.left + panel.width / 2,
				      panel.top + panel.height + ROOM_BELOW - LINE / 2};
	gnuplot_paragraph(gnuplot, position, label_length(panel.width), "center", label);
}

void label_beside(const struct gnuplot *gnuplot, struct page_box panel, double room,
		  const char *label)
{
	struct page_point position = {panel.left - room + LINE / 2, panel.top + panel.height / 2};
	for (char *line = NULL; (line = take_line(&label, label_length(panel.height)));
	     position.x += LINE) {
		gnuplot_label(gnuplot, position, "center rotate by 90", line);
		free(line);
	}
}
