#include "import/numbered_source.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "io/layout/boundaries.h"

static double given_or(double given, double otherwise)
{
	return given > 0 ? given : otherwise;
}

void numbered_source_select(struct numbered_source *recording, size_t count, struct range frames)
{
	struct flow *flow = &recording->source.flow;
	recording->selection = range_within(frames, count, "--frames", flow->name, "frames");
	recording->source.recorded = count;
	flow->frames = range_count(recording->selection);
}

void numbered_source_begin(struct numbered_source *recording, double interval, const double *ticks,
			   const struct input_options *options)
{
	struct flow *flow = &recording->source.flow;
	recording->source.times = recording->times =
		allocate(flow->frames, sizeof *recording->times);
	for (size_t i = 0; i < flow->frames; i++) {
		const long index = recording->selection.first + (long)i * recording->selection.step;
		recording->times[i] = interval * (ticks ? ticks[index] : (double)index);
	}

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

void numbered_source_seek(const struct numbered_source *recording, size_t position,
			  struct frame *frame)
{
	frame->index =
		(size_t)recording->selection.first + position * (size_t)recording->selection.step;
	frame->time = recording->times[position];
}

void numbered_source_count(struct numbered_source *recording, size_t holes, const char *file)
{
	const size_t cells = flow_cells(&recording->source.flow);
	if (holes == cells)
		fail("%s: has a frame with no valid values; leave it out with --frames", file);
	recording->holes += holes;
	recording->values += cells;
}

void numbered_source_end(struct numbered_source *recording, const char *things)
{
	if (recording->holes)
		note("%s: %zu holes among %zu %s", recording->source.flow.name, recording->holes,
		     recording->values, things);
	flow_free(&recording->source.flow);
	free(recording->times);
}
