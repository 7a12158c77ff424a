/* The time that a model's step takes once it is under way. */
#ifndef NN_STEP_TIMER_H
#define NN_STEP_TIMER_H
#include <stdbool.h>

/* All zero at the start. */
struct step_timer {
	long steps, timed;
	double last, seconds;
};

/* Ends a step. One that is not `typical`, since it did other work too, is not timed. */
void step_timer_mark(struct step_timer *step_timer, bool typical);
void step_timer_report(const struct step_timer *step_timer);

#endif
