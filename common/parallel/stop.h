/* A long job saves its state now and then, and when SIGTERM, SIGINT, SIGHUP or SIGUSR1 stops it. */
#ifndef PARALLEL_STOP_H
#define PARALLEL_STOP_H
#include <stdbool.h>

struct saving {
	double interval, due; /* s */
	const char *stopped_by; /* such as "SIGTERM"; or NULL */
};

/* From now on those signals are only noted. Call it when there begins to be something to save. */
struct saving saving_begin(double interval);

/* All ranks ask together, between steps. If so, save; then fail() if stopped, or else say so. */
bool saving_is_due(struct saving *saving);
void saving_done(struct saving *saving);

#endif
