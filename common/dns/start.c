#include "dns/start.h"

#include <math.h>
#include <string.h>

#include "cli/error.h"
#include "dns/faces.h"

#define PRESET_RESOLUTION 47 /* 2 A g dx^3 / nu^2 in both of the paper's simulations */

static void settle_boundaries(struct flow *flow)
{
	for (int axis = AXIS_X; axis < AXIS_Z; axis++)
		if (flow->n[axis] > 1 && flow->boundary[axis] != FLOW_PERIODIC)
			fail("%s: the solver needs periodic sides, but the boundary in %s is '%s'; "
			     "--boundary periodic joins them regardless",
			     flow->name, axis_names[axis], boundary_names[flow->boundary[axis]]);
	if (flow->boundary[AXIS_Z] != FLOW_WALL)
		note("%s: the boundary in z is '%s', but the solver puts walls there", flow->name,
		     boundary_names[flow->boundary[AXIS_Z]]);
	flow->boundary[AXIS_Z] = FLOW_WALL;
}

static void settle_coefficients(struct flow *flow)
{
	const double cell = fmax(flow->cell[AXIS_X], flow->cell[AXIS_Z]), ag = flow_ag(flow);
	if (isnan(flow->viscosity)) {
		flow->viscosity = sqrt(2 * ag * pow(cell, 3) / PRESET_RESOLUTION);
		note("%s has no viscosity: taking %.3g m2/s, which its grid resolves; --viscosity "
		     "sets it",
		     flow->name, flow->viscosity);
	}
	if (isnan(flow->diffusivity)) {
		flow->diffusivity = flow->viscosity;
		note("%s has no diffusivity: taking the viscosity; --diffusivity sets it",
		     flow->name);
	}
	if (flow->viscosity < 0 || flow->diffusivity < 0)
		fail("%s: the viscosity (%g) and the diffusivity (%g) must not be negative",
		     flow->name, flow->viscosity, flow->diffusivity);
}

struct flow simulated_flow(const struct flow *input, double viscosity, double diffusivity)
{
	struct flow flow = flow_copy(input);
	flow.viscosity = isnan(viscosity) ? input->viscosity : viscosity;
	flow.diffusivity = isnan(diffusivity) ? input->diffusivity : diffusivity;
	settle_boundaries(&flow);
	settle_coefficients(&flow);
	for (int axis = 0; axis < AXIS_COUNT; axis++) {
		const int field = FIELD_U + axis;
		flow.has[field] = flow.n[axis] > 1;
		if (flow.has[field] && !input->has[field])
			note("%s has no %s: it starts as zero", flow.name, field_names[field]);
		if (!flow.has[field] && input->has[field])
			note("%s is a plane: its %s is left out", flow.name, field_names[field]);
	}
	flow.has_faces = true;
	return flow;
}

struct staggered staggered_in(const struct frame *frame)
{
	float *const *field = frame->field;
	return (struct staggered){field[FIELD_C], {field[FIELD_U], field[FIELD_V], field[FIELD_W]}};
}

static void start_from_centres(const struct flow *input, struct solver *solver,
			       const struct frame *first, struct staggered state)
{
	const struct staggered centres = staggered_in(first);
	for (int axis = 0; axis < AXIS_COUNT; axis++) {
		if (!centres.face[axis])
			continue;
		if (!input->has[FIELD_U + axis])
			memset(centres.face[axis], 0, flow_cells(input) * sizeof(float));
		centres_to_faces(input, axis, centres.face[axis], state.face[axis]);
	}
	solver_load(solver, state, first->time);
	solver_project(solver);
	solver_save(solver, state);
	const double given = mean_square_speed(input, centres.face);
	if (given > 0)
		note("%s has no face velocities: interpolating and projecting cost %.3g%% of the "
		     "kinetic energy",
		     input->name, 100 * (1 - mean_square_speed(input, state.face) / given));
}

void start_from(struct flow_reader *reader, struct solver *solver, struct frame *first,
		const struct frame *spare)
{
	const struct flow *input = flow_of(reader);
	struct frame wanted = *first;
	bool has_faces = input->has_faces;
	for (int field = FIELD_U; field < FIELD_COUNT; field++) {
		has_faces &= input->has[field] == (first->field[field] != NULL);
		if (!input->has[field])
			wanted.field[field] = NULL;
	}
	flow_read_last(reader, &wanted);
	first->time = wanted.time;
	memcpy(first->scalar, wanted.scalar, sizeof first->scalar);

	struct staggered state = staggered_in(spare);
	state.c = first->field[FIELD_C];
	if (has_faces) {
		flow_read_faces(reader, state.face);
		solver_load(solver, state, first->time);
	} else {
		start_from_centres(input, solver, first, state);
	}
}
