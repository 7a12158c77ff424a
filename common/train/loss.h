/* The loss of a batch and its gradient, on the device. */
#ifndef TRAIN_LOSS_H
#define TRAIN_LOSS_H
#include "models/network.h"
#include "nn/gradient_reduction.h"
#include "train/spectrum_loss.h"

/* Every context frame but the first predicts its successor; if stacked, only the last. */
struct objective {
	enum error_measure measure;
	const float *normals; /* for noise on the context: `normal_count` of them, or NULL */
	long normal_count;
	const struct profile_term *terms; /* [channel], for the last prediction; or NULL */
	struct spectrum_term spectra; /* likewise, and only beside those terms */
};

/* What changes from batch to batch. These arrays lie in one block, on the host or on the device. */
struct batch {
	float *frames; /* the context and one more */
	float *profiles; /* [series, level, 2]: the profile terms' targets */
	int *noise_starts; /* [context frame, series]: into the normals, multiples of 8 */
	float *noise_shares; /* [sample]: of each field's latest RMS change */
	float *weight; /* one number, for the error of each field of each frame */
};

/* A pass's kind is a sum of these. */
enum {
	ADDS = 1, /* its gradient to the last one, instead of replacing it */
	SUMS_OVER_RANKS = 2, /* the gradient, by the learner's reduction */
	WITHOUT_SAMPLES = 4, /* its gradient is zero, and it has no loss */
	PASS_KINDS = 8,
};

struct learner {
	struct network *model;
	struct objective objective;
	struct batch batch; /* on the host, for the caller to fill */
	struct reduction reduction; /* for the caller to set up, if there are several ranks */

	struct batch sent;
	const float *normals;
	const struct profile_term *terms;
	float *losses, *next;
	struct routine passes[PASS_KINDS];
	unsigned kind; /* of the latest */
};

struct learner *learner_create(struct network *model, struct objective objective);
void learner_allocate(struct learner *learner, struct tape *tape);
void learner_free(struct learner *learner);

/* The batch's weight that makes the pointwise loss `factor` times the mean error. */
float mean_error_weight(const struct task *task, double factor);

/* Sends the batch, which may then be refilled, and the model's draws; and starts the work. */
void learner_start(struct learner *learner, unsigned kind);

/* These wait for it. `next` is the last prediction, which only profile terms keep. */
double learner_loss(const struct learner *learner);
void learner_next(const struct learner *learner, float *next);

#endif
