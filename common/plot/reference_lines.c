/* Adds reference values to panels: bands of alpha, a slope of -5/3, and the unit circle. */
#include "plot/reference_lines.h"

#include "base/error.h"

#define KOLMOGOROV (-5.0 / 3)
#define SPECTRUM_DEPTH 1e-8 /* below that, corner shells and rounding would take up the panel */

static const struct band {
	const char *name;
	double alpha[2];
	unsigned colour;
} bands[] = {{"α of simulations", {0.02, 0.03}, 0xe4def2},
	     {"α of experiments", {0.06, 0.07}, 0xfaf0bf}};

/* The guide spans the middle of the wavenumbers, a little above every spectrum there. */
static void add_slope(struct chart *chart, struct panel *panel)
{
	const struct axis *k = &panel->axis[0];
	double ends[] = {k->low * pow(k->high / k->low, 0.4), k->low * pow(k->high / k->low, 0.85)};
	double level = 0;
	for (struct trace *trace = panel->trace; trace < panel->trace + panel->traces; trace++)
		for (struct point *p = trace->point; p < trace->point + trace->count; p++)
			if (p->at[0] >= ends[0] && p->at[0] <= ends[1])
				level = fmax(level, 2 * p->at[1] / pow(p->at[0], KOLMOGOROV));
	struct trace line = {{0x444444, 2, 0, 1.2}, .count = 2, .point = NULL};
	if (level > 0) {
		line.point = allocate(2, sizeof *line.point);
		for (int i = 0; i < 2; i++)
			line.point[i] =
				(struct point){.at = {ends[i], level * pow(ends[i], KOLMOGOROV)}};
		panel_add_trace(panel, line);
		chart_add_entry(chart,
				(struct key_entry){format_text("slope −5/3"), line.pen, KEY_GUIDE});
	}
	panel->axis[1].low = fmax(panel->axis[1].low, SPECTRUM_DEPTH * panel->axis[1].high);
}

/* A table lists one of each conjugate pair. The axes get the panel's shape, to keep the circle
 * round. */
static void add_circle(struct chart *chart, struct panel *panel)
{
	enum { SIDES = 180 };
	for (struct trace *trace = panel->trace; trace < panel->trace + panel->traces; trace++) {
		trace->point = reallocate(trace->point, 2 * trace->count, sizeof *trace->point);
		for (size_t i = 0; i < trace->count; i++) {
			trace->point[trace->count + i] = trace->point[i];
			trace->point[trace->count + i].at[1] *= -1;
		}
		trace->count *= 2;
	}
	struct trace circle = {{0x888888, 1, 0, 1},
			       .count = SIDES + 1,
			       .point = allocate(SIDES + 1, sizeof *circle.point)};
	for (int i = 0; i <= SIDES; i++)
		circle.point[i] = (struct point){
			.at = {cos(2 * M_PI * i / SIDES), sin(2 * M_PI * i / SIDES)}};
	panel_add_trace(panel, circle);
	chart_add_entry(chart, (struct key_entry){format_text("|λ| = 1"), circle.pen, KEY_GUIDE});

	struct axis *re = &panel->axis[0], *im = &panel->axis[1];
	double middle = (re->low + re->high) / 2;
	im->high = fmax(im->high, (re->high - middle) * PANEL_ASPECT);
	im->low = -im->high;
	re->low = middle - im->high / PANEL_ASPECT;
	re->high = middle + im->high / PANEL_ASPECT;
}

void guide_make_room(struct chart *chart, struct panel *panel)
{
	bool logarithmic = panel->axis[0].log && panel->axis[1].log;
	if (panel->guide == GUIDE_KOLMOGOROV && logarithmic)
		add_slope(chart, panel);
	if (panel->guide == GUIDE_UNIT_CIRCLE && !panel->axis[0].log && !panel->axis[1].log)
		add_circle(chart, panel);
	for (size_t i = 0; panel->guide == GUIDE_ALPHA && i < COUNT_OF(bands); i++) {
		axis_include(&panel->axis[panel->values], bands[i].alpha[0]);
		axis_include(&panel->axis[panel->values], bands[i].alpha[1]);
		chart_add_entry(chart, (struct key_entry){format_text("%s", bands[i].name),
							  {bands[i].colour, 1, 0, 12},
							  KEY_GUIDE});
	}
}

void draw_stripe(const struct gnuplot *gnuplot, const struct panel *panel, int axis,
		 const double interval[2], unsigned colour)
{
	const struct axis *along = &panel->axis[axis];
	double from[2] = {0, 0}, to[2] = {1, 1};
	from[axis] = axis_fraction(along, fmax(interval[0], along->low));
	to[axis] = axis_fraction(along, fmin(interval[1], along->high));
	if (from[axis] < to[axis])
		fprintf(gnuplot->script,
			"set object rectangle from graph %g,%g to graph %g,%g behind "
			"fillcolor '#%06x' fillstyle solid noborder\n",
			from[0], from[1], to[0], to[1], colour);
}

void guide_draw(const struct gnuplot *gnuplot, const struct panel *panel)
{
	for (size_t i = 0; panel->guide == GUIDE_ALPHA && i < COUNT_OF(bands); i++)
		draw_stripe(gnuplot, panel, panel->values, bands[i].alpha, bands[i].colour);
}
