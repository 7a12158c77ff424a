/* Concentration from images whose counts are linear in it. */
#include <math.h>
#include <stdlib.h>

#include "cli/error.h"
#include "cli/vectorised.h"
#include "import/recording.h"
#include "io/image.h"

struct image_source {
	struct recording recording;
	struct images images;
	double pure[2]; /* counts in the light fluid and in the heavy */
};

/* Returns the number of holes. */
VECTORISED static size_t counts_to_c(float *field, size_t cells, float light, float heavy)
{
	unsigned holes = 0; /* an image has at most 2^30 pixels */
	for (size_t i = 0; i < cells; i++) {
		const float c = (field[i] - light) / (heavy - light);
		const bool finite = fabsf(c) <= FLT_MAX;
		field[i] = finite ? c : NAN;
		holes += !finite;
	}
	return holes;
}

static void read_image(struct source *source, size_t position, struct frame *frame)
{
	struct image_source *self = (struct image_source *)source;
	float *c = frame->field[FIELD_C];
	recording_seek(&self->recording, position, frame);
	images_read(&self->images, frame->index, c);
	frame->holes[FIELD_C] = counts_to_c(c, flow_cells(&source->flow), (float)self->pure[0],
					    (float)self->pure[1]);
	recording_count(&self->recording, frame->holes[FIELD_C],
			images_file(&self->images, frame->index));
}

static void close_images(struct source *source)
{
	struct image_source *self = (struct image_source *)source;
	recording_end(&self->recording, "pixels");
	images_close(&self->images);
	free(self);
}

struct source *image_source(struct texts names, const struct input_options *options)
{
	struct image_source *self = allocate(1, sizeof *self);
	struct source *source = &self->recording.source;
	*source = (struct source){.flow = flow_blank(), .read = read_image, .close = close_images};
	struct flow *flow = &source->flow;
	self->images = images_open(names);
	flow->name = self->images.name;
	flow->n[AXIS_X] = self->images.width;
	flow->n[AXIS_Z] = self->images.height;
	flow->has[FIELD_C] = true;

	if (!options->cell_size)
		fail("%s: the size of a pixel is unknown; give it in m with --cell-size",
		     flow->name);
	parse_cell("--cell-size", options->cell_size, flow->cell);
	if (!options->pure)
		fail("%s: the counts in the two pure fluids are unknown; give --pure LIGHT:HEAVY",
		     flow->name);
	parse_pair("--pure", options->pure, ':', self->pure);
	if (self->pure[0] == self->pure[1])
		usage_error("--pure needs two different counts, not '%s'", options->pure);

	struct texts files = {self->images.count, allocate(self->images.count, sizeof *files.item)};
	for (size_t i = 0; i < files.count; i++)
		files.item[i] = images_file(&self->images, i);
	recording_begin(&self->recording, files, options->frame_interval, "--frame-interval",
			options);
	free(files.item);
	return source;
}
