/* Multiplies each Fourier mode by its complex matrix. Samples are the inner loop, so that each
 * matrix is read from memory once. */
#include "../kernel.h"

MAP_KERNEL(mix_modes, .storage = a.storage, .rows = a.modes * a.samples, .width = a.out)
{
	const long mode = (unsigned)row / (unsigned)a.samples;
	const long vector = 2 * ((row - mode * a.samples) * a.modes + mode);
	pack real = splat(0), imaginary = splat(0), crossed[2] = {splat(0), splat(0)};
	for (long i = 0; i < a.in; i++) {
		const long at = mode * a.mode_stride + i * a.out + col;
		UNUSED const long next = (mode + 1) * a.mode_stride + col * a.in + i * span;
		const pack w[2] = {LOAD(a.matrices, at), LOAD(a.matrices, at + a.part_stride)};
		const float x[2] = {load_one(storage, a.x, vector * a.in + i),
				    load_one(storage, a.x, (vector + 1) * a.in + i)};
		PREFETCH(a.matrices, next); /* the next mode's, in the order stored */
		PREFETCH(a.matrices, next + a.part_stride);
		real += w[0] * x[0];
		imaginary += w[0] * x[1];
		crossed[0] += w[1] * x[0];
		crossed[1] += w[1] * x[1];
	}
	STORE(a.y, vector * a.out + col, real - crossed[1]);
	STORE(a.y, (vector + 1) * a.out + col, imaginary + crossed[0]);
}

ROW_KERNEL(mix_modes_backward, .storage = a.forward.storage,
	   .rows = a.forward.modes * a.forward.samples * a.forward.in, .width = a.forward.out)
{
	const struct mix_modes f = a.forward;
	const unsigned pair = (unsigned)row / (unsigned)f.in, mode = pair / (unsigned)f.samples;
	const long i = row - pair * f.in, vector = 2 * ((pair - mode * f.samples) * f.modes + mode);
	pack real = splat(0), imaginary = splat(0);
	EACH (col) {
		const long at = mode * f.mode_stride + i * width + col;
		const pack w[2] = {LOAD(f.matrices, at), LOAD(f.matrices, at + f.part_stride)};
		const pack dy[2] = {LOAD(a.dy, vector * width + col),
				    LOAD(a.dy, (vector + 1) * width + col)};
		real += w[0] * dy[0] + w[1] * dy[1];
		imaginary += w[0] * dy[1] - w[1] * dy[0];
	}
	const float dx[2] = {row_sum(real), row_sum(imaginary)};
	for (int part = 0; FIRST_LANE && part < 2; part++)
		store_one(storage, a.dx, (vector + part) * f.in + i, dx[part]);
}

MAP_KERNEL(mix_modes_sums, .storage = a.forward.storage, .rows = a.forward.modes * a.forward.in,
	   .width = a.forward.out)
{
	const struct mix_modes f = a.forward;
	const long mode = (unsigned)row / (unsigned)f.in, i = row - mode * f.in;
	const long at = mode * f.mode_stride + i * f.out + col;
	pack real = a.accumulate ? load(a.result, whole, a.sums, at, span) : splat(0);
	pack imaginary =
		a.accumulate ? load(a.result, whole, a.sums, at + f.part_stride, span) : splat(0);
	for (long vector = 2 * mode; vector < 2 * f.samples * f.modes; vector += 2 * f.modes) {
		const float x[2] = {load_one(storage, f.x, vector * f.in + i),
				    load_one(storage, f.x, (vector + 1) * f.in + i)};
		const pack dy[2] = {LOAD(a.dy, vector * f.out + col),
				    LOAD(a.dy, (vector + 1) * f.out + col)};
		real += dy[0] * x[0] + dy[1] * x[1];
		imaginary += dy[1] * x[0] - dy[0] * x[1];
	}
	store(a.result, whole, a.sums, at, span, real);
	store(a.result, whole, a.sums, at + f.part_stride, span, imaginary);
}

/* An entry p + iq acts as the block (p, -q; q, p). */
ROW_KERNEL(real_form, .storage = a.storage, .rows = a.rows, .width = a.columns, .unpacked = true)
{
	const long down = a.strides.result_part, across = a.strides.operand_part;
	EACH_ONE (column, width) {
		const long at = row * a.strides.row + column * a.strides.column;
		float *entry = a.entries + 2 * (row * width + column);
		if (a.backward) {
			entry[0] += load_one(storage, a.matrix, at) +
				    load_one(storage, a.matrix, at + down + across);
			entry[1] += load_one(storage, a.matrix, at + down) -
				    load_one(storage, a.matrix, at + across);
		} else {
			store_one(storage, a.matrix, at, entry[0]);
			store_one(storage, a.matrix, at + across, -entry[1]);
			store_one(storage, a.matrix, at + down, entry[1]);
			store_one(storage, a.matrix, at + down + across, entry[0]);
		}
	}
}
