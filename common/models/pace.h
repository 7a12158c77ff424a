/* The time that a model's step takes once it is under way. */
#ifndef MODELS_PACE_H
#define MODELS_PACE_H
#include <stdbool.h>

/* All zero at the start. */
struct pace {
	long steps, timed;
	double last, seconds;
};

/* Ends a step. One that is not `typical`, since it did other work too, is not timed. */
void pace_mark(struct pace *pace, bool typical);
void pace_report(const struct pace *pace);

#endif
