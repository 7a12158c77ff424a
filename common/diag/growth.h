/*
 * The growth coefficient alpha of h = 2 alpha A g (t - t0)^2, from straight lines fitted to
 * sqrt(h). Records are in order of time; `ag` is A g in their units.
 */
#ifndef DIAG_GROWTH_H
#define DIAG_GROWTH_H
#include <stddef.h>

#include "diag/mixing.h"

#define GROWTH_MIN_FRAMES 3

/* Positions in a record, both included. */
struct window {
	size_t first, last;
};

/* What stands for h: itself, twice the height of bubbles, twice that of spikes, or their sum. */
enum convention { BY_INTEGRAL, BY_BUBBLES, BY_SPIKES, BY_THRESHOLDS, CONVENTIONS };

struct growth {
	double alpha; /* negative if the layer shrinks */
	double origin; /* t0 */
	double theta; /* the mean over the window */
};

/* The least-squares fit over a window of at least two frames. */
struct growth fit_growth(const struct mixing *record, struct window window, double ag);
double fit_alpha(const struct mixing *record, struct window window, double ag,
		 enum convention convention);

/* alpha(t) at one position, from a sliding window; NAN if the record is too short. */
double local_alpha(const struct mixing *record, size_t count, size_t position, double ag,
		   enum convention convention);

/*
 * Chooses the late-time window: after the early peak of alpha(t), and before an edge comes within
 * 0.05 H of a wall. Returns NULL, or the reason why the record has no such window.
 */
const char *choose_window(const struct mixing *record, size_t count, struct window *window);

#endif
