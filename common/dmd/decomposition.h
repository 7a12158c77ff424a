/* The dynamic modes of a flow: one pass over the record finds them, and a second makes their
 * fields. */
#ifndef DMD_DECOMPOSITION_H
#define DMD_DECOMPOSITION_H
#include "base/output.h"
#include "dmd/dmd.h"
#include "dmd/observable.h"

struct decomposition {
	struct observable observable;
	struct dmd dmd;
};

struct decomposition decompose(const char *name, struct observation what,
			       struct dmd_settings settings, const struct input_options *options);
void decomposition_free(struct decomposition *modes);

/* ln(lambda) / dt: the growth rate, and 2 pi times the frequency. */
double complex mode_rate(const struct decomposition *modes, size_t mode);

/* Writes the fields of the first `count` modes, which must exist. */
void write_modes(struct decomposition *modes, size_t count, struct output *output);

/* Those modes' overlaps with the other run's leading one, or with its conjugate; from 0 to 1. */
void overlap_modes(struct decomposition *modes, size_t count, struct decomposition *other,
		   double *overlaps);

#endif
