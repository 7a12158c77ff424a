/* Attention as on a GPU in float, or without cuDNN. */
#include "kernels/attention_by_products.h"

size_t lanes_attention_workspace(struct attention_backward a)
{
	return products_workspace(a);
}

void lanes_attention(struct attention a)
{
	attend_by_products(a);
}

void lanes_attention_backward(struct attention_backward a)
{
	attend_by_products_backward(a);
}
