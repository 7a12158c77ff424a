/* From the last frame of any flow file to the solver's first state. */
#ifndef DNS_START_H
#define DNS_START_H
#include "dns/solver.h"

/*
 * The flow that a simulation from `input` gives, less its count of frames; for flow_free. The two
 * coefficients, in m2/s, replace the input's unless they are NAN. Fails if it cannot be simulated.
 */
struct flow simulated_flow(const struct flow *input, double viscosity, double diffusivity);

/* Reads the last frame into `first`, and loads the solver. `spare` is a second frame's memory. */
void start_from(struct flow_reader *reader, struct solver *solver, struct frame *first,
		const struct frame *spare);

/* A state in a frame's memory. */
struct staggered staggered_in(const struct frame *frame);

#endif
