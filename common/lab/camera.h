/* A camera's view of the tank: its frames, cropped and less their background, and their scale. */
#ifndef LAB_CAMERA_H
#define LAB_CAMERA_H
#include "io/flow/flow.h"
#include "io/image/image.h"

struct camera_options {
	struct io_options io;
	struct image_options images;
	struct texts background;
	struct range crop_x, crop_z;
};

struct camera {
	struct io_options io;
	struct images frames;
	struct image_options choice; /* of a channel and a slice */
	size_t left, bottom, width, height; /* of the crop, in pixels */
	float *background; /* cropped, or NULL */
	double pixel; /* m */
	struct attributes stated; /* by rendered frames, about themselves */
	struct missing_flags missing;
};

/* Whether any option is given that only measured frames can follow. */
bool describes_frames(const struct camera_options *options);

/* Between the two calls, the caller adds the flags that it lacks to camera->missing. */
struct camera camera_open(struct texts names, const struct camera_options *options);
void camera_prepare(struct camera *camera, const struct camera_options *options);
void camera_close(struct camera *camera);

/* Room for an uncropped frame, which camera_read needs; for free(). */
float *camera_buffer(const struct camera *camera);

/* Leaves [height][width] at the start of the buffer. Any thread may call it. */
void camera_read(const struct camera *camera, size_t index, float *buffer);

/* The mean of other frames from this camera, cropped and less the background; for free(). */
float *camera_mean(const struct camera *camera, struct texts names);

/* `given` if it is above 0, else what the frames state as `name`, else the flag is missing. */
double camera_setting(struct camera *camera, double given, const char *name, const char *flag);

/* The time between frames. A lone frame needs none. */
double camera_interval(struct camera *camera, bool needed);

/* The time of a frame, in s. */
double camera_time(const struct camera *camera, size_t index, double interval);

/* A plane with open sides, a cell a pixel, and as yet no fields or frames. */
struct flow camera_flow(const struct camera *camera);

#endif
