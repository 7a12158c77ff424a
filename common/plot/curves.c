/* Columns of tables against one column, in panels side by side. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/error.h"
#include "io/table.h"
#include "plot/gnuplot.h"
#include "plot/plot.h"

enum { MAX_PANELS = 12 };
enum {
	PANEL = 380,
	LEFT = 112,
	RIGHT = 16,
	TOP = 12,
	BOTTOM = 68,
	TITLE = 22,
	KEY_LINE = 20
}; /* pixels */

/* Okabe and Ito's colours, for colour-blind readers; the dashes tell curves apart in grey too. */
static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
				      "#e69f00", "#56b4e9", "#000000"};

static const char *axis_label(const char *column)
{
	static const char *const known[][2] = {
		{"time", "time (s)"},
		{"h", "mixing width h (m)"},
		{"alpha", "growth coefficient α"},
		{"theta", "mixing fraction θ"},
		{"bubble", "bubble height (m)"},
		{"spike", "spike depth (m)"},
		{"ke", "kinetic energy (m³/s²)"},
		{"dpe", "released potential energy (m³/s²)"},
	};
	for (size_t i = 0; i < COUNT_OF(known); i++)
		if (!strcmp(column, known[i][0]))
			return known[i][1];
	return column;
}

struct chart {
	const struct figure *figure;
	const struct curve_options *options;
	size_t panels;
	const char *column[1 + MAX_PANELS]; /* the horizontal axis, then one for each panel */
	struct series (*table)[1 + MAX_PANELS];
	struct gnuplot gnuplot;
};

static bool can_be_drawn(const struct chart *chart, const struct series *table, size_t column,
			 size_t row)
{
	double x = table[0].value[row], y = table[column].value[row];
	return isfinite(x) && isfinite(y) && (y > 0 || !chart->options->logarithmic);
}

static size_t count_points(const struct chart *chart, const struct series *table, size_t column)
{
	size_t points = 0;
	for (size_t row = 0; row < table->count; row++)
		points += can_be_drawn(chart, table, column, row);
	return points;
}

static void read_tables(struct chart *chart)
{
	struct texts files = chart->figure->files;
	chart->table = allocate(files.count, sizeof *chart->table);
	for (size_t i = 0; i < files.count; i++) {
		table_read(files.item[i], chart->column, 1 + chart->panels, chart->table[i]);
		for (size_t column = 1; column <= chart->panels; column++)
			if (!count_points(chart, chart->table[i], column))
				fail("%s: column %s has no %svalues to draw", files.item[i],
				     chart->column[column],
				     chart->options->logarithmic ? "positive " : "");
	}
}

/* Empty cells are passed over. Where x goes back, another file's rows begin, and so a new line. */
static void send_points(const struct chart *chart, const struct series *table, size_t column)
{
	double previous = -INFINITY;
	for (size_t row = 0; row < table->count; row++) {
		if (!can_be_drawn(chart, table, column, row))
			continue;
		double x = table[0].value[row];
		fprintf(chart->gnuplot.script, "%s%.12g %.12g\n", x < previous ? "\n" : "", x,
			table[column].value[row]);
		previous = x;
	}
	fputs("e\n", chart->gnuplot.script);
}

static void draw_panel(const struct chart *chart, size_t column)
{
	const struct gnuplot *gnuplot = &chart->gnuplot;
	fputs("set ylabel ", gnuplot->script);
	gnuplot_text(gnuplot, axis_label(chart->column[column]));
	fputs("\nplot ", gnuplot->script);
	for (size_t i = 0; i < chart->figure->files.count; i++) {
		bool sparse = count_points(chart, chart->table[i], column) < 12;
		fprintf(gnuplot->script,
			"%s'-' with %s linewidth 2 linecolor '%s' dashtype %zu title ",
			i ? ", " : "", sparse ? "linespoints pointtype 7 pointsize 0.6" : "lines",
			colours[i % COUNT_OF(colours)], 1 + i % 5);
		gnuplot_text(gnuplot, figure_label(chart->figure, i));
	}
	fputc('\n', gnuplot->script);
	for (size_t i = 0; i < chart->figure->files.count; i++)
		send_points(chart, chart->table[i], column);
	fputs("unset key\n", gnuplot->script);
}

static void set_axes(const struct chart *chart)
{
	FILE *script = chart->gnuplot.script;
	const double *range = chart->figure->range, *shade = chart->options->shade;
	fputs("set border 3\nset grid linetype 1 linecolor '#dddddd'\nset autoscale xfix\n",
	      script);
	fputs("set format '%g'\nset xlabel ", script);
	gnuplot_text(&chart->gnuplot, axis_label(chart->column[0]));
	fputs(chart->options->logarithmic ? "\nset logscale y\n" : "\nset yrange [*<0:0<*]\n",
	      script);
	if (isfinite(range[0]))
		fprintf(script, "set yrange [%.17g:]\n", range[0]);
	if (isfinite(range[1]))
		fprintf(script, "set yrange [:%.17g]\n", range[1]);
	if (isfinite(shade[1] - shade[0]))
		fprintf(script,
			"set object rectangle from first %.17g, graph 0 to first %.17g, graph 1 "
			"behind fillcolor '#eeeeee' fillstyle solid noborder\n",
			shade[0], shade[1]);
}

/* The key has a band of its own above the panels, where it can hide no curve. */
static void draw(struct chart *chart, struct output *output)
{
	const struct figure *figure = chart->figure;
	size_t across = chart->panels == 4 ? 2 : chart->panels < 3 ? chart->panels : 3;
	size_t down = (chart->panels + across - 1) / across;
	double width = figure->panel_size ? figure->panel_size : PANEL, height = 0.75 * width;
	double pitch_x = LEFT + width + RIGHT, pitch_y = TOP + height + BOTTOM;
	double key_top = 8 + (figure->title ? TITLE : 0);
	double top = key_top + KEY_LINE * (double)figure->files.count;
	struct canvas canvas = {(double)across * pitch_x, top + (double)down * pitch_y, 0};

	chart->gnuplot = gnuplot_start(output, canvas);
	set_axes(chart);
	fprintf(chart->gnuplot.script,
		"set key at screen %g,%g left top Left reverse maxcols 1 maxrows %zu\n",
		LEFT / canvas.width, 1 - key_top / canvas.height, figure->files.count);
	gnuplot_begin_page(&chart->gnuplot, figure->title);
	for (size_t i = 0; i < chart->panels; i++) {
		size_t row = i / across, column = i % across;
		gnuplot_place(&chart->gnuplot,
			      (struct box){LEFT + (double)column * pitch_x,
					   top + TOP + (double)row * pitch_y, width, height});
		draw_panel(chart, 1 + i);
	}
	gnuplot_end_page(&chart->gnuplot);
	gnuplot_finish(&chart->gnuplot);
}

void plot_curves(const struct figure *figure, const struct curve_options *options)
{
	struct chart chart = {.figure = figure, .options = options, .column = {options->against}};
	char *names = format_text("%s", options->columns);
	char *rest = names;
	do {
		if (chart.panels == MAX_PANELS)
			usage_error("--columns takes at most %d names", MAX_PANELS);
		chart.column[++chart.panels] = strsep(&rest, ",");
	} while (rest);
	struct output *output = output_begin(figure->output);
	read_tables(&chart);
	draw(&chart, output);

	for (size_t i = 0; i < figure->files.count; i++)
		for (size_t column = 0; column <= chart.panels; column++)
			free(chart.table[i][column].value);
	free(chart.table);
	free(names);
}
