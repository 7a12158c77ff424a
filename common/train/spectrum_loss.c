#include "train/spectrum_loss.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"

#define FAINT 1e-3F /* of a shell's share of a usual change: a power below this hardly counts */

static long side(const struct task *task, int axis)
{
	return axis ? task_size(task, 1).width / task->cells[0] : task->cells[0];
}

static long shell_count(const struct task *task)
{
	return MAX_OF(side(task, 0), side(task, 1)) / 2;
}

long spectrum_term_losses(const struct spectrum_term *term, const struct task *task)
{
	return term->weight > 0 ? shell_count(task) * task->samples * task->channels : 0;
}

/* Hartley's basis along a periodic side, and the cosine one along any other. */
static const float *place_basis(const struct task *task, int axis, struct tape *tape)
{
	const long n = side(task, axis);
	float *basis = allocate(n * n, sizeof *basis);
	for (long mode = 0; mode < n; mode++) {
		for (long i = 0; i < n; i++) {
			const double angle = M_PI * (double)mode * ((double)i + 0.5) / (double)n;
			const double value = task->sides[axis][0] == SIDE_PERIODIC
						     ? cos(2 * angle) + sin(2 * angle)
						     : cos(angle) * (mode ? M_SQRT2 : 1);
			basis[mode * n + i] = (float)(value / sqrt((double)n));
		}
	}
	const float *placed = tape_constant(tape, basis, n * n * sizeof *basis);
	free(basis);
	return placed;
}

/* In cycles a cell. */
static double frequency(const struct task *task, int axis, long mode)
{
	const long n = side(task, axis);
	return (task->sides[axis][0] == SIDE_PERIODIC ? (double)MIN_OF(mode, n - mode)
						      : (double)mode / 2) /
	       (double)n;
}

void spectrum_term_allocate(struct spectrum_term *term, const struct task *task, struct tape *tape)
{
	const long modes = task_size(task, 1).width, count = shell_count(task);
	float *shells = allocate(modes * count, sizeof *shells);
	for (long mode = 0; mode < modes; mode++) {
		const double radius = hypot(frequency(task, 0, mode % side(task, 0)),
					    frequency(task, 1, mode / side(task, 0)));
		const long shell = lround(2 * (double)count * radius);
		if (shell >= 1 && shell <= count)
			shells[mode * count + shell - 1] = 1;
	}
	term->shells = tape_constant(tape, shells, modes * count * sizeof *shells);
	free(shells);
	for (int axis = 0; axis < 2; axis++)
		term->bases[axis] = place_basis(task, axis, tape);
}

/* Of a frame. The way back adds to `to`. */
static void transform(const struct spectrum_term *term, const struct task *task, struct tape *tape,
		      const float *from, bool back, float *to)
{
	const long nx = side(task, 0), ny = side(task, 1), levels = task_frame(task) / (nx * ny);
	float *half = tape_floats(tape, task_frame(task));
	tape->device->matmul((struct matmul){F32, F32, ny, nx, ny, levels,
					     .a = {term->bases[1], ny, .transposed = back},
					     .b = {from, nx, .batch_stride = nx * ny}, .c = half,
					     .c_stride = nx, .c_batch_stride = nx * ny});
	tape->device->matmul((struct matmul){F32, F32, levels * ny, nx, nx,
					     .a = {half, .stride = nx},
					     .b = {term->bases[0], nx, .transposed = !back},
					     .c = to, .c_stride = nx, .accumulate = back});
}

/* [series, shell]. Leaves the frame's transform in `modes`. */
static float *spectra(const struct spectrum_term *term, const struct task *task, struct tape *tape,
		      const float *frame, float *modes)
{
	const struct field_size size = task_size(task, 1);
	const long series = size.samples * size.channels, count = shell_count(task);
	float *powers = tape_floats(tape, series * size.width),
	      *sums = tape_floats(tape, series * count);
	transform(term, task, tape, frame, false, modes);
	tape->device->column_sums((struct column_sums){F32, series, size.levels, size.width, modes,
						       modes, .sums = powers});
	tape->device->matmul((struct matmul){
		F32, F32, series, count, size.width, .a = {powers, .stride = size.width},
		.b = {term->shells, .stride = count}, .c = sums, .c_stride = count});
	return sums;
}

void spectrum_term_score(const struct spectrum_term *term, const struct task *task,
			 struct tape *tape, struct spectrum_score score)
{
	const struct field_size size = score.increment.size;
	const long series = size.samples * size.channels, count = shell_count(task);
	const struct tensor *mark = tape->newest;
	float *modes = tape_floats(tape, task_frame(task));
	float *slopes = tape_floats(tape, series * count),
	      *factors = tape_floats(tape, series * size.width);
	const float *wanted = spectra(term, task, tape, score.target, modes);
	tape->device->spectrum_losses((struct spectrum_losses){
		score.increment, count, spectra(term, task, tape, score.next, modes), wanted,
		term->weight / (float)count, FAINT * (float)task_cells(task) / (float)count,
		score.losses, slopes});
	tape->device->matmul((struct matmul){F32, F32, series, size.width, count,
					     .a = {slopes, .stride = count},
					     .b = {term->shells, count, .transposed = true},
					     .c = factors, .c_stride = size.width});
	tape->device->scale_modes((struct scale_modes){size, factors, modes});
	transform(term, task, tape, modes, true, score.doutput);
	tape_release(tape, mark, NULL);
}
