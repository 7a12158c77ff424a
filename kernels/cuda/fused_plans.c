/*
 * cuDNN takes the forward pass as one operation, but the backward pass only as a graph of matmuls
 * and pointwise steps, which it recognises and replaces by its fused kernel.
 */
#include "fused_plans.h"

typedef cudnnBackendDescriptor_t descriptor;

#define NEW(kind) keep(g, cudnn_new(CUDNN_BACKEND_##kind##_DESCRIPTOR))
#define LINK(object, attribute, other) \
	CUDNN_SET(object, attribute, BACKEND_DESCRIPTOR, 1, &(descriptor){other})

enum { MOST_DESCRIPTORS = 128, CANDIDATES = 8 };

struct graph {
	const struct attention *a;
	descriptor operations[MOST_DESCRIPTORS], made[MOST_DESCRIPTORS];
	int operation_count, made_count;
	int64_t virtual_count;
};

void cudnn_check(cudnnStatus_t status, const char *what)
{
	char detail[300];
	if (status == CUDNN_STATUS_SUCCESS)
		return;
	cudnnGetLastErrorString(detail, sizeof detail);
	cuda_fail("cuDNN: %s: %s: %s (WALRUS_RTI_NO_CUDNN=1 does without it)", what,
		  cudnnGetErrorString(status), detail);
}

descriptor cudnn_new(cudnnBackendDescriptorType_t type)
{
	descriptor object;
	cudnn_check(cudnnBackendCreateDescriptor(type, &object), "creating a descriptor");
	return object;
}

static descriptor keep(struct graph *g, descriptor object)
{
	return g->made[g->made_count++] = object;
}

static descriptor finished(descriptor object)
{
	cudnn_check(cudnnBackendFinalize(object), "describing attention");
	return object;
}

/* Sizes and strides are in the order [image, head, rows, columns]. */
struct layout {
	cudnnDataType_t type;
	int64_t size[4], stride[4];
};

static struct layout of_heads(const struct graph *g, struct heads h)
{
	return (struct layout){CUDNN_DATA_BFLOAT16,
			       {g->a->images, g->a->heads, g->a->tokens, g->a->width},
			       {g->a->tokens * h.stride, h.head_stride, h.stride, 1}};
}

static struct layout per_token(const struct graph *g, int64_t columns)
{
	const int64_t head = g->a->tokens * columns;
	return (struct layout){CUDNN_DATA_FLOAT,
			       {g->a->images, g->a->heads, g->a->tokens, columns},
			       {g->a->heads * head, head, columns, 1}};
}

static struct layout transposed(struct layout l)
{
	return (struct layout){CUDNN_DATA_BFLOAT16,
			       {l.size[0], l.size[1], l.size[3], l.size[2]},
			       {l.stride[0], l.stride[1], l.stride[3], l.stride[2]}};
}

static const struct layout scalar = {CUDNN_DATA_FLOAT, {1, 1, 1, 1}, {1, 1, 1, 1}};

static descriptor array(struct graph *g, int64_t identifier, struct layout l)
{
	const bool is_virtual = identifier >= FUSED_ARRAYS;
	const bool on_host = identifier == FUSED_SCALE || identifier == FUSED_ONE;
	descriptor tensor = NEW(TENSOR);
	CUDNN_SET(tensor, TENSOR_DATA_TYPE, DATA_TYPE, 1, &l.type);
	CUDNN_SET(tensor, TENSOR_DIMENSIONS, INT64, 4, l.size);
	CUDNN_SET(tensor, TENSOR_STRIDES, INT64, 4, l.stride);
	CUDNN_SET(tensor, TENSOR_UNIQUE_ID, INT64, 1, &identifier);
	CUDNN_SET(tensor, TENSOR_BYTE_ALIGNMENT, INT64, 1, &(int64_t){16});
	CUDNN_SET(tensor, TENSOR_IS_VIRTUAL, BOOLEAN, 1, &is_virtual);
	CUDNN_SET(tensor, TENSOR_IS_BY_VALUE, BOOLEAN, 1, &on_host);
	return finished(tensor);
}

/* A virtual tensor passes between operations and is never stored. */
static descriptor virtual_tensor(struct graph *g, struct layout l)
{
	return array(g, FUSED_ARRAYS + g->virtual_count++, l);
}

static descriptor virtual_scores(struct graph *g)
{
	return virtual_tensor(g, per_token(g, g->a->tokens));
}

static descriptor append(struct graph *g, descriptor operation, descriptor result)
{
	g->operations[g->operation_count++] = finished(operation);
	return result;
}

static const cudnnDataType_t arithmetic = CUDNN_DATA_FLOAT;

static descriptor pointwise(struct graph *g, cudnnPointwiseMode_t mode, descriptor x,
			    descriptor other, descriptor y)
{
	descriptor kind = NEW(POINTWISE), operation = NEW(OPERATION_POINTWISE);
	CUDNN_SET(kind, POINTWISE_MODE, POINTWISE_MODE, 1, &mode);
	CUDNN_SET(kind, POINTWISE_MATH_PREC, DATA_TYPE, 1, &arithmetic);
	LINK(operation, OPERATION_POINTWISE_PW_DESCRIPTOR, finished(kind));
	LINK(operation, OPERATION_POINTWISE_XDESC, x);
	if (other)
		LINK(operation, OPERATION_POINTWISE_BDESC, other);
	LINK(operation, OPERATION_POINTWISE_YDESC, y);
	return append(g, operation, y);
}

#define ON_SCORES(mode, x, other) pointwise(g, CUDNN_POINTWISE_##mode, x, other, virtual_scores(g))

static descriptor multiply(struct graph *g, descriptor left, descriptor right, descriptor y)
{
	descriptor kind = NEW(MATMUL), operation = NEW(OPERATION_MATMUL);
	CUDNN_SET(kind, MATMUL_COMP_TYPE, DATA_TYPE, 1, &arithmetic);
	LINK(operation, OPERATION_MATMUL_DESC, finished(kind));
	LINK(operation, OPERATION_MATMUL_ADESC, left);
	LINK(operation, OPERATION_MATMUL_BDESC, right);
	LINK(operation, OPERATION_MATMUL_CDESC, y);
	return append(g, operation, y);
}

static descriptor reshape(struct graph *g, descriptor x, struct layout l)
{
	descriptor operation = NEW(OPERATION_RESHAPE), y = virtual_tensor(g, l);
	LINK(operation, OPERATION_RESHAPE_XDESC, x);
	LINK(operation, OPERATION_RESHAPE_YDESC, y);
	return append(g, operation, y);
}

static descriptor sum_rows(struct graph *g, descriptor x)
{
	descriptor kind = NEW(REDUCTION), operation = NEW(OPERATION_REDUCTION);
	descriptor y = virtual_tensor(g, per_token(g, 1));
	CUDNN_SET(kind, REDUCTION_OPERATOR, REDUCTION_OPERATOR_TYPE, 1,
		  &(cudnnReduceTensorOp_t){CUDNN_REDUCE_TENSOR_ADD});
	CUDNN_SET(kind, REDUCTION_COMP_TYPE, DATA_TYPE, 1, &arithmetic);
	LINK(operation, OPERATION_REDUCTION_DESC, finished(kind));
	LINK(operation, OPERATION_REDUCTION_XDESC, x);
	LINK(operation, OPERATION_REDUCTION_YDESC, y);
	return append(g, operation, y);
}

static void describe_forward(struct graph *g)
{
	descriptor operation = NEW(OPERATION_SDPA_FWD);
	LINK(operation, OPERATION_SDPA_FWD_QDESC, array(g, FUSED_Q, of_heads(g, g->a->q)));
	LINK(operation, OPERATION_SDPA_FWD_KDESC, array(g, FUSED_K, of_heads(g, g->a->k)));
	LINK(operation, OPERATION_SDPA_FWD_VDESC, array(g, FUSED_V, of_heads(g, g->a->v)));
	LINK(operation, OPERATION_SDPA_FWD_ODESC, array(g, FUSED_OUT, of_heads(g, g->a->out)));
	LINK(operation, OPERATION_SDPA_FWD_SCALEDESC, array(g, FUSED_SCALE, scalar));
	if (g->a->log_sums)
		LINK(operation, OPERATION_SDPA_FWD_STATSDESC,
		     array(g, FUSED_LOG_SUMS, per_token(g, 1)));
	append(g, operation, NULL);
}

static void describe_backward(struct graph *g, const struct attention_backward *a)
{
	const struct attention *f = g->a;
	const struct layout by_key = transposed(per_token(g, f->tokens));
	descriptor q = array(g, FUSED_Q, of_heads(g, f->q));
	descriptor k_transposed = array(g, FUSED_K, transposed(of_heads(g, f->k)));
	descriptor v_transposed = array(g, FUSED_V, transposed(of_heads(g, f->v)));
	descriptor dout = array(g, FUSED_DOUT, of_heads(g, a->dout));
	descriptor scale = array(g, FUSED_SCALE, scalar);

	descriptor x = array(g, FUSED_OUT, of_heads(g, f->out));
	x = sum_rows(g, pointwise(g, CUDNN_POINTWISE_MUL, dout, x,
				  virtual_tensor(g, per_token(g, f->width))));
	descriptor common = pointwise(g, CUDNN_POINTWISE_MUL, x, array(g, FUSED_ONE, scalar),
				      array(g, FUSED_ROW_SUMS, per_token(g, 1)));

	x = ON_SCORES(MUL, multiply(g, q, k_transposed, virtual_scores(g)), scale);
	x = ON_SCORES(SUB, x, array(g, FUSED_LOG_SUMS, per_token(g, 1)));
	descriptor weights = ON_SCORES(EXP, x, NULL);
	multiply(g, reshape(g, weights, by_key), dout, array(g, FUSED_DV, of_heads(g, a->dv)));

	x = ON_SCORES(SUB, multiply(g, dout, v_transposed, virtual_scores(g)), common);
	descriptor dscores = ON_SCORES(MUL, ON_SCORES(MUL, x, weights), scale);
	multiply(g, reshape(g, dscores, by_key), q, array(g, FUSED_DK, of_heads(g, a->dk)));

	x = multiply(g, dscores, reshape(g, k_transposed, of_heads(g, f->k)),
		     array(g, FUSED_DQ_SUMS, per_token(g, f->width)));
	pointwise(g, CUDNN_POINTWISE_IDENTITY, x, NULL, array(g, FUSED_DQ, of_heads(g, a->dq)));
}

/* Takes the first engine that compiles, in the order of cuDNN's heuristics. */
static cudnnStatus_t best_plan(struct graph *g, struct fused_target target, descriptor *best)
{
	descriptor graph = NEW(OPERATIONGRAPH), ranking = NEW(ENGINEHEUR), engines[CANDIDATES];
	CUDNN_SET(graph, OPERATIONGRAPH_OPS, BACKEND_DESCRIPTOR, g->operation_count, g->operations);
	if (target.handle)
		CUDNN_SET(graph, OPERATIONGRAPH_HANDLE, HANDLE, 1, &target.handle);
	else
		LINK(ranking, ENGINEHEUR_DEVICEPROP, target.description);
	LINK(ranking, ENGINEHEUR_OPERATION_GRAPH, finished(graph));
	CUDNN_SET(ranking, ENGINEHEUR_MODE, HEUR_MODE, 1,
		  &(cudnnBackendHeurMode_t){CUDNN_HEUR_MODE_A});

	int64_t count = 0;
	for (int i = 0; i < CANDIDATES; i++)
		engines[i] = NEW(ENGINECFG);
	cudnn_check(cudnnBackendGetAttribute(finished(ranking), CUDNN_ATTR_ENGINEHEUR_RESULTS,
					     CUDNN_TYPE_BACKEND_DESCRIPTOR, CANDIDATES, &count,
					     engines),
		    "ranking engines");
	cudnnStatus_t status = CUDNN_STATUS_NOT_SUPPORTED;
	for (int i = 0; i < count && CUDNN_STATUS_CATEGORY(status) == CUDNN_STATUS_NOT_SUPPORTED;
	     i++) {
		descriptor plan = cudnn_new(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
		LINK(plan, EXECUTION_PLAN_ENGINE_CONFIG, engines[i]);
		if (target.handle)
			CUDNN_SET(plan, EXECUTION_PLAN_HANDLE, HANDLE, 1, &target.handle);
		else
			LINK(plan, EXECUTION_PLAN_DEVICEPROP, target.description);
		status = cudnnBackendFinalize(plan);
		*best = status == CUDNN_STATUS_SUCCESS ? plan : keep(g, plan);
	}
	return status;
}

cudnnStatus_t plan_fused(struct fused_target target, const struct attention_backward *a,
			 bool backward, descriptor *plan)
{
	struct graph g = {.a = &a->forward};
	if (backward)
		describe_backward(&g, a);
	else
		describe_forward(&g);
	const cudnnStatus_t status = best_plan(&g, target, plan);
	while (g.made_count)
		cudnn_check(cudnnBackendDestroyDescriptor(g.made[--g.made_count]),
			    "freeing a descriptor");
	return status;
}
