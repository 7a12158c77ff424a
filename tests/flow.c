/* Flow files and streams: round trips, and other programs' layouts against known moments. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "io/flow/flow.h"
#include "io/table/table.h"
#include "tests/suite.h"

enum { FRAMES = 5, FACES = FRAMES }; /* the faces are filled as if they were one more frame */
enum { EVERYTHING = READ_VELOCITY | READ_ANY_BOUNDARY };

/* More cells than a stream moves at once, and no round numbers. */
static struct flow sample_flow(void)
{
	struct flow flow = flow_blank();
	for (int axis = 0; axis < AXIS_COUNT; axis++) {
		flow.n[axis] = (size_t[]){43, 37, 47}[axis];
		flow.cell[axis] = 0.7 / (double)flow.n[axis];
		flow.origin[axis] = -0.3;
	}
	flow.boundary[AXIS_Y] = FLOW_OPEN;
	flow.has[FIELD_C] = flow.has[FIELD_U] = flow.has[FIELD_V] = flow.has[FIELD_W] = true;
	flow.has_faces = true;
	flow.frames = FRAMES;
	flow.atwood = 0.1;
	flow_add_scalar(&flow, "work", "J");
	flow_add_scalar(&flow, "heat", "m2 s-2");
	return flow;
}

static float sample_value(size_t frame, int field, size_t cell)
{
	return (float)((cell * FIELD_COUNT + (size_t)field) * 8 + frame) / 3;
}

static void fill(struct frame *frame, size_t index, size_t cells)
{
	frame->time = 0.1 * (double)index;
	frame->scalar[0] = -1e30;
	frame->scalar[1] = (double)index / 3;
	for (int f = 0; f < FIELD_COUNT; f++)
		for (size_t i = 0; i < cells; i++)
			frame->field[f][i] = sample_value(index, f, i);
}

static void assert_filled(const struct frame *frame, int first_field, size_t index, size_t cells)
{
	size_t wrong = 0;
	for (int f = first_field; f < FIELD_COUNT; f++)
		for (size_t i = 0; i < cells; i++)
			wrong += frame->field[f][i] != sample_value(index, f, i);
	ck_assert_uint_eq(wrong, 0);
}

static void write_sample(const char *name, bool compress, size_t frames)
{
	struct flow flow = sample_flow();
	attribute_set_number(&flow.attributes, "seed", 42);
	struct frame buffer[2] = {frame_allocate(&flow), frame_allocate(&flow)};
	struct flow_writer *writer = flow_create(name, &flow, compress);
	for (size_t i = 0; i < frames; i++) {
		fill(&buffer[i % 2], i, flow_cells(&flow));
		flow_write_behind(writer, &buffer[i % 2]);
	}
	if (frames == FRAMES) {
		fill(&buffer[FACES % 2], FACES, flow_cells(&flow));
		flow_write_faces(writer, buffer[FACES % 2].field + FIELD_U);
		flow_finish(writer);
	} else {
		flow_finish_early(writer);
	}
	frame_free(&buffer[0]);
	frame_free(&buffer[1]);
	flow_free(&flow);
}

/* A FIFO into which another process writes the sample. */
static const char *sample_pipe(const char *name, size_t frames)
{
	ck_assert(!mkfifo(name, 0600));
	if (!fork()) {
		write_sample(name, false, frames);
		_exit(0);
	}
	return name;
}

/* The stream as tee would keep it. */
static const char *sample_stream_file(const char *name)
{
	ck_assert_ptr_nonnull(freopen(name, "w", stdout));
	write_sample(NULL, false, FRAMES);
	return name;
}

static void assert_is_sample(const char *name, unsigned request)
{
	struct flow expected = sample_flow();
	struct input_options even_frames = {.frames = {0, RANGE_TO_END, 2}, .gravity = 9};
	struct flow_reader *reader = flow_open(name, READ_VELOCITY | request, &even_frames);
	const struct flow *flow = flow_of(reader);
	ck_assert_mem_eq(flow->n, expected.n, sizeof flow->n);
	ck_assert_mem_eq(flow->cell, expected.cell, sizeof flow->cell);
	ck_assert_mem_eq(flow->boundary, expected.boundary, sizeof flow->boundary);
	ck_assert_double_eq_tol(flow->origin[AXIS_Z], -0.3, 1e-15);
	ck_assert_double_eq_tol(flow_velocity_scale(flow), sqrt(0.1 * 9 * 0.7), 1e-15);
	ck_assert(isnan(flow->viscosity) && attribute_number(&flow->attributes, "seed") == 42);
	ck_assert(flow->frames == 3 && flow->has_faces);
	ck_assert(flow->scalars == 2 && flow_find_scalar(flow, "heat") == 1);
	ck_assert_str_eq(flow->scalar[1].units, "m2 s-2");

	struct frame frame = frame_allocate(flow);
	for (size_t index = 0; index < FRAMES; index += 2) {
		ck_assert(flow_read(reader, &frame));
		ck_assert(frame.index == index && frame.time == 0.1 * (double)index);
		ck_assert(frame.scalar[0] == -1e30 && frame.scalar[1] == (double)index / 3);
		assert_filled(&frame, FIELD_C, index, flow_cells(flow));
	}
	ck_assert(!flow_read(reader, &frame));
	flow_read_faces(reader, frame.field + FIELD_U);
	assert_filled(&frame, FIELD_U, FACES, flow_cells(flow));
	if (request & READ_SEEKABLE) {
		flow_suspend(reader);
		flow_read_at(reader, 1, &frame);
		assert_filled(&frame, FIELD_C, 2, flow_cells(flow));
		ck_assert(flow_times(reader)[2] == 0.4);
	}
	frame_free(&frame);
	flow_close(reader);
}

START_TEST(files_round_trip)
{
	write_sample("plain.nc", false, FRAMES);
	assert_is_sample("plain.nc", READ_SEEKABLE);
	write_sample("deflated.nc", true, FRAMES);
	assert_is_sample("deflated.nc", 0);
}
END_TEST

START_TEST(streams_round_trip)
{
	assert_is_sample(sample_pipe("pipe", FRAMES), 0);
	assert_is_sample(sample_pipe("spooled", FRAMES), READ_SEEKABLE);
	assert_is_sample(sample_stream_file("kept.nc"), READ_SEEKABLE);
}
END_TEST

static bool has_faces(const char *name, long last_frame)
{
	struct input_options options = {.frames = {0, last_frame, 1}};
	struct flow_reader *reader = flow_open(name, EVERYTHING, &options);
	bool found = flow_of(reader)->has_faces;
	flow_close(reader);
	return found;
}

START_TEST(faces_go_with_the_last_frame)
{
	write_sample("whole.nc", false, FRAMES);
	ck_assert(has_faces("whole.nc", FRAMES - 1) && !has_faces("whole.nc", FRAMES - 2));
	write_sample("short.nc", false, 2);
	ck_assert(!has_faces("short.nc", RANGE_TO_END));

	struct stat status;
	struct flow flow = sample_flow();
	ck_assert(!stat(sample_stream_file("copied.nc"), &status));
	ck_assert(!truncate("copied.nc", status.st_size - (off_t)(8 + 12 * flow_cells(&flow))));
	ck_assert(!has_faces("copied.nc", RANGE_TO_END));
}
END_TEST

START_TEST(a_stream_must_reach_the_selected_frames_even_if_unread)
{
	assert_fails(has_faces(sample_pipe("cut", 2), 2), "ends after 2 of its 5 frames");
	ck_assert(!has_faces(sample_pipe("enough", 2), 1));
}
END_TEST

START_TEST(huge_grids_and_unknown_scales_are_refused)
{
	struct flow flow = sample_flow();
	assert_fails(flow_time_scale(&flow), "give --gravity");
	flow.n[AXIS_X] = flow.n[AXIS_Y] = flow.n[AXIS_Z] = FLOW_MAX_AXIS;
	assert_fails(flow_create("huge.nc", &flow, false), "at most 8589934592 cells");
}
END_TEST

/* The columns of expected.csv that change if a field is mirrored, transposed or in other units. */
enum { MOMENTS = 2 * AXIS_COUNT };
static const char *const moment_names[MOMENTS] = {"x_heavy", "y_heavy", "z_heavy",
						  "mean_cu", "mean_cv", "mean_cw"};

static double moment(const struct flow *flow, const struct frame *frame, int which)
{
	double sum = 0, mass = 0;
	int axis = which % AXIS_COUNT;
	for (size_t i = 0; i < flow_cells(flow); i++) {
		size_t row = i / flow->n[AXIS_X];
		size_t at[] = {i % flow->n[AXIS_X], row % flow->n[AXIS_Y], row / flow->n[AXIS_Y]};
		double c = frame->field[FIELD_C][i];
		mass += c;
		sum += c * (which < AXIS_COUNT
				    ? flow_centre(flow, axis, at[axis]) - flow->origin[axis]
				    : frame->field[FIELD_U + axis][i]);
	}
	return sum / (which < AXIS_COUNT ? mass : (double)flow_cells(flow));
}

START_TEST(other_layouts_give_the_same_flow)
{
	static const struct input_options second = {.trajectory = 1};
	static const struct input_options plane = {
		.axes = "x,z,time", .up = "z", .cell_size = "0.015", .frame_interval = 0.2};
	static const struct input_options stack = {.axes = "time,x,y,z,channel",
						   .channels = "c,u,v,w",
						   .up = "z",
						   .cell_size = "0.08x0.07x0.05",
						   .frame_interval = 0.125};
	static const struct {
		const char *name;
		size_t last_row; /* of its series in expected.csv */
		const struct input_options *options;
	} files[] = {{"2d/clean.nc", 7, NULL},           {"2d/packed.nc", 7, NULL},
		     {"2d/order_zxt.nc", 7, NULL},       {"2d/mm.nc", 7, NULL},
		     {"2d/names_upper.nc", 7, NULL},     {"2d/string_attrs.nc", 7, NULL},
		     {"2d/depth.nc", 7, NULL},           {"2d/density_no_atwood.nc", 7, NULL},
		     {"2d/oceananigans.nc", 7, NULL},    {"2d/well.hdf5", 7, NULL},
		     {"2d/well.hdf5", 29, &second},      {"2d/dedalus.h5", 7, NULL},
		     {"2d/matlab_v73.mat", 7, NULL},     {"2d/c_fortran.npy", 7, &plane},
		     {"3d/clean.nc", 21, NULL},          {"3d/cdf5_txyz.nc", 21, NULL},
		     {"3d/packed_classic.nc", 21, NULL}, {"3d/state.npy", 21, &stack}};
	struct series expected[MOMENTS];
	table_read(testdata("flows/expected.csv"), moment_names, MOMENTS, expected);
	for (size_t i = 0; i < COUNT_OF(files); i++) {
		char *name = format_text("flows/%s", files[i].name);
		struct flow_reader *reader = flow_open(
			testdata(name), READ_VELOCITY_IF_ANY | READ_ANY_BOUNDARY, files[i].options);
		struct frame frame = frame_allocate(flow_of(reader));
		flow_read_last(reader, &frame);
		for (int m = 0; m < MOMENTS; m++) {
			double wanted = expected[m].value[files[i].last_row];
			if (isnan(wanted) || (m >= AXIS_COUNT && files[i].options == &plane))
				continue;
			double found = moment(flow_of(reader), &frame, m);
			ck_assert_msg(fabs(found / wanted - 1) < 1e-3, /* packing keeps 16 bits */
				      "%s: %s is %g, not %g", name, moment_names[m], found, wanted);
		}
		frame_free(&frame);
		flow_close(reader);
		free(name);
	}
	for (int m = 0; m < MOMENTS; m++)
		free(expected[m].value);
}
END_TEST

START_TEST(a_well_file_gives_its_own_fields)
{
	struct input_options options = {.trajectory = 1};
	struct flow_reader *own =
		flow_open(testdata("flows/2d/well.hdf5"), READ_OWN_FIELDS, &options);
	struct flow_reader *ours =
		flow_open(testdata("flows/2d/well.hdf5"), READ_VELOCITY, &options);
	const struct flow *flow = flow_of(own);
	const struct component *list = NULL;
	ck_assert(flow_components(own, &list) == 3 && flow_trajectories(own) == 2);
	ck_assert(!strcmp(list[0].name, "density") && !strcmp(list[2].name, "velocity"));
	ck_assert(list[0].axis == -1 && list[1].axis == AXIS_X && list[2].axis == AXIS_Z);
	ck_assert(flow->boundary[AXIS_X] == FLOW_PERIODIC && flow->boundary[AXIS_Z] == FLOW_WALL);

	const size_t cells = flow_cells(flow);
	const double light = 0.95 / 1.05;
	float *values = allocate(3 * cells, sizeof *values);
	struct frame frame = frame_allocate(flow_of(ours));
	flow_read_components(own, 5, values);
	flow_read_at(ours, 5, &frame);
	for (size_t i = 0; i < cells; i++)
		ck_assert_double_eq_tol(values[i], light + (1 - light) * frame.field[FIELD_C][i],
					1e-6);
	ck_assert_mem_eq(values + cells, frame.field[FIELD_U], cells * sizeof *values);
	ck_assert_mem_eq(values + 2 * cells, frame.field[FIELD_W], cells * sizeof *values);
	free(values);
	frame_free(&frame);
	flow_close(own);
	flow_close(ours);
}
END_TEST

Suite *test_suite(void)
{
	return SUITE_OF("flow", files_round_trip, streams_round_trip, faces_go_with_the_last_frame,
			a_stream_must_reach_the_selected_frames_even_if_unread,
			huge_grids_and_unknown_scales_are_refused, other_layouts_give_the_same_flow,
			a_well_file_gives_its_own_fields);
}
