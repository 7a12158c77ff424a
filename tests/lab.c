/* PLIF and PIV against closed forms. The frames are drawn here, not by the renderers. */
#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "lab/piv.h"
#include "lab/plif.h"
#include "tests/suite.h"

enum { WIDTH = 200, HEIGHT = 160, PIXELS = WIDTH * HEIGHT };
#define PIXEL 0.002 /* m */
#define INTERVAL 0.04 /* s */
#define ONE(name) ((struct texts){1, (const char *[]){name}})

static float image[PIXELS];

static struct io_options io;

static struct flow_reader *open_result(unsigned request, struct frame *frame)
{
	struct flow_reader *reader = flow_open(io.output, request | READ_HOLES, NULL);
	ck_assert_int_eq(flow_of(reader)->boundary[AXIS_X], FLOW_OPEN);
	*frame = frame_allocate(flow_of(reader));
	return reader;
}

static void set_up_camera(const char *output)
{
	be_quiet = true;
	io = (struct io_options){.output = output,
				 .input = {.cell_size = "0.002", .frame_interval = INTERVAL}};
}

START_TEST(spline_follows_a_cubic)
{
	for (int i = 0; i < PIXELS; i++)
		image[i] =
			(float)pow((i % WIDTH + 2 * (i / WIDTH)) / 100.0, 3); // NOLINT(*-division)
	struct spline spline = spline_create(WIDTH, HEIGHT);
	spline_fit(&spline, image);
	float x[27], z[27], value[27];
	for (int i = 0; i < 27; i++) {
		x[i] = 40.3F + 1.3F * (float)(i % 13);
		z[i] = 50 + 2 * sinf((float)i);
	}
	spline_sample(&spline, x, z, 27, value);
	for (int i = 0; i < 27; i++)
		ck_assert_double_eq_tol(value[i], pow((x[i] + 2 * z[i]) / 100, 3), 1e-4);
	spline_free(&spline);
}

START_TEST(median_test_takes_wild_vectors_and_leaves_shear)
{
	struct displacements field = displacements_create(9, 7, 0, 0, 1);
	for (int i = 0; i < 63; i++)
		field.d[0][i] = 0.8F * (float)(i % 9);
	ck_assert_int_eq(reject_outliers(&field, 2), 0);
	field.d[1][0] = field.d[1][30] = field.d[1][31] = 1;
	ck_assert_int_eq(reject_outliers(&field, 2), 3);
	ck_assert(isnan(field.d[0][0]) && isnan(field.d[0][30]) && isnan(field.d[1][31]));
	replace_missing(&field);
	ck_assert_float_eq_tol(field.d[0][30], 2.4F, 0.15F);
	ck_assert_float_eq(field.d[1][31], 0);

	for (int i = 0; i < 63; i++) /* a chance match, alone in a blank region */
		if (i != 10 && i % 9 < 3)
			field.d[0][i] = field.d[1][i] = NAN;
	ck_assert_int_eq(reject_outliers(&field, 100), 21);
	displacements_free(&field);
}

/* The light's source, in pixels, and the dye's absorption in one. */
static const double source_x = 60, source_z = -300, absorption = 0.008;

static double entry_of(double x, double z)
{
	return source_x - (x - source_x) * source_z / (z - source_z);
}

static double wavy_dye(double x, double z)
{
	return (1 - tanh((z - 90 - 20 * sin(x / 9)) / 4)) / 2;
}

/* `dye` is uniform, or NAN for wavy_dye. Every frame has one streak, and the run another. */
static void photograph(const char *name, double dye, double energy, bool grid)
{
	for (int z = 0; z < HEIGHT; z++)
		for (int x = 0; x < WIDTH; x++) {
			const double entry = entry_of(x, z);
			double mean = isnan(dye) ? 0 : dye;
			for (int k = 0; k < 64 && isnan(dye); k++)
				mean += wavy_dye(entry + (x - entry) * (k + 0.5) / 64,
						 z * (k + 0.5) / 64) /
					64;
			const double light =
				energy * (1 - 0.4 * exp(-pow((entry - 70) / 2, 2))) *
				(1 - 0.2 * exp(-pow((entry - 110) / 4, 2)) * isnan(dye)) *
				(1 - 0.9 * pow(sin(entry / 11), 4) * grid) *
				exp(-absorption * mean * hypot(x - entry, z) - entry / 400);
			image[z * WIDTH + x] =
				(float)(300 + x +
					4e4 * light * (isnan(dye) ? wavy_dye(x, z) : dye));
		}
	struct stack_writer *stack = stack_create(name, WIDTH, HEIGHT, 1, "simulated");
	stack_write(stack, image);
	stack_finish(stack);
}

START_TEST(plif_finds_source_absorption_and_dye)
{
	set_up_camera("c.nc");
	photograph("dark.tif", 0, 1, false);
	photograph("fill.tif", 1, 1, false);
	photograph("weak.tif", 0.3, 1.05, false);
	photograph("grid.tif", 0.8, 1, true);
	photograph("run.tif", NAN, 0.9, false);
	struct plif_options options = {.camera.background = ONE("dark.tif"),
				       .fill = ONE("fill.tif"),
				       .weak_fill = ONE("weak.tif"),
				       .grid = ONE("grid.tif"),
				       .dilution = 0.3,
				       .absorption = NAN,
				       .base = true};
	options.camera.io = io;
	plif_recover(ONE("run.tif"), &options);
	struct frame frame;
	struct flow_reader *reader = open_result(READ_C_ONLY, &frame);
	const struct attributes *found = &flow_of(reader)->attributes;
	const double *source = attribute_find(found, "light_source")->numbers;
	ck_assert_double_eq_tol(source[0] / PIXEL - 0.5, source_x, 0.5);
	ck_assert_double_eq_tol(source[1] / PIXEL - 0.5, source_z, 1.5);
	ck_assert_double_eq_tol(attribute_number(found, "absorption") * PIXEL / absorption, 1,
				1e-3);
	ck_assert(flow_read(reader, &frame));
	for (int z = 0; z < HEIGHT; z++)
		for (int x = 0; x < WIDTH; x++) /* the largest errors are on the run's own streak */
			ck_assert_double_eq_tol(frame.field[FIELD_C][z * WIDTH + x],
						1 - wavy_dye(x, z), 0.008);
	flow_close(reader);
	frame_free(&frame);

	photograph("bright.tif", 1, 3, false);
	options.fill = ONE("bright.tif");
	assert_fails(plif_recover(ONE("run.tif"), &options), "saturates");
}

START_TEST(wavelet_filter_takes_streaks_and_leaves_waves)
{
	static float clean[PIXELS];
	double before = 0, after = 0;
	for (int z = 0, i = 0; z < HEIGHT; z++)
		for (int x = 0; x < WIDTH; x++, i++) {
			clean[i] = (float)(0.7 + 0.2 * sin(x / 30.0) * cos(z / 3.0) - z / 500.0);
			image[i] = clean[i] * (float)(1 + 0.1 * sin(entry_of(x, z) / 1.5) *
								  (1 + tanh((z - 50) / 40.0)) / 2);
			before += pow(image[i] - clean[i], 2);
		}
	struct rays rays =
		rays_create((struct fan){source_x / source_z, -1 / source_z}, WIDTH, HEIGHT);
	remove_streaks(&rays, (struct streak_filter){.levels = 4, .sigma = 2, .floor = 0.05},
		       image);
	for (int i = 0; i < PIXELS; i++)
		after += pow(image[i] - clean[i], 2);
	ck_assert_double_lt(sqrt(after / before), 0.25);
	rays_free(&rays);
}

/* A drift and a turn about the image's centre, in pixels a frame. */
static const double drift[2] = {4.3, -2.6}, turn = 0.03;

static void film_particles(int frames)
{
	gsl_rng *random = gsl_rng_alloc(gsl_rng_taus2);
	struct stack_writer *stack = stack_create("film.tif", WIDTH, HEIGHT, frames, "simulated");
	for (int n = 0; n < frames; n++) {
		for (int i = 0; i < PIXELS; i++)
			image[i] = 500;
		gsl_rng_set(random, 1);
		for (int p = 0; p < 4500; p++) { /* about the still point of the motion */
			const double still[2] = {-drift[1] / turn, drift[0] / turn};
			const double x0 = gsl_ran_flat(random, -150, 150) - still[0];
			const double z0 = gsl_ran_flat(random, -150, 150) - still[1];
			const double x =
				WIDTH / 2.0 + still[0] + x0 * cos(n * turn) - z0 * sin(n * turn);
			const double z =
				HEIGHT / 2.0 + still[1] + x0 * sin(n * turn) + z0 * cos(n * turn);
			for (int j = (int)fmax(z - 4, 0); j < fmin(z + 4, HEIGHT); j++)
				for (int i = (int)fmax(x - 4, 0); i < fmin(x + 4, WIDTH); i++)
					image[j * WIDTH + i] +=
						(float)(9000 *
							exp(-pow(hypot(i + 0.5 - x, j + 0.5 - z),
								 2)));
		}
		stack_write(stack, image);
	}
	stack_finish(stack);
	gsl_rng_free(random);
}

/* The RMS distance from the motion, in pixels a frame. Next to the edges, particles come and go. */
static double motion_error(const struct flow *flow, const struct frame *frame)
{
	const size_t nx = flow->n[AXIS_X], nz = flow->n[AXIS_Z];
	double sum = 0;
	for (size_t j = 1; j + 1 < nz; j++)
		for (size_t i = 1; i + 1 < nx; i++) {
			const double x = flow_centre(flow, AXIS_X, i) / PIXEL - WIDTH / 2.0;
			const double z = flow_centre(flow, AXIS_Z, j) / PIXEL - HEIGHT / 2.0;
			const double u = frame->field[FIELD_U][j * nx + i] * INTERVAL / PIXEL;
			const double w = frame->field[FIELD_W][j * nx + i] * INTERVAL / PIXEL;
			sum += pow(u - drift[0] + turn * z, 2) + pow(w - drift[1] - turn * x, 2);
		}
	return sqrt(sum / (double)((nx - 2) * (nz - 2)));
}

START_TEST(piv_follows_a_sequence)
{
	set_up_camera("velocity.nc");
	film_particles(4);
	piv_measure(ONE("film.tif"),
		    &(struct piv_options){
			    .camera = {.io = io, .crop_x = {3, 196, 1}, .crop_z = {6, 159, 1}},
			    .passes = {3, {48, 21, 21}, 0.5, 3},
			    .delay = NAN,
			    .most_rejected = 0.05});
	struct frame frame;
	struct flow_reader *reader = open_result(READ_VELOCITY | READ_C_IF_ANY, &frame);
	ck_assert_int_eq(flow_of(reader)->frames, 3);
	while (flow_read(reader, &frame)) {
		ck_assert_double_eq_tol(frame.time, ((double)frame.index + 0.5) * INTERVAL, 1e-12);
		ck_assert_double_lt(motion_error(flow_of(reader), &frame), 0.02);
	}
	flow_close(reader);
	frame_free(&frame);
}

Suite *test_suite(void)
{
	return SUITE_OF("lab", spline_follows_a_cubic,
			median_test_takes_wild_vectors_and_leaves_shear,
			plif_finds_source_absorption_and_dye,
			wavelet_filter_takes_streaks_and_leaves_waves, piv_follows_a_sequence);
}
