/*
 * One flow, saved with seeded combinations of what other programs do differently, must read back
 * cell for cell. The files are written here with netCDF-C, and share nothing with the reader.
 */
#include <gsl/gsl_randist.h>
#include <math.h>
#include <netcdf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "io/flow/flow.h"
#include "tests/suite.h"

enum { CASES = 150, FRAMES = 4, TIME = AXIS_COUNT, CHANNEL, ROLES };
enum { CENTRES, LOWER_FACES, UPPER_FACES, ALL_FACES };
enum { ONE_FILE, FILE_A_FRAME, FILE_A_FIELD };

struct variation {
	size_t n[AXIS_COUNT];
	int format, split, tracer, order[ROLES], stagger[AXIS_COUNT];
	int name_of[AXIS_COUNT]; /* what the file calls each axis */
	nc_type type;
	bool descends[AXIS_COUNT], depth, millimetres, vector, holes, in_group, chunked;
};

static const double cell[AXIS_COUNT] = {0.01, 0.02, 0.03};
static const struct {
	const char *name, *units;
	double light, heavy;
} tracers[] = {{"c", "1", 0, 1},
	       {"Concentration", "percent", 0, 100},
	       {"RHO", "kg m-3", 950, 1050},
	       {"b", "m/s^2", 0.5, -0.5}};

static double noise(int field, size_t frame, const size_t at[AXIS_COUNT])
{
	return sin((double)(7919 * at[0] + 104729 * at[1] + 613 * at[2] + 31 * frame) + field);
}

/* On the lower face of a cell; the sides are periodic, and the bottom and the top are walls. */
static double face_velocity(const struct variation *v, int axis, size_t frame, const size_t *at,
			    size_t face)
{
	size_t place[] = {at[0], at[1], at[2]};
	place[axis] = face % v->n[axis];
	return axis == AXIS_Z && !place[axis] ? 0 : noise(FIELD_U + axis, frame, place);
}

static double truth(const struct variation *v, int field, size_t frame, const size_t *at)
{
	const int axis = field - FIELD_U;
	if (field != FIELD_C)
		return (face_velocity(v, axis, frame, at, at[axis]) +
			face_velocity(v, axis, frame, at, at[axis] + 1)) /
		       2;
	if (v->holes && at[AXIS_X] == frame && at[AXIS_Z] == 1)
		return NAN;
	const double ramp = (double)at[AXIS_Z] / (double)(v->n[AXIS_Z] - 1);
	const double height = fmin(fmax(1.25 * ramp - 0.125, 0), 1); /* pure near the walls */
	return height + 0.3 * height * (1 - height) * noise(field, frame, at);
}

static struct variation draw(gsl_rng *random)
{
#define PICK(count) (int)gsl_rng_uniform_int(random, count)
	struct variation v = {.order = {0, 1, 2, 3, 4}, .name_of = {AXIS_X, AXIS_Y, AXIS_Z}};
	gsl_ran_shuffle(random, v.order, ROLES, sizeof *v.order);
	v.vector = !PICK(3);
	for (int axis = 0; axis < AXIS_COUNT; axis++) {
		v.n[axis] = 4 + (size_t)PICK(axis == AXIS_Y ? 16 : 32);
		v.descends[axis] = !PICK(3);
		v.stagger[axis] = v.vector || PICK(2) ? CENTRES : 1 + PICK(3);
	}
	if (PICK(2))
		v.n[AXIS_Y] = 1;
	if (!PICK(3)) {
		v.name_of[AXIS_Y] = AXIS_Z;
		v.name_of[AXIS_Z] = AXIS_Y;
	}
	v.format = (int[]){0, NC_64BIT_DATA, NC_NETCDF4, NC_NETCDF4}[PICK(4)];
	v.type = (nc_type[]){NC_FLOAT, NC_DOUBLE, NC_SHORT, NC_INT}[PICK(4)];
	v.split = PICK(3);
	v.tracer = PICK(COUNT_OF(tracers));
	v.depth = !PICK(3);
	v.millimetres = PICK(2);
	v.holes = PICK(2);
	v.in_group = v.format == NC_NETCDF4 && PICK(2);
	v.chunked = v.format == NC_NETCDF4 && PICK(2);
	return v;
#undef PICK
}

struct file {
	const struct variation *v;
	int id;
	size_t first, frames;
};

#define OK(call) ck_assert_int_eq(call, NC_NOERR)

static void put_text(struct file file, int id, const char *name, const char *text)
{
	OK(nc_put_att_text(file.id, id, name, strlen(text), text));
}

static void put_values(struct file file, int id, const double *values)
{
	OK(nc_enddef(file.id));
	OK(nc_put_var_double(file.id, id, values));
	OK(nc_redef(file.id));
}

static size_t length_of(struct file file, int role, int stagger)
{
	if (role == CHANNEL)
		return file.v->n[AXIS_Y] > 1 ? 3 : 2;
	return role == TIME ? file.frames : file.v->n[role] + (stagger == ALL_FACES);
}

/* Defined, with its coordinate, on first use. Each file counts time from its own first frame. */
static int dimension_of(struct file file, unsigned role, int stagger)
{
	const struct variation *v = file.v;
	char name[16], units[64];
	snprintf(name, sizeof name, "%s%s",
		 role == TIME      ? "Time"
		 : role == CHANNEL ? "component"
				   : axis_names[v->name_of[role]],
		 stagger ? "F" : "");
	int dimension = 0, id = 0;
	if (!nc_inq_dimid(file.id, name, &dimension))
		return dimension;
	const size_t length = length_of(file, role, stagger);
	OK(nc_def_dim(file.id, name, length, &dimension));
	if (role == CHANNEL)
		return dimension;

	double place[64];
	for (size_t i = 0; i < length; i++)
		if (role >= AXIS_COUNT)
			place[i] = 1000 * (double)i;
		else
			place[v->descends[role] ? length - 1 - i : i] =
				((double)i + (stagger == CENTRES ? 0.5 : stagger == UPPER_FACES)) *
				cell[role] * (v->millimetres ? 1000 : 1) *
				(role == AXIS_Z && v->depth ? -1 : 1);
	OK(nc_def_var(file.id, name, NC_DOUBLE, 1, &dimension, &id));
	snprintf(units, sizeof units, "ms since 2020-01-01 10:30:0%zu", file.first);
	put_text(file, id, "units", role == TIME ? units : v->millimetres ? "mm" : "m");
	if (role == AXIS_Z && (v->depth || v->n[AXIS_Y] > 1))
		put_text(file, id, "positive", v->depth ? "down" : "up");
	put_values(file, id, place);
	return dimension;
}

/* `at` counts in the order stored. Velocities are along the file's axes, and so may be downward. */
static double stored_value(struct file file, int field, int stagger, size_t at[ROLES])
{
	const struct variation *v = file.v;
	if (field != FIELD_C && v->vector)
		field = FIELD_U + (v->n[AXIS_Y] > 1 ? v->name_of[at[CHANNEL]]
				   : at[CHANNEL]    ? AXIS_Z
						    : AXIS_X);
	const int along = field - FIELD_U;
	const size_t frame = file.first + at[TIME];
	for (int axis = 0; axis < AXIS_COUNT; axis++)
		if (v->descends[axis])
			at[axis] = length_of(file, axis, axis == along ? stagger : CENTRES) - 1 -
				   at[axis];
	const double value =
		stagger ? face_velocity(v, along, frame, at, at[along] + (stagger == UPPER_FACES))
			: truth(v, field, frame, at);
	if (field == FIELD_C)
		return tracers[v->tracer].light +
		       value * (tracers[v->tracer].heavy - tracers[v->tracer].light);
	return value * (v->millimetres ? 100 : 1) * (field == FIELD_W && v->depth ? -1 : 1);
}

static void put_field(struct file file, int field)
{
	const struct variation *v = file.v;
	const int stagger = field == FIELD_C ? CENTRES : v->stagger[field - FIELD_U];
	int rank = 0, role[ROLES], dimension[ROLES], id = 0;
	size_t length[ROLES], chunk[ROLES], total = 1;
	for (const int *r = v->order; r < v->order + ROLES; r++) {
		if ((*r == AXIS_Y && v->n[AXIS_Y] == 1) ||
		    (*r == CHANNEL && (field == FIELD_C || !v->vector)))
			continue;
		const int shift = *r == field - FIELD_U ? stagger : CENTRES;
		dimension[rank] = dimension_of(file, *r, shift);
		total *= length[rank] = length_of(file, *r, shift);
		chunk[rank] = length[rank] * 3 / 4 + (length[rank] == 1);
		role[rank++] = *r;
	}
	const char *name =
		field == FIELD_C ? tracers[v->tracer].name
		: v->vector
			? "velocity"
			: (const char *[]){"Ux", "vy", "velocity_z"}[v->name_of[field - FIELD_U]];
	OK(nc_def_var(file.id, name, v->type, rank, dimension, &id));
	if (v->chunked)
		OK(nc_def_var_chunking(file.id, id, NC_CHUNKED, chunk));
	put_text(file, id, "units",
		 field == FIELD_C ? tracers[v->tracer].units
		 : v->millimetres ? "cm/s"
				  : "m s-1");

	const double missing = -32000, light = tracers[v->tracer].light,
		     heavy = tracers[v->tracer].heavy;
	double scale = 1, offset = 0;
	if (v->type == NC_SHORT || v->type == NC_INT) { /* each file in its own way */
		scale = (field == FIELD_C ? fabs(heavy - light)
			 : v->millimetres ? 100
					  : 1) /
			(30000 - 1000 * (double)file.first);
		offset = field == FIELD_C ? (light + heavy) / 2 : 0;
		OK(nc_put_att_double(file.id, id, "scale_factor", NC_DOUBLE, 1, &scale));
		OK(nc_put_att_double(file.id, id, "add_offset", NC_DOUBLE, 1, &offset));
	}
	OK(nc_put_att_double(file.id, id, "missing_value", v->type, 1, &missing));
	double *values = allocate(total, sizeof *values);
	for (size_t i = 0; i < total; i++) {
		size_t at[ROLES] = {0}, rest = i;
		for (int d = rank - 1; d >= 0; rest /= length[d--])
			at[role[d]] = rest % length[d];
		const double value = (stored_value(file, field, stagger, at) - offset) / scale;
		values[i] = isnan(value) ? missing : scale == 1 ? value : round(value);
	}
	put_values(file, id, values);
	free(values);
}

static void write_files(const struct variation *v, const char *folder)
{
	ck_assert(!mkdir(folder, 0700));
	for (int part = 0; part < (v->split ? FRAMES : 1); part++) {
		struct file file = {v, .first = v->split == FILE_A_FRAME ? (size_t)part : 0,
				    .frames = v->split == FILE_A_FRAME ? 1 : FRAMES};
		char *name = format_text("%s/%d.nc", folder,
					 3 * part % FRAMES); /* not in order of time */
		OK(nc_create(name, v->format, &file.id));
		const int root = file.id;
		if (v->in_group)
			OK(nc_def_grp(root, "fields", &file.id));
		for (int f = 0; f < (v->vector ? FIELD_V : FIELD_COUNT); f++)
			if ((v->split != FILE_A_FIELD || f == part) &&
			    (f != FIELD_V || v->n[AXIS_Y] > 1))
				put_field(file, f);
		OK(nc_close(root));
		free(name);
	}
}

/* The largest error from cell (0, first[1], first[2]) on; a hole out of place is infinite. */
static double largest_error(const struct variation *v, const struct frame *frame,
			    const size_t *first)
{
	const size_t nx = v->n[AXIS_X], ny = v->n[AXIS_Y] - first[AXIS_Y],
		     nz = v->n[AXIS_Z] - first[AXIS_Z];
	double largest = 0;
	for (int f = 0; f < FIELD_COUNT; f++)
		for (size_t i = 0; frame->field[f] && i < nx * ny * nz; i++) {
			const size_t at[] = {i % nx, first[AXIS_Y] + i / nx % ny,
					     first[AXIS_Z] + i / nx / ny};
			const double wanted = truth(v, f, frame->index, at),
				     found = frame->field[f][i];
			largest = fmax(largest, !isnan(wanted) != !isnan(found)
							? INFINITY
							: fabs(found - wanted));
		}
	return largest;
}

static void assert_reads_back(const struct variation *v, const char *folder)
{
	struct input_options options = {.boundary = "periodic"};
	struct flow_reader *reader =
		flow_open(folder, READ_VELOCITY | READ_HOLES | READ_SEEKABLE, &options);
	const struct flow *flow = flow_of(reader);
	ck_assert_msg(!memcmp(flow->n, v->n, sizeof v->n) && flow->frames == FRAMES,
		      "%s: another shape", folder);
	for (int axis = 0; axis < AXIS_COUNT; axis++)
		ck_assert(v->n[axis] == 1 ||
			  fabs(flow->cell[axis] - cell[axis]) + fabs(flow->origin[axis]) < 1e-12);

	struct frame frame = frame_allocate(flow);
	const double tolerance =
		v->type == NC_SHORT || v->type == NC_INT ? 6e-5 : 1e-6; /* of rounding */
	size_t first[AXIS_COUNT] = {0};
	for (size_t i = 0; i < FRAMES; i++) {
		flow_read_at(reader, 3 * i % FRAMES, &frame);
		ck_assert_double_eq_tol(frame.time - flow_times(reader)[0], (double)frame.index,
					1e-6);
		const double error = largest_error(v, &frame, first);
		ck_assert_msg(error < tolerance, "%s: frame %zu is off by %g", folder, frame.index,
			      error);
		ck_assert_uint_eq(frame.holes[FIELD_C], v->holes * (v->n[AXIS_Y] - first[AXIS_Y]));
		if (i != 1)
			continue;
		flow_suspend(reader);
		for (int axis = AXIS_Y; axis <= AXIS_Z; axis++) {
			first[axis] = v->n[axis] > 1;
			flow_narrow(reader, axis, first[axis], v->n[axis] - first[axis]);
		}
	}
	frame_free(&frame);
	flow_close(reader);
}

START_TEST(variations_combine)
{
	be_quiet = true;
	gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
	for (int i = 0; i < CASES; i++) {
		const struct variation v = draw(random);
		char *folder = format_text("case%d", i);
		write_files(&v, folder);
		assert_reads_back(&v, folder);
		free(folder);
	}
	gsl_rng_free(random);
}
END_TEST

Suite *test_suite(void)
{
	return SUITE_OF("layouts", variations_combine);
}
