/* Unfused attention, as matmuls and a softmax on a bounded block of scores at a time. */
#ifndef KERNELS_NN_ATTENTION_BY_MATMUL_H
#define KERNELS_NN_ATTENTION_BY_MATMUL_H
#include "../entry.h"

size_t matmul_attention_workspace(struct attention_backward a);
void attend_by_matmul(struct attention a);
void attend_by_matmul_backward(struct attention_backward a);

#endif
