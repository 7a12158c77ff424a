/* Fourier transforms of planes by FFTW. Plans are estimated, since measured ones vary by the run.
 */
#include <fftw3.h>

#include "cpu.h"
#include "kernels/fourier.h"

static struct slab planned;
static fftwf_plan plans[2];

static void plan(const struct slab *slab, fftwf_complex *plane)
{
	const int sizes[] = {slab->n[ALONG_Y], slab->n[ALONG_X]};
	const int padded[] = {slab->n[ALONG_Y], (int)slab->row};
	for (int direction = TO_MODES; direction <= TO_CELLS; direction++) {
		fftwf_destroy_plan(plans[direction]);
		plans[direction] = fftwf_plan_many_dft(
			2, sizes, 1, plane, padded, 1, 0, plane, padded, 1, 0,
			direction == TO_MODES ? FFTW_FORWARD : FFTW_BACKWARD, FFTW_ESTIMATE);
		if (!plans[direction])
			cpu_fail("FFTW has no plan for %d x %d cells", sizes[1], sizes[0]);
	}
	planned = *slab;
}

void cpu_fourier_planes(struct fourier_planes a)
{
	fftwf_complex *first = (fftwf_complex *)first_plane(&a);
	if (!same_layout(&a.slab, &planned))
		plan(&a.slab, first);
#pragma omp parallel for schedule(static)
	for (int k = 0; k < a.planes.count; k++)
		fftwf_execute_dft(plans[a.direction], first + k * a.slab.plane,
				  first + k * a.slab.plane);
}
