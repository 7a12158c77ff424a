#include "dns/recorder.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "cli/descriptor.h"
#include "cli/error.h"
#include "cli/lock.h"
#include "cli/memory.h"
#include "cli/output.h"
#include "diag/resample.h"
#include "io/suffix.h"
#include "ranks/ranks.h"

struct recorder recorder_open(const struct flow *flow, double end, struct split split,
			      const char *name, bool compress)
{
	struct recorder recorder = {.name = name,
				    .end = end,
				    .compress = compress,
				    .flow = coarse_flow(flow, split.block),
				    .fine = split_part(split, flow)};
	const size_t *n = recorder.flow.n;
	recorder.split = (struct split){n[AXIS_X] * n[AXIS_Y], n[AXIS_Z], 1};
	recorder.coarse = split_part(recorder.split, &recorder.flow);
	for (int i = 0; split.block > 1 && i < 2; i++)
		recorder.means[i] = frame_allocate(&recorder.coarse);
	char *target = ranks.rank ? NULL : output_resolve(name);
	if (!target)
		return recorder;
	refuse_other_suffix(name, OUTPUT_FIELDS);
	output_require_replaceable(name);
	recorder.lock = lock_acquire(target, name);
	recorder.folder = format_text("%s" RESUME_SUFFIX, target);
	recorder.partial = format_text("%s/" PARTIAL_FILE, recorder.folder);
	output_require_replaceable(recorder.partial);
	release_claim(recorder.partial); /* it is read back to be compressed */
	free(target);
	return recorder;
}

/* A compressed output is a copy of the partial file, and at worst as large. */
static void require_disk_space(const struct recorder *recorder)
{
	const struct flow *flow = &recorder->flow;
	const double bytes = (recorder->compress ? 2 : 1) * (double)flow->frames *
			     (flow_is_plane(flow) ? 3 : 4) * (double)flow_cells(flow) *
			     sizeof(float);
	char *above = format_text("%.*s.", (int)(basename(recorder->folder) - recorder->folder),
				  recorder->folder);
	struct statvfs disk;
	struct stat partial = {0};
	(void)stat(recorder->partial, &partial);
	const bool known = !statvfs(above, &disk) && disk.f_blocks;
	free(above);
	const double room = (double)disk.f_bavail * (double)disk.f_frsize +
			    (double)partial.st_blocks * S_BLKSIZE;
	if (known && bytes > room)
		fail("%s: its %zu frames need %s%s, but the disk has room for %s; write fewer with "
		     "--every, or smaller ones with --factor",
		     recorder->name, flow->frames, readable_size(bytes).text,
		     recorder->compress ? " until they are compressed" : "",
		     readable_size(room).text);
}

void recorder_start(struct recorder *recorder)
{
	if (recorder->partial) {
		require_disk_space(recorder);
		flow_create_partial(recorder->name, recorder->partial, &recorder->flow,
				    recorder->end);
		recorder->writer = flow_reopen(recorder->partial, &recorder->flow, 0);
	} else if (ranks.rank == 0) {
		recorder->writer = flow_create(recorder->name, &recorder->flow, recorder->compress);
	}
}

/* Appends a file's frames, and any faces, to the writer's, a slab at a time, and counts them. */
static void copy_frames(struct recorder *recorder, const char *path)
{
	struct flow_reader *reader = flow_open(path, READ_VELOCITY, NULL);
	const struct flow *found = flow_of(reader), *flow = &recorder->flow;
	bool belongs =
		found->scalars == flow->scalars && recorder->frames + found->frames <= flow->frames;
	for (int axis = 0; axis < AXIS_COUNT; axis++)
		belongs &= found->n[axis] == flow->n[axis];
	if (!belongs)
		fail("%s: belongs to another run; remove its folder to start again", path);

	float *slab = allocate(flow_cells(&recorder->coarse), sizeof *slab);
	for (struct frame frame = {0}; flow_read(reader, &frame);) {
		flow_begin_frame(recorder->writer, &frame);
		for (int field = 0; field < FIELD_COUNT; field++) {
			for (int rank = 0; flow->has[field] && rank < ranks.count; rank++) {
				const struct levels levels = split_levels(recorder->split, rank);
				flow_read_levels(reader, field, levels, slab);
				flow_write_levels(recorder->writer, field, levels, slab);
			}
		}
	}
	for (int axis = 0; found->has_faces && axis < AXIS_COUNT; axis++) {
		for (int rank = 0; flow->has[FIELD_U + axis] && rank < ranks.count; rank++) {
			const struct levels levels = split_levels(recorder->split, rank);
			flow_read_face_levels(reader, axis, levels, slab);
			flow_write_face_levels(recorder->writer, axis, levels, slab);
		}
	}
	free(slab);
	recorder->frames += found->frames;
	flow_close(reader);
}

static void join_segments(struct recorder *recorder, size_t frames, size_t segments)
{
	recorder_start(recorder);
	for (size_t i = 0; i < segments; i++) {
		char *path = format_text("%s/frames-%zu.nc", recorder->folder, i);
		copy_frames(recorder, path);
		free(path);
	}
	if (recorder->frames != frames)
		fail("%s: has %zu frames, not the %zu that were saved; remove it to start again",
		     recorder->folder, recorder->frames, frames);
}

void recorder_resume(struct recorder *recorder, size_t frames, size_t segments)
{
	if (recorder->partial && segments) {
		join_segments(recorder, frames, segments);
	} else if (recorder->partial) {
		if (access(recorder->partial, F_OK))
			fail("%s: is missing, so the run cannot carry on; remove its folder, and "
			     "unless %s is complete, start again",
			     recorder->partial, recorder->name);
		require_disk_space(recorder);
		recorder->writer = flow_reopen(recorder->partial, &recorder->flow, frames);
	}
	recorder->frames = frames;
	recorder->is_durable = true;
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

void recorder_sync(struct recorder *recorder)
{
	if (recorder->lock)
		lock_confirm(recorder->lock);
	if (recorder->writer)
		flow_sync(recorder->writer);
	recorder->is_durable = true;
}

/* Compressed chunks have no fixed places, so the output is a copy of the partial file. */
static void compress_partial(struct recorder *recorder)
{
	recorder->writer = flow_create(recorder->name, &recorder->flow, true);
	recorder->frames = 0;
	copy_frames(recorder, recorder->partial);
	flow_finish(recorder->writer);
	/* It is on the disk before the partial file goes. */
	sync_file(recorder->name, recorder->name);
	sync_parent_folder(recorder->folder);
}

void recorder_finish(struct recorder *recorder, float *const face[AXIS_COUNT])
{
	for (int axis = 0; recorder->flow.has_faces && axis < AXIS_COUNT; axis++)
		if (face[axis])
			split_gather(recorder->split, face[axis], write_face_levels,
				     &(struct destination){recorder->writer, axis});
	if (recorder->writer)
		flow_finish(recorder->writer);
	if (!recorder->partial)
		return;
	lock_confirm(recorder->lock);
	if (recorder->compress)
		compress_partial(recorder);
	else
		output_move(recorder->partial, recorder->name, recorder->is_durable);
}

void recorder_free(struct recorder *recorder)
{
	if (recorder->lock)
		lock_release(recorder->lock);
	frame_free(&recorder->means[0]);
	frame_free(&recorder->means[1]);
	flow_free(&recorder->flow);
	free(recorder->partial);
	free(recorder->folder);
}
