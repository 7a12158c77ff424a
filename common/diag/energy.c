#include "diag/energy.h"

#include <stdlib.h>

#include "diag/profile.h"

double kinetic_energy(const struct flow *flow, const struct frame *frame)
{
	double sum = 0;
	for (int f = FIELD_U; f < FIELD_COUNT; f++) {
		if (!flow->has[f])
			continue;
		struct level *velocity = mean_profile(flow, frame->field[f]);
		for (size_t z = 0; z < flow->n[AXIS_Z]; z++)
			sum += velocity[z].mean_square;
		free(velocity);
	}
	return sum / 2 * flow->cell[AXIS_Z];
}

double potential_energy(const struct flow *flow, const struct frame *frame)
{
	double sum = 0, midplane = flow_midplane(flow);
	struct level *c = mean_profile(flow, frame->field[FIELD_C]);
	for (size_t z = 0; z < flow->n[AXIS_Z]; z++)
		sum += c[z].mean * (flow_centre(flow, AXIS_Z, z) - midplane);
	free(c);
	return 2 * flow_ag(flow) * sum * flow->cell[AXIS_Z];
}
