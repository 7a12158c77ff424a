/*
 * Products square the range of a record's singular values, so float would lose all that lies below
 * a thousandth of the strongest. GSL's own BLAS is ten times too slow, hence these few lines.
 */
#include "dmd/gram_matrix.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/vectorised.h"

typedef double quad __attribute__((vector_size(32), aligned(8), may_alias));

enum {
	ROWS = 4, /* with the columns, a tile of sums that fits sixteen registers */
	COLUMNS = 3,
	STRETCH = 512, /* of each vector at a time: a tile's rows stay in the first cache */
	STRIDE = STRETCH + 8, /* so that they fall in different sets of it */
};

VECTORISED static void widen(const float *from, size_t count, double *to)
{
	for (size_t i = 0; i < count; i++)
		to[i] = from[i];
	memset(to + count, 0, (STRETCH - count) * sizeof *to);
}

WITH_FMA static void multiply_tile(const double *rows, const double *columns,
				   double tile[ROWS][COLUMNS])
{
	quad sum[ROWS][COLUMNS] = {0};
	for (int at = 0; at < STRETCH; at += 4)
		for (size_t i = 0; i < ROWS; i++)
			for (size_t j = 0; j < COLUMNS; j++)
				sum[i][j] += *(const quad *)(rows + i * STRIDE + at) *
					     *(const quad *)(columns + j * STRIDE + at);
	for (int i = 0; i < ROWS; i++)
		for (int j = 0; j < COLUMNS; j++)
			tile[i][j] = sum[i][j][0] + sum[i][j][1] + sum[i][j][2] + sum[i][j][3];
}

/* Adds to ROWS rows of the lower triangle. */
static void multiply_rows(const double *wide, size_t first, size_t count, double *products)
{
	for (size_t left = 0; left < first + ROWS && left < count; left += COLUMNS) {
		double tile[ROWS][COLUMNS];
		multiply_tile(wide + first * STRIDE, wide + left * STRIDE, tile);
		for (size_t i = first; i < first + ROWS && i < count; i++)
			for (size_t j = left; j < left + COLUMNS && j <= i; j++)
				products[i * count + j] += tile[i - first][j - left];
	}
}

void add_products(const float *vectors, size_t count, size_t length, double *products)
{
	const size_t bytes = (count + ROWS) * STRIDE * sizeof(double);
	double *wide = aligned_alloc(64, bytes);
	if (!wide)
		fail("out of memory");
	memset(wide, 0, bytes);
#pragma omp parallel if (count >= 64)
	for (size_t start = 0; start < length; start += STRETCH) {
		const size_t stretch = length - start < STRETCH ? length - start : STRETCH;
#pragma omp for schedule(static)
		for (size_t i = 0; i < count; i++)
			widen(vectors + i * length + start, stretch, wide + i * STRIDE);
#pragma omp for schedule(static, 1)
		for (size_t first = 0; first < count; first += ROWS)
			multiply_rows(wide, first, count, products);
	}
	free(wide);
	for (size_t i = 0; i < count; i++)
		for (size_t j = 0; j < i; j++)
			products[j * count + i] = products[i * count + j];
}
