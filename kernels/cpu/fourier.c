/*
 * Fourier transforms of planes by FFTW. Plans are estimated, since measured ones vary by the run.
 * A plane goes along x into a scratch plane, and along y back: FFTW estimates such passes well at
 * any size, and its own 2D plans only at some.
 */
#include <fftw3.h>
#include <omp.h>

#include "cpu.h"
#include "kernels/flow/fourier.h"

/* Between the threads' scratch planes, so that one's prefetching takes no lines from another. */
enum { APART = 1024 };

static struct slab planned;
static fftwf_plan plans[2][2]; /* [direction][axis] */

static fftwf_plan plan_pass(const struct slab *slab, int axis, int sign, fftwf_complex *from,
			    fftwf_complex *to)
{
	const int strides[] = {1, (int)slab->row}, across = ALONG_X + ALONG_Y - axis;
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
		fftwf_destroy_plan(passes[ALONG_X]);
		fftwf_destroy_plan(passes[ALONG_Y]);
		passes[ALONG_X] = plan_pass(slab, ALONG_X, sign, plane, scratch);
		passes[ALONG_Y] = plan_pass(slab, ALONG_Y, sign, scratch, plane);
	}
	planned = *slab;
}

void cpu_fourier_planes(struct fourier_planes a)
{
	const long plane = a.slab.plane;
	fftwf_complex *first = (fftwf_complex *)first_plane(&a);
	fftwf_complex *scratch =
		cpu_scratch(omp_get_max_threads() * (plane + APART) * sizeof *scratch);
	if (!same_layout(&a.slab, &planned))
		plan_passes(&a.slab, first, scratch);
#pragma omp parallel for schedule(static) if (worth_threads(&a.slab))
	for (int k = 0; k < a.planes.count; k++) {
		fftwf_complex *mine = scratch + omp_get_thread_num() * (plane + APART);
		fftwf_execute_dft(plans[a.direction][ALONG_X], first + k * plane, mine);
		fftwf_execute_dft(plans[a.direction][ALONG_Y], mine, first + k * plane);
	}
}
