#include "rollout/output.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/file_operations.h"
#include "base/input.h"
#include "base/temporary.h"

struct rollout_output {
	const char *name;
	struct flow flow;
	bool compress;
	size_t written;
	struct flow_writer *writer; /* NULL while the frames are spooled */
	struct temporary *spool; /* for each frame, its time and then its fields */
};

/* A link counts, since /dev/stdout is one. */
static bool may_be_stream(const char *name)
{
	struct stat status;
	return !strcmp(name, "-") || (!lstat(name, &status) && !S_ISREG(status.st_mode));
}

struct rollout_output *rollout_output_create(const char *name, const struct flow *flow,
					     bool compress, bool open_ended)
{
	struct rollout_output *output = allocate(1, sizeof *output);
	*output = (struct rollout_output){name, flow_copy(flow), .compress = compress};
	if (open_ended && may_be_stream(name))
		output->spool = temporary_create(NULL);
	else
		output->writer = flow_create(name, flow, compress);
	return output;
}

void rollout_output_write(struct rollout_output *output, const struct frame *frame, bool behind)
{
	output->written++;
	if (output->writer) {
		(behind ? flow_write_behind : flow_write)(output->writer, frame);
		return;
	}
	const int spool = temporary_descriptor(output->spool);
	const char *path = temporary_path(output->spool);
	write_all(spool, path, &frame->time, sizeof frame->time);
	for (int f = 0; f < FIELD_COUNT; f++)
		if (output->flow.has[f])
			write_all(spool, path, frame->field[f],
				  flow_cells(&output->flow) * sizeof(float));
}

static void send_spool(struct rollout_output *output, bool complete)
{
	struct flow *flow = &output->flow;
	flow->frames = output->written + !complete;
	output->writer = flow_create(output->name, flow, output->compress);
	struct input spool = input_open(temporary_path(output->spool));
	struct frame frame = frame_allocate(flow);
	for (size_t i = 0, offset = 0; i < output->written; i++) {
		offset += input_read(&spool, offset, &frame.time, sizeof frame.time);
		for (int f = 0; f < FIELD_COUNT; f++)
			if (flow->has[f])
				offset += input_read(&spool, offset, frame.field[f],
						     flow_cells(flow) * sizeof(float));
		flow_write(output->writer, &frame);
	}
	frame_free(&frame);
	input_close(&spool);
	temporary_remove(output->spool);
}

void rollout_output_finish(struct rollout_output *output, bool complete)
{
	if (output->spool)
		send_spool(output, complete);
	(output->written == output->flow.frames ? flow_finish : flow_finish_early)(output->writer);
	flow_free(&output->flow);
	free(output);
}
