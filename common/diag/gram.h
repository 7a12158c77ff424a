/* The products of long vectors with one another, in double. */
#ifndef DIAG_GRAM_H
#define DIAG_GRAM_H
#include <stddef.h>

/* products[i][j] += vectors[i] . vectors[j], for `count` vectors of that length. */
void add_products(const float *vectors, size_t count, size_t length, double *products);

#endif
