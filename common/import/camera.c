#include "import/camera.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/error.h"
#include "io/flow_boundary.h"

/* How far the number in a name advances, if nothing else changes; otherwise NAN. */
static double advance(const char *before, const char *after)
{
	size_t at = 0;
	while (before[at] && before[at] == after[at])
		at++;
	while (at && isdigit((unsigned char)before[at - 1]))
		at--;
	char *end[2];
	const double step = (double)strtoul(after + at, &end[1], 10) -
			    (double)strtoul(before + at, &end[0], 10);
	return step > 0 && !strcmp(end[0], end[1]) ? step : NAN;
}

/* A frame that the camera dropped would shift the times of all that follow. */
static void check_numbering(struct texts files, struct range selection)
{
	double least = INFINITY;
	for (size_t i = 1; i < files.count; i++)
		least = fmin(least, advance(files.item[i - 1], files.item[i]));
	for (long i = selection.first + 1; i <= selection.last; i++)
		if (advance(files.item[i - 1], files.item[i]) >= 2 * least)
			fail("%s: files are missing between it and %s, so the times are unknown; "
			     "import those before the gap or those after it",
			     files.item[i - 1], files.item[i]);
}

static double given_or(double given, double otherwise)
{
	return given > 0 ? given : otherwise;
}

void camera_begin(struct camera *camera, struct texts files, double interval,
		  const char *interval_flag, const struct input_options *options)
{
	struct flow *flow = &camera->source.flow;
	if (interval == 0 && files.count > 1)
		fail("%s: the time between frames is unknown; give %s", flow->name, interval_flag);
	const struct range frames = camera->selection =
		range_within(options->frames, files.count, "--frames", flow->name, "frames");
	check_numbering(files, frames);
	camera->source.recorded = files.count;
	flow->frames = range_count(frames);
	camera->source.times = camera->times = allocate(flow->frames, sizeof *camera->times);
	for (size_t i = 0; i < flow->frames; i++)
		camera->times[i] = (double)(frames.first + (long)i * frames.step) * interval;

	flow->n[AXIS_Y] = 1;
	flow->cell[AXIS_Y] = flow->cell[AXIS_X];
	flow_check_grid(flow);
	flow->atwood = given_or(options->atwood, NAN);
	flow->gravity = given_or(options->gravity, NAN);
	flow->height = given_or(options->height, flow_length(flow, AXIS_Z));
	flow->boundary[AXIS_X] = FLOW_OPEN;
	if (options->boundary)
		apply_boundary_option(options->boundary, flow, (bool[AXIS_COUNT]){false});
}

void camera_seek(const struct camera *camera, size_t position, struct frame *frame)
{
	frame->index = (size_t)camera->selection.first + position * (size_t)camera->selection.step;
	frame->time = camera->times[position];
}

void camera_count(struct camera *camera, size_t holes, const char *file)
{
	const size_t cells = flow_cells(&camera->source.flow);
	if (holes == cells)
		fail("%s: has a frame with no valid values; leave it out with --frames", file);
	camera->holes += holes;
	camera->values += cells;
}

void camera_end(struct camera *camera, const char *things)
{
	if (camera->holes)
		note("%s: %zu holes among %zu %s", camera->source.flow.name, camera->holes,
		     camera->values, things);
	flow_free(&camera->source.flow);
	free(camera->times);
}
