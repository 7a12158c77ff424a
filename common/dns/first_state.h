/* From the last frame of any flow file to the solver's first state. */
#ifndef DNS_FIRST_STATE_H
#define DNS_FIRST_STATE_H
#include <stdint.h>

#include "dns/slab_decomposition.h"
#include "dns/solver.h"
#include "dns/transport_coefficients.h"

/* The first rank's reader, and what every rank knows of its flow. */
struct first_state {
	struct flow_reader *reader; /* NULL on the others */
	struct flow flow; /* borrowed; on the others it has no attributes */
	uint32_t checksum; /* on the first: of the fields read so far */
};

/* All ranks call this together, as they do start_from. */
struct first_state source_of(struct flow_reader *reader);

/*
 * The flow that a simulation from `input` gives, less its count of frames; for flow_free. A note
 * states its viscosity and diffusivity. Fails if it cannot be simulated.
 */
struct flow simulated_flow(const struct flow *input, struct coefficients given);

/* Reads this rank's slab of the last frame into `first`, and loads the solver. `spare` is a second
 * slab's memory. */
void start_from(struct first_state *source, struct slab_decomposition split, struct solver *solver,
		struct frame *first, const struct frame *spare);

/* A state in a frame's memory. */
struct staggered staggered_in(const struct frame *frame);

#endif
