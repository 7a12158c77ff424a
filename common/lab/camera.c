#include "lab/camera.h"

#include <float.h>
#include <jansson.h>
#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/vectorised.h"

/* A rendered stack's description is a JSON object; see scene.c. Any other is ignored. */
static struct attributes statements_of(const struct images *images)
{
	struct attributes stated = {0};
	char *description = images_description(images);
	json_t *root = description ? json_loads(description, 0, NULL) : NULL, *value = NULL;
	const char *name = NULL;
	json_object_foreach(json_object_get(root, "simulated"), name, value)
	{
		if (json_is_string(value))
			attribute_set_text(&stated, name, json_string_value(value));
		else
			attribute_set_number(&stated, name, json_number_value(value));
	}
	json_decref(root);
	free(description);
	return stated;
}

static double stated_or(const struct camera *camera, const char *name, double otherwise)
{
	const double stated = attribute_number(&camera->stated, name);
	return isnan(stated) ? otherwise : stated;
}

double camera_setting(struct camera *camera, double given, const char *name, const char *flag)
{
	const double value = given > 0 ? given : stated_or(camera, name, 0);
	if (value <= 0)
		missing_flag(&camera->missing, camera->frames.name, "%s", flag);
	return value;
}

double camera_interval(struct camera *camera, bool needed)
{
	const double given = camera->io.input.frame_interval;
	return needed ? camera_setting(camera, images_interval(&camera->frames, given), "interval",
				       "--frame-interval, the time between frames in s")
		      : 0;
}

double camera_time(const struct camera *camera, size_t index, double interval)
{
	const double *ticks = camera->frames.ticks;
	return stated_or(camera, "start", 0) + interval * (ticks ? ticks[index] : (double)index);
}

bool describes_frames(const struct camera_options *options)
{
	return options->images.channel || options->images.slice || options->background.count ||
	       options->crop_x.step || options->crop_z.step;
}

struct camera camera_open(struct texts names, const struct camera_options *options)
{
	const struct input_options *input = &options->io.input;
	if (describes_arrays(input) || input->pure)
		usage_error(
			"--variables, --axes, --channels, --up, --units, --pure, --trajectory and "
			"--repeats describe flow files; camera frames have --channel");
	struct camera camera = {.io = options->io, .choice = options->images};
	camera.frames = images_open(names, options->images, &camera.missing);
	const struct images *frames = &camera.frames;
	const struct range x = range_within(options->crop_x, frames->width, "--crop-x",
					    frames->name, "columns"),
			   z = range_within(options->crop_z, frames->height, "--crop-z",
					    frames->name, "rows");
	camera.left = (size_t)x.first;
	camera.bottom = (size_t)z.first;
	camera.width = range_count(x);
	camera.height = range_count(z);
	camera.stated = statements_of(frames);
	const double pixel =
		input->cell_size ? parse_real("--cell-size", input->cell_size, SI_MIN, SI_MAX) : 0;
	camera.pixel = camera_setting(&camera, pixel, "pixel", "--cell-size, a pixel's side in m");
	return camera;
}

void camera_prepare(struct camera *camera, const struct camera_options *options)
{
	const struct images *frames = &camera->frames;
	if (camera->missing.message)
		usage_error("%s", camera->missing.message);
	/* Either tool holds about six frames, and one more for each thread. */
	require_memory((6.0 + omp_get_max_threads()) * sizeof(float) * frames->width *
			       frames->height,
		       frames->name);
	if (options->background.count)
		camera->background = camera_mean(camera, options->background);
}

void camera_close(struct camera *camera)
{
	images_note_repeats(&camera->frames);
	images_close(&camera->frames);
	attributes_free(&camera->stated);
	free(camera->background);
}

float *camera_buffer(const struct camera *camera)
{
	return allocate(camera->frames.width * camera->frames.height, sizeof(float));
}

/* Subtracts the background, if any. Returns whether every pixel is finite. */
VECTORISED static bool clean_row(float *row, const float *background, size_t width)
{
	int strange = 0;
	for (size_t i = 0; i < width; i++) {
		row[i] -= background ? background[i] : 0;
		strange |= !(fabsf(row[i]) <= FLT_MAX);
	}
	return !strange;
}

static void read_cropped(const struct camera *camera, const struct images *images, size_t index,
			 float *buffer)
{
	images_read(images, index, buffer);
	const size_t width = camera->width;
	for (size_t j = 0; j < camera->height; j++) {
		float *row = buffer + j * width;
		memmove(row, buffer + (camera->bottom + j) * images->width + camera->left,
			width * sizeof *row);
		if (!clean_row(row, camera->background ? camera->background + j * width : NULL,
			       width))
			fail("%s: row %zu from the bottom has pixels that are not numbers",
			     images_file(images, index), camera->bottom + j);
	}
}

void camera_read(const struct camera *camera, size_t index, float *buffer)
{
	read_cropped(camera, &camera->frames, index, buffer);
}

VECTORISED static void blend(float *restrict mean, const float *frame, float share, size_t pixels)
{
	for (size_t i = 0; i < pixels; i++)
		mean[i] += (frame[i] - mean[i]) * share;
}

float *camera_mean(const struct camera *camera, struct texts names)
{
	struct image_options choice = camera->choice;
	choice.calibration = true;
	struct images images = images_open(names, choice, NULL);
	if (images.bits && camera->frames.bits && images.bits != camera->frames.bits)
		fail("%s: has counts of %u bits, but %s has %u, so they differ in scale",
		     images.name, images.bits, camera->frames.name, camera->frames.bits);
	if (images.width != camera->frames.width || images.height != camera->frames.height)
		fail("%s: has %zu x %zu pixels, but %s has %zu x %zu", images.name, images.width,
		     images.height, camera->frames.name, camera->frames.width,
		     camera->frames.height);
	const size_t pixels = camera->width * camera->height;
	float *frame = camera_buffer(camera), *mean = allocate(pixels, sizeof *mean);
	for (size_t n = 0; n < images.count; n++) {
		read_cropped(camera, &images, n, frame);
		blend(mean, frame, 1 / (float)(n + 1), pixels);
	}
	free(frame);
	images_close(&images);
	return mean;
}

struct flow camera_flow(const struct camera *camera)
{
	const struct input_options *given = &camera->io.input;
	const double pixel = camera->pixel, frame_height = pixel * (double)camera->frames.height;
	struct flow flow = flow_blank();
	flow.name = camera->frames.name;
	flow.n[AXIS_X] = camera->width;
	flow.n[AXIS_Y] = 1;
	flow.n[AXIS_Z] = camera->height;
	flow.cell[AXIS_X] = flow.cell[AXIS_Y] = flow.cell[AXIS_Z] = pixel;
	flow.origin[AXIS_X] = stated_or(camera, "left", 0) + pixel * (double)camera->left;
	flow.origin[AXIS_Z] = stated_or(camera, "bottom", 0) + pixel * (double)camera->bottom;
	flow.boundary[AXIS_X] = flow.boundary[AXIS_Z] = FLOW_OPEN;
	flow.atwood = given->atwood > 0 ? given->atwood : stated_or(camera, "atwood", NAN);
	flow.gravity = given->gravity > 0 ? given->gravity : stated_or(camera, "gravity", NAN);
	flow.height = given->height > 0 ? given->height : stated_or(camera, "height", frame_height);
	attribute_set_number(&flow.attributes, "midplane",
			     stated_or(camera, "midplane", frame_height / 2));
	const char *const carried[] = {"source", "history"};
	for (size_t i = 0; i < COUNT_OF(carried); i++)
		if (attribute_text(&camera->stated, carried[i]))
			attribute_set_text(&flow.attributes, carried[i],
					   attribute_text(&camera->stated, carried[i]));
	return flow;
}
