/* Pictures of one field in an x-z plane. Memory holds a frame of each run. */
#include <math.h>
#include <stdlib.h>

#include "cli/error.h"
#include "cli/progress.h"
#include "diag/resample.h"
#include "plot/gnuplot.h"
#include "plot/plot.h"

/* Pixels. */
enum { STRIP_PANEL = 200, ANIMATION_PANEL = 320, LEFT = 84, RIGHT = 116, BOTTOM = 56, GAP = 14 };
enum { HEADING = 30, TITLE = 26, BAR_WIDTH = 14 };

/* ColorBrewer's red-blue, which readers with any common colour blindness can follow. */
static const char palette[] = "0 '#2166ac', 1 '#67a9cf', 2 '#d1e5f0', 3 '#f7f7f7', "
			      "4 '#fddbc7', 5 '#ef8a62', 6 '#b2182b'";

struct run {
	struct flow_reader *reader;
	struct region region;
	struct frame whole, plane;
};

struct scene {
	const struct figure *figure;
	int field;
	size_t runs, moments;
	struct run *run;
	bool animated;
	size_t rows, columns;
	int decimals; /* of the times shown */
	double x[2], z[2]; /* what every panel spans, in m */
	struct box first; /* panel */
	struct gnuplot gnuplot;
};

static struct run open_run(const char *name, const struct snapshot_options *options)
{
	unsigned fields = options->field == FIELD_C ? READ_C_ONLY : READ_VELOCITY_IF_ANY;
	struct run run = {.reader = flow_open(name, fields | READ_SEEKABLE | READ_ANY_BOUNDARY,
					      options->input)};
	struct flow flow = *flow_of(run.reader);
	if (!flow.has[options->field])
		fail("%s: has no field %s", flow.name, field_names[options->field]);
	long y = options->y < 0 || flow_is_plane(&flow) ? (long)flow.n[AXIS_Y] / 2 : options->y;
	range_within((struct range){y, y, 1}, flow.n[AXIS_Y], "--y", flow.name, "planes");
	run.region = (struct region){{0, (size_t)y, 0}, {flow.n[AXIS_X], 1, flow.n[AXIS_Z]}};

	for (int f = 0; f < FIELD_COUNT; f++)
		flow.has[f] = f == options->field;
	run.whole = frame_allocate(&flow);
	flow.n[AXIS_Y] = 1;
	run.plane = frame_allocate(&flow);
	return run;
}

/* A strip's moments are evenly spread over the first run's frames, and end with its last. */
static double time_of(const struct scene *scene, size_t moment)
{
	size_t last = flow_of(scene->run->reader)->frames - 1, gaps = scene->moments - 1;
	return flow_times(scene->run->reader)[gaps ? (moment * last + gaps / 2) / gaps : last];
}

/* Loads the frame nearest in time. False if the run misses that time by over half a step. */
static bool load(struct run *run, double time)
{
	const double *times = flow_times(run->reader);
	size_t last = flow_of(run->reader)->frames - 1, nearest = 0;
	while (nearest < last && fabs(times[nearest + 1] - time) < fabs(times[nearest] - time))
		nearest++;
	double reach = last ? (times[last] - times[0]) / (2 * (double)last) : 1e-6 * fabs(time);
	if (time < times[0] - reach || time > times[last] + reach)
		return false;
	flow_read_at(run->reader, nearest, &run->whole);
	copy_region(flow_of(run->reader), &run->whole, run->region, &run->plane);
	return true;
}

static size_t plane_cells(const struct run *run)
{
	return run->region.n[AXIS_X] * run->region.n[AXIS_Z];
}

static double greatest_magnitude(const struct scene *scene)
{
	float greatest = 0;
	for (struct run *run = scene->run; run < scene->run + scene->runs; run++)
		for (size_t moment = 0; moment < scene->moments; moment++)
			for (size_t i = load(run, time_of(scene, moment)) ? plane_cells(run) : 0;
			     i--;)
				greatest =
					fmaxf(greatest, fabsf(run->plane.field[scene->field][i]));
	return greatest > 0 ? greatest : 1;
}

static void extend(double span[2], const struct flow *flow, int axis)
{
	span[0] = fmin(span[0], flow->origin[axis]);
	span[1] = fmax(span[1], flow->origin[axis] + flow_length(flow, axis));
}

static struct box panel_at(const struct scene *scene, size_t row, size_t column)
{
	struct box box = scene->first;
	box.left += (double)column * (box.width + GAP);
	box.top += (double)row * (box.height + HEADING);
	return box;
}

static struct canvas lay_out(struct scene *scene, double rate)
{
	double *x = scene->x, *z = scene->z;
	x[0] = z[0] = INFINITY;
	x[1] = z[1] = -INFINITY;
	for (size_t i = 0; i < scene->runs; i++) {
		extend(x, flow_of(scene->run[i].reader), AXIS_X);
		extend(z, flow_of(scene->run[i].reader), AXIS_Z);
	}
	scene->rows = scene->animated ? 1 : scene->runs;
	scene->columns = scene->animated ? scene->runs : scene->moments;

	/* A narrow panel is enlarged, up to twice, to leave room for its heading and its ticks. */
	double width = x[1] - x[0], height = z[1] - z[0], longer = fmax(width, height);
	double usual = scene->animated ? ANIMATION_PANEL : STRIP_PANEL;
	double size = scene->figure->panel_size ? scene->figure->panel_size
						: usual * fmin(longer / fmin(width, height), 2);
	scene->first = (struct box){LEFT, HEADING + (scene->figure->title ? TITLE : 0),
				    ceil(size * width / longer), ceil(size * height / longer)};
	struct box last = panel_at(scene, scene->rows - 1, scene->columns - 1);
	return (struct canvas){last.left + last.width + RIGHT, last.top + last.height + BOTTOM,
			       scene->animated ? rate : 0};
}

/* 1, 2 or 5 times a power of ten, for ticks some 55 pixels apart or more. */
static double tick_step(double span, double pixels)
{
	double least = span * 55 / pixels, power = pow(10, floor(log10(least)));
	return power * (least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static void set_scales(const struct scene *scene)
{
	const double *range = scene->figure->range;
	bool velocity = scene->field != FIELD_C, given = isfinite(range[1] - range[0]);
	double high = velocity && !given ? greatest_magnitude(scene) : 1;
	double low = isfinite(range[0]) ? range[0] : velocity ? -high : 0;
	high = isfinite(range[1]) ? range[1] : high;
	if (low >= high)
		usage_error("--range leaves no colours: %g to %g", low, high);

	FILE *script = scene->gnuplot.script;
	double step = tick_step(scene->x[1] - scene->x[0], scene->first.width);
	fprintf(script, "unset key\nset palette defined (%s) maxcolors 128\n", palette);
	fprintf(script, "set xrange [%.17g:%.17g]\nset yrange [%.17g:%.17g]\nset cbrange [%g:%g]\n",
		scene->x[0], scene->x[1], scene->z[0], scene->z[1], low, high);
	/* No tick on the right edge, where its number would run into the next panel's. */
	fprintf(script, "set xtics %.17g, %g, %.17g offset 0,0.3\nset ytics %g\n",
		step * ceil(scene->x[0] / step - 1e-6) + 0.0, step, scene->x[1] - step / 3, step);
	fprintf(script, "set cblabel '%s%s'\n", field_names[scene->field],
		velocity ? " (m/s)" : " (1 is heavy fluid)");
}

static void add_colour_bar(const struct scene *scene)
{
	struct canvas canvas = scene->gnuplot.canvas;
	fprintf(scene->gnuplot.script, "set colorbox user origin %g,%g size %g,%g\n",
		1 - (RIGHT - GAP) / canvas.width, BOTTOM / canvas.height, BAR_WIDTH / canvas.width,
		1 - (BOTTOM + scene->first.top) / canvas.height);
}

static void label_panel(const struct scene *scene, size_t row, size_t column, const char *label,
			const char *when)
{
	const struct gnuplot *gnuplot = &scene->gnuplot;
	bool lowest = row == scene->rows - 1;
	char *heading =
		scene->animated ? format_text("%s, %s", label, when) : format_text("%s", when);
	fputs("set title offset 0,-0.7 ", gnuplot->script);
	gnuplot_text(gnuplot, heading);
	free(heading);

	fprintf(gnuplot->script, "\nset format x '%s'\nset xlabel '%s' offset 0,0.6\n",
		lowest ? "%g" : "", lowest ? "x (m)" : "");
	fprintf(gnuplot->script, "set format y '%s'\nset ylabel ", column ? "" : "%g");
	if (!column && !scene->animated) {
		gnuplot_text(gnuplot, label);
		fputs(".\"\\n\".", gnuplot->script);
	}
	fprintf(gnuplot->script, "'%s'\n", column ? "" : "z (m)");
}

static void draw_panel(const struct scene *scene, size_t which, size_t moment)
{
	struct run *run = &scene->run[which];
	size_t row = scene->animated ? 0 : which, column = scene->animated ? which : moment;
	bool present = load(run, time_of(scene, moment));
	char when[48] = "no frame";
	if (present)
		snprintf(when, sizeof when, "t = %.*f s", scene->decimals, run->plane.time);
	gnuplot_place(&scene->gnuplot, panel_at(scene, row, column));
	label_panel(scene, row, column, figure_label(scene->figure, which), when);

	FILE *script = scene->gnuplot.script;
	const struct flow *flow = flow_of(run->reader);
	if (row || column)
		fputs("unset colorbox\n", script);
	else
		add_colour_bar(scene);
	if (!present) {
		fputs("plot 1e300\n", script); /* the axes alone */
		return;
	}
	fprintf(script,
		"plot '-' binary array=(%zu,%zu) format='%%float32' dx=%.17g dy=%.17g "
		"origin=(%.17g,%.17g) with image\n",
		flow->n[AXIS_X], flow->n[AXIS_Z], flow->cell[AXIS_X], flow->cell[AXIS_Z],
		flow_centre(flow, AXIS_X, 0), flow_centre(flow, AXIS_Z, 0));
	fwrite(run->plane.field[scene->field], sizeof(float), plane_cells(run), script);
}

/* Enough to tell frames apart, and the same in each, so that an animation's heading holds still. */
static int decimals_for(const struct flow_reader *reader)
{
	const double *times = flow_times(reader);
	double step = flow_of(reader)->frames > 1 ? times[1] - times[0] : 0.01;
	return (int)fmin(fmax(ceil(-log10(step) + 0.5), 0), 12);
}

static void draw(struct scene *scene)
{
	size_t pages = scene->animated ? scene->moments : 1, per_page = scene->moments / pages;
	struct progress progress = progress_begin("frames", (double)pages);
	for (size_t page = 0; page < pages; page++) {
		gnuplot_begin_page(&scene->gnuplot, scene->figure->title);
		for (size_t which = 0; which < scene->runs; which++)
			for (size_t i = 0; i < per_page; i++)
				draw_panel(scene, which, page + i);
		gnuplot_end_page(&scene->gnuplot);
		progress_update(&progress, (double)page + 1, NULL);
	}
	progress_end(&progress);
}

void plot_snapshots(const struct figure *figure, const struct snapshot_options *options)
{
	struct output *output = output_begin(figure->output);
	struct scene scene = {.figure = figure,
			      .field = options->field,
			      .animated = figure_format(output) == FIGURE_GIF,
			      .runs = figure->files.count,
			      .run = allocate(figure->files.count, sizeof *scene.run)};
	for (size_t i = 0; i < scene.runs; i++)
		scene.run[i] = open_run(figure->files.item[i], options);
	size_t frames = flow_of(scene.run->reader)->frames;
	scene.moments =
		scene.animated || frames < (size_t)options->count ? frames : (size_t)options->count;
	scene.decimals = decimals_for(scene.run->reader);

	scene.gnuplot = gnuplot_start(output, lay_out(&scene, options->rate));
	set_scales(&scene);
	draw(&scene);
	gnuplot_finish(&scene.gnuplot);

	for (size_t i = 0; i < scene.runs; i++) {
		flow_close(scene.run[i].reader);
		frame_free(&scene.run[i].whole);
		frame_free(&scene.run[i].plane);
	}
	free(scene.run);
}
