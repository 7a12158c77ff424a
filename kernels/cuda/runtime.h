/* What the parts of the CUDA module share. */
#ifndef KERNELS_CUDA_RUNTIME_H
#define KERNELS_CUDA_RUNTIME_H
#include <cuda_runtime_api.h>

#include "kernels/entry.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A column kernel with several chunks launches fewer than twice this many blocks, and each leaves
 * at most three sums of 32 packs. */
enum { SUMMING_BLOCKS = 1024 };
struct partial_sums {
	float values[2 * SUMMING_BLOCKS * 3 * 32 * 8];
	unsigned done[SUMMING_BLOCKS];
};

extern cudaStream_t cuda_stream; /* all work is queued here */
extern struct partial_sums *cuda_partial_sums;
extern failure_handler cuda_fail;

void cuda_check(cudaError_t status, const char *what);

/* The module's one export: open_cuda() with the module loaded. */
const char *cuda_module_open(struct backend *backend, failure_handler fail);

#ifdef __cplusplus
}
#endif
#endif
