/* The test cases of the operations that only the baselines use; see operations.h. */
#include "tests/operations.h"

#define ROWS (s.groups * s.rows)
#define COUNT (ROWS * s.width)

CASE(add_rows)
{
	for (int i = 0; i < 2; i++)
		device->add_rows((struct add_rows){.rows = ROWS,
						   .width = s.width,
						   .to_stride = 2 * s.width,
						   .from_stride = i * s.width,
						   .to = floats(2 * COUNT),
						   .from = floats(COUNT),
						   .accumulate = !i});
}

CASE(gelu)
{
	for (int backward = 0; backward < 2; backward++)
		device->gelu((struct gelu){s.storage, ROWS, s.width, values(s.storage, COUNT),
					   values(s.storage, COUNT), backward});
}

static struct add_scaled scaled(struct size s)
{
	return (struct add_scaled){.storage = s.storage,
				   .rows = ROWS,
				   .width = s.width,
				   .x = floats(COUNT),
				   .gain = floats(s.width),
				   .branch = values(s.storage, COUNT),
				   .y = floats(COUNT)};
}

CASE(add_scaled)
{
	device->add_scaled(scaled(s));
}

CASE(add_scaled_backward)
{
	device->add_scaled_backward((struct add_scaled_backward){
		scaled(s), floats(COUNT), values(s.storage, COUNT), floats(s.width)});
}

static struct layer_norm normed(struct size s, bool centred)
{
	return (struct layer_norm){.storage = s.storage,
				   .rows = ROWS,
				   .width = s.width,
				   .x = floats(COUNT),
				   .gain = floats(s.width),
				   .bias = centred ? floats(s.width) : NULL,
				   .scales = (void *)positives(2 * ROWS),
				   .y = values(s.storage, COUNT)};
}

CASE(layer_norm)
{
	for (int centred = 0; centred < 2; centred++)
		device->layer_norm(normed(s, centred));
}

CASE(layer_norm_sums)
{
	for (int centred = 0; centred < 2; centred++)
		device->layer_norm_sums((struct layer_norm_sums){
			normed(s, centred), values(s.storage, COUNT), floats(s.width),
			centred ? floats(s.width) : NULL});
}

CASE(layer_norm_backward)
{
	for (int centred = 0; centred < 2; centred++)
		device->layer_norm_backward((struct layer_norm_backward){
			normed(s, centred), values(s.storage, COUNT), floats(COUNT)});
}

/* Its first axis has more taps than a run, and its last fewer cells than taps. */
static struct filtering filtering(struct size s)
{
	return (struct filtering){s.groups, s.width, {11, 4, 2}, {9, 3, 5}};
}
#define FILTERED (s.groups * 11 * 4 * 2 * s.width)
#define TAPS (s.width * 9 * 3 * 5)

CASE(depthwise)
{
	for (int i = 0; i < 2; i++)
		device->depthwise((struct depthwise){.of = filtering(s),
						     .x = floats(FILTERED),
						     .filter = floats(TAPS),
						     .bias = i ? NULL : floats(s.width),
						     .y = floats(FILTERED),
						     .flipped = i,
						     .accumulate = i});
}

CASE(depthwise_sums)
{
	device->depthwise_sums((struct depthwise_sums){filtering(s), 7, floats(FILTERED),
						       floats(FILTERED),
						       floats(DIVIDE_UP(8 * s.groups, 7) * TAPS)});
}

static struct stacking stacking(struct size s)
{
	return (struct stacking){.storage = s.storage,
				 .samples = 2,
				 .channels = 4,
				 .used = 3,
				 .cells = {(int)s.width, 2, 3},
				 .margin = {1, 1, 0},
				 .means = floats(4),
				 .sizes = positives(8),
				 .image = values(s.storage, (s.width + 2) * 2 * 4 * 3 * 6)};
}
#define FRAME (s.width * 2 * 4 * 2 * 3)

CASE(stack_frames)
{
	device->stack_frames((struct stack_frames){stacking(s), 2, floats(2 * FRAME)});
}

CASE(unstack_frame)
{
	for (int i = 0; i < 3; i++)
		device->unstack_frame((struct unstack_frame){stacking(s), i ? NULL : floats(FRAME),
							     floats(FRAME), i == 2});
}

/* Three modes of five inputs. */
#define SPECTRA(width) values(s.storage, s.groups * 3 * 2 * (width))
#define MATRICES (s.width * 3 * 2 * 5)

static struct mix_modes mixing(struct size s)
{
	return (struct mix_modes){.storage = s.storage,
				  .samples = s.groups,
				  .modes = 3,
				  .in = 5,
				  .out = s.width,
				  .mode_stride = 5 * s.width,
				  .part_stride = 15 * s.width,
				  .x = SPECTRA(5L),
				  .matrices = values(s.storage, MATRICES),
				  .y = SPECTRA(s.width)};
}

CASE(mix_modes)
{
	device->mix_modes(mixing(s));
}

CASE(mix_modes_backward)
{
	device->mix_modes_backward(
		(struct mix_modes_backward){mixing(s), SPECTRA(s.width), SPECTRA(5L)});
}

CASE(mix_modes_sums)
{
	for (int i = 0; i < 2; i++) {
		const enum storage result = i ? F32 : s.storage;
		device->mix_modes_sums((struct mix_modes_sums){mixing(s), SPECTRA(s.width), result,
							       values(result, MATRICES), i});
	}
}

CASE(real_form)
{
	for (int backward = 0; backward < 2; backward++)
		device->real_form(
			(struct real_form){.storage = s.storage,
					   .rows = 3,
					   .columns = s.width,
					   .strides = {4 * s.width, 1, 2 * s.width, s.width},
					   .entries = floats(6 * s.width),
					   .matrix = values(s.storage, 12 * s.width),
					   .backward = backward});
}
