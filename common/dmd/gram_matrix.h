/* The Gram matrix of long vectors: their inner products with one another, in double. */
#ifndef DMD_GRAM_MATRIX_H
#define DMD_GRAM_MATRIX_H
#include <stddef.h>

/* gram[i][j] += vectors[i] . vectors[j], for `count` vectors of that length. */
void gram_matrix_add(const float *vectors, size_t count, size_t length, double *gram);

#endif
