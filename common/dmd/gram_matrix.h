/* The products of long vectors with one another, in double. */
#ifndef DMD_GRAM_MATRIX_H
#define DMD_GRAM_MATRIX_H
#include <stddef.h>

/* products[i][j] += vectors[i] . vectors[j], for `count` vectors of that length. */
void add_products(const float *vectors, size_t count, size_t length, double *products);

#endif
