/* The solver's own budget, on its own faces and by its own differences, kept as it steps. */
#ifndef DNS_LEDGER_H
#define DNS_LEDGER_H
#include "diag/budget.h"
#include "dns/solver.h"

struct ledger {
	const struct solver *solver;
	const struct flow *flow;
	int layers;
	size_t columns; /* in all layers */
	float *sums, *host_sums;
	long entries, step; /* how many there have been, and the solver's step at the last */
	struct budget now, last;
};

/* Adds the budget to the scalars of `flow`, the output, and enters the solver's present state. */
struct ledger ledger_open(const struct solver *solver, struct flow *flow);
void ledger_close(struct ledger *ledger);

/* Continues the integrals of the frame that the solver started from, if it has any. */
void ledger_carry_on(struct ledger *ledger, const struct flow *input, const struct frame *start);

/* Call after every step. */
void ledger_follow(struct ledger *ledger, bool frame_is_due);

void ledger_store(const struct ledger *ledger, struct frame *frame);

#endif
