/* The shift between two square windows of particle images, from the peak of their correlation. */
#ifndef LAB_CORRELATION_H
#define LAB_CORRELATION_H
#include <stdbool.h>
#include <stddef.h>

/* A correlator serves one window size and one thread. Making and freeing are not thread-safe. */
struct correlator *correlator_create(size_t side);
void correlator_free(struct correlator *correlator);

/*
 * How far the pattern at `a` has moved in `b`, along x and z; both are corners within images whose
 * rows are `stride` apart. False if no peak stands out. `small` says that the shift is probably
 * under a pixel or two, so that those lags are tried first. LANES finite floats must follow an
 * image.
 */
bool correlate(struct correlator *correlator, const float *a, const float *b, size_t stride,
	       bool small, float shift[2]);

#endif
