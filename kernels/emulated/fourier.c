/*
 * cuFFT's arguments, taken at their documented meaning by a plain DFT. Element (x, y) of signal b
 * is data[b distance + (x embed[1] + y) stride], or data[b distance + x stride] in one dimension;
 * the data are aligned as a complex number is, and nothing is normalised.
 */
#include <assert.h>
#include <complex.h>
#include <math.h>
#include <stdint.h>

#include "kernels/entry.h"
#include "kernels/flow/fourier.h"

static void transform_line(float complex *line, long long n, long long stride, int sign)
{
	double complex given[n], root[n];
	for (long long i = 0; i < n; i++) {
		given[i] = line[i * stride];
		root[i] = cexp(sign * 2 * M_PI * I * (double)i / (double)n);
	}
	for (long long mode = 0; mode < n; mode++) {
		double complex sum = 0;
		for (long long i = 0; i < n; i++)
			sum += given[i] * root[mode * i % n];
		line[mode * stride] = (float complex)sum;
	}
}

void emulated_fourier_planes(struct fourier_planes a)
{
	const struct cufft_arguments b = cufft_arguments_for(&a);
	float complex *data = (float complex *)first_plane(&a);
	const long long rows = b.ndim == 2 ? b.n[0] : 1, length = b.n[b.ndim - 1];
	const long long pitch = b.embed[b.ndim - 1] * b.stride;
	assert((uintptr_t)data % sizeof *data == 0 && b.batch > 0);
	assert(b.embed[0] >= b.n[0] && pitch >= length * b.stride && b.distance >= rows * pitch);
	for (long long signal = 0; signal < b.batch; signal++, data += b.distance) {
		for (long long row = 0; row < rows; row++)
			transform_line(data + row * pitch, length, b.stride, b.sign);
		for (long long column = 0; column < length && b.ndim == 2; column++)
			transform_line(data + column * b.stride, rows, pitch, b.sign);
	}
}
