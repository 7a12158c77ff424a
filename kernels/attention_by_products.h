/* Attention as products and a softmax, a bounded block of scores at a time. */
#ifndef KERNELS_ATTENTION_BY_PRODUCTS_H
#define KERNELS_ATTENTION_BY_PRODUCTS_H
#include "entry.h"

size_t products_workspace(struct attention_backward a);
void attend_by_products(struct attention a);
void attend_by_products_backward(struct attention_backward a);

#endif
