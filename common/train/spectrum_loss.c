/*
 * The mean of |ln(E / E_target)| over each field's shells of horizontal wavenumber, summed over
 * levels. Pointwise errors favour a blurred prediction, and this one does not.
 */
#include <math.h>

#include "train/loss.h"

/* Power below this fraction of a shell's share of a usual change hardly counts. */
#define FAINT 1e-3F

/* The constants are a real orthonormal basis [mode, cell] along each horizontal axis, and a matrix
 * [mode of a level, shell] that is 1 where the mode lies in the shell. */
enum { BASIS_0, BASIS_1, SHELLS };

static long side(const struct task *task, int axis)
{
	return axis ? task_size(task, 1).width / task->cells[0] : task->cells[0];
}

static long shell_count(const struct task *task)
{
	return MAX_OF(side(task, 0), side(task, 1)) / 2;
}

/* A periodic axis takes Hartley's basis, and any other the cosine basis. */
static void make_basis(struct loss_term *term, int axis)
{
	const long n = side(term->task, axis);
	float *basis = loss_constant(term, BASIS_0 + axis, n * n, sizeof *basis);
	for (long mode = 0; mode < n; mode++) {
		for (long i = 0; i < n; i++) {
			const double angle = M_PI * (double)mode * ((double)i + 0.5) / (double)n;
			const double value = term->task->sides[axis][0] == FLOW_PERIODIC
						     ? cos(2 * angle) + sin(2 * angle)
						     : cos(angle) * (mode ? M_SQRT2 : 1);
			basis[mode * n + i] = (float)(value / sqrt((double)n));
		}
	}
}

static double cycles_per_cell(const struct task *task, int axis, long mode)
{
	const long n = side(task, axis);
	const bool periodic = task->sides[axis][0] == FLOW_PERIODIC;
	return (periodic ? (double)MIN_OF(mode, n - mode) : (double)mode / 2) / (double)n;
}

static void create(struct loss_term *term)
{
	const struct task *task = term->task;
	const long modes = task_size(task, 1).width, count = shell_count(task);
	float *shells = loss_constant(term, SHELLS, modes * count, sizeof *shells);
	for (long mode = 0; mode < modes; mode++) {
		const double radius = hypot(cycles_per_cell(task, 0, mode % side(task, 0)),
					    cycles_per_cell(task, 1, mode / side(task, 0)));
		const long shell = lround(2 * (double)count * radius);
		if (shell >= 1 && shell <= count)
			shells[mode * count + shell - 1] = 1;
	}
	for (int axis = 0; axis < 2; axis++)
		make_basis(term, axis);
	term->loss_count = task_series(task) * count;
}

/* Transforms each level of a frame. The inverse transform adds to `to`. */
static void transform(const struct loss_term *term, struct tape *tape, const float *from,
		      bool inverse, float *to)
{
	const struct task *task = term->task;
	const long nx = side(task, 0), ny = side(task, 1), levels = task_frame(task) / (nx * ny);
	const float *along_x = term->constants[BASIS_0].device,
		    *along_y = term->constants[BASIS_1].device;
	float *half = tape_floats(tape, task_frame(task));
	tape->device->matmul((struct matmul){F32, F32, ny, nx, ny, levels,
					     .a = {along_y, ny, .transposed = inverse},
					     .b = {from, nx, .batch_stride = nx * ny}, .c = half,
					     .c_stride = nx, .c_batch_stride = nx * ny});
	tape->device->matmul((struct matmul){F32, F32, levels * ny, nx, nx,
					     .a = {half, .stride = nx},
					     .b = {along_x, nx, .transposed = !inverse}, .c = to,
					     .c_stride = nx, .accumulate = inverse});
}

/* Returns a frame's power as [series, shell], and leaves its transform in `modes`. */
static float *spectra(const struct loss_term *term, struct tape *tape, const float *frame,
		      float *modes)
{
	const struct field_size size = task_size(term->task, 1);
	const long series = task_series(term->task), count = shell_count(term->task);
	float *powers = tape_floats(tape, series * size.width);
	float *sums = tape_floats(tape, series * count);
	transform(term, tape, frame, false, modes);
	tape->device->column_sums((struct column_sums){F32, series, size.levels, size.width, modes,
						       modes, .sums = powers});
	tape->device->matmul((struct matmul){F32, F32, series, count, size.width,
					     .a = {powers, .stride = size.width},
					     .b = {term->constants[SHELLS].device, .stride = count},
					     .c = sums, .c_stride = count});
	return sums;
}

static void evaluate(const struct loss_term *term, struct tape *tape, struct loss_arrays a)
{
	const struct task *task = term->task;
	const long series = task_series(task), count = shell_count(task), width = a.last.size.width;
	float *modes = tape_floats(tape, task_frame(task));
	float *slopes = tape_floats(tape, series * count);
	float *factors = tape_floats(tape, series * width);
	const float *targets = spectra(term, tape, a.target, modes);
	tape->device->spectrum_losses((struct spectrum_losses){
		.increment = a.last,
		.shells = count,
		.powers = spectra(term, tape, a.predicted, modes),
		.targets = targets,
		.weight = (float)(term->weight / task->channels) / (float)count,
		.floor = FAINT * (float)task_cells(task) / (float)count,
		.losses = a.losses,
		.slopes = slopes});
	tape->device->matmul(
		(struct matmul){F32, F32, series, width, count, .a = {slopes, .stride = count},
				.b = {term->constants[SHELLS].device, count, .transposed = true},
				.c = factors, .c_stride = width});
	tape->device->scale_modes((struct scale_modes){a.last.size, factors, modes});
	transform(term, tape, modes, true, a.doutput);
}

const struct loss_type spectrum_loss = {
	.only_for_flows = true, .on_rollouts = true, .create = create, .evaluate = evaluate};
