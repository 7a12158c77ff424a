/* The loss of a batch and its gradient, on the device. */
#ifndef MODELS_LEARNER_H
#define MODELS_LEARNER_H
#include "models/network.h"
#include "models/spectrum_term.h"

/* Every context frame but the first predicts its successor; or, if they are stacked, only the last.
 */
struct objective {
	enum error_measure measure;
	const float *normals; /* for noise on the context: `normal_count` of them, or NULL */
	long normal_count;
	const struct profile_term *terms; /* [channel], for the last prediction; or NULL */
	struct spectrum_term spectra; /* likewise, and only beside those terms */
};

/* What changes from batch to batch. These arrays lie in one block, on the host or on the device. */
struct lesson {
	float *frames; /* the context and one more */
	float *profiles; /* [series, level, 2]: the profile terms' targets */
	int *noise_starts; /* [context frame, series]: into the normals, multiples of 8 */
	float *noise_shares; /* [sample]: of each field's latest RMS change */
	float *weight; /* one number, for the error of each field of each frame */
};

struct learner {
	struct network *model;
	struct objective objective;
	struct lesson lesson; /* on the host, for the caller to fill */

	struct lesson sent;
	const float *normals;
	const struct profile_term *terms;
	float *losses, *next;
	struct routine first, further; /* batches of a step */
};

struct learner *learner_create(struct network *model, struct objective objective);
void learner_place(struct learner *learner, struct tape *tape);
void learner_free(struct learner *learner);

/* The lesson's weight that makes the pointwise loss `factor` times the mean error. */
float mean_error_weight(const struct task *task, double factor);

/* Sends the lesson, which may then be refilled, and the model's draws; and starts the work. The
 * gradient replaces the last one, or is added to it. */
void learner_start(struct learner *learner, bool accumulate);

/* These wait for it. `next` is the last prediction, which only profile terms keep. */
double learner_loss(const struct learner *learner);
void learner_next(const struct learner *learner, float *next);

#endif
