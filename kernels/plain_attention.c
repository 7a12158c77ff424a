/* The table's attention for a back end with no fused kernel: a GPU without cuDNN, or its stand-in.
 */
#include "attention_by_products.h"

size_t ENTRY(attention_workspace)(struct attention_backward a)
{
	return products_workspace(a);
}

void ENTRY(attention)(struct attention a)
{
	attend_by_products(a);
}

void ENTRY(attention_backward)(struct attention_backward a)
{
	attend_by_products_backward(a);
}
