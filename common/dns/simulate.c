#include "dns/simulate.h"

#include <math.h>
#include <stdio.h>

#include "cli/device.h"
#include "cli/error.h"
#include "cli/memory.h"
#include "cli/progress.h"
#include "dns/ledger.h"
#include "dns/start.h"

#define DEFAULT_TIME_SCALES 3
#define DEFAULT_INTERVALS 100
#define SAME_TIME 1e-6 /* of an interval between frames */

/* Frame n is at origin + (skipped + n) every, unless it is the last, which is at `until`. */
struct schedule {
	double origin, skipped, every, until;
	size_t frames;
};

static bool is_whole(double number)
{
	return fabs(number - round(number)) < SAME_TIME;
}

/* Times are counted from zero where they can be, so that a chained run has an unbroken one's. */
static struct schedule plan_frames(const struct flow *flow, double start, double until,
				   double every)
{
	if (isnan(until))
		until = start + DEFAULT_TIME_SCALES * flow_time_scale(flow);
	if (until <= start)
		fail("%s: its last frame is at t = %g s, so --until must be later than that, not "
		     "%g",
		     flow->name, start, until);
	if (isnan(every))
		every = (until - start) / DEFAULT_INTERVALS;
	const double intervals = fmax(ceil((until - start) / every - SAME_TIME), 1);
	if (intervals >= FLOW_MAX_FRAMES)
		fail("--every %g gives %.3g frames, but a file holds at most %zu", every, intervals,
		     FLOW_MAX_FRAMES);

	struct schedule schedule = {start, 0, every, until, (size_t)intervals + 1};
	if (is_whole(start / every)) {
		schedule.origin = 0;
		schedule.skipped = round(start / every);
	}
	const double regular_end = schedule.origin + (schedule.skipped + intervals) * every;
	if (fabs(regular_end - until) < SAME_TIME * every)
		schedule.until = regular_end;
	return schedule;
}

static double frame_time(const struct schedule *schedule, size_t n)
{
	return n + 1 < schedule->frames
		       ? schedule->origin + (schedule->skipped + (double)n) * schedule->every
		       : schedule->until;
}

static size_t frame_bytes(const struct flow *flow)
{
	return (flow_is_plane(flow) ? 3 : 4) * flow_cells(flow) * sizeof(float);
}

static void require_room(const struct backend *device, const struct flow *flow)
{
	char what[100];
	snprintf(what, sizeof what, "a grid of %zu x %zu x %zu cells", flow->n[AXIS_X],
		 flow->n[AXIS_Y], flow->n[AXIS_Z]);
	const size_t frames = 2 * frame_bytes(flow);
	device_require(device, solver_bytes(flow) + (device->is_host ? frames : 0), what,
		       "a smaller --grid in rti-gen-ic, or rti-downsample");
	require_memory((double)frames, what);
}

/* One block, which starts with c. */
static struct frame staging_frame(const struct backend *device, const struct flow *flow)
{
	struct frame frame = {.field = {staging_allocate(device, frame_bytes(flow))}};
	float *field = frame.field[FIELD_C];
	for (int next = FIELD_U; next < FIELD_COUNT; next++)
		if (flow->has[next])
			frame.field[next] = field += flow_cells(flow);
	return frame;
}

/* Writes every frame and then the faces. Returns the seconds spent stepping. */
static double run(struct solver *solver, struct ledger *ledger, const struct schedule *schedule,
		  struct flow_writer *writer, struct frame frames[2])
{
	struct progress progress = progress_begin("frames", (double)schedule->frames - 1);
	double seconds = 0;
	ledger_store(ledger, &frames[0]);
	flow_write_behind(writer, &frames[0]);
	for (size_t n = 1; n < schedule->frames; n++) {
		const double from = solver->time, to = frame_time(schedule, n),
			     began = seconds_now();
		while (solver->time < to) {
			solver_step_towards(solver, to);
			ledger_follow(ledger, solver->time >= to);
			progress_update(&progress, (double)n - (to - solver->time) / (to - from),
					NULL);
		}
		seconds += seconds_now() - began;
		solver_frame(solver, &frames[n % 2]);
		ledger_store(ledger, &frames[n % 2]);
		flow_write_behind(writer, &frames[n % 2]);
	}
	struct staggered last = staggered_in(&frames[schedule->frames % 2]);
	last.c = NULL;
	solver_save(solver, last);
	flow_write_faces(writer, last.face);
	progress_end(&progress);
	return seconds;
}

void simulate(const struct backend *device, struct flow_reader *reader, struct simulation settings)
{
	struct flow flow =
		simulated_flow(flow_of(reader), settings.viscosity, settings.diffusivity);
	require_room(device, &flow);
	struct frame frames[2] = {staging_frame(device, &flow), staging_frame(device, &flow)};
	struct solver solver = solver_create(device, &flow);
	solver.fixed_dt = isnan(settings.dt) ? 0 : settings.dt;
	start_from(reader, &solver, &frames[0], &frames[1]);
	struct ledger ledger = ledger_open(&solver, &flow);
	ledger_carry_on(&ledger, flow_of(reader), &frames[0]);

	const struct schedule schedule =
		plan_frames(&flow, solver.time, settings.until, settings.every);
	flow.frames = schedule.frames;
	struct flow_writer *writer = flow_create(settings.output, &flow, settings.compress);
	flow_close(reader);
	const double seconds = run(&solver, &ledger, &schedule, writer, frames);
	flow_finish(writer);
	note("%ld steps in %.3f s: %.3f ns a cell a step", solver.steps, seconds,
	     1e9 * seconds / (double)solver.steps / (double)flow_cells(&flow));

	ledger_close(&ledger);
	solver_free(&solver);
	device->release_staging(frames[0].field[FIELD_C]);
	device->release_staging(frames[1].field[FIELD_C]);
	flow_free(&flow);
}
