#include "base/checksum.h"

#include <zlib.h>

enum { PIECE = 1 << 20 }; /* bytes */

uint32_t checksum(uint32_t so_far, const void *data, size_t bytes)
{
#pragma omp parallel for ordered schedule(static, 1) if (bytes > PIECE)
	for (size_t at = 0; at < bytes; at += PIECE) {
		const size_t size = bytes - at < PIECE ? bytes - at : PIECE;
		const uLong piece = crc32_z(0, (const Bytef *)data + at, size);
#pragma omp ordered
		so_far = (uint32_t)crc32_combine(so_far, piece, (z_off_t)size);
	}
	return so_far;
}
