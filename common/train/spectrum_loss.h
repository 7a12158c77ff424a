/*
 * A term of the loss: the mean of |ln(E / E_target)| over each field's shells of horizontal
 * wavenumber, summed over levels. Pointwise errors favour a blurred prediction, and this one does
 * not.
 */
#ifndef TRAIN_SPECTRUM_LOSS_H
#define TRAIN_SPECTRUM_LOSS_H
#include "models/task.h"

struct spectrum_term {
	float weight; /* of each series; 0 for no term */

	/* On the device. */
	const float *bases[2]; /* [mode, cell] along the two sides: real and orthonormal */
	const float *shells; /* [mode of a level, shell]: 1 where it belongs */
};

long spectrum_term_losses(const struct spectrum_term *term, const struct task *task);
void spectrum_term_allocate(struct spectrum_term *term, const struct task *task, struct tape *tape);

/* `next` is what the increment gives. Sets the losses, and adds to the output's gradient. */
struct spectrum_score {
	struct increment increment;
	const float *next, *target;
	float *losses, *doutput;
};
void spectrum_term_score(const struct spectrum_term *term, const struct task *task,
			 struct tape *tape, struct spectrum_score score);

#endif
