/*
 * The device sums short columns of cells in float, and the host adds those in double. The rates are
 * smooth on the scale of a step, so an entry at each frame and every few steps is enough.
 */
#include "dns/ledger.h"

#include <math.h>

#include "cli/device.h"
#include "diag/profile.h"
#include "ranks/ranks.h"

enum {
	STEPS_APART = 6,
	FIRST_STEPS = 8, /* are all entered: a thin interface thickens fast */
	LAYER_DEPTH = 32, /* cells; few enough for a float's digits and a GPU's threads */
};

/* This slab's part of a mean over the box. */
static double part_of_mean(const struct ledger *ledger, enum budget_sum sum)
{
	const double of_columns =
		mean_of_values(ledger->host_sums + sum * ledger->columns, ledger->columns).mean;
	return of_columns * ledger->layers / (double)ledger->flow->n[AXIS_Z];
}

static struct budget measure(const struct ledger *ledger)
{
	const struct solver *solver = ledger->solver;
	const struct flow *flow = ledger->flow;
	solver->device->budget_sums(
		(struct budget_sums){solver->slab, solver->now, ledger->layers, ledger->sums});
	if (ledger->host_sums != ledger->sums)
		solver->device->download(ledger->host_sums, ledger->sums,
					 BUDGET_SUMS * ledger->columns * sizeof(float));

	double mean[BUDGET_SUMS];
	for (int sum = 0; sum < BUDGET_SUMS; sum++)
		mean[sum] = part_of_mean(ledger, sum);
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

struct ledger ledger_open(const struct solver *solver, struct flow *flow)
{
	const struct backend *device = solver->device;
	struct ledger ledger = {.solver = solver,
				.flow = flow,
				.layers = DIVIDE_UP(solver->slab.n[ALONG_Z], LAYER_DEPTH),
				.entries = 1};
	ledger.columns = ledger.layers * flow->n[AXIS_Y] * flow->n[AXIS_X];
	const size_t bytes = BUDGET_SUMS * ledger.columns * sizeof(float);
	ledger.sums = device_allocate(device, bytes);
	ledger.host_sums = device->is_host ? ledger.sums : staging_allocate(device, bytes);
	budget_declare(flow);
	ledger.now = measure(&ledger);
	return ledger;
}

void ledger_close(struct ledger *ledger)
{
	if (ledger->host_sums != ledger->sums)
		ledger->solver->device->release_staging(ledger->host_sums);
	ledger->solver->device->release(ledger->sums);
}

void ledger_carry_on(struct ledger *ledger, const struct flow *input, const struct frame *start)
{
	if (!budget_is_recorded(input))
		return;
	const struct budget before = budget_load(input, start);
	for (int term = TERM_DISSIPATED; term < TERMS; term++)
		ledger->now.term[term] = isfinite(before.term[term]) ? before.term[term] : 0;
}

void ledger_follow(struct ledger *ledger, bool frame_is_due)
{
	const long step = ledger->solver->steps;
	if (!frame_is_due && step > FIRST_STEPS && step < ledger->step + STEPS_APART)
		return;
	struct budget next = measure(ledger);
	budget_integrate(&next, &ledger->now, ledger->entries++ > 1 ? &ledger->last : NULL);
	ledger->last = ledger->now;
	ledger->now = next;
	ledger->step = step;
}

void ledger_store(const struct ledger *ledger, struct frame *frame)
{
	budget_store(ledger->flow, frame, &ledger->now);
}
