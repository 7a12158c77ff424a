/* Stopping a long job on SIGTERM, SIGINT or SIGUSR1, with every rank at the same step. */
#ifndef RANKS_STOP_H
#define RANKS_STOP_H
#include <stdbool.h>

/* From now on those signals are only noted. Call it when there begins to be something to save. */
void stop_catch_signals(void);

/* Whether any rank has had one. All ranks ask together, between steps; then save, and fail(). */
bool stop_requested(void);

const char *stop_cause(void); /* once it is: "SIGTERM" */

#endif
