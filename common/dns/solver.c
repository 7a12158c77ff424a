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
#define FLUIDS 3 /* now, and two stages */
#define THINNEST_LAYER 4 /* planes for a thread: with fewer, it mostly reads their neighbours */

size_t solver_bytes(const struct flow *flow, struct levels levels)
{
	const struct slab slab = slab_of(flow, levels);
	return FLUIDS * fluid_bytes(&slab) + pressure_bytes(&slab);
}

struct solver solver_create(const struct backend *device, const struct flow *flow)
{
	return solver_create_part(device, flow, (struct levels){0, flow->n[AXIS_Z]});
}

struct solver solver_create_part(const struct backend *device, const struct flow *flow,
				 struct levels levels)
{
	const struct slab slab = slab_of(flow, levels);
	const float *inverse = slab.inverse_cell;
	const size_t bytes = FLUIDS * fluid_bytes(&slab);
	void *memory = device_allocate(device, bytes);
	if (device->is_host) /* takes the pages now, rather than in the first step */
		device->copy((struct copy){.to = memory, .bytes = bytes});
	return (struct solver){
		.device = device,
		.slab = slab,
		.pressure = pressure_create(device, &slab),
		.memory = memory,
		.now = fluid_within(&slab, memory, 0),
		.stage = {fluid_within(&slab, memory, 1), fluid_within(&slab, memory, 2)},
		.peak = device_allocate(device, sizeof(float)),
		.viscosity = (float)flow->viscosity,
		.diffusivity = (float)flow->diffusivity,
		.buoyancy = (float)(2 * flow_ag(flow)),
		.blown_rate = BLOWN_UP * flow_velocity_scale(flow) *
			      (inverse[ALONG_X] + inverse[ALONG_Y] + inverse[ALONG_Z]),
	};
}

void solver_free(struct solver *solver)
{
	solver->device->release(solver->memory);
	solver->device->release(solver->peak);
	pressure_free(&solver->pressure);
}

static float *cleared_peak(const struct solver *solver)
{
	solver->device->copy((struct copy){.to = solver->peak, .bytes = sizeof(float)});
	return solver->peak;
}

/* Over all ranks. This waits for the device. */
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
	return solver->cfl_rate > solver->blown_rate;
}

static void fill_halos(const struct solver *solver, struct fluid fluid)
{
	fluid_fill_halos(solver->device, &solver->slab, fluid);
}

static void advance_planes(const struct solver *solver, struct advance_flow op, int first,
			   int count)
{
	op.planes = (struct planes){first, count};
	solver->device->advance_flow(op);
}

/* Goes in layers from both walls, so that the projection finds the new velocities in the cache. */
static void run_stage(const struct solver *solver, struct fluid to, struct fluid from, float weight,
		      float dt)
{
	const struct advance_flow op = {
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
	const struct pressure *pressure = &solver->pressure;
	const int nz = op.slab.n[ALONG_Z], layer = pressure->batch;
	int done = 0, gathered = 0;
	if (op.slab.above) /* for w alone, which spares an exchange before the projection */
		advance_planes(solver, op, nz, 1);
	while (layer >= THINNEST_LAYER * omp_get_max_threads() && 2 * (done + layer) < nz) {
		advance_planes(solver, op, done, layer);
		done += layer;
		advance_planes(solver, op, nz - done, layer);
		pressure_gather(pressure, to, gathered, done - 1);
		gathered = done - 1;
	}
	advance_planes(solver, op, done, nz - 2 * done);
	pressure_project(pressure, to, gathered);
	fill_halos(solver, to);
}

/* Shu and Osher's third-order scheme: a mean of Euler steps, so it keeps their bounds. */
static void step(struct solver *solver, float dt)
{
	run_stage(solver, solver->stage[0], solver->now, 1, dt);
	run_stage(solver, solver->stage[1], solver->stage[0], 1.0F / 4, dt);
	run_stage(solver, solver->now, solver->stage[1], 2.0F / 3, dt);
	measure_cfl_rate(solver);
}

/* 1/s: how fast diffusion empties a cell. The shortest wave decays twice as fast. */
static double diffusion_rate(const struct solver *solver)
{
	double sum = 0;
	for (int axis = 0; axis < AXES; axis++)
		sum += pow(solver->slab.inverse_cell[axis], 2);
	return 2 * fmaxf(solver->viscosity, solver->diffusivity) * sum;
}

/* The longest step, in s, that is stable and accurate now. */
static double safe_dt(const struct solver *solver)
{
	const double frequency =
		sqrt((double)solver->buoyancy * solver->slab.inverse_cell[ALONG_Z]);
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

void solver_load(struct solver *solver, struct staggered state, double time)
{
	const struct backend *device = solver->device;
	const struct fluid now = solver->now;
	float *spare = solver->stage[0].c;
	field_upload(device, (struct pad_field){solver->slab, now.c, state.c}, spare);
	for (int axis = 0; axis < AXES; axis++)
		if (now.velocity[axis])
			field_upload(device,
				     (struct pad_field){solver->slab, now.velocity[axis],
							state.face[axis]},
				     spare);
	fill_halos(solver, now); /* and nothing flows through a wall, whatever the state says */
	measure_cfl_rate(solver);
	solver->blown_rate = fmin(fmax(solver->blown_rate, BLOWN_UP * solver->cfl_rate), FLT_MAX);
	solver->time = time;
}

void solver_project(struct solver *solver)
{
	pressure_project(&solver->pressure, solver->now, 0);
	fill_halos(solver, solver->now);
	measure_cfl_rate(solver);
}

static void download(const struct solver *solver, float *host, const float *field,
		     int average_along)
{
	if (host && field)
		field_download(solver->device,
			       (struct unpad_field){solver->slab, host, field, average_along},
			       solver->stage[0].c);
}

void solver_save(const struct solver *solver, struct staggered state)
{
	download(solver, state.c, solver->now.c, AS_STORED);
	for (int axis = 0; axis < AXES; axis++)
		download(solver, state.face[axis], solver->now.velocity[axis], AS_STORED);
}

void solver_frame(const struct solver *solver, struct frame *frame)
{
	frame->time = solver->time;
	download(solver, frame->field[FIELD_C], solver->now.c, AS_STORED);
	for (int axis = 0; axis < AXES; axis++)
		download(solver, frame->field[FIELD_U + axis], solver->now.velocity[axis], axis);
}
