/* A plane of a flow before a simulated camera. All that is made from it says "simulated". */
#ifndef LAB_SIMULATED_CAMERA_H
#define LAB_SIMULATED_CAMERA_H
#include <gsl/gsl_rng.h>

#include "io/flow/flow.h"
#include "io/image/image.h"

struct simulated_camera_options {
	struct io_options io;
	long seed;
	int magnify; /* pixels along a cell */
	double noise; /* RMS, over the signal, in the brightest light */
};

struct simulated_camera {
	struct simulated_camera_options options;
	struct flow_reader *reader; /* seekable */
	const struct flow *flow;
	struct frame frame;
	size_t width, height; /* pixels */
	double pixel; /* m */
	gsl_rng *random;
	struct attributes statements; /* for struct camera */
};

/* `request` is for flow_open. The flow must be one plane of square cells. */
struct simulated_camera simulated_camera_open(struct texts names, unsigned request,
					      struct simulated_camera_options options);
void simulated_camera_close(struct simulated_camera *scene);

/* A stack of `count` frames, whose description holds the statements. */
struct stack_writer *simulated_camera_stack(const struct simulated_camera *scene, const char *name,
					    size_t count);

/* Records light, from 0 to about 1, with a dark level, shot noise and read noise. Overwrites it. */
void simulated_camera_expose(struct simulated_camera *scene, float *light,
			     struct stack_writer *stack);

#endif
