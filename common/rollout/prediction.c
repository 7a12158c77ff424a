#include "rollout/prediction.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/input.h"
#include "base/temporary.h"

struct prediction {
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

struct prediction *prediction_create(const char *name, const struct flow *flow, bool compress,
				     bool open_ended)
{
	struct prediction *prediction = allocate(1, sizeof *prediction);
	*prediction = (struct prediction){name, flow_copy(flow), .compress = compress};
	if (open_ended && may_be_stream(name))
		prediction->spool = temporary_create(NULL);
	else
		prediction->writer = flow_create(name, flow, compress);
	return prediction;
}

void prediction_write(struct prediction *prediction, const struct frame *frame, bool behind)
{
	prediction->written++;
	if (prediction->writer) {
		(behind ? flow_write_behind : flow_write)(prediction->writer, frame);
		return;
	}
	const int spool = temporary_descriptor(prediction->spool);
	const char *path = temporary_path(prediction->spool);
	write_all(spool, path, &frame->time, sizeof frame->time);
	for (int f = 0; f < FIELD_COUNT; f++)
		if (prediction->flow.has[f])
			write_all(spool, path, frame->field[f],
				  flow_cells(&prediction->flow) * sizeof(float));
}

static void send_spool(struct prediction *prediction, bool complete)
{
	struct flow *flow = &prediction->flow;
	flow->frames = prediction->written + !complete;
	prediction->writer = flow_create(prediction->name, flow, prediction->compress);
	struct input spool = input_open(temporary_path(prediction->spool));
	struct frame frame = frame_allocate(flow);
	for (size_t i = 0, offset = 0; i < prediction->written; i++) {
		offset += input_read(&spool, offset, &frame.time, sizeof frame.time);
		for (int f = 0; f < FIELD_COUNT; f++)
			if (flow->has[f])
				offset += input_read(&spool, offset, frame.field[f],
						     flow_cells(flow) * sizeof(float));
		flow_write(prediction->writer, &frame);
	}
	frame_free(&frame);
	input_close(&spool);
	temporary_remove(prediction->spool);
}

void prediction_finish(struct prediction *prediction, bool complete)
{
	if (prediction->spool)
		send_spool(prediction, complete);
	(prediction->written == prediction->flow.frames ? flow_finish
							: flow_finish_early)(prediction->writer);
	flow_free(&prediction->flow);
	free(prediction);
}
