/* The measurements of a whole flow file, a row a frame, or their means over several files. */
#ifndef DIAG_RECORD_H
#define DIAG_RECORD_H
#include "diag/mixing.h"

enum measurement { MEASURE_MIXING, MEASURE_ENERGY };

struct record {
	char *name;
	double ag;
	size_t count;
	size_t *frame; /* each row's number in the file */
	struct mixing *mixing; /* with MEASURE_ENERGY, only the times are set */
	double *kinetic, *released; /* energies; the second counts from the first row */
};

/* The mean over the files, which must have the same times and A g. One file gives its own record.
 */
struct record record_measure(struct texts files, enum measurement what,
			     const struct input_options *options);

void record_free(struct record *record);

#endif
