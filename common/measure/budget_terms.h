/*
 * The terms of the budgets of energy and of the variance of c, for unit horizontal area. The solver
 * records them as a flow's scalars; without that record they are estimated from the frames.
 */
#ifndef MEASURE_BUDGET_TERMS_H
#define MEASURE_BUDGET_TERMS_H
#include "io/flow/flow.h"

enum term {
	TERM_KINETIC, /* + axis: int <u^2> / 2 dz */
	TERM_MOMENT =
		TERM_KINETIC + AXIS_COUNT, /* int <c> zeta dz: the potential energy over 2 A g */
	TERM_VARIANCE, /* int <(c - its mean over the box)^2> dz */

	TERM_DISSIPATION, /* nu int <|grad u|^2> dz */
	TERM_SINKING, /* kappa (<c> at the top - at the bottom): how diffusion lowers the moment */
	TERM_GRADIENT, /* int <|grad c|^2> dz */

	TERM_DISSIPATED, /* the integrals of those three over time, in the same order */
	TERM_SUNK,
	TERM_GRADIENT_SUM,
	TERMS
};

struct budget {
	double time, term[TERMS];
};

double budget_kinetic(const struct budget *budget);

/* Carries the integrals on to `now`, along a parabola; or a line, if `earlier` is NULL. */
void budget_integrate(struct budget *now, const struct budget *last, const struct budget *earlier);

/* Adds the terms to a flow's scalars, and to one of its frames. */
void budget_declare(struct flow *flow);
void budget_store(const struct flow *flow, struct frame *frame, const struct budget *budget);

bool budget_is_recorded(const struct flow *flow);
struct budget budget_load(const struct flow *flow, const struct frame *frame);

#endif
