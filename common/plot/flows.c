/* Flows as strips, animations or maps. Memory holds a frame of each run. */
#include <stdlib.h>

#include "base/error.h"
#include "base/progress.h"
#include "measure/mixing.h"
#include "plot/drawn_flow.h"
#include "plot/isosurface.h"
#include "plot/space_time_maps.h"

/* The longer side of a panel, in points: in a strip, and where each file has one. */
enum { STRIP_PANEL = 200, LONE_PANEL = 320 };

#define DIVERGED 5

struct scene {
	const struct figure *figure;
	size_t runs;
	struct drawn_flow *run;
	bool solid; /* the interface is shown, rather than a plane */
	struct chosen_times moments;
	struct gallery gallery;
};

static bool shows_interface(const struct scene *scene)
{
	const struct figure *figure = scene->figure;
	bool suits = figure->flows.field == FIELD_C && figure->flows.y < 0;
	for (struct drawn_flow *run = scene->run; run < scene->run + scene->runs; run++) {
		bool plane = flow_is_plane(&run->flow);
		if (plane && figure->view == VIEW_INTERFACE)
			fail("%s: is a plane, and --view interface needs a 3D flow",
			     run->flow.name);
		for (int a = 0; a < AXIS_COUNT; a++) {
			if (figure->view == VIEW_INTERFACE)
				flow_require_even(&run->flow, a);
			suits &= !plane && !run->flow.uneven[a];
		}
	}
	return figure->view == VIEW_INTERFACE || (figure->view == VIEW_AUTO && suits);
}

static void choose_moments(struct scene *scene, bool animated)
{
	const struct figure *figure = scene->figure;
	struct chosen_times all = figure->times ? (struct chosen_times){figure->times, figure->time}
						: scene->run->moments;
	size_t usual = animated || figure->times ? all.count : scene->solid ? 4 : 5;
	scene->moments = moments_spread(all, figure->count ? (size_t)figure->count : usual);
	for (size_t i = 0; i < figure->times; i++) {
		bool found = false;
		for (size_t k = 0, position = 0; k < scene->runs; k++)
			found |= moments_find(scene->run[k].moments, figure->time[i], &position);
		struct chosen_times first = scene->run->moments;
		if (!found)
			fail("--times: no file has a frame at %g; %s runs from %g to %g",
			     figure->time[i], scene->run->flow.name, first.time[0],
			     first.time[first.count - 1]);
	}
}

/*
 * c spans 0 to 1 unless it is stratified. A frame that is far beyond all the runs before its own
 * has diverged, and would leave no colours for them.
 */
static struct axis choose_colours(const struct scene *scene)
{
	const struct figure *figure = scene->figure;
	bool is_c = figure->flows.field == FIELD_C,
	     given = isfinite(figure->range[1] - figure->range[0]);
	double middle = is_c ? 0.5 : 0, reach = middle;
	for (struct drawn_flow *run = scene->run; run < scene->run + scene->runs; run++) {
		if (given || (is_c && !is_stratified(&run->flow)))
			continue;
		double limit =
			run == scene->run || reach == 0 ? (double)INFINITY : DIVERGED * reach;
		for (size_t i = 0, position = 0; i < scene->moments.count; i++)
			if (moments_find(run->moments, scene->moments.time[i], &position)) {
				run_load(run, position);
				double own = greatest_distance(run->value, flow_cells(&run->flow),
							       middle);
				reach = own < limit ? fmax(reach, own) : reach;
			}
	}
	reach = reach > 0 ? reach : 1;
	return (struct axis){.label =
				     field_label(figure->flows.field, figure->flows.nondimensional),
			     .low = middle - reach,
			     .high = middle + reach};
}

static char *heading_for(const struct scene *scene, double time)
{
	int decimals = moments_decimals(scene->run->moments);
	return format_text("t = %.*f %s", decimals, time,
			   scene->figure->flows.nondimensional ? "√(H/Ag)" : "s");
}

static void begin_gallery(struct scene *scene, struct output *output, bool animated)
{
	struct gallery *gallery = &scene->gallery;
	*gallery = (struct gallery){.figure = scene->figure,
				    .each = animated ? 1 : scene->moments.count,
				    .x = EMPTY_AXIS(scene->run->box[AXIS_X].label),
				    .z = EMPTY_AXIS(scene->run->box[AXIS_Z].label),
				    .rate = animated ? scene->figure->flows.rate : 0};
	gallery->size = gallery->each > 1 ? STRIP_PANEL : LONE_PANEL;
	gallery->colour =
		scene->solid ? EMPTY_AXIS(scene->figure->flows.nondimensional ? "z / H where c = ½"
									      : "z (m) where c = ½")
			     : choose_colours(scene);
	for (struct drawn_flow *run = scene->run; run < scene->run + scene->runs; run++) {
		struct axis *heights = scene->solid ? &gallery->colour : &gallery->z;
		axis_include(heights, run->box[AXIS_Z].low);
		axis_include(heights, run->box[AXIS_Z].high);
		if (scene->solid) {
			interface_include(gallery, run->box);
		} else {
			axis_include(&gallery->x, run->box[AXIS_X].low);
			axis_include(&gallery->x, run->box[AXIS_X].high);
		}
	}
	if (scene->solid) {
		gallery->palette = PALETTE_SEQUENTIAL;
		gallery->size *= 1.15;
		gallery->bare = true;
	}
	char *widest = heading_for(scene, scene->moments.time[scene->moments.count - 1]);
	gallery->widest_heading = widest;
	gallery_begin(gallery, output);
	free(widest);
}

/* As rti-alpha does, a stratified flow's interface is taken from c less its background. */
static void remove_stratification(struct drawn_flow *run)
{
	const struct flow *flow = &run->flow;
	size_t area = flow->n[AXIS_X] * flow->n[AXIS_Y];
	for (size_t k = 0; is_stratified(flow) && k < flow->n[AXIS_Z]; k++) {
		double height = flow_centre(flow, AXIS_Z, k) - flow_midplane(flow);
		for (size_t i = 0; i < area; i++)
			run->value[k * area + i] += (float)(flow->stratification * height);
	}
}

static void draw_panel(const struct scene *scene, size_t file, size_t which, double time)
{
	struct drawn_flow *run = &scene->run[file];
	const size_t *n = run->flow.n;
	size_t position = 0;
	bool present = moments_find(run->moments, time, &position);
	char *heading = heading_for(scene, present ? run->moments.time[position] : time);
	if (present)
		run_load(run, position);
	if (!present) {
		gallery_draw(&scene->gallery, file, which, heading, NULL, "no frame");
	} else if (scene->solid) {
		remove_stratification(run);
		struct volume volume = {
			{n[0], n[1], n[2]}, {run->box[0], run->box[1], run->box[2]}, run->value};
		interface_draw(&scene->gallery, file, which, heading, &volume);
	} else {
		struct picture plane = {n[AXIS_X], n[AXIS_Z], run->centre[AXIS_X],
					run->centre[AXIS_Z], .value = run->value};
		gallery_draw(&scene->gallery, file, which, heading, &plane, NULL);
	}
	free(heading);
}

static void draw_snapshots(struct scene *scene, struct output *output)
{
	bool animated = figure_format(output) == FIGURE_GIF;
	scene->solid = shows_interface(scene);
	if (!scene->solid && figure_format(output) != FIGURE_PNG && scene->figure->dpi != USUAL_DPI)
		usage_error("--dpi does not apply to planes in a figure that is not a PNG");
	for (size_t i = 0; i < scene->runs; i++)
		if (scene->solid)
			run_take_all(&scene->run[i]);
		else
			run_take_plane(&scene->run[i], scene->figure->flows.y);
	choose_moments(scene, animated);
	begin_gallery(scene, output, animated);

	struct gallery *gallery = &scene->gallery;
	size_t pages = scene->moments.count / gallery->each;
	struct progress progress = progress_begin("frames", (double)pages);
	for (size_t page = 0; page < pages; page++) {
		gnuplot_begin_page(&gallery->gnuplot, scene->figure->title);
		for (size_t file = 0; file < scene->runs; file++)
			for (size_t i = 0; i < gallery->each; i++)
				draw_panel(scene, file, i, scene->moments.time[page + i]);
		gnuplot_end_page(&gallery->gnuplot);
		progress_update(&progress, (double)page + 1, NULL);
	}
	progress_end(&progress);
	gnuplot_finish(&gallery->gnuplot);
}

void plot_flows(const struct figure *figure, const char *const *paths)
{
	struct figure settled = *figure; /* the first file may choose the field */
	struct scene scene = {.figure = &settled,
			      .runs = figure->files.count,
			      .run = allocate(figure->files.count, sizeof *scene.run)};
	for (size_t i = 0; i < scene.runs; i++) {
		scene.run[i] = run_open(paths[i], &settled);
		settled.flows.field = scene.run->field;
	}
	bool has_depth = false;
	for (size_t i = 0; i < scene.runs; i++)
		has_depth |= !flow_is_plane(&scene.run[i].flow);
	if (figure->flows.y > 0 && !has_depth)
		usage_error("--y does not apply to %s, which is a plane", scene.run->flow.name);
	struct output *output = output_begin(figure->output);
	if (figure->view == VIEW_MAP)
		map_runs(&settled, scene.run, output);
	else
		draw_snapshots(&scene, output);
	for (size_t i = 0; i < scene.runs; i++)
		run_close(&scene.run[i]);
	free(scene.moments.time);
	free(scene.run);
}
