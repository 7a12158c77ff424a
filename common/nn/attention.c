#include "nn/attention.h"

/* The same heads within the tensor's gradient. */
static struct heads gradient_of(struct heads part, const struct tensor *whole)
{
	part.data = (char *)whole->gradient + ((char *)part.data - (char *)whole->data);
	return part;
}

static struct heads heads_within(const struct tensor *whole, long first, long head_stride)
{
	return (struct heads){element(whole->storage, whole->data, first), whole->width,
			      head_stride};
}

/* Queries and keys, before and after their norms. */
struct normed {
	const struct head_norms *norms;
	struct head_norm q, k;
};

static struct normed normalise(struct tape *tape, const struct tensor *z, struct heads q,
			       struct heads k, const struct head_norms *norms,
			       const float *rotation)
{
	const long tokens = tensor_rows(z), width = norms->q.gain->width;
	struct normed normed = {.norms = norms};
	for (int i = 0; i < 2; i++) {
		struct head_norm *op = i ? &normed.k : &normed.q;
		const struct tensor *y =
			tape_tensor(tape, z->storage, 1, tokens, norms->heads * width);
		*op = (struct head_norm){
			.storage = z->storage,
			.tokens = tokens,
			.heads = norms->heads,
			.width = width,
			.x = i ? k : q,
			.y = heads_within(y, 0, width),
			.gain = (i ? norms->k : norms->q).gain->data,
			.bias = (i ? norms->k : norms->q).bias->data,
			.rotation = rotation,
			.period = z->positions,
			.statistics = tape->recording ? tape_floats(tape, 2 * tokens * norms->heads)
						      : NULL};
		tape->device->head_norm(*op);
	}
	return normed;
}

/* z's gradient holds that of the normed queries and keys, and gets that of the raw ones. */
static void normalise_backward(struct tape *tape, const struct tensor *z, const struct normed *n,
			       float *dangles)
{
	for (int i = 0; i < 2; i++) {
		const struct head_norm op = i ? n->k : n->q;
		const struct head_norm_weights weights = {
			.forward = op,
			.dy = gradient_of(op.x, z),
			.dgain = tensor_gradient(tape, (i ? n->norms->k : n->norms->q).gain).data,
			.dbias = tensor_gradient(tape, (i ? n->norms->k : n->norms->q).bias).data,
			.dangles = dangles};
		if (weights.dgain || dangles)
			tape->device->head_norm_weights(weights);
		tape->device->head_norm_backward((struct head_norm_backward){op, weights.dy});
	}
}

struct time_saved {
	struct tensor *z, *y, *lag_bias;
	struct normed normed;
	struct frame_mix mix;
};

static long score_count(struct frame_pairs size)
{
	return size.frames * size.frames * size.positions * size.heads;
}

static void attend_in_time_backward(struct tape *tape, const void *saved)
{
	const struct time_saved *s = saved;
	const struct backend *device = tape->device;
	const struct frame_pairs size = s->mix.size;
	const enum storage storage = s->mix.storage;
	const struct heads v = s->mix.x, dy = gradient_of(s->mix.y, s->y);
	const struct head_norm q = s->normed.q, k = s->normed.k;
	tensor_gradient(tape, s->z);

	float *dscores = tape_floats(tape, score_count(size));
	device->frame_scores((struct frame_scores){storage, size, dy, v, dscores});
	device->frame_softmax_backward(
		(struct frame_softmax_backward){size, s->mix.weights, dscores});
	device->frame_mix(
		(struct frame_mix){storage, size, s->mix.weights, true, dy, gradient_of(v, s->z)});
	device->frame_mix(
		(struct frame_mix){storage, size, dscores, false, k.y, gradient_of(q.x, s->z)});
	device->frame_mix(
		(struct frame_mix){storage, size, dscores, true, q.y, gradient_of(k.x, s->z)});
	normalise_backward(tape, s->z, &s->normed, NULL);

	float *dbias = tensor_gradient(tape, s->lag_bias).data;
	if (!dbias)
		return;
	float *sums = tape_floats(tape, size.frames * size.frames * size.heads);
	device->column_sums((struct column_sums){.groups = size.frames * size.frames,
						 .rows = size.positions,
						 .width = size.heads,
						 .x = dscores,
						 .sums = sums});
	device->lag_gradients((struct lag_gradients){size, sums, dbias});
}

struct tensor *attend_in_time(struct tape *tape, struct tensor *z, long frames,
			      const struct time_attention *layer)
{
	const long heads = layer->norms.heads, width = layer->norms.q.gain->width;
	const struct frame_pairs size = {frames, tensor_rows(z) / frames, heads, width};
	const struct normed normed =
		normalise(tape, z, heads_within(z, 0, 3 * width), heads_within(z, width, 3 * width),
			  &layer->norms, NULL);
	float *scores = tape_floats(tape, score_count(size));
	tape->device->frame_scores(
		(struct frame_scores){z->storage, size, normed.q.y, normed.k.y, scores});
	tape->device->frame_softmax((struct frame_softmax){size, layer->lag_bias->data, scores});

	struct tensor *y = tape_tensor(tape, z->storage, z->images, z->positions, heads * width);
	const struct time_saved s = {z, y, layer->lag_bias, normed,
				     .mix = {.storage = z->storage,
					     .size = size,
					     .weights = scores,
					     .x = heads_within(z, 2 * width, 3 * width),
					     .y = heads_within(y, 0, width)}};
	tape->device->frame_mix(s.mix);
	TAPE_RECORD(tape, attend_in_time_backward, s);
	return y;
}

static const float *rotation_tables(struct tape *tape, struct token_grid grid,
				    const struct space_attention *layer)
{
	const int *n = grid.tokens;
	const long width = layer->norms.q.gain->width;
	struct axis_rotations axes = {
		.tokens = {n[0], n[1], n[2]},
		.width = width,
		.count = layer->frequencies[0]->width,
		.rolls = grid.rolls,
		.rotation = tape_floats(tape, ROTATION_TABLES * width * (n[0] + n[1] + n[2]))};
	for (int axis = 0; axis < 3; axis++)
		axes.frequencies[axis] = layer->frequencies[axis]->data;
	tape->device->axis_rotations(axes);

	const long tables =
		tape->recording && !layer->frequencies[0]->constant ? ROTATION_TABLES : LEVERS;
	float *rotation = tape_floats(tape, tables * width * n[0] * n[1] * n[2]);
	tape->device->token_rotations((struct token_rotations){
		{n[0], n[1], n[2]}, width, tables, axes.rotation, rotation});
	return rotation;
}

struct space_saved {
	struct tensor *z, *y;
	const struct space_attention *layer;
	struct normed normed;
	struct attention attention;
	struct swiglu swiglu;
};

static void attend_in_space_backward(struct tape *tape, const void *saved)
{
	const struct space_saved *s = saved;
	const struct backend *device = tape->device;
	void *dz = tensor_gradient(tape, s->z).data;
	device->swiglu_backward((struct swiglu_backward){
		s->swiglu, gradient_of((struct heads){.data = s->swiglu.y}, s->y).data, dz});

	struct attention_backward attention = {.forward = s->attention,
					       .dout = gradient_of(s->attention.out, s->y),
					       .dq = gradient_of(s->normed.q.x, s->z),
					       .dk = gradient_of(s->normed.k.x, s->z),
					       .dv = gradient_of(s->attention.v, s->z)};
	attention.forward.workspace = tape_bytes(tape, device->attention_workspace(attention));
	device->attention_backward(attention);

	struct tensor *const *frequencies = s->layer->frequencies;
	if (frequencies[0]->constant) {
		normalise_backward(tape, s->z, &s->normed, NULL);
		return;
	}
	float *dangles = tape_floats(tape, s->attention.width);
	tape_clear(tape, dangles, s->attention.width * sizeof(float));
	normalise_backward(tape, s->z, &s->normed, dangles);
	struct frequency_gradients gradients = {.count = frequencies[0]->width, .dangles = dangles};
	for (int axis = 0; axis < 3; axis++)
		gradients.dfrequencies[axis] = tensor_gradient(tape, frequencies[axis]).data;
	device->frequency_gradients(gradients);
}

struct tensor *attend_in_space(struct tape *tape, struct tensor *z, struct token_grid grid,
			       const struct space_attention *layer)
{
	const long heads = layer->norms.heads, width = layer->norms.q.gain->width;
	const long hidden = heads * width, gates = (z->width - 3 * hidden) / 2, first = 2 * gates;
	struct tensor *y = tape_tensor(tape, z->storage, z->images, z->positions, hidden + gates);
	struct space_saved s = {.z = z, .y = y, .layer = layer};

	s.swiglu = (struct swiglu){.storage = z->storage,
				   .rows = tensor_rows(z),
				   .width = gates,
				   .x_stride = z->width,
				   .y_stride = y->width,
				   .x = z->data,
				   .y = element(y->storage, y->data, hidden)};
	tape->device->swiglu(s.swiglu);

	s.normed = normalise(tape, z, heads_within(z, first, width),
			     heads_within(z, first + hidden, width), &layer->norms,
			     rotation_tables(tape, grid, layer));
	s.attention = (struct attention){
		.storage = z->storage,
		.images = z->images,
		.tokens = z->positions,
		.heads = heads,
		.width = width,
		.q = s.normed.q.y,
		.k = s.normed.k.y,
		.v = heads_within(z, first + 2 * hidden, width),
		.out = heads_within(y, 0, width),
		.log_sums = tape->recording ? tape_floats(tape, tensor_rows(z) * heads) : NULL};
	const struct tensor *mark = tape->newest;
	s.attention.workspace =
		tape_bytes(tape, tape->device->attention_workspace(
					 (struct attention_backward){.forward = s.attention}));
	tape->device->attention(s.attention);
	tape_release(tape, mark, NULL);
	TAPE_RECORD(tape, attend_in_space_backward, s);
	return y;
}
