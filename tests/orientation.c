/* Turned samples, against the positions of their cells. */
#include <stdlib.h>

#include "base/random.h"
#include "data/augmentation.h"
#include "tests/suite.h"

enum { CELLS = 2 * 3 * 4 };

/* The velocity is each cell's position from the middle, which every symmetry preserves. */
static void fill(const struct task *task, float frame[FIELD_COUNT][CELLS])
{
	for (int at = 0; at < CELLS; at++)
		for (int axis = 0, rest = at; axis < 3; rest /= task->cells[axis++])
			frame[FIELD_U + axis][at] =
				(float)(2 * (rest % task->cells[axis]) + 1 - task->cells[axis]);
}

/* c labels the cells in order, so a step along each new axis shows which old step it was. */
static int handedness(const struct task *turned, const float *labels)
{
	int steps[3], sign = 1;
	for (int axis = 0, stride = 1; axis < 3; stride *= turned->cells[axis++]) {
		steps[axis] = (int)(labels[stride] - labels[0]);
		sign *= steps[axis] < 0 ? -1 : 1;
		for (int earlier = 0; earlier < axis; earlier++)
			sign *= abs(steps[earlier]) > abs(steps[axis]) ? -1 : 1;
	}
	return sign;
}

START_TEST(rotations_are_the_cubes_24_and_turn_vectors_and_walls)
{
	const struct task task = {
		{2, 3, 4}, {[2] = {FLOW_OPEN, FLOW_OPEN}}, .channels = FIELD_COUNT};
	float frame[FIELD_COUNT][CELLS], got[FIELD_COUNT][CELLS], wanted[FIELD_COUNT][CELLS];
	fill(&task, frame);
	for (int at = 0; at < CELLS; at++)
		frame[FIELD_C][at] = (float)at;
	gsl_rng *random = random_stream(1, 0);
	bool seen[AXIS_ORDERS][CELLS] = {{0}};
	int distinct = 0;
	for (int draw = 0; draw < 200; draw++) {
		const int order = draw % AXIS_ORDERS;
		const struct task turned = reordered_task(task, &flow_channels, order);
		copy_oriented(&task, &flow_channels,
			      draw_rotation((struct orientation){0}, order, random), *frame, *got);
		fill(&turned, wanted);
		ck_assert_mem_eq(got[FIELD_U], wanted[FIELD_U], 3 * sizeof *got);
		ck_assert_int_eq(handedness(&turned, got[FIELD_C]), 1);
		for (int axis = 0; axis < 3; axis++)
			ck_assert((turned.sides[axis][0] == FLOW_OPEN) ==
				  (turned.cells[axis] == 4));
		distinct += !seen[order][(int)**got];
		seen[order][(int)**got] = true;
	}
	ck_assert_int_eq(distinct, 24);
	gsl_rng_free(random);
}
END_TEST

Suite *test_suite(void)
{
	return SUITE_OF("orientation", rotations_are_the_cubes_24_and_turn_vectors_and_walls);
}
