/* Which moments of a record to show, and which frame of another record belongs with each. */
#ifndef PLOT_CHOSEN_TIMES_H
#define PLOT_CHOSEN_TIMES_H
#include <stdbool.h>
#include <stddef.h>

struct chosen_times {
	size_t count;
	double *time; /* ascending, except as the user lists them */
};

/* The distinct finite values of a column, in order; for free(). */
struct chosen_times moments_among(const double *column, size_t rows);

/* At most `count` of them, evenly spread and ending with the last; for free(). */
struct chosen_times moments_spread(struct chosen_times all, size_t count);

/* The position of the nearest. False if the record misses that time by over half a step. */
bool moments_find(struct chosen_times all, double time, size_t *position);

/* Enough to tell frames apart, and the same for each, so an animation's heading holds still. */
int moments_decimals(struct chosen_times all);

#endif
