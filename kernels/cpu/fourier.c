/*
 * Fourier transforms of planes by FFTW. Plans are estimated, since measured ones vary between runs.
 * A plane goes along x into a scratch plane, and along y back: FFTW estimates such passes well at
 * any size, and its own 2D plans only at some.
 */
#include <fftw3.h>
#include <omp.h>

#include "cpu.h"
#include "kernels/flow/fourier.h"

/* A gap between the threads' scratch planes keeps one's prefetching from another's cache lines. */
enum { SCRATCH_GAP = 1024 };

static struct slab planned;
static fftwf_plan plans[2][2]; /* [direction][axis] */

static fftwf_plan plan_pass(const struct slab *slab, int axis, int sign, fftwf_complex *from,
			    fftwf_complex *to)
{
	const int strides[] = {1, (int)slab->row}, across = AXIS_X + AXIS_Y - axis;
	const fftwf_iodim line = {slab->n[axis], strides[axis], strides[axis]};
	const fftwf_iodim lines = {slab->n[across], strides[across], strides[across]};
	fftwf_plan plan = fftwf_plan_guru_dft(1, &line, 1, &lines, from, to, sign, FFTW_ESTIMATE);
	if (!plan)
		cpu_fail("FFTW has no plan for %d cells", slab->n[axis]);
	return plan;
}

static void plan_passes(const struct slab *slab, fftwf_complex *plane, fftwf_complex *scratch)
{
	for (int direction = TO_MODES; direction <= TO_CELLS; direction++) {
		const int sign = direction == TO_MODES ? FFTW_FORWARD : FFTW_BACKWARD;
		fftwf_plan *passes = plans[direction];
		fftwf_destroy_plan(passes[AXIS_X]);
		fftwf_destroy_plan(passes[AXIS_Y]);
		passes[AXIS_X] = plan_pass(slab, AXIS_X, sign, plane, scratch);
		passes[AXIS_Y] = plan_pass(slab, AXIS_Y, sign, scratch, plane);
	}
	planned = *slab;
}

void cpu_fourier_planes(struct fourier_planes a)
{
	const long plane = a.slab.plane;
	fftwf_complex *first = (fftwf_complex *)first_plane(&a);
	fftwf_complex *scratch =
		cpu_scratch(omp_get_max_threads() * (plane + SCRATCH_GAP) * sizeof *scratch);
	if (!same_layout(&a.slab, &planned))
		plan_passes(&a.slab, first, scratch);
#pragma omp parallel for schedule(static) if (is_worth_threads(&a.slab))
	for (int k = 0; k < a.planes.count; k++) {
		fftwf_complex *mine = scratch + omp_get_thread_num() * (plane + SCRATCH_GAP);
		fftwf_execute_dft(plans[a.direction][AXIS_X], first + k * plane, mine);
		fftwf_execute_dft(plans[a.direction][AXIS_Y], mine, first + k * plane);
	}
}
