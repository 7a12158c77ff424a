/*
 * The output of a rollout. A stream's header holds its number of frames, so while that is unknown
 * the frames wait in a temporary file.
 */
#ifndef ROLLOUT_PREDICTION_H
#define ROLLOUT_PREDICTION_H
#include "io/flow/flow.h"

struct prediction;

/* As flow_create(). If `open_ended`, flow->frames is only the most that there may be. */
struct prediction *prediction_create(const char *name, const struct flow *flow, bool compress,
				     bool open_ended);

/* As flow_write(), or if `behind` as flow_write_behind(). */
void prediction_write(struct prediction *prediction, const struct frame *frame, bool behind);

/* Frees it. Unless it is `complete`, a stream's reader finds that it ends early. */
void prediction_finish(struct prediction *prediction, bool complete);

#endif
