/* Accumulates a Gram matrix in double. It squares the range of the singular values, so float would
 * lose all below a thousandth of the largest. GSL's own BLAS is ten times too slow. */
#include "dmd/gram_matrix.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/simd.h"
#include "base/vectorised.h"

enum {
	ROWS = 4, /* with the columns, a tile of sums that fits sixteen registers */
	COLUMNS = 3,
	BLOCK = 512, /* values of each vector at a time, so that a tile stays in the L1 cache */
	STRIDE = BLOCK + 8, /* the padding puts its rows in different cache sets */
};

VECTORISED static void widen(const float *from, size_t count, double *to)
{
	for (size_t i = 0; i < count; i++)
		to[i] = from[i];
	memset(to + count, 0, (BLOCK - count) * sizeof *to);
}

WITH_FMA static void multiply_tile(const double *rows, const double *columns,
				   double tile[ROWS][COLUMNS])
{
	double4 sum[ROWS][COLUMNS] = {0};
	for (int at = 0; at < BLOCK; at += DOUBLE_LANES)
		for (size_t i = 0; i < ROWS; i++)
			for (size_t j = 0; j < COLUMNS; j++)
				sum[i][j] += LOAD4(rows + i * STRIDE + at) *
					     LOAD4(columns + j * STRIDE + at);
	for (int i = 0; i < ROWS; i++)
		for (int j = 0; j < COLUMNS; j++)
			tile[i][j] = SUM4(sum[i][j]);
}

/* Adds to ROWS rows of the lower triangle. */
static void multiply_rows(const double *wide, size_t first, size_t count, double *gram)
{
	for (size_t left = 0; left < first + ROWS && left < count; left += COLUMNS) {
		double tile[ROWS][COLUMNS];
		multiply_tile(wide + first * STRIDE, wide + left * STRIDE, tile);
		for (size_t i = first; i < first + ROWS && i < count; i++)
			for (size_t j = left; j < left + COLUMNS && j <= i; j++)
				gram[i * count + j] += tile[i - first][j - left];
	}
}

void gram_matrix_add(const float *vectors, size_t count, size_t length, double *gram)
{
	const size_t bytes = (count + ROWS) * STRIDE * sizeof(double);
	double *wide = aligned_alloc(64, bytes);
	if (!wide)
		fail("out of memory");
	memset(wide, 0, bytes);
#pragma omp parallel if (count >= 64)
	for (size_t start = 0; start < length; start += BLOCK) {
		const size_t block = length - start < BLOCK ? length - start : BLOCK;
#pragma omp for schedule(static)
		for (size_t i = 0; i < count; i++)
			widen(vectors + i * length + start, block, wide + i * STRIDE);
#pragma omp for schedule(static, 1)
		for (size_t first = 0; first < count; first += ROWS)
			multiply_rows(wide, first, count, gram);
	}
	free(wide);
	for (size_t i = 0; i < count; i++)
		for (size_t j = 0; j < i; j++)
			gram[j * count + i] = gram[i * count + j];
}
