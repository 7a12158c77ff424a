/*
 * Reads flows. netCDF-C always interprets the header. The frames come from it too, except that
 * plain float records of a classic file are read directly: that is faster, and works on a pipe.
 */
#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/error.h"
#include "cli/progress.h"
#include "io/big_endian.h"
#include "io/classic.h"
#include "io/flow_boundary.h"
#include "io/flow_format.h"
#include "io/flow_layout.h"

#include <netcdf_mem.h>

struct flow_reader {
	struct input input;
	struct dataset dataset;
	bool dataset_is_open;
	struct classic classic;
	struct layout layout;
	bool direct;
	unsigned request;
	size_t holes;
	struct flow flow;
	struct range selection;
	struct window window;
	double *times; /* of the selected frames; NULL on a pipe */
	size_t next; /* the position that flow_read will deliver */
	double latest_time; /* on a pipe */
	struct progress progress; /* all zero unless it is to be shown */
};

static bool is_pipe(const struct flow_reader *reader)
{
	return !reader->input.path;
}

static size_t index_at(const struct flow_reader *reader, size_t position)
{
	return (size_t)reader->selection.first + position * (size_t)reader->selection.step;
}

/* Whether the time and then the fields, in their order, are plain members of each record. */
static bool has_plain_records(const struct flow_reader *reader)
{
	const struct layout *layout = &reader->layout;
	const struct classic_variable *variable = reader->classic.variable;
	if (!reader->classic.version || !layout_is_native(layout) ||
	    layout->time.type != NC_DOUBLE || !variable[layout->time.id].in_records)
		return false;
	uint64_t previous = variable[layout->time.id].begin;
	for (int f = 0; f < FIELD_COUNT; f++) {
		if (!reader->flow.has[f])
			continue;
		const struct stored *field = &layout->field[f];
		if (field->type != NC_FLOAT || variable[field->id].begin < previous)
			return false;
		previous = variable[field->id].begin;
	}
	return true;
}

static bool boundaries_are_settled(const struct flow_reader *reader, unsigned request)
{
	const bool *stated = reader->layout.boundary_stated;
	return request & READ_ANY_BOUNDARY || (stated[AXIS_X] && stated[AXIS_Y] && stated[AXIS_Z]);
}

/* Describes a pipe from its head alone. False if it is not one of our streams. */
static bool describe_stream(struct flow_reader *reader, unsigned request)
{
	struct classic *classic = &reader->classic;
	if (!classic->record_size || classic->records_begin > CLASSIC_MAX_HEAD)
		return false;
	classic_extend(classic, &reader->input, classic->records_begin);

	/* netCDF-C reads in blocks, and so looks beyond the head. */
	size_t size = 2 * classic->head_size + (1 << 16);
	void *image = memcpy(allocate(size, 1), classic->head, classic->head_size);
	struct dataset dataset = {.name = reader->input.name};
	dataset_check(dataset,
		      NC_LOCKED(nc_open_mem("stream", NC_NOWRITE, size, image, &dataset.id)));
	bool streams = !NC_STATUS(nc_inq_attid, dataset, NC_GLOBAL, FLOW_FORMAT, &(int){0});
	if (streams) {
		reader->layout = layout_describe(dataset, request, &reader->flow);
		streams = has_plain_records(reader) && boundaries_are_settled(reader, request);
	}
	if (!streams)
		flow_free(&reader->flow);
	dataset_close(dataset);
	free(image);
	return streams;
}

/* A chunk that holds whole rows of one frame is read once, straight into place. */
static void tune_caches(const struct flow_reader *reader)
{
	const int *place = reader->layout.place;
	for (int f = 0; f < FIELD_COUNT; f++) {
		const struct stored *field = &reader->layout.field[f];
		if (!reader->flow.has[f] || reader->classic.version)
			continue;
		int storage = 0;
		size_t chunk[LAYOUT_AXES];
		NC(nc_inq_var_chunking, reader->dataset, field->id, &storage, chunk);
		if (storage == NC_CHUNKED && chunk[place[AXIS_TIME]] == 1 &&
		    chunk[place[AXIS_X]] == reader->flow.n[AXIS_X])
			dataset_forgo_cache(reader->dataset, field->id);
	}
}

static void describe_file(struct flow_reader *reader, unsigned request)
{
	if (is_pipe(reader))
		input_spool(&reader->input, reader->classic.head);
	reader->dataset = dataset_open(&reader->input);
	reader->dataset_is_open = true;
	reader->layout = layout_describe(reader->dataset, request, &reader->flow);
	tune_caches(reader);
}

static void check_time(const struct flow_reader *reader, size_t index, double time, double before)
{
	if (!isfinite(time))
		fail("%s: frame %zu has no time", reader->input.name, index);
	if (time <= before)
		fail("%s: time %s at frame %zu, from %.9g s to %.9g s; choose frames with --frames",
		     reader->input.name, time < before ? "goes back" : "stands still", index,
		     before, time);
}

/* Keeps the times of the selected frames, having checked those between them too. */
static void read_times(struct flow_reader *reader)
{
	size_t first = (size_t)reader->selection.first, last = (size_t)reader->selection.last;
	double *times = layout_read_coordinate(reader->dataset, &reader->layout.time, last + 1);
	for (size_t index = first; index <= last; index++)
		check_time(reader, index, times[index],
			   index > first ? times[index - 1] : -INFINITY);
	for (size_t position = 0; position < reader->flow.frames; position++)
		times[position] = times[index_at(reader, position)];
	reader->times = times;
}

static bool has_face_variable(const struct flow_reader *reader, int axis, double last_time)
{
	int id = 0, rank = 0, dimension[NC_MAX_VAR_DIMS];
	if (NC_STATUS(nc_inq_varid, reader->dataset, face_name(axis), &id))
		return false;
	NC(nc_inq_var, reader->dataset, id, NULL, NULL, &rank, dimension, NULL);
	struct attributes set = dataset_attributes(reader->dataset, id);
	double time = attribute_number(&set, "time");
	attributes_free(&set);
	return time == last_time && rank == reader->layout.rank - 1 &&
	       !memcmp(dimension, reader->layout.dimension + 1, (size_t)rank * sizeof *dimension);
}

/* Faces carry their time, since another program may have cut frames off, or the trailer. */
static bool has_faces(struct flow_reader *reader)
{
	const struct flow *flow = &reader->flow;
	if (!flow->has[FIELD_U] || !reader->layout.ours || !layout_is_native(&reader->layout))
		return false;
	if (is_pipe(reader))
		return reader->layout.has_trailer;

	double last_time = reader->times[flow->frames - 1], time = NAN;
	if (reader->layout.has_trailer)
		return reader->direct &&
		       read_big_double(&reader->input, reader->classic.end, &time) &&
		       time == last_time;
	for (int axis = 0; axis < AXIS_COUNT; axis++)
		if (flow->has[FIELD_U + axis] && !has_face_variable(reader, axis, last_time))
			return false;
	return true;
}

static void select_frames(struct flow_reader *reader, struct range frames)
{
	struct flow *flow = &reader->flow;
	size_t total = flow->frames;
	reader->selection = range_within(frames, total, "--frames", flow->name, "frames");
	flow->frames = range_count(reader->selection);
	if (!is_pipe(reader))
		read_times(reader);
	flow->has_faces = (size_t)reader->selection.last == total - 1 && has_faces(reader);
}

static void apply_scales(struct flow *flow, const struct input_options *options)
{
	if (options->atwood > 0)
		flow->atwood = options->atwood;
	if (options->gravity > 0)
		flow->gravity = options->gravity;
	if (options->height > 0)
		flow->height = options->height;
	if (isnan(flow->height))
		flow->height = flow_length(flow, AXIS_Z);
	if (flow->height <= 0 || isinf(flow->height))
		fail("%s: its height attribute is %g; give --height", flow->name, flow->height);
}

/* By the last frame, which has the most structure. */
static void guess_boundaries(struct flow_reader *reader)
{
	struct flow c_only = reader->flow;
	c_only.has[FIELD_U] = c_only.has[FIELD_V] = c_only.has[FIELD_W] = false;
	struct frame frame = frame_allocate(&c_only);
	flow_read_at(reader, reader->flow.frames - 1, &frame);
	infer_boundaries(&reader->flow, reader->layout.boundary_stated, frame.field[FIELD_C]);
	frame_free(&frame);
}

struct flow_reader *flow_open(const char *name, unsigned request,
			      const struct input_options *options)
{
	static const struct input_options none;
	options = options ? options : &none;
	struct flow_reader *reader = allocate(1, sizeof *reader);
	reader->latest_time = -INFINITY;
	reader->request = request;
	reader->input = input_open(name);
	reader->classic = classic_read(&reader->input);
	if (!is_pipe(reader) || request & READ_SEEKABLE || !describe_stream(reader, request))
		describe_file(reader, request);
	reader->direct = has_plain_records(reader);

	memcpy(reader->window.n, reader->flow.n, sizeof reader->window.n);
	select_frames(reader, options->frames);
	apply_scales(&reader->flow, options);
	if (options->boundary)
		apply_boundary_option(options->boundary, &reader->flow,
				      reader->layout.boundary_stated);
	else if (!boundaries_are_settled(reader, request))
		guess_boundaries(reader);
	if (request & READ_WITH_PROGRESS && !is_pipe(reader))
		reader->progress = progress_begin("frames", (double)reader->flow.frames);
	return reader;
}

struct flow_reader *flow_open_all(struct texts names, unsigned request,
				  const struct input_options *options)
{
	if (names.count > 1)
		fail("%s: cannot be joined with other files", names.item[0]);
	return flow_open(names.item[0], request, options);
}

const struct flow *flow_of(const struct flow_reader *reader)
{
	return &reader->flow;
}

void flow_narrow(struct flow_reader *reader, int axis, size_t first, size_t count)
{
	assert(axis != AXIS_X && count > 0 && first + count <= reader->flow.n[axis]);
	reader->window.first[axis] = first;
	reader->window.n[axis] = count;
}

const double *flow_times(const struct flow_reader *reader)
{
	assert(reader->times);
	return reader->times;
}

void flow_sleep(struct flow_reader *reader)
{
	if (reader->dataset_is_open)
		dataset_close(reader->dataset);
	reader->dataset_is_open = false;
	input_sleep(&reader->input);
}

static void wake(struct flow_reader *reader)
{
	input_wake(&reader->input);
	if (reader->dataset_is_open || is_pipe(reader))
		return;
	reader->dataset = dataset_open(&reader->input);
	reader->dataset_is_open = true;
	tune_caches(reader);
}

static _Noreturn void ended_early(const struct flow_reader *reader)
{
	const struct classic *classic = &reader->classic;
	uint64_t whole = (reader->input.position - classic->records_begin) / classic->record_size;
	fail("%s: truncated: it ends after %ju of its %ju frames", reader->input.name,
	     (uintmax_t)whole, (uintmax_t)classic->records);
}

static uint64_t record_offset(const struct flow_reader *reader, const struct stored *stored,
			      size_t index)
{
	return reader->classic.variable[stored->id].begin + index * reader->classic.record_size;
}

static double read_stream_time(struct flow_reader *reader, size_t index)
{
	const struct stored *stored = &reader->layout.time;
	double time = NAN;
	if (!read_big_double(&reader->input, record_offset(reader, stored, index), &time))
		ended_early(reader);
	time = time == stored->fill ? NAN : time * stored->scale + stored->offset;
	check_time(reader, index, time, reader->latest_time);
	return reader->latest_time = time;
}

/* The window's rows lie together within each level, or throughout if it spans y. */
static void read_runs(struct flow_reader *reader, uint64_t offset, float *values)
{
	const size_t *whole = reader->flow.n, *first = reader->window.first, *n = reader->window.n;
	const size_t levels = n[AXIS_Y] == whole[AXIS_Y] ? n[AXIS_Z] : 1;
	const size_t run = levels * n[AXIS_Y] * n[AXIS_X];
	for (size_t z = 0; z < n[AXIS_Z]; z += levels, values += run) {
		const size_t row = (first[AXIS_Z] + z) * whole[AXIS_Y] + first[AXIS_Y];
		if (!read_big_floats(&reader->input, offset + row * n[AXIS_X] * sizeof *values,
				     values, run))
			ended_early(reader);
	}
}

static size_t read_field(struct flow_reader *reader, int field, size_t index, float *values)
{
	const struct stored *stored = &reader->layout.field[field];
	const size_t *n = reader->window.n, cells = n[AXIS_X] * n[AXIS_Y] * n[AXIS_Z];
	if (reader->direct)
		read_runs(reader, record_offset(reader, stored, index), values);
	else
		layout_read_field(reader->dataset, &reader->layout, &reader->flow, reader->window,
				  field, index, values);

	size_t holes = stored_decode(stored, values, cells);
	if (holes == cells)
		fail("%s: frame %zu of %s was never written, or is not finite; leave it out with "
		     "--frames",
		     reader->input.name, index, field_names[field]);
	if (holes && !(reader->request & READ_HOLES))
		fail("%s: frame %zu of %s has %zu holes (missing or not finite) in %zu cells; "
		     "rti-import --fill-holes fills them",
		     reader->input.name, index, field_names[field], holes, cells);
	reader->holes += holes;
	return holes;
}

void flow_read_at(struct flow_reader *reader, size_t position, struct frame *frame)
{
	assert(position < reader->flow.frames);
	wake(reader);
	frame->index = index_at(reader, position);
	frame->time =
		reader->times ? reader->times[position] : read_stream_time(reader, frame->index);
	for (int s = 0; s < reader->flow.scalars; s++) {
		const struct stored scalar = {.id = reader->layout.scalar[s]};
		if (!is_pipe(reader))
			NC(nc_get_var1_double, reader->dataset, scalar.id, &frame->index,
			   &frame->scalar[s]);
		else if (!read_big_double(&reader->input,
					  record_offset(reader, &scalar, frame->index),
					  &frame->scalar[s]))
			ended_early(reader);
	}
	for (int f = 0; f < FIELD_COUNT; f++)
		if (reader->flow.has[f] && frame->field[f])
			frame->holes[f] = read_field(reader, f, frame->index, frame->field[f]);
}

bool flow_read(struct flow_reader *reader, struct frame *frame)
{
	if (reader->next == reader->flow.frames)
		return false;
	if (reader->progress.unit)
		progress_update(&reader->progress, (double)reader->next, NULL);
	flow_read_at(reader, reader->next++, frame);
	return true;
}

void flow_read_last(struct flow_reader *reader, struct frame *frame)
{
	reader->next = reader->flow.frames - 1;
	flow_read(reader, frame);
}

void flow_read_faces(struct flow_reader *reader, float *const face[AXIS_COUNT])
{
	assert(reader->flow.has_faces);
	wake(reader);
	size_t cells = flow_cells(&reader->flow);
	uint64_t offset = reader->classic.end + sizeof(double);
	for (int axis = 0; axis < AXIS_COUNT; axis++) {
		if (!reader->flow.has[FIELD_U + axis])
			continue;
		if (reader->layout.has_trailer) {
			if (!read_big_floats(&reader->input, offset, face[axis], cells))
				fail("%s: truncated: it ends within %s", reader->input.name,
				     face_name(axis));
			offset += cells * sizeof(float);
		} else {
			int id = 0;
			NC(nc_inq_varid, reader->dataset, face_name(axis), &id);
			NC(nc_get_var_float, reader->dataset, id, face[axis]);
		}
		if (stored_decode(&reader->layout.field[FIELD_U + axis], face[axis], cells))
			fail("%s: %s has holes", reader->input.name, face_name(axis));
	}
}

void flow_close(struct flow_reader *reader)
{
	progress_end(&reader->progress);
	if (reader->holes)
		note("%s: %zu holes", reader->input.name, reader->holes);
	uint64_t end = reader->classic.end;
	if (is_pipe(reader) && reader->input.position < end &&
	    !input_read(&reader->input, end - 1, &(char){0}, 1))
		ended_early(reader);
	if (reader->dataset_is_open)
		dataset_close(reader->dataset);
	input_close(&reader->input);
	classic_free(&reader->classic);
	flow_free(&reader->flow);
	free(reader->times);
	free(reader);
}
