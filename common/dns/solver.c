#include "dns/solver.h"

#include <math.h>

#include "cli/device.h"
#include "cli/error.h"
#include "dns/fields.h"

#define BUOYANT_ANGLE 0.3 /* the most that the fastest possible mode may grow or turn in a step */
#define RK3_DECAY_LIMIT 2.51 /* the largest rate of decay, times dt, that is stable */
#define BLOWN_UP 1000 /* times the velocity scale, or the speed at the start */
#define MOST_STEPS 1e9 /* between two frames */

size_t solver_bytes(const struct flow *flow)
{
	const struct slab slab = slab_of(flow);
	return 3 * fluid_bytes(&slab) + pressure_bytes(&slab);
}

struct solver solver_create(const struct backend *device, const struct flow *flow)
{
	const struct slab slab = slab_of(flow);
	const float *inverse = slab.inverse_cell;
	return (struct solver){
		.device = device,
		.slab = slab,
		.pressure = pressure_create(device, &slab),
		.now = fluid_allocate(device, &slab),
		.stage = {fluid_allocate(device, &slab), fluid_allocate(device, &slab)},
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
	fluid_release(solver->device, &solver->slab, solver->now);
	fluid_release(solver->device, &solver->slab, solver->stage[0]);
	fluid_release(solver->device, &solver->slab, solver->stage[1]);
	solver->device->release(solver->peak);
	pressure_free(&solver->pressure);
}

/* A step's one wait for the device. */
static void measure_crossing_rate(struct solver *solver)
{
	const struct backend *device = solver->device;
	float rate = 0;
	device->copy((struct copy){.to = solver->peak, .bytes = sizeof rate});
	device->crossing_rate((struct crossing_rate){solver->slab, solver->now, solver->peak});
	device->download(&rate, solver->peak, sizeof rate);
	solver->crossing_rate = rate;
}

static void fill_halos(const struct solver *solver, struct fluid fluid)
{
	solver->device->mirror_walls((struct mirror_walls){solver->slab, fluid});
}

static void run_stage(const struct solver *solver, struct fluid to, struct fluid from, float weight,
		      float dt)
{
	solver->device->advance_flow((struct advance_flow){
		.slab = solver->slab,
		.to = to,
		.start = solver->now,
		.from = from,
		.weight = weight,
		.dt = dt,
		.viscosity = solver->viscosity,
		.diffusivity = solver->diffusivity,
		.buoyancy = solver->buoyancy,
	});
	project(&solver->pressure, to);
	fill_halos(solver, to);
}

/* Shu and Osher's third-order scheme: a mean of Euler steps, so it keeps any bounds that they do.
 */
static void step(struct solver *solver, float dt)
{
	run_stage(solver, solver->stage[0], solver->now, 1, dt);
	run_stage(solver, solver->stage[1], solver->stage[0], 1.0F / 4, dt);
	run_stage(solver, solver->now, solver->stage[1], 2.0F / 3, dt);
	measure_crossing_rate(solver);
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
	return fmin(1 / (solver->crossing_rate + diffusion_rate(solver)),
		    BUOYANT_ANGLE / frequency);
}

/* How many steps cover `duration`. One that is a millionth too long is not split for it. */
static double count_steps(const struct solver *solver, double duration)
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
	const double steps = count_steps(solver, target - solver->time);
	const double dt = (target - solver->time) / steps;
	if (solver->fixed_dt > 0 && !solver->warned && dt > safe_dt(solver)) {
		note("at t = %g s, --dt exceeds the safe step of %.3g s; c may leave its bounds",
		     solver->time, safe_dt(solver));
		solver->warned = true;
	}
	step(solver, (float)dt);
	solver->time = steps > 1 ? solver->time + dt : target;
	solver->steps++;
	if (solver->crossing_rate > solver->blown_rate)
		fail("the flow blew up at t = %g s, in step %ld; try a smaller --dt than %.3g, or "
		     "a "
		     "larger --viscosity",
		     solver->time, solver->steps, dt);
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
	/* Nothing flows through the wall, whatever the state says. */
	device->copy((struct copy){.to = now.velocity[ALONG_Z] - HALO,
				   .bytes = solver->slab.plane * sizeof(float)});
	fill_halos(solver, now);
	measure_crossing_rate(solver);
	solver->blown_rate =
		fmin(fmax(solver->blown_rate, BLOWN_UP * solver->crossing_rate), FLT_MAX);
	solver->time = time;
}

void solver_project(struct solver *solver)
{
	project(&solver->pressure, solver->now);
	fill_halos(solver, solver->now);
	measure_crossing_rate(solver);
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
