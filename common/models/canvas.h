/* The layers between a task's fields and Walrus's canvas, on which they are padded and shifted. */
#ifndef MODELS_CANVAS_H
#define MODELS_CANVAS_H
#include "models/geometry.h"

long canvas_points(const struct geometry *geometry);
long canvas_channels(const struct task *task); /* the fields', in whole groups */

/* `jitter` is on the device. */
struct tensor *paint_canvas(struct tape *tape, const struct task *task,
			    const struct geometry *geometry, const int *jitter,
			    const float *context);
struct tensor *paint_sides(struct tape *tape, const struct geometry *geometry, const int *jitter);
struct tensor *crop_canvas(struct tape *tape, struct tensor *canvas,
			   const struct geometry *geometry, const int *jitter, struct tensor *bias);

#endif
