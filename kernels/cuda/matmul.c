/* Matmul on a GPU, by cuBLASLt, with one plan cached for each shape. */
#include <cublasLt.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "blas_call.h"
#include "kernels/nn/matmul_key.h"
#include "runtime.h"

#define CHECKED(call) check(call, #call)
#define SET(kind, object, name, value) \
	CHECKED(cublasLt##kind##SetAttribute(object, CUBLASLT_##name, &(value), sizeof(value)))

static void check(cublasStatus_t status, const char *call)
{
	if (status != CUBLAS_STATUS_SUCCESS)
		cuda_fail("cuBLASLt: %.*s: %s", (int)strcspn(call, "("), call,
			  cublasLtGetStatusString(status));
}

struct plan {
	struct plan *next;
	struct matmul_key key;
	uint32_t alignment;
	cublasLtMatmulDesc_t operation;
	cublasLtMatrixLayout_t a, b, d;
	cublasLtMatmulAlgo_t algorithm;
};

static cublasLtHandle_t handle;
static void *workspace;
static const uint64_t workspace_bytes = 32 << 20; /* NVIDIA's advice for Hopper */

/* Returns the alignment in bytes that every matrix of the batch has. */
static uint32_t alignment_of(const struct blas_call *call)
{
	uintptr_t bits = 256 | (uintptr_t)call->bias;
	const struct blas_matrix *matrices[] = {&call->a, &call->b, &call->d};
	for (int i = 0; i < 3; i++)
		bits |= (uintptr_t)matrices[i]->data |
			matrices[i]->batch_stride * storage_size(matrices[i]->storage);
	return bits & -bits;
}

static cublasLtMatrixLayout_t layout_of(const struct blas_matrix *x, int32_t batch)
{
	cublasLtMatrixLayout_t layout;
	const int64_t batch_stride = x->batch_stride;
	CHECKED(cublasLtMatrixLayoutCreate(&layout, x->storage == BF16 ? CUDA_R_16BF : CUDA_R_32F,
					   x->rows, x->columns, x->leading));
	SET(MatrixLayout, layout, MATRIX_LAYOUT_BATCH_COUNT, batch);
	SET(MatrixLayout, layout, MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, batch_stride);
	return layout;
}

static void choose_algorithm(struct plan *plan)
{
	/* Sums split along k must stay float, and be added in a fixed order. */
	const uint32_t reductions = CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE;
	cublasLtMatmulPreference_t preference;
	CHECKED(cublasLtMatmulPreferenceCreate(&preference));
	SET(MatmulPreference, preference, MATMUL_PREF_MAX_WORKSPACE_BYTES, workspace_bytes);
	SET(MatmulPreference, preference, MATMUL_PREF_REDUCTION_SCHEME_MASK, reductions);
	SET(MatmulPreference, preference, MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, plan->alignment);
	SET(MatmulPreference, preference, MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, plan->alignment);
	SET(MatmulPreference, preference, MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, plan->alignment);
	SET(MatmulPreference, preference, MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, plan->alignment);

	cublasLtMatmulHeuristicResult_t best;
	int found = 0;
	CHECKED(cublasLtMatmulAlgoGetHeuristic(handle, plan->operation, plan->a, plan->b, plan->d,
					       plan->d, preference, 1, &best, &found));
	if (!found)
		cuda_fail("cuBLASLt has no kernel for a matmul of this shape");
	plan->algorithm = best.algo;
	CHECKED(cublasLtMatmulPreferenceDestroy(preference));
}

static void make_plan(struct plan *plan, const struct blas_call *call)
{
	if (!handle) {
		CHECKED(cublasLtCreate(&handle));
		cuda_check(cudaMalloc(&workspace, workspace_bytes),
			   "allocating cuBLAS's workspace");
	}
	const int32_t transpose_a = call->a.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
	const int32_t transpose_b = call->b.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
	const uint32_t epilogue = call->bias ? CUBLASLT_EPILOGUE_BIAS : CUBLASLT_EPILOGUE_DEFAULT;
	CHECKED(cublasLtMatmulDescCreate(&plan->operation, CUBLAS_COMPUTE_32F, CUDA_R_32F));
	SET(MatmulDesc, plan->operation, MATMUL_DESC_TRANSA, transpose_a);
	SET(MatmulDesc, plan->operation, MATMUL_DESC_TRANSB, transpose_b);
	SET(MatmulDesc, plan->operation, MATMUL_DESC_EPILOGUE, epilogue);
	SET(MatmulDesc, plan->operation, MATMUL_DESC_BIAS_POINTER, call->bias);
	plan->a = layout_of(&call->a, call->batch);
	plan->b = layout_of(&call->b, call->batch);
	plan->d = layout_of(&call->d, call->batch);
	choose_algorithm(plan);
}

static const struct plan *plan_for(const struct matmul *p, const struct blas_call *call)
{
	static struct plan *plans;
	const struct matmul_key key = matmul_key(p);
	const uint32_t alignment = alignment_of(call);
	for (const struct plan *plan = plans; plan; plan = plan->next)
		if (plan->alignment == alignment && memcmp(&plan->key, &key, sizeof key) == 0)
			return plan;
	struct plan *plan = malloc(sizeof *plan);
	if (!plan)
		cuda_fail("out of memory");
	*plan = (struct plan){.next = plans, .key = key, .alignment = alignment};
	make_plan(plan, call);
	return plans = plan;
}

void cuda_matmul(struct matmul p)
{
	const struct blas_call call = blas_call(&p);
	const struct plan *plan = plan_for(&p, &call);
	const float alpha = 1;
	SET(MatmulDesc, plan->operation, MATMUL_DESC_BIAS_POINTER, call.bias);
	CHECKED(cublasLtMatmul(handle, plan->operation, &alpha, call.a.data, plan->a, call.b.data,
			       plan->b, &call.beta, p.c, plan->d, p.c, plan->d, &plan->algorithm,
			       workspace, workspace_bytes, cuda_stream));
}
