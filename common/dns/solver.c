#include "dns/solver.h"

#include <float.h>
#include <math.h>
#include <omp.h>

#include "base/error.h"
#include "dns/fields.h"
#include "parallel/device.h"
#include "parallel/ranks.h"

#define BUOYANT_ANGLE 0.3 /* the most that the fastest possible mode may grow or turn in a step */
#define RK3_DECAY_LIMIT 2.51 /* the largest rate of decay, times dt, that is stable */
#define BLOWN_UP 1000 /* times the velocity scale, or the speed at the start */
#define NARROWEST_RANGE 0.01 /* of c, over its size: a uniform c still has rounding errors */
#define MOST_STEPS 1e9 /* between two frames */
#define STATES 3 /* now, and two stages */
#define THINNEST_BLOCK 4 /* planes for a thread: with fewer, it mostly reads their neighbours */

size_t solver_bytes(const struct flow *flow, struct levels levels)
{
	const struct slab slab = slab_of(flow, levels);
	return STATES * fluid_bytes(&slab) + poisson_bytes(&slab);
}

struct solver solver_create(const struct backend *device, const struct flow *flow,
			    struct solver_options options)
{
	const struct levels whole = {0, flow->n[AXIS_Z]};
	const struct slab slab = slab_of(flow, options.levels.count ? options.levels : whole);
	const struct boundary_conditions boundaries = boundary_conditions_of(flow, options.walls);
	const float *inverse = slab.inverse_cell;
	const size_t bytes = STATES * fluid_bytes(&slab);
	void *memory = device_allocate(device, bytes);
	if (device->is_host) /* Take the pages now, rather than in the first step. */
		device->copy((struct copy){.to = memory, .bytes = bytes});
	return (struct solver){
		.fixed_dt = options.fixed_dt,
		.device = device,
		.slab = slab,
		.boundaries = boundaries,
		.poisson = poisson_create(device, &slab, &boundaries),
		.memory = memory,
		.now = fluid_within(&slab, memory, 0),
		.stage = {fluid_within(&slab, memory, 1), fluid_within(&slab, memory, 2)},
		.peak = device_allocate(device, sizeof(float)),
		.viscosity = (float)flow->viscosity,
		.diffusivity = (float)flow->diffusivity,
		.buoyancy = (float)(2 * flow_ag(flow)),
		.blow_up_rate = BLOWN_UP * flow_velocity_scale(flow) *
				(inverse[AXIS_X] + inverse[AXIS_Y] + inverse[AXIS_Z]),
	};
}

void solver_free(struct solver *solver)
{
	solver->device->release(solver->memory);
	solver->device->release(solver->peak);
	poisson_free(&solver->poisson);
}

static float *cleared_peak(const struct solver *solver)
{
	solver->device->copy((struct copy){.to = solver->peak, .bytes = sizeof(float)});
	return solver->peak;
}

/* Waits for the device, and takes the maximum over all ranks. */
static double download_peak(const struct solver *solver)
{
	float peak = 0;
	solver->device->download(&peak, solver->peak, sizeof peak);
	double largest = peak;
	if (!is_whole_box(&solver->slab))
		ranks_max(&largest, 1);
	return largest;
}

static void measure_cfl_rate(struct solver *solver)
{
	solver->device->cfl_rate(
		(struct cfl_rate){solver->slab, solver->now, cleared_peak(solver)});
	solver->cfl_rate = download_peak(solver);
}

double solver_overshoot(const struct solver *solver)
{
	const double low = solver->c_range[0], high = solver->c_range[1];
	const float middle = (float)((low + high) / 2);
	solver->device->scalar_deviation((struct scalar_deviation){solver->slab, solver->now.c,
								   middle, cleared_peak(solver)});
	const double beyond = download_peak(solver) - (high - low) / 2;
	return beyond > 0 ? beyond / fmax(high - low, NARROWEST_RANGE * fabsf(middle)) : 0;
}

bool solver_has_blown_up(const struct solver *solver)
{
	return solver->cfl_rate > solver->blow_up_rate;
}

static void fill_halos(const struct solver *solver, struct fluid fluid)
{
	const struct boundary_rule *walls = solver->boundaries.at[AXIS_Z];
	solver->device->fill_wall_halos((struct fill_wall_halos){
		solver->slab, fluid, {walls[0].tangential_factor, walls[1].tangential_factor}});
	fluid_exchange_halos(&solver->slab, fluid);
}

static void advance_planes(const struct solver *solver, struct advance_flow stage, int first,
			   int count)
{
	stage.planes = (struct planes){first, count};
	solver->device->advance_flow(stage);
}

/* Goes in blocks from both walls, so that the Poisson solve finds the new velocities in the cache.
 */
static void add_right_hand_side(struct solver *solver, struct fluid to, struct fluid from,
				float weight, float dt)
{
	const struct advance_flow stage = {
		.slab = solver->slab,
		.to = to,
		.start = solver->now,
		.from = from,
		.weight = weight,
		.dt = dt,
		.viscosity = solver->viscosity,
		.diffusivity = solver->diffusivity,
		.buoyancy = solver->buoyancy,
	};
	const int nz = solver->slab.n[AXIS_Z], block = solver->poisson.block;
	int done = 0;
	if (solver->slab.above) /* Advancing w on the slab's top spares an exchange of halos. */
		advance_planes(solver, stage, nz, 1);
	while (block >= THINNEST_BLOCK * omp_get_max_threads() && 2 * (done + block) < nz) {
		advance_planes(solver, stage, done, block);
		done += block;
		advance_planes(solver, stage, nz - done, block);
		poisson_start_early(&solver->poisson, to, done - 1);
	}
	advance_planes(solver, stage, done, nz - 2 * done);
}

/* to = now + weight (from + dt d(from)/dt - now), by the projection method. */
static void run_stage(struct solver *solver, struct fluid to, struct fluid from, float weight,
		      float dt)
{
	add_right_hand_side(solver, to, from, weight, dt);
	poisson_solve(&solver->poisson, to);
	poisson_correct(&solver->poisson, to);
	fill_halos(solver, to);
}

/* Shu and Osher's third-order Runge-Kutta scheme is a mean of Euler steps, so it keeps their
 * bounds. */
static void step(struct solver *solver, float dt)
{
	run_stage(solver, solver->stage[0], solver->now, 1, dt);
	run_stage(solver, solver->stage[1], solver->stage[0], 1.0F / 4, dt);
	run_stage(solver, solver->now, solver->stage[1], 2.0F / 3, dt);
	measure_cfl_rate(solver);
}

/* How fast diffusion empties a cell, in 1/s. The shortest wave decays twice as fast. */
static double diffusion_rate(const struct solver *solver)
{
	double sum = 0;
	for (int axis = 0; axis < AXIS_COUNT; axis++)
		sum += pow(solver->slab.inverse_cell[axis], 2);
	return 2 * fmaxf(solver->viscosity, solver->diffusivity) * sum;
}

/* The longest step, in s, that meets the CFL, diffusion and buoyancy limits now. */
static double safe_dt(const struct solver *solver)
{
	const double frequency = sqrt((double)solver->buoyancy * solver->slab.inverse_cell[AXIS_Z]);
	return fmin(1 / (solver->cfl_rate + diffusion_rate(solver)), BUOYANT_ANGLE / frequency);
}

/* A step that is a millionth too long is not split for it. */
double solver_count_steps(const struct solver *solver, double duration)
{
	const double longest = solver->fixed_dt > 0 ? solver->fixed_dt : safe_dt(solver);
	const double steps = ceil(duration / longest * (1 - 1e-6));
	if (steps > MOST_STEPS)
		fail("the next frame is %g s away and a step is %g s; are the units right?",
		     duration, longest);
	if (2 * diffusion_rate(solver) * duration / steps > RK3_DECAY_LIMIT)
		fail("the flow would blow up: diffusion is unstable with --dt %g; %.3g s is safe",
		     longest, safe_dt(solver));
	return steps;
}

void solver_step_towards(struct solver *solver, double target)
{
	const double steps = solver_count_steps(solver, target - solver->time);
	const double dt = (target - solver->time) / steps;
	if (solver->fixed_dt > 0 && !solver->warned && dt > safe_dt(solver)) {
		note("at t = %g s, --dt exceeds the safe step of %.3g s; c may leave its bounds",
		     solver->time, safe_dt(solver));
		solver->warned = true;
	}
	step(solver, (float)dt);
	solver->time = steps > 1 ? solver->time + dt : target;
	solver->steps++;
	solver->dt = dt;
}

static size_t dense_bytes(const struct slab *slab)
{
	return sizeof(float) * slab->n[AXIS_X] * slab->n[AXIS_Y] * slab->n[AXIS_Z];
}

/* An array on the host goes to and from a GPU through a stage's memory, idle between steps. */
static void load_field(const struct solver *solver, float *field, const float *dense,
		       bool on_device)
{
	if (!on_device && !solver->device->is_host) {
		solver->device->upload(solver->stage[0].c, dense, dense_bytes(&solver->slab));
		dense = solver->stage[0].c;
	}
	solver->device->pad_field((struct pad_field){solver->slab, field, dense});
}

static void save_field(const struct solver *solver, float *dense, const float *field,
		       int average_along, bool on_device)
{
	if (!dense || !field)
		return;
	float *to = on_device || solver->device->is_host ? dense : solver->stage[0].c;
	solver->device->unpad_field((struct unpad_field){solver->slab, to, field, average_along});
	if (to != dense)
		solver->device->download(dense, to, dense_bytes(&solver->slab));
}

void solver_load(struct solver *solver, struct staggered state, double time)
{
	const struct fluid now = solver->now;
	load_field(solver, now.c, state.c, state.on_device);
	for (int axis = 0; axis < AXIS_COUNT; axis++)
		if (now.velocity[axis])
			load_field(solver, now.velocity[axis], state.face[axis], state.on_device);
	fill_halos(solver, now); /* This also stops any flow through a wall. */
	measure_cfl_rate(solver);
	solver->blow_up_rate =
		fmin(fmax(solver->blow_up_rate, BLOWN_UP * solver->cfl_rate), FLT_MAX);
	solver->time = time;
}

void solver_project(struct solver *solver)
{
	poisson_solve(&solver->poisson, solver->now);
	poisson_correct(&solver->poisson, solver->now);
	fill_halos(solver, solver->now);
	measure_cfl_rate(solver);
}

void solver_save(const struct solver *solver, struct staggered state)
{
	save_field(solver, state.c, solver->now.c, AS_STORED, state.on_device);
	for (int axis = 0; axis < AXIS_COUNT; axis++)
		save_field(solver, state.face[axis], solver->now.velocity[axis], AS_STORED,
			   state.on_device);
}

void solver_frame(const struct solver *solver, struct frame *frame)
{
	frame->time = solver->time;
	save_field(solver, frame->field[FIELD_C], solver->now.c, AS_STORED, false);
	for (int axis = 0; axis < AXIS_COUNT; axis++)
		save_field(solver, frame->field[FIELD_U + axis], solver->now.velocity[axis], axis,
			   false);
}
