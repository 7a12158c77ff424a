#include "tests/operations.h"

#define COUNT (s.groups * s.rows * s.width)
#define INTS(...) copy_of((int[]){__VA_ARGS__}, sizeof((int[]){__VA_ARGS__}))

/* Matrices. */

CASE(convert)
{
	device->convert((struct convert){s.storage, s.groups, s.rows, s.width, 2 * s.width,
					 values(s.storage, 2 * COUNT), floats(COUNT),
					 floats(s.groups)});
}

CASE(column_sums)
{
	for (int i = 0; i < 2; i++)
		device->column_sums((struct column_sums){
			s.storage, s.groups, s.rows, s.width, values(s.storage, COUNT),
			i ? values(s.storage, COUNT) : NULL, floats(s.groups * s.width), i});
}

CASE(residual_add)
{
	for (int run = 0; run < 4; run++)
		device->residual_add(
			(struct residual_add){s.storage, s.groups, s.rows, s.width, floats(COUNT),
					      floats(s.groups * s.width), floats(COUNT),
					      values(s.storage, COUNT), floats(s.groups), run});
}

static struct swiglu gated(struct size s)
{
	return (struct swiglu){s.storage,
			       s.groups * s.rows,
			       s.width,
			       3 * s.width,
			       s.width + 8,
			       values(s.storage, 3 * COUNT),
			       values(s.storage, 9 * COUNT)};
}

CASE(swiglu)
{
	device->swiglu(gated(s));
}

CASE(swiglu_backward)
{
	device->swiglu_backward((struct swiglu_backward){gated(s), values(s.storage, 9 * COUNT),
							 values(s.storage, 3 * COUNT)});
}

static const struct step_sizes *step_sizes(void)
{
	const struct step_sizes step = {0.1F, 0.9F, 1.5F, 2};
	return copy_of(&step, sizeof step);
}

static struct clipped clipped(struct size s)
{
	return (struct clipped){floats(COUNT), positives(1), 0.5F};
}

CASE(adamw)
{
	device->adamw((struct adamw){s.groups * s.rows, s.width, floats(COUNT), floats(COUNT),
				     positives(COUNT),
				     s.storage == BF16 ? values(BF16, COUNT) : NULL, clipped(s),
				     step_sizes(), 0.9F, 0.99F, 1e-3F});
}

CASE(nesterov)
{
	device->nesterov((struct nesterov){s.groups * s.rows, s.width, floats(COUNT), floats(COUNT),
					   clipped(s), 0.9F});
}

CASE(blend)
{
	device->blend((struct blend){s.storage, s.groups * s.rows, s.width,
				     values(s.storage, COUNT), values(s.storage, COUNT), 0.5F, -2});
}

CASE(descend)
{
	device->descend((struct descend){s.storage, s.groups * s.rows, s.width, floats(COUNT),
					 s.rows % 2 ? values(s.storage, COUNT) : NULL,
					 values(s.storage, COUNT), step_sizes(), 3});
}

CASE(inverse_rms)
{
	device->inverse_rms(
		(struct inverse_rms){s.rows, s.width, 7, positives(COUNT), floats(COUNT)});
}

static struct rms_norm norm(struct size s)
{
	return (struct rms_norm){s.storage,
				 s.groups,
				 s.rows,
				 s.width,
				 floats(COUNT),
				 floats(s.width),
				 positives(s.groups * s.width),
				 values(s.storage, COUNT),
				 s.rows % 2};
}

CASE(rms_norm)
{
	device->rms_norm(norm(s));
}

CASE(rms_norm_moments)
{
	device->rms_norm_moments((struct rms_norm_moments){norm(s), values(s.storage, COUNT),
							   floats(s.groups * s.width)});
}

CASE(rms_norm_backward)
{
	device->rms_norm_backward((struct rms_norm_backward){norm(s), values(s.storage, COUNT),
							     floats(s.groups * s.width),
							     floats(COUNT), s.groups % 2});
}

/* Attention: `groups` frames of `rows` tokens, with three heads of an even width. */

enum { HEADS = 3 };

static struct frame_pairs pairs(struct size s)
{
	return (struct frame_pairs){s.groups, MIN_OF(s.rows, 11), HEADS, ROUND_UP(s.width, 2) + 8};
}

static struct heads heads(struct size s)
{
	const struct frame_pairs p = pairs(s);
	const long stride = 2 * p.heads * p.width;
	return (struct heads){values(s.storage, p.frames * p.positions * stride), stride,
			      2 * p.width};
}

static float *scores(struct size s)
{
	return floats(s.groups * s.groups * pairs(s).positions * HEADS);
}

static struct head_norm turning(struct size s)
{
	const struct frame_pairs p = pairs(s);
	const long tokens = p.frames * p.positions, rows = 2 * tokens * HEADS;
	return (struct head_norm){s.storage,
				  tokens,
				  HEADS,
				  p.width,
				  heads(s),
				  p.width,
				  values(s.storage, rows * p.width),
				  floats(2 * p.width),
				  floats(2 * p.width),
				  floats(ROPE_TABLES * p.positions * p.width),
				  p.positions,
				  floats(2 * rows)};
}

CASE(head_norm)
{
	device->head_norm(turning(s));
}

CASE(head_norm_weights)
{
	const long count = 2 * pairs(s).width;
	device->head_norm_weights((struct head_norm_weights){
		turning(s), heads(s).data, floats(count), floats(count), floats(count)});
}

CASE(head_norm_backward)
{
	device->head_norm_backward((struct head_norm_backward){turning(s), heads(s).data});
}

CASE(axis_rope_tables)
{
	const long width = pairs(s).width, count = width / 8;
	device->axis_rope_tables(
		(struct axis_rope_tables){{5, 1, 4},
					  width,
					  count,
					  {floats(count), floats(count), floats(count)},
					  INTS(3, 0, 6),
					  floats(ROPE_TABLES * width * 10)});
}

CASE(token_rope_tables)
{
	device->token_rope_tables((struct token_rope_tables){
		{5, 2, 3}, s.width, 2, floats(s.width * 2 * 10), floats(s.width * 2 * 30)});
}

CASE(frequency_gradients)
{
	float *shared = floats(s.width);
	device->frequency_gradients((struct frequency_gradients){
		8 * s.width, s.width, floats(16 * s.width), {shared, floats(s.width), shared}});
}

static struct softmax rows_of_scores(struct size s)
{
	const long rows = MIN_OF(s.rows, 40), stride = ROUND_UP(s.width + 1, 8);
	return (struct softmax){s.storage,
				rows,
				s.width,
				stride,
				floats(rows * stride),
				values(s.storage, rows * stride),
				9};
}

CASE(softmax)
{
	device->softmax(rows_of_scores(s));
}

CASE(softmax_backward)
{
	device->softmax_backward((struct softmax_backward){rows_of_scores(s)});
}

CASE(frame_scores)
{
	device->frame_scores(
		(struct frame_scores){s.storage, pairs(s), heads(s), heads(s), scores(s)});
}

CASE(frame_softmax)
{
	s.groups *= 7; /* enough frames for lags to share buckets */
	device->frame_softmax(
		(struct frame_softmax){pairs(s), floats((long)LAG_BUCKETS * HEADS), scores(s)});
}

CASE(frame_softmax_backward)
{
	device->frame_softmax_backward(
		(struct frame_softmax_backward){pairs(s), scores(s), scores(s)});
}

CASE(frame_mix)
{
	for (int transposed = 0; transposed < 2; transposed++)
		device->frame_mix((struct frame_mix){s.storage, pairs(s), scores(s), transposed,
						     heads(s), heads(s)});
}

CASE(lag_gradients)
{
	s.groups *= 7;
	device->lag_gradients(
		(struct lag_gradients){pairs(s), scores(s), floats((long)LAG_BUCKETS * HEADS)});
}

/* Patches. */

static struct unfold patches(struct size s)
{
	const struct patching p = {{4, 3, 2}, {4, 3, 2}, {3, 1, 2}}; /* on 13 x 5 x 4 points */
	const long channels = MIN_OF(s.width, 40);
	const enum storage image = s.groups % 2 ? F32 : s.storage;
	return (struct unfold){s.storage,
			       image,
			       s.groups,
			       channels,
			       p,
			       values(image, s.groups * 260 * channels),
			       values(s.storage, s.groups * 24 * 24 * channels)};
}

CASE(unfold)
{
	device->unfold(patches(s));
}

CASE(fold)
{
	device->fold((struct fold){patches(s), s.rows % 2});
}

static struct stack_shifts shifts(struct size s)
{
	const struct patching p = {{4, 3, 1}, {2, 4, 3}, {1, 1, 1}}; /* of 5 x 6 x 3 blocks */
	const long channels = MIN_OF(s.width, 40);
	const enum storage image = s.groups % 2 ? F32 : s.storage;
	return (struct stack_shifts){s.storage,
				     image,
				     s.groups,
				     channels,
				     p,
				     values(image, s.groups * 12 * channels),
				     values(s.storage, s.groups * 90 * 24 * channels)};
}

CASE(stack_shifts)
{
	device->stack_shifts(shifts(s));
}

CASE(sum_shifts)
{
	device->sum_shifts((struct sum_shifts){shifts(s)});
}

CASE(split_kernel)
{
	const long channels = MIN_OF(s.width, 40), count = s.groups * 144 * channels;
	for (int way = 0; way < 3; way++)
		device->split_kernel((struct split_kernel){s.storage,
							   s.groups,
							   channels,
							   {2, 3, 2},
							   {3, 2, 2},
							   values(s.storage, count),
							   values(s.storage, count),
							   way > 0,
							   way > 1});
}

CASE(wrap)
{
	device->wrap((struct wrap){s.rows, 9, 7, s.width, floats(s.rows * 9 * s.width)});
	device->wrap((struct wrap){s.rows, 5, 2, s.width, floats(s.rows * 5 * s.width)});
}

static struct gather_kernel selection(struct size s)
{
	return (struct gather_kernel){s.storage,
				      s.width,
				      6,
				      4,
				      5,
				      2,
				      INTS(0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11),
				      INTS(0, 3, 0, 3, 1, 4, 1, 4, 2, 5, 2, 5),
				      INTS(3, 0, -1, 4),
				      floats(4),
				      floats(1),
				      1,
				      floats(s.width * 60),
				      values(s.storage, s.width * 24)};
}

CASE(gather_kernel)
{
	device->gather_kernel(selection(s));
}

CASE(scatter_kernel)
{
	device->scatter_kernel((struct scatter_kernel){selection(s)});
}

/* Fields. */

#define PADDED \
	{ \
		{(int)s.width + 1, (int)s.width + 11, 5, FLOW_PERIODIC, FLOW_PERIODIC}, \
			{3, 9, 3, FLOW_WALL, FLOW_OPEN}, \
		{ \
			2, 2, 0, FLOW_OPEN, FLOW_WALL \
		} \
	}
#define CELLS (2 * s.groups * (s.width + 1) * 6)
#define PADDED_POINTS (2 * s.groups * (s.width + 11) * 18)

CASE(pad_fields)
{
	device->pad_fields((struct pad_fields){s.storage, 2 * s.groups, 2, 3, PADDED,
					       INTS(-1, 2, 0), floats(3 * CELLS), positives(6),
					       values(s.storage, 4 * PADDED_POINTS)});
}

CASE(pad_sides)
{
	device->pad_sides((struct pad_sides){s.storage, PADDED, INTS(-1, 2, 0),
					     values(s.storage, 4 * PADDED_POINTS)});
}

CASE(crop_padding)
{
	for (int backward = 0; backward < 2; backward++)
		device->crop_padding((struct crop_padding){2 * s.groups, 3, PADDED, INTS(1, -2, 0),
							   floats(3), floats(3 * CELLS),
							   floats(3 * PADDED_POINTS), backward});
}

static struct field_size fields(struct size s)
{
	return (struct field_size){s.groups, 2, 3, MIN_OF(s.rows, 10), s.width};
}

/* Enough for any array of the fields' operations. */
#define ROOM (s.groups * 6 * fields(s).levels * (s.width + 2))

static struct increment increment(struct size s)
{
	return (struct increment){fields(s), floats(ROOM), floats(ROOM), positives(6),
				  copy_of((float[]){1, 0, 1}, sizeof(float[3]))};
}

static struct error error(struct size s)
{
	return (struct error){increment(s), floats(ROOM),
			      (enum error_measure)((s.storage + s.width) % 3)};
}

CASE(level_moments)
{
	device->level_moments((struct level_moments){
		fields(s), floats(ROOM), s.groups % 2 ? floats(ROOM) : NULL, (void *)floats(ROOM)});
}

CASE(series_rms)
{
	device->series_rms((struct series_rms){fields(s), (void *)positives(ROOM), 1, floats(6)});
}

CASE(advance)
{
	device->advance((struct advance){increment(s), floats(ROOM)});
}

CASE(add_noise)
{
	device->add_noise((struct add_noise){
		fields(s), floats(ROOM), floats(2), floats(6), floats(3), floats(ROOM + 64),
		INTS(0, 8, 16, 24, 32, 40, 48, 56, 64, 56, 48, 40, 32, 24, 16, 8, 0, 8),
		floats(ROOM)});
}

CASE(level_errors)
{
	device->level_errors((struct level_errors){error(s), floats(ROOM)});
}

CASE(series_losses)
{
	device->series_losses((struct series_losses){error(s), positives(ROOM), floats(1),
						     floats(ROOM), floats(ROOM)});
}

CASE(error_gradient)
{
	device->error_gradient((struct error_gradient){error(s), floats(ROOM), floats(ROOM)});
}

CASE(profile_losses)
{
	device->profile_losses((struct profile_losses){fields(s), (void *)floats(ROOM),
						       (void *)positives(9), floats(ROOM),
						       floats(ROOM), floats(ROOM)});
}

CASE(spectrum_losses)
{
	device->spectrum_losses((struct spectrum_losses){increment(s), 1, positives(ROOM),
							 positives(ROOM), 0.5F, 0.1F, floats(ROOM),
							 floats(ROOM)});
}

CASE(scale_modes)
{
	device->scale_modes((struct scale_modes){increment(s).size, floats(ROOM), floats(ROOM)});
}

CASE(profile_gradient)
{
	device->profile_gradient(
		(struct profile_gradient){increment(s), floats(ROOM), floats(ROOM)});
}
