#include "io/netcdf/big_endian.h"

#include <endian.h>
#include <string.h>

#include "base/vectorised.h"

/* Floats a system call: few enough to be still in cache when they are swapped or copied. */
enum { PIECE = 1 << 16 };

static size_t piece_at(size_t done, size_t count)
{
	return count - done < PIECE ? count - done : PIECE;
}

/* In either direction, and in place if need be. */
VECTORISED static void swap_floats(float *to, const float *from, size_t count)
{
#pragma omp simd
	for (size_t i = 0; i < count; i++) {
		union {
			float value;
			uint32_t bits;
		} word = {from[i]};
		word.bits = be32toh(word.bits);
		to[i] = word.value;
	}
}

bool read_big_floats(struct input *input, uint64_t offset, float *values, size_t count)
{
	for (size_t done = 0; done < count; done += PIECE) {
		size_t size = piece_at(done, count) * sizeof *values;
		if (input_read(input, offset + done * sizeof *values, values + done, size) < size)
			return false;
		swap_floats(values + done, values + done, piece_at(done, count));
	}
	return true;
}

void write_big_floats(struct output *output, const float *values, size_t count)
{
	float swapped[PIECE];
	for (size_t done = 0; done < count; done += PIECE) {
		swap_floats(swapped, values + done, piece_at(done, count));
		output_write(output, swapped, piece_at(done, count) * sizeof *values);
	}
}

bool read_big_double(struct input *input, uint64_t offset, double *value)
{
	uint64_t bits = 0;
	if (input_read(input, offset, &bits, sizeof bits) < sizeof bits)
		return false;
	bits = be64toh(bits);
	memcpy(value, &bits, sizeof bits);
	return true;
}

void write_big_double(struct output *output, double value)
{
	uint64_t bits = 0;
	memcpy(&bits, &value, sizeof bits);
	bits = htobe64(bits);
	output_write(output, &bits, sizeof bits);
}
