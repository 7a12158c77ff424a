/* The tables of a comparison; docs/measuring.md defines their columns. */
#ifndef DIAG_SCORES_H
#define DIAG_SCORES_H
#include "diag/comparison.h"
#include "diag/window.h"

/* Each writes shared.output, from the rows whose numbers in the references are among `frames`. */
void write_scores(const struct comparison *comparison, struct range frames);
void write_score_summary(const struct comparison *comparison, struct range frames,
			 const struct window_options *window);

#endif
