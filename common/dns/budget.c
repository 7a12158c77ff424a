/*
 * The device sums short columns of cells in float, and the host adds those in double. The rates are
 * smooth on the scale of a step, so an entry at each frame and every few steps is enough.
 */
#include "dns/budget.h"

#include <math.h>

#include "measure/profile.h"
#include "parallel/device.h"
#include "parallel/ranks.h"

enum {
	STEPS_APART = 6,
	FIRST_STEPS = 8, /* are all entered: a thin interface thickens fast */
	LAYER_DEPTH = 32, /* cells; few enough for a float's digits and a GPU's threads */
};

/* This slab's part of a mean over the box. */
static double part_of_mean(const struct budget_log *budget_log, enum budget_sum sum)
{
	const double of_columns = mean_of_values(budget_log->host_sums + sum * budget_log->columns,
						 budget_log->columns)
					  .mean;
	return of_columns * budget_log->layers / (double)budget_log->flow->n[AXIS_Z];
}

static struct budget measure(const struct budget_log *budget_log)
{
	const struct solver *solver = budget_log->solver;
	const struct flow *flow = budget_log->flow;
	solver->device->budget_sums((struct budget_sums){solver->slab, solver->now,
							 budget_log->layers, budget_log->sums});
	if (budget_log->host_sums != budget_log->sums)
		solver->device->download(budget_log->host_sums, budget_log->sums,
					 BUDGET_SUMS * budget_log->columns * sizeof(float));

	double mean[BUDGET_SUMS];
	for (int sum = 0; sum < BUDGET_SUMS; sum++)
		mean[sum] = part_of_mean(budget_log, sum);
	if (!is_whole_box(&solver->slab))
		ranks_sum(mean, BUDGET_SUMS);

	const double depth = flow_length(flow, AXIS_Z), c = mean[SUM_C];
	const double middle = flow->origin[AXIS_Z] + depth / 2 - flow_midplane(flow);
	struct budget budget = {.time = solver->time};
	double *term = budget.term;
	for (int axis = 0; axis < AXES; axis++)
		term[TERM_KINETIC + axis] = depth * mean[SUM_SPEED + axis] / 2;
	term[TERM_MOMENT] = depth * (flow->cell[AXIS_Z] * mean[SUM_MOMENT] + middle * c);
	term[TERM_VARIANCE] = depth * (c * (1 - c) - mean[SUM_MIXED]);
	term[TERM_DISSIPATION] = flow->viscosity * depth * mean[SUM_STRAIN];
	term[TERM_SINKING] = flow->diffusivity * (double)flow->n[AXIS_Z] * mean[SUM_RISE];
	term[TERM_GRADIENT] = depth * mean[SUM_GRADIENT];
	return budget;
}

struct budget_log budget_log_open(const struct solver *solver, struct flow *flow)
{
	const struct backend *device = solver->device;
	struct budget_log budget_log = {.solver = solver,
					.flow = flow,
					.layers = DIVIDE_UP(solver->slab.n[ALONG_Z], LAYER_DEPTH),
					.entries = 1};
	budget_log.columns = budget_log.layers * flow->n[AXIS_Y] * flow->n[AXIS_X];
	const size_t bytes = BUDGET_SUMS * budget_log.columns * sizeof(float);
	budget_log.sums = device_allocate(device, bytes);
	budget_log.host_sums = device->is_host ? budget_log.sums : staging_allocate(device, bytes);
	budget_declare(flow);
	budget_log.now = measure(&budget_log);
	return budget_log;
}

void budget_log_close(struct budget_log *budget_log)
{
	if (budget_log->host_sums != budget_log->sums)
		budget_log->solver->device->release_staging(budget_log->host_sums);
	budget_log->solver->device->release(budget_log->sums);
}

void budget_log_carry_on(struct budget_log *budget_log, const struct flow *input,
			 const struct frame *start)
{
	if (!budget_is_recorded(input))
		return;
	const struct budget before = budget_load(input, start);
	for (int term = TERM_DISSIPATED; term < TERMS; term++)
		budget_log->now.term[term] = isfinite(before.term[term]) ? before.term[term] : 0;
}

void budget_log_follow(struct budget_log *budget_log, bool frame_is_due)
{
	const long step = budget_log->solver->steps;
	if (!frame_is_due && step > FIRST_STEPS && step < budget_log->step + STEPS_APART)
		return;
	struct budget next = measure(budget_log);
	budget_integrate(&next, &budget_log->now,
			 budget_log->entries++ > 1 ? &budget_log->last : NULL);
	budget_log->last = budget_log->now;
	budget_log->now = next;
	budget_log->step = step;
}

void budget_log_store(const struct budget_log *budget_log, struct frame *frame)
{
	budget_store(budget_log->flow, frame, &budget_log->now);
}
