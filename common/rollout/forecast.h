/* A model stepping on from its own predictions, with the frames kept on the device. */
#ifndef ROLLOUT_FORECAST_H
#define ROLLOUT_FORECAST_H
#include "models/network.h"

struct forecast {
	struct network *model;
	float *context;
	struct routine routine;
};

void forecast_allocate(struct forecast *forecast, struct network *model, struct tape *tape);

/* Sets the context frame at `position`, the oldest being 0. */
void forecast_set(const struct forecast *forecast, int position, const float *frame);

/* Starts a step, after network_prepare(), without waiting. NULL keeps the model's draws. */
void forecast_step(struct forecast *forecast, gsl_rng *random);

/* Waits for the step, and gives its frame. */
void forecast_get(const struct forecast *forecast, float *frame);

#endif
