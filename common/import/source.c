#include "import/source.h"

#include <stdlib.h>

#include "base/error.h"

struct flow_source {
	struct source source;
	struct flow_reader *reader;
};

static void read_flow(struct source *source, size_t position, struct frame *frame)
{
	struct flow_reader *reader = ((struct flow_source *)source)->reader;
	if (source->times)
		flow_read_at(reader, position, frame);
	else
		flow_read(reader, frame);
}

static void close_flow(struct source *source)
{
	flow_close(((struct flow_source *)source)->reader);
	flow_free(&source->flow);
	free(source);
}

struct source *flow_source(struct texts names, unsigned request,
			   const struct input_options *options)
{
	struct flow_source *self = allocate(1, sizeof *self);
	self->reader = flow_open_all(names, request | READ_UNEVEN | READ_HOLES, options);
	self->source =
		(struct source){.flow = flow_copy(flow_of(self->reader)),
				.times = request & READ_SEEKABLE ? flow_times(self->reader) : NULL,
				.read = read_flow,
				.close = close_flow};
	flow_keep_scalars(&self->source.flow, flow_of(self->reader));
	return &self->source;
}
