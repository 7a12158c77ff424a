/* Attention as on a GPU in float, or without cuDNN. */
#include "kernels/nn/attention_by_matmul.h"

size_t emulated_attention_workspace(struct attention_backward a)
{
	return products_workspace(a);
}

void emulated_attention(struct attention a)
{
	attend_by_matmul(a);
}

void emulated_attention_backward(struct attention_backward a)
{
	attend_by_matmul_backward(a);
}
