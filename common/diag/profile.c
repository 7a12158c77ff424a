#include "diag/profile.h"

#include "cli/error.h"
#include "cli/vectorised.h"

VECTORISED static struct level measure_level(const float *values, size_t count)
{
	double sum = 0, squares = 0;
#pragma omp simd reduction(+ : sum, squares) simdlen(16)
	for (size_t i = 0; i < count; i++) {
		double value = values[i];
		sum += value;
		squares += value * value;
	}
	return (struct level){sum / (double)count, squares / (double)count};
}

struct level *mean_profile(const struct flow *flow, const float *field)
{
	size_t area = flow->n[AXIS_X] * flow->n[AXIS_Y];
	struct level *profile = allocate(flow->n[AXIS_Z], sizeof *profile);
#pragma omp parallel for if (flow_cells(flow) >= WORTH_THREADS)
	for (size_t z = 0; z < flow->n[AXIS_Z]; z++)
		profile[z] = measure_level(field + z * area, area);
	return profile;
}
