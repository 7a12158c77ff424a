#include "dns/frame_writer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/lock.h"
#include "base/memory.h"
#include "base/output.h"
#include "io/files/suffix.h"
#include "parallel/ranks.h"
#include "resample/downsample_and_crop.h"

struct frame_writer frame_writer_open(const struct flow *flow, double end,
				      struct slab_decomposition split, const char *name,
				      bool compress)
{
	struct frame_writer frame_writer = {.name = name,
					    .end = end,
					    .compress = compress,
					    .flow = coarse_flow(flow, split.block),
					    .fine = split_part(split, flow)};
	const size_t *n = frame_writer.flow.n;
	frame_writer.split = (struct slab_decomposition){n[AXIS_X] * n[AXIS_Y], n[AXIS_Z], 1};
	frame_writer.coarse = split_part(frame_writer.split, &frame_writer.flow);
	for (int i = 0; split.block > 1 && i < 2; i++)
		frame_writer.means[i] = frame_allocate(&frame_writer.coarse);
	char *target = ranks.rank ? NULL : output_resolve(name);
	if (!target)
		return frame_writer;
	refuse_other_suffix(name, OUTPUT_FIELDS);
	output_require_replaceable(name);
	frame_writer.lock = lock_acquire(target, name);
	frame_writer.folder = format_text("%s" RESUME_SUFFIX, target);
	frame_writer.partial = format_text("%s/" PARTIAL_FILE, frame_writer.folder);
	output_require_replaceable(frame_writer.partial);
	release_claim(frame_writer.partial); /* it is read back to be compressed */
	free(target);
	return frame_writer;
}

/* A compressed output is a copy of the partial file, and at worst as large. */
static void require_disk_space(const struct frame_writer *frame_writer)
{
	const struct flow *flow = &frame_writer->flow;
	const double bytes = (frame_writer->compress ? 2 : 1) * (double)flow->frames *
			     (flow_is_plane(flow) ? 3 : 4) * (double)flow_cells(flow) *
			     sizeof(float);
	char *above =
		format_text("%.*s.", (int)(basename(frame_writer->folder) - frame_writer->folder),
			    frame_writer->folder);
	struct statvfs disk;
	struct stat partial = {0};
	(void)stat(frame_writer->partial, &partial);
	const bool known = !statvfs(above, &disk) && disk.f_blocks;
	free(above);
	const double room = (double)disk.f_bavail * (double)disk.f_frsize +
			    (double)partial.st_blocks * S_BLKSIZE;
	if (known && bytes > room)
		fail("%s: its %zu frames need %s%s, but the disk has room for %s; write fewer with "
		     "--every, or smaller ones with --factor",
		     frame_writer->name, flow->frames, readable_size(bytes).text,
		     frame_writer->compress ? " until they are compressed" : "",
		     readable_size(room).text);
}

void frame_writer_start(struct frame_writer *frame_writer)
{
	if (frame_writer->partial) {
		require_disk_space(frame_writer);
		flow_create_partial(frame_writer->name, frame_writer->partial, &frame_writer->flow,
				    frame_writer->end);
		frame_writer->writer = flow_reopen(frame_writer->partial, &frame_writer->flow, 0);
	} else if (ranks.rank == 0) {
		frame_writer->writer = flow_create(frame_writer->name, &frame_writer->flow,
						   frame_writer->compress);
	}
}

/* Appends a file's frames, and any faces, to the writer's, a slab at a time, and counts them. */
static void copy_frames(struct frame_writer *frame_writer, const char *path)
{
	struct flow_reader *reader = flow_open(path, READ_VELOCITY, NULL);
	const struct flow *found = flow_of(reader), *flow = &frame_writer->flow;
	bool belongs = found->scalars == flow->scalars &&
		       frame_writer->frames + found->frames <= flow->frames;
	for (int axis = 0; axis < AXIS_COUNT; axis++)
		belongs &= found->n[axis] == flow->n[axis];
	if (!belongs)
		fail("%s: belongs to another run; remove its folder to start again", path);

	float *slab = allocate(flow_cells(&frame_writer->coarse), sizeof *slab);
	for (struct frame frame = {0}; flow_read(reader, &frame);) {
		flow_begin_frame(frame_writer->writer, &frame);
		for (int field = 0; field < FIELD_COUNT; field++) {
			for (int rank = 0; flow->has[field] && rank < ranks.count; rank++) {
				const struct levels levels =
					split_levels(frame_writer->split, rank);
				flow_read_levels(reader, field, levels, slab);
				flow_write_levels(frame_writer->writer, field, levels, slab);
			}
		}
	}
	for (int axis = 0; found->has_faces && axis < AXIS_COUNT; axis++) {
		for (int rank = 0; flow->has[FIELD_U + axis] && rank < ranks.count; rank++) {
			const struct levels levels = split_levels(frame_writer->split, rank);
			flow_read_face_levels(reader, axis, levels, slab);
			flow_write_face_levels(frame_writer->writer, axis, levels, slab);
		}
	}
	free(slab);
	frame_writer->frames += found->frames;
	flow_close(reader);
}

static void join_segments(struct frame_writer *frame_writer, size_t frames, size_t segments)
{
	frame_writer_start(frame_writer);
	for (size_t i = 0; i < segments; i++) {
		char *path = format_text("%s/frames-%zu.nc", frame_writer->folder, i);
		copy_frames(frame_writer, path);
		free(path);
	}
	if (frame_writer->frames != frames)
		fail("%s: has %zu frames, not the %zu that were saved; remove it to start again",
		     frame_writer->folder, frame_writer->frames, frames);
}

void frame_writer_resume(struct frame_writer *frame_writer, size_t frames, size_t segments)
{
	if (frame_writer->partial && segments) {
		join_segments(frame_writer, frames, segments);
	} else if (frame_writer->partial) {
		if (access(frame_writer->partial, F_OK))
			fail("%s: is missing, so the run cannot carry on; remove its folder, and "
			     "unless %s is complete, start again",
			     frame_writer->partial, frame_writer->name);
		require_disk_space(frame_writer);
		frame_writer->writer =
			flow_reopen(frame_writer->partial, &frame_writer->flow, frames);
	}
	frame_writer->frames = frames;
	frame_writer->is_durable = true;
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

void frame_writer_write(struct frame_writer *frame_writer, struct frame *frame)
{
	struct frame *means = &frame_writer->means[frame_writer->frames % 2];
	if (means->field[FIELD_C]) {
		average_blocks(&frame_writer->fine, frame, &frame_writer->coarse, means);
		frame = means;
	}
	frame_writer->frames++;
	if (ranks.count == 1) {
		flow_write_behind(frame_writer->writer, frame);
		return;
	}
	if (frame_writer->writer)
		flow_begin_frame(frame_writer->writer, frame);
	for (int field = 0; field < FIELD_COUNT; field++)
		if (frame_writer->flow.has[field])
			split_gather(frame_writer->split, frame->field[field], write_levels,
				     &(struct destination){frame_writer->writer, field});
}

void frame_writer_sync(struct frame_writer *frame_writer)
{
	if (frame_writer->lock)
		lock_confirm(frame_writer->lock);
	if (frame_writer->writer)
		flow_sync(frame_writer->writer);
	frame_writer->is_durable = true;
}

/* Compressed chunks have no fixed places, so the output is a copy of the partial file. */
static void compress_partial(struct frame_writer *frame_writer)
{
	frame_writer->writer = flow_create(frame_writer->name, &frame_writer->flow, true);
	frame_writer->frames = 0;
	copy_frames(frame_writer, frame_writer->partial);
	flow_finish(frame_writer->writer);
	/* It is on the disk before the partial file goes. */
	sync_file(frame_writer->name, frame_writer->name);
	sync_parent_folder(frame_writer->folder);
}

void frame_writer_finish(struct frame_writer *frame_writer, float *const face[AXIS_COUNT])
{
	for (int axis = 0; frame_writer->flow.has_faces && axis < AXIS_COUNT; axis++)
		if (face[axis])
			split_gather(frame_writer->split, face[axis], write_face_levels,
				     &(struct destination){frame_writer->writer, axis});
	if (frame_writer->writer)
		flow_finish(frame_writer->writer);
	if (!frame_writer->partial)
		return;
	lock_confirm(frame_writer->lock);
	if (frame_writer->compress)
		compress_partial(frame_writer);
	else
		output_move(frame_writer->partial, frame_writer->name, frame_writer->is_durable);
}

void frame_writer_free(struct frame_writer *frame_writer)
{
	if (frame_writer->lock)
		lock_release(frame_writer->lock);
	frame_free(&frame_writer->means[0]);
	frame_free(&frame_writer->means[1]);
	flow_free(&frame_writer->flow);
	free(frame_writer->partial);
	free(frame_writer->folder);
}
