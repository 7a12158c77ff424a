/* Fourier transforms of planes by cuFFT, all in one batch. */
#include <assert.h>
#include <cufft.h>

#include "kernels/flow/fourier.h"
#include "runtime.h"

static_assert(-CUFFT_FORWARD == CUFFT_INVERSE && CUFFT_INVERSE > 0, "a direction is a sign");

static struct fourier_planes planned;
static cufftHandle plan;

static void check(cufftResult status, const char *what)
{
	if (status == CUFFT_ALLOC_FAILED)
		cuda_fail("cuFFT: %s: the GPU is out of memory; try a smaller grid", what);
	if (status != CUFFT_SUCCESS)
		cuda_fail("cuFFT: %s: error %d", what, (int)status);
}

static void make_plan(struct cufft_arguments b)
{
	size_t work_bytes = 0;
	if (planned.planes.count)
		check(cufftDestroy(plan), "freeing a plan");
	check(cufftCreate(&plan), "starting a plan");
	check(cufftMakePlanMany64(plan, b.ndim, b.n, b.embed, b.stride, b.distance, b.embed,
				  b.stride, b.distance, CUFFT_C2C, b.batch, &work_bytes),
	      "planning");
	check(cufftSetStream(plan, cuda_stream), "choosing a stream");
}

void cuda_fourier_planes(struct fourier_planes a)
{
	const struct cufft_arguments arguments = cufft_arguments_for(&a);
	if (!same_layout(&a.slab, &planned.slab) || a.planes.count != planned.planes.count) {
		make_plan(arguments);
		planned = a;
	}
	cufftComplex *data = (cufftComplex *)first_plane(&a);
	check(cufftExecC2C(plan, data, data, arguments.sign), "transforming");
}
