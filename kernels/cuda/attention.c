/* Attention on a GPU: by our Hopper kernel if it applies, else by cuDNN, else by matmuls. */
#include "fused_attention.h"
#include "hopper_attention.h"
#include "kernels/nn/attention_by_matmul.h"

size_t cuda_attention_workspace(struct attention_backward a)
{
	if (!a.dq.data && hopper_can_attend(&a.forward))
		return 0;
	return can_fuse(&a.forward) ? fused_workspace(&a) : matmul_attention_workspace(a);
}

void cuda_attention(struct attention a)
{
	if (hopper_can_attend(&a))
		hopper_attend(&a);
	else if (can_fuse(&a))
		attend_fused(&(struct attention_backward){.forward = a});
	else
		attend_by_matmul(a);
}

void cuda_attention_backward(struct attention_backward a)
{
	if (can_fuse(&a.forward))
		attend_fused(&a);
	else
		attend_by_matmul_backward(a);
}
