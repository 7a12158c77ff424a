/* The measurements of whole flows, a row a frame. */
#ifndef DIAG_RECORD_H
#define DIAG_RECORD_H
#include "diag/energy.h"
#include "diag/ensemble.h"
#include "diag/mixing.h"

/* The mixing layer's history: of one flow, or the mean of several. */
struct record {
	const char *name;
	double ag;
	bool stratified;
	size_t count;
	size_t *frame; /* each row's number in the file */
	struct mixing *mixing;
};

/* With room for all of the flow's frames. The name is not copied. */
struct record record_create(const char *name, const struct flow *flow);
void record_free(struct record *record);

/* Fails unless the flow has the record's A g. */
void require_same_buoyancy(const struct record *record, const struct flow *flow);

struct survey {
	struct ensemble ensemble;
	struct record mean, *member;
	struct energies **energies; /* [member][row], if they were asked for */
};

enum measurement { SURVEY_MIXING, SURVEY_ENERGY };

/* Reads the files, which must have the same times and A g. */
struct survey survey_measure(struct texts files, enum measurement what, double threshold,
			     const struct input_options *options);
void survey_free(struct survey *survey);

#endif
