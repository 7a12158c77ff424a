/* Block means of a flow. */
#include "cli/shared_options.h"
#include "resample/downsample_and_crop.h"

int main(int argc, char **argv)
{
	int factor = 2;
	const struct flag flags[] = {
		OPT_INTEGER("factor", &factor, 1, FLOW_MAX_AXIS, "N",
			    "average over blocks of N cells along each axis"),
		OPT_OUTPUT,
		OPT_COMPRESS,
		OPT_FRAMES,
		OPT_SCALES,
		OPT_BOUNDARY,
		OPT_END,
	};
	const struct tool tool = {
		.summary = "Averages a flow over cubes of cells, or a plane over squares.",
		.operands = "[FILE]",
		.max_operands = 1,
		.example = "rti-downsample --factor 2 -o coarse.nc fine.nc",
		.flags = flags,
	};
	struct texts files = parse_options(argc, argv, &tool);

	struct flow_reader *reader = flow_open(
		files.item[0], READ_VELOCITY_IF_ANY | READ_UNEVEN | READ_HOLES | READ_WITH_PROGRESS,
		&shared.input);
	const struct flow *fine = flow_of(reader);
	struct flow coarse = coarse_flow(fine, (size_t)factor);
	struct frame in = frame_allocate(fine), out = frame_allocate(&coarse);
	struct flow_writer *writer = flow_create(shared.output, &coarse, shared.compress);

	while (flow_read(reader, &in)) {
		average_blocks(fine, &in, &coarse, &out);
		flow_write(writer, &out);
	}
	if (coarse.has_faces) {
		flow_read_faces(reader, in.field + FIELD_U);
		flow_write_faces(writer, in.field + FIELD_U);
	}

	flow_close(reader);
	flow_finish(writer);
	frame_free(&in);
	frame_free(&out);
	flow_free(&coarse);
	return 0;
}
