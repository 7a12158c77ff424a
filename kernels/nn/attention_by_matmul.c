/* Unfused attention. The backward pass computes each block's softmax again. */
#include "attention_by_matmul.h"

#include <math.h>

#ifndef MOST_SCORES
#define MOST_SCORES (1L << 26)
#endif

/* A block is some queries of some heads of one image, scored against all its keys. */
struct block {
	long image, head, heads, query, queries;
	long stride; /* between the rows of its scores */
};

static struct block first_block(const struct attention *a)
{
	const long stride = ROUND_UP(a->tokens, 8), rows = MAX_OF(MOST_SCORES / stride, 1);
	return (struct block){.heads = MIN_OF(a->heads, MAX_OF(rows / a->tokens, 1)),
			      .queries = MIN_OF(a->tokens, rows),
			      .stride = stride};
}

static struct block next_block(const struct attention *a, struct block b)
{
	const struct block first = first_block(a);
	b.query = (b.query + b.queries) % a->tokens;
	if (b.query == 0)
		b.head = (b.head + b.heads) % a->heads;
	b.image += b.query == 0 && b.head == 0;
	b.queries = MIN_OF(first.queries, a->tokens - b.query);
	b.heads = MIN_OF(first.heads, a->heads - b.head);
	return b;
}

/* The workspace holds a block of float scores, and then one of weights. */
static long block_size(const struct attention *a)
{
	const struct block b = first_block(a);
	return ROUND_UP(b.heads * b.queries * b.stride, 64);
}

size_t matmul_attention_workspace(struct attention_backward a)
{
	return block_size(&a.forward) * (sizeof(float) + storage_size(a.forward.storage));
}

static struct softmax softmax_of(const struct attention *a, struct block b)
{
	return (struct softmax){.storage = a->storage,
				.rows = b.heads * b.queries,
				.width = a->tokens,
				.stride = b.stride,
				.scores = a->workspace,
				.weights = element(F32, a->workspace, block_size(a)),
				.scale = 1 / sqrtf((float)a->width)};
}

static struct operand from_token(const struct attention *a, struct block b, struct heads array,
				 long token)
{
	const long first =
		(b.image * a->tokens + token) * array.stride + b.head * array.head_stride;
	return (struct operand){.data = element(a->storage, array.data, first),
				.stride = array.stride,
				.batch_stride = array.head_stride};
}

/* scores[query, key] = queries . keys */
static void score(const struct attention *a, struct block b, struct heads queries,
		  struct heads keys)
{
	struct operand transposed_keys = from_token(a, b, keys, 0);
	transposed_keys.transposed = true;
	ENTRY(matmul)
	((struct matmul){.storage = a->storage,
			 .result = F32,
			 .m = b.queries,
			 .n = a->tokens,
			 .k = a->width,
			 .batch = b.heads,
			 .a = from_token(a, b, queries, b.query),
			 .b = transposed_keys,
			 .c = a->workspace,
			 .c_stride = b.stride,
			 .c_batch_stride = b.queries * b.stride});
}

enum destination { TO_QUERIES, TO_KEYS };

/* Sums `from` by the block's weights: over keys for each query, or the reverse. */
static void weigh(const struct attention *a, struct block b, struct heads from,
		  enum destination destination, struct heads to)
{
	const bool to_keys = destination == TO_KEYS;
	const struct operand result = from_token(a, b, to, to_keys ? 0 : b.query);
	ENTRY(matmul)
	((struct matmul){.storage = a->storage,
			 .result = a->storage,
			 .m = to_keys ? a->tokens : b.queries,
			 .n = a->width,
			 .k = to_keys ? b.queries : a->tokens,
			 .batch = b.heads,
			 .a = {.data = softmax_of(a, b).weights,
			       .stride = b.stride,
			       .transposed = to_keys,
			       .batch_stride = b.queries * b.stride},
			 .b = from_token(a, b, from, to_keys ? b.query : 0),
			 .c = (void *)result.data,
			 .c_stride = result.stride,
			 .c_batch_stride = result.batch_stride,
			 .accumulate = to_keys && b.query > 0});
}

void attend_by_matmul(struct attention a)
{
	for (struct block b = first_block(&a); b.image < a.images; b = next_block(&a, b)) {
		score(&a, b, a.q, a.k);
		ENTRY(softmax)(softmax_of(&a, b));
		weigh(&a, b, a.v, TO_QUERIES, a.out);
	}
}

void attend_by_matmul_backward(struct attention_backward a)
{
	const struct attention *f = &a.forward;
	for (struct block b = first_block(f); b.image < f->images; b = next_block(f, b)) {
		score(f, b, f->q, f->k);
		ENTRY(softmax)(softmax_of(f, b));
		weigh(f, b, a.dout, TO_KEYS, a.dv);
		score(f, b, a.dout, f->v);
		ENTRY(softmax_backward)((struct softmax_backward){softmax_of(f, b)});
		weigh(f, b, f->k, TO_QUERIES, a.dq);
		weigh(f, b, f->q, TO_KEYS, a.dk);
	}
}
