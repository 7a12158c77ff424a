#include "diag/ensemble.h"

#include <math.h>
#include <stdlib.h>

#include "cli/error.h"

enum { MOST_OPEN = 200 }; /* files; any more sleep between frames */

const struct flow *member_flow(const struct ensemble *ensemble, size_t member)
{
	return flow_of(ensemble->reader[member]);
}

static struct frame frame_for_any(const struct ensemble *ensemble)
{
	const struct flow *largest = ensemble->flow;
	for (size_t member = 1; member < ensemble->members; member++)
		if (flow_cells(member_flow(ensemble, member)) > flow_cells(largest))
			largest = member_flow(ensemble, member);
	struct flow room = *largest;
	for (size_t member = 0; member < ensemble->members; member++)
		for (int f = 0; f < FIELD_COUNT; f++)
			room.has[f] |= member_flow(ensemble, member)->has[f];
	return frame_allocate(&room);
}

struct ensemble ensemble_open(struct texts files, unsigned request,
			      const struct input_options *options)
{
	struct ensemble ensemble = {.members = files.count,
				    .reader = allocate(files.count, sizeof(struct flow_reader *)),
				    .seekable = request & READ_SEEKABLE};
	ensemble.reader[0] = flow_open(files.item[0], request | READ_WITH_PROGRESS, options);
	const struct flow *first = ensemble.flow = member_flow(&ensemble, 0);
	for (size_t member = 1; member < files.count; member++) {
		const unsigned drowsy = member >= MOST_OPEN ? READ_SEEKABLE : 0;
		ensemble.reader[member] = flow_open(files.item[member], request | drowsy, options);
		const struct flow *flow = member_flow(&ensemble, member);
		if (flow->frames != first->frames)
			fail("%s has %zu frames, but %s has %zu: they cannot be averaged",
			     flow->name, flow->frames, first->name, first->frames);
		if (drowsy)
			flow_sleep(ensemble.reader[member]);
	}
	ensemble.name = files.count > 1 ? format_text("mean of %zu files", files.count)
					: format_text("%s", first->name);
	ensemble.frames = first->frames;
	ensemble.frame = frame_for_any(&ensemble);
	return ensemble;
}

void ensemble_close(struct ensemble *ensemble)
{
	for (size_t member = 0; member < ensemble->members; member++)
		flow_close(ensemble->reader[member]);
	free(ensemble->reader);
	free(ensemble->name);
	frame_free(&ensemble->frame);
}

struct frame ensemble_read(struct ensemble *ensemble, size_t member, size_t position)
{
	struct flow_reader *reader = ensemble->reader[member];
	const struct flow *flow = flow_of(reader);
	struct frame frame = {0};
	for (int f = 0; f < FIELD_COUNT; f++)
		frame.field[f] = flow->has[f] ? ensemble->frame.field[f] : NULL;
	if (ensemble->seekable)
		flow_read_at(reader, position, &frame);
	else
		flow_read(reader, &frame);
	if (member >= MOST_OPEN)
		flow_sleep(reader);

	if (member == 0)
		ensemble->frame.time = frame.time, ensemble->frame.index = frame.index;
	else if (!agree(frame.time, ensemble->frame.time))
		fail("%s has frame %zu at %.9g s, but %s at %.9g s: they cannot be averaged",
		     flow->name, frame.index, frame.time, ensemble->flow->name,
		     ensemble->frame.time);
	return frame;
}

bool agree(double a, double b)
{
	return fabs(a - b) <= 1e-6 * fabs(b);
}

void require_same_axis(const struct flow *a, const struct flow *b, int axis)
{
	bool same = a->n[axis] == b->n[axis];
	for (size_t i = 0; same && a->n[axis] > 1 && i < a->n[axis]; i++)
		same = fabs(flow_width(a, axis, i) / flow_width(b, axis, i) - 1) < 1e-3;
	if (!same)
		fail("the grids differ in %s: %s has %zu cells of %g m, and %s has %zu of %g m",
		     axis_names[axis], a->name, a->n[axis], a->cell[axis], b->name, b->n[axis],
		     b->cell[axis]);
}

long position_at(const struct flow_reader *reader, double time)
{
	const double *times = flow_times(reader);
	size_t low = 0, high = flow_of(reader)->frames - 1;
	if (high == 0)
		return agree(time, times[0]) ? 0 : -1;
	while (high - low > 1) {
		const size_t middle = (low + high) / 2;
		*(times[middle] <= time ? &low : &high) = middle;
	}
	const size_t nearest = time - times[low] < times[high] - time ? low : high;
	return fabs(time - times[nearest]) <= 0.01 * (times[high] - times[low]) ? (long)nearest
										: -1;
}

void report_pairs(size_t pairs, size_t strays, const struct flow *flow,
		  const struct flow_reader *reference)
{
	const struct flow *other = flow_of(reference);
	if (pairs == 0)
		fail("%s has no frame at any of the times of %s, which run from %g to %g s",
		     flow->name, other->name, flow_times(reference)[0],
		     flow_times(reference)[other->frames - 1]);
	if (strays)
		note("%s: %zu of its %zu frames are left out, since %s has none at their times",
		     flow->name, strays, flow->frames, other->name);
}
