/* The solver's own budget, on its own faces and by its own differences, kept as it steps. */
#ifndef DNS_BUDGET_H
#define DNS_BUDGET_H
#include "dns/solver.h"
#include "measure/budget_terms.h"

struct budget_log {
	const struct solver *solver;
	const struct flow *flow;
	int layers;
	size_t columns; /* in all layers */
	float *sums, *host_sums;
	long entries, step; /* how many there have been, and the solver's step at the last */
	struct budget now, last;
};

/* Adds the budget to the scalars of `flow`, the output, and enters the solver's present state. */
struct budget_log budget_log_open(const struct solver *solver, struct flow *flow);
void budget_log_close(struct budget_log *budget_log);

/* Continues the integrals of the frame that the solver started from, if it has any. */
void budget_log_carry_on(struct budget_log *budget_log, const struct flow *input,
			 const struct frame *start);

/* Call after every step. */
void budget_log_follow(struct budget_log *budget_log, bool frame_is_due);

void budget_log_store(const struct budget_log *budget_log, struct frame *frame);

#endif
