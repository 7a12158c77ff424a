/* The Boussinesq equations, stepped in time on any device; docs/simulation.md gives the method. */
#ifndef DNS_SOLVER_H
#define DNS_SOLVER_H
#include "dns/poisson.h"
#include "io/flow/flow.h"

struct solver {
	double time; /* s */
	long steps;
	double fixed_dt; /* s: the longest step to take, or 0 to choose each one */
	bool warned; /* that it is too long */
	double dt; /* s: of the latest step */
	double c_range[2]; /* the least and the greatest c at the start, which the equations keep */

	const struct backend *device;
	struct slab slab;
	struct pressure pressure;
	void *memory; /* of the fluids */
	struct fluid now, stage[2];
	float *peak; /* one number on the device */
	float viscosity, diffusivity, buoyancy;
	double cfl_rate; /* 1/s: the largest |u|/dx + |v|/dy + |w|/dz now */
	double blown_rate; /* one that no real flow reaches */
};

/* On the host, each [z][y][x]: c at the centres and velocities on the lower faces. v is 3D only. */
struct staggered {
	float *c;
	float *face[AXIS_COUNT];
};

/* For a flow whose grid, A, g, viscosity and diffusivity are known. */
struct solver solver_create(const struct backend *device, const struct flow *flow);
void solver_free(struct solver *solver);

/* One rank's slab, the ranks being in order of height. They then make every call together, and
 * the arrays below hold only those levels. */
struct solver solver_create_part(const struct backend *device, const struct flow *flow,
				 struct levels levels);
size_t solver_bytes(const struct flow *flow, struct levels levels);

/* Takes a state as it stands. If it may have divergence, call solver_project next. */
void solver_load(struct solver *solver, struct staggered state, double time);
void solver_project(struct solver *solver);

/* How many steps would now cover a time in s. Fails if they are countless, or must be unstable. */
double solver_count_steps(const struct solver *solver, double duration);

/* One of the equal steps that lead to `target`, the last exactly. */
void solver_step_towards(struct solver *solver, double target);

/* Whether a speed is not finite, or far beyond any real one. This costs nothing. */
bool solver_has_blown_up(const struct solver *solver);

/* How far c lies outside c_range, as a share of that range. This reads all of c. */
double solver_overshoot(const struct solver *solver);

/* Each fills those of the arrays that are not NULL: as the solver has them, or at the centres. */
void solver_save(const struct solver *solver, struct staggered state);
void solver_frame(const struct solver *solver, struct frame *frame);

#endif
