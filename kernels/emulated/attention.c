/* The warp emulator's attention, unfused, as a GPU runs it in float or without cuDNN. */
#include "kernels/nn/attention_by_matmul.h"

size_t emulated_attention_workspace(struct attention_backward a)
{
	return matmul_attention_workspace(a);
}

void emulated_attention(struct attention a)
{
	attend_by_matmul(a);
}

void emulated_attention_backward(struct attention_backward a)
{
	attend_by_matmul_backward(a);
}
