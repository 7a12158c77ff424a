/* A whole simulation: from a flow file's last frame to a new file of frames. */
#ifndef DNS_SIMULATE_H
#define DNS_SIMULATE_H
#include "io/flow.h"
#include "kernels/backend.h"

/* In SI units. NAN takes the default. */
struct simulation {
	double until; /* three time scales after the start */
	double every; /* a hundredth of the run */
	double dt; /* chosen step by step */
	double viscosity, diffusivity; /* the input's */
	const char *output;
	bool compress;
};

/* Closes the reader once it has the last frame. Ends with a note of the time spent stepping. */
void simulate(const struct backend *device, struct flow_reader *reader, struct simulation settings);

#endif
