#include "io/layout/transpose.h"

#include <stdlib.h>
#include <string.h>

#include "base/vectorised.h"

enum { X, Y, Z };
enum { TILE = 16 }; /* floats in a cache line */

/* to[row * to_row + x] = from[x * from_x + row * from_row], through a tile that stays in cache. */
VECTORISED static void transpose(const float *from, ptrdiff_t from_x, ptrdiff_t from_row, float *to,
				 ptrdiff_t to_row, ptrdiff_t nx, ptrdiff_t rows)
{
	float tile[TILE][TILE];
	for (ptrdiff_t x0 = 0; x0 < nx; x0 += TILE)
		for (ptrdiff_t row0 = 0; row0 < rows; row0 += TILE) {
			const float *in = from + x0 * from_x + row0 * from_row;
			float *out = to + row0 * to_row + x0;
			if (x0 + TILE > nx || row0 + TILE > rows) {
				for (ptrdiff_t row = 0; row < TILE && row0 + row < rows; row++)
					for (ptrdiff_t x = 0; x < TILE && x0 + x < nx; x++)
						out[row * to_row + x] =
							in[x * from_x + row * from_row];
				continue;
			}
			for (ptrdiff_t x = 0; x < TILE; x++)
				memcpy(tile[x], in + x * from_x - (from_row < 0 ? TILE - 1 : 0),
				       sizeof tile[x]);
			for (ptrdiff_t row = 0; row < TILE; row++)
				for (ptrdiff_t x = 0; x < TILE; x++)
					out[(from_row < 0 ? TILE - 1 - row : row) * to_row + x] =
						tile[x][row];
		}
}

void reorder(const float *from, const ptrdiff_t stride[3], const size_t size[3], float *to)
{
	const ptrdiff_t n[] = {(ptrdiff_t)size[X], (ptrdiff_t)size[Y], (ptrdiff_t)size[Z]};
	const ptrdiff_t own[] = {1, n[X], n[X] * n[Y]};
	if (n[X] == 1 || labs(stride[X]) == 1) {
		for (ptrdiff_t row = 0; row < n[Y] * n[Z]; row++) {
			const float *line = from + row / n[Y] * stride[Z] + row % n[Y] * stride[Y];
			for (ptrdiff_t x = 0; x < n[X]; x++)
				*to++ = line[x * stride[X]];
		}
		return;
	}
	const int fast = n[Y] > 1 && labs(stride[Y]) == 1 ? Y : Z, slow = Y + Z - fast;
	for (ptrdiff_t i = 0; i < n[slow]; i++)
		transpose(from + i * stride[slow], stride[X], stride[fast], to + i * own[slow],
			  own[fast], n[X], n[fast]);
}
