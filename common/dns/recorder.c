#include "dns/recorder.h"

#include <stdlib.h>

#include "cli/error.h"
#include "diag/resample.h"
#include "ranks/ranks.h"

static void open_writer(struct recorder *recorder)
{
	if (ranks.rank == 0)
		recorder->writer = flow_create(recorder->name, &recorder->flow, recorder->compress);
	recorder->unreeled = 0;
}

struct recorder recorder_open(const struct flow *flow, struct split split, const char *name,
			      bool compress)
{
	struct recorder recorder = {.name = name,
				    .compress = compress,
				    .flow = coarse_flow(flow, split.block),
				    .fine = split_part(split, flow)};
	const size_t *n = recorder.flow.n;
	recorder.split = (struct split){n[AXIS_X] * n[AXIS_Y], n[AXIS_Z], 1};
	recorder.coarse = split_part(recorder.split, &recorder.flow);
	for (int i = 0; split.block > 1 && i < 2; i++)
		recorder.means[i] = frame_allocate(&recorder.coarse);
	open_writer(&recorder);
	if (recorder.writer && flow_destination(recorder.writer))
		recorder.folder = format_text("%s.resume", flow_destination(recorder.writer));
	return recorder;
}

struct destination {
	struct flow_writer *writer;
	int index; /* of a field, or of an axis */
};

static void write_levels(void *context, struct levels levels, float *values)
{
	const struct destination *to = context;
	flow_write_levels(to->writer, to->index, levels, values);
}

static void write_face_levels(void *context, struct levels levels, float *values)
{
	const struct destination *to = context;
	flow_write_face_levels(to->writer, to->index, levels, values);
}

void recorder_write(struct recorder *recorder, struct frame *frame)
{
	struct frame *means = &recorder->means[recorder->frames % 2];
	if (means->field[FIELD_C]) {
		average_blocks(&recorder->fine, frame, &recorder->coarse, means);
		frame = means;
	}
	recorder->frames++;
	recorder->unreeled++;
	if (ranks.count == 1) {
		flow_write_behind(recorder->writer, frame);
		return;
	}
	if (recorder->writer)
		flow_begin_frame(recorder->writer, frame);
	for (int field = 0; field < FIELD_COUNT; field++)
		if (recorder->flow.has[field])
			split_gather(recorder->split, frame->field[field], write_levels,
				     &(struct destination){recorder->writer, field});
}

static char *reel_name(const struct recorder *recorder, size_t reel)
{
	return format_text("%s/frames-%zu.nc", recorder->folder, reel);
}

void recorder_cut_reel(struct recorder *recorder)
{
	if (!recorder->unreeled)
		return;
	if (recorder->writer) {
		char *name = reel_name(recorder, recorder->reels);
		flow_set_aside(recorder->writer, name);
		free(name);
	}
	recorder->reels++;
	open_writer(recorder);
}

static struct flow_reader *open_reel(const struct recorder *recorder, size_t reel)
{
	char *name = reel_name(recorder, reel);
	struct flow_reader *reader = flow_open(name, READ_VELOCITY, NULL);
	const struct flow *found = flow_of(reader), *wanted = &recorder->flow;
	bool belongs = found->scalars == wanted->scalars;
	for (int axis = 0; axis < AXIS_COUNT; axis++)
		belongs &= found->n[axis] == wanted->n[axis];
	if (!belongs)
		fail("%s: belongs to another run; remove the folder to start again", name);
	free(name);
	return reader;
}

void recorder_check_reels(const struct recorder *recorder)
{
	size_t frames = 0;
	for (size_t reel = 0; recorder->writer && reel < recorder->reels; reel++) {
		struct flow_reader *reader = open_reel(recorder, reel);
		frames += flow_of(reader)->frames;
		flow_close(reader);
	}
	if (recorder->writer && frames != recorder->frames)
		fail("%s: has %zu frames, not the %zu that were saved; remove it to start again",
		     recorder->folder, frames, recorder->frames);
}

static void copy_reel(const struct recorder *recorder, size_t reel, float *slab)
{
	struct flow_reader *reader = open_reel(recorder, reel);
	for (struct frame frame = {0}; flow_read(reader, &frame);) {
		flow_begin_frame(recorder->writer, &frame);
		for (int field = 0; field < FIELD_COUNT; field++) {
			for (int rank = 0; recorder->flow.has[field] && rank < ranks.count;
			     rank++) {
				const struct levels levels = split_levels(recorder->split, rank);
				flow_read_levels(reader, field, levels, slab);
				flow_write_levels(recorder->writer, field, levels, slab);
			}
		}
	}
	flow_close(reader);
}

static void join_reels(struct recorder *recorder)
{
	recorder_cut_reel(recorder);
	float *slab = allocate(flow_cells(&recorder->coarse), sizeof *slab);
	for (size_t reel = 0; recorder->writer && reel < recorder->reels; reel++)
		copy_reel(recorder, reel, slab);
	free(slab);
}

void recorder_finish(struct recorder *recorder, float *const face[AXIS_COUNT])
{
	if (recorder->reels)
		join_reels(recorder);
	for (int axis = 0; recorder->flow.has_faces && axis < AXIS_COUNT; axis++)
		if (face[axis])
			split_gather(recorder->split, face[axis], write_face_levels,
				     &(struct destination){recorder->writer, axis});
	if (recorder->writer)
		flow_finish(recorder->writer);
	frame_free(&recorder->means[0]);
	frame_free(&recorder->means[1]);
	flow_free(&recorder->flow);
}
