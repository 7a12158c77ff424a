/* A flow's frames, gathered from files that may each hold some of its frames or of its fields. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "io/files/series.h"
#include "io/layout/layout.h"
#include "io/netcdf/units.h"

#define REPEAT_SLACK 1e-3 /* Times that are closer than this share of a step are the same. */

/* The frames of one source in one file. */
struct part {
	const struct array *array;
	size_t order, count;
	double *time; /* NULL if the file does not tell */
};

struct timeline {
	size_t count;
	struct moment *moment;
	double *time; /* NULL if unknown */
};

static size_t frames_in(const struct field_map *source, const struct array *array)
{
	return source->place[DIM_TIME] == ABSENT ? 1 : array->length[source->place[DIM_TIME]];
}

static const struct array *time_array(const struct layout *layout, const struct field_map *source,
				      const struct array *array)
{
	const int place = source->place[DIM_TIME];
	return find_coordinate(layout, array, DIM_TIME,
			       place == ABSENT ? NULL : array->dimension[place],
			       frames_in(source, array));
}

/* A file of one frame may have its time in an attribute. */
static double time_attribute(const struct array *array)
{
	const double own = time_in(&array->attributes);
	return isnan(own) ? time_in(&array->file->globals) : own;
}

static size_t total_frames(const struct layout *layout, const struct field_map *source)
{
	size_t total = 0;
	for (size_t a = 0; a < layout->array_files; a++) {
		const struct array *array = array_file_find(layout->file[a], source->array->path);
		if (array && array->ndim == source->array->ndim)
			total += frames_in(source, array);
		if (total > FLOW_MAX_FRAMES)
			fail("%s: a flow has at most %zu frames, not %zu", layout->name,
			     FLOW_MAX_FRAMES, total);
	}
	return total;
}

/* A list of all the times in a file of its own, such as t.npy. */
static const struct array *separate_times(const struct layout *layout,
					  const struct field_map *source)
{
	return find_coordinate(layout, NULL, DIM_TIME, NULL, total_frames(layout, source));
}

bool has_times(const struct layout *layout)
{
	const struct field_map *main = layout->main;
	return total_frames(layout, main) <= 1 || time_array(layout, main, main->array) ||
	       (frames_in(main, main->array) == 1 && !isnan(time_attribute(main->array))) ||
	       (layout->array_files > 1 && separate_times(layout, main));
}

/* In seconds, from the origin that the main source's first file counts from. */
static double *read_times(const struct layout *layout, const struct array *array, size_t count)
{
	double *time = read_coordinate(layout, array);
	if (layout->options.frame_interval > 0)
		return time; /* only their order will matter */
	const struct array *first = time_array(layout, layout->main, layout->main->array);
	const double factor = factor_to_si(layout, array, "time");
	const double shift = first ? units_origin_shift(attribute_text(&array->attributes, "units"),
							attribute_text(&first->attributes, "units"))
				   : 0;
	for (size_t i = 0; i < count; i++)
		time[i] = time[i] * factor + shift;
	return time;
}

static bool same_text(const char *one, const char *other)
{
	return !strcmp(one ? one : "", other ? other : "");
}

static bool same_units(const struct array *one, const struct array *other)
{
	return same_text(attribute_text(&one->attributes, "units"),
			 attribute_text(&other->attributes, "units"));
}

static void require_alike(const struct field_map *source, const struct array *array)
{
	const struct array *first = source->array;
	bool alike = array->ndim == first->ndim && array->column_major == first->column_major &&
		     same_units(array, first);
	for (int d = 0; alike && d < first->ndim; d++)
		alike = same_text(array->dimension[d], first->dimension[d]) &&
			(array->length[d] == first->length[d] || d == source->place[DIM_TIME]);
	if (!alike)
		fail("%s: %s has other dimensions or units than in %s", array->file->input.name,
		     array->name, first->file->input.name);
}

static void require_same_grid(const struct layout *layout, const struct flow *flow,
			      const struct array_file *file, double *const expected[AXIS_COUNT])
{
	for (int axis = 0; axis < AXIS_COUNT; axis++) {
		const struct array *first = layout->coordinate[axis];
		const struct array *own = first ? array_file_find(file, first->path) : NULL;
		if (!own || own == first)
			continue;
		bool same = own->ndim == first->ndim && same_units(own, first) &&
			    !memcmp(own->length, first->length, sizeof own->length);
		double *place = same ? read_coordinate(layout, own) : NULL;
		for (size_t i = 0; same && i < flow->n[axis]; i++)
			same = fabs(place[i] - expected[axis][i]) <=
			       0.01 * fabs(expected[axis][1] - expected[axis][0]);
		free(place);
		if (!same)
			fail("%s: %s differs from that of %s; rti-import joins different grids",
			     file->input.name, own->name, first->file->input.name);
	}
}

static struct part part_of(const struct layout *layout, const struct field_map *source,
			   const struct array_file *file, size_t order)
{
	struct part part = {.array = array_file_find(file, source->array->path), .order = order};
	if (!part.array)
		return part;
	require_alike(source, part.array);
	part.count = frames_in(source, part.array);
	const struct array *times = time_array(layout, source, part.array);
	if (times && part.count) {
		part.time = read_times(layout, times, part.count);
	} else if (part.count == 1 && !isnan(time_attribute(part.array))) {
		part.time = allocate(1, sizeof *part.time);
		*part.time = time_attribute(part.array) *
			     factor_to_si(layout, &(struct array){.name = "time"}, "time");
	}
	return part;
}

static int by_first_time(const void *one, const void *other)
{
	const struct part *a = one, *b = other;
	const double first = a->time && !isnan(*a->time) ? *a->time : INFINITY;
	const double second = b->time && !isnan(*b->time) ? *b->time : INFINITY;
	return first != second ? (first > second) - (first < second)
			       : (a->order > b->order) - (a->order < b->order);
}

/* Takes over the parts, of which there is one for each array file. */
static struct timeline join_parts(const struct layout *layout, const struct field_map *source,
				  struct part *part)
{
	const size_t total = total_frames(layout, source);
	struct timeline line = {0, allocate(total, sizeof *line.moment),
				allocate(total, sizeof *line.time)};
	const struct array *timed = NULL, *untimed = NULL;
	qsort(part, layout->array_files, sizeof *part, by_first_time);
	for (struct part *p = part; p < part + layout->array_files; p++) {
		for (size_t i = 0; i < p->count; i++) {
			line.time[line.count] = p->time ? p->time[i] : 0;
			line.moment[line.count++] = (struct moment){p->array, i};
			*(p->time ? &timed : &untimed) = p->array;
		}
		free(p->time);
	}
	free(part);
	if (timed && untimed)
		fail("%s: has no time, but %s has", untimed->file->input.name,
		     timed->file->input.name);
	if (untimed) {
		const struct array *separate =
			layout->array_files > 1 ? separate_times(layout, source) : NULL;
		free(line.time);
		line.time = separate ? read_times(layout, separate, total) : NULL;
	}
	return line;
}

/* A restarted run writes some times again, and not always to the bit. */
static void drop_repeats(struct timeline *line, enum repeats keep)
{
	size_t kept = 0;
	for (size_t i = 0; i < line->count; i++) {
		const double time = line->time[i];
		const double before = kept > 1 ? line->time[kept - 1] - line->time[kept - 2] : 0;
		const double after = i + 1 < line->count ? line->time[i + 1] - time : 0;
		const double slack = REPEAT_SLACK * (kept > 1 ? before : fmax(after, 0));
		while (keep == REPEATS_LAST && kept && time <= line->time[kept - 1] + slack)
			kept--;
		if (kept && time <= line->time[kept - 1] + slack)
			continue;
		line->moment[kept] = line->moment[i];
		line->time[kept++] = time;
	}
	line->count = kept;
}

static void require_same_times(const struct layout *layout, const struct timeline *main,
			       const struct timeline *line, const char *name)
{
	if (line->count != main->count)
		fail("%s: has %zu frames of %s, but %zu of %s", layout->name, main->count,
		     layout->main->array->name, line->count, name);
	for (size_t i = 0; line->time && main->time && i < line->count; i++) {
		const double step = line->count > 1
					    ? main->time[i ? i : 1] - main->time[i ? i - 1 : 0]
					    : main->time[0];
		if (fabs(line->time[i] - main->time[i]) > 1e-3 * fabs(step))
			fail("%s: frame %zu of %s is at %.9g s, but that of %s at %.9g s; "
			     "rti-import joins different times",
			     layout->name, i, name, line->time[i], layout->main->array->name,
			     main->time[i]);
	}
}

/* Each file is visited once, for all the sources. */
static void gather_parts(const struct layout *layout, const struct flow *flow, struct part **part)
{
	double *expected[AXIS_COUNT] = {0};
	for (int axis = 0; axis < AXIS_COUNT && layout->array_files > 1; axis++)
		if (layout->coordinate[axis])
			expected[axis] = read_coordinate(layout, layout->coordinate[axis]);
	for (int s = 0; s < FLOW_MAX_COMPONENTS; s++)
		if (layout->source[s].array && total_frames(layout, &layout->source[s]))
			part[s] = allocate(layout->array_files, sizeof **part);
		else if (layout->source[s].array)
			fail("%s: has no frames", layout->name);
	for (size_t a = 0; a < layout->array_files; a++) {
		for (int s = 0; s < FLOW_MAX_COMPONENTS; s++)
			if (part[s])
				part[s][a] =
					part_of(layout, &layout->source[s], layout->file[a], a);
		if (layout->array_files > 1) {
			require_same_grid(layout, flow, layout->file[a], expected);
			array_file_suspend(layout->file[a]);
		}
	}
	for (int axis = 0; axis < AXIS_COUNT; axis++)
		free(expected[axis]);
}

/* Without times, only the files' names can show a stray or a gap. */
static void require_one_series(const struct layout *layout, const struct timeline *line)
{
	const struct texts files = {line->count, allocate(line->count, sizeof *files.item)};
	for (size_t i = 0; i < files.count; i++)
		files.item[i] = line->moment[i].array->file->input.name;
	series_require_one(files, true);
	const struct array *array =
		layout->main->array; /* It may have a numbered group for each frame. */
	for (size_t i = 0;
	     layout->array_files == 1 && array->pieces == files.count && i < files.count; i++)
		files.item[i] = array->piece[i].source ? array->piece[i].source->path : "";
	series_refuse_gaps(files, range_within(layout->options.frames, files.count, "--frames",
					       layout->name, "frames"));
	free(files.item);
}

void describe_times(struct layout *layout, struct flow *flow)
{
	if (array_file_is_pipe(layout->file[0])) {
		flow->frames = total_frames(layout, layout->main);
		if (!flow->frames)
			fail("%s: has no frames", layout->name);
		return;
	}
	struct part *part[FLOW_MAX_COMPONENTS] = {0};
	gather_parts(layout, flow, part);
	struct timeline main = {0};
	for (int s = 0; s < FLOW_MAX_COMPONENTS; s++) { /* the main source is the first */
		struct field_map *source = &layout->source[s];
		if (!part[s])
			continue;
		struct timeline line = join_parts(layout, source, part[s]);
		const size_t all = line.count;
		if (line.time && layout->options.repeats != REPEATS_REFUSED)
			drop_repeats(&line, layout->options.repeats);
		source->moment = line.moment;
		if (source != layout->main) {
			require_same_times(layout, &main, &line, source->array->name);
			free(line.time);
			continue;
		}
		main = line;
		if (line.count < all)
			say_inferred(layout, "%zu repeated frames left out", all - line.count);
	}
	if (!main.time)
		require_one_series(layout, &main);
	flow->frames = main.count;
	layout->times = main.time ? main.time : allocate(main.count, sizeof *main.time);
	for (size_t i = 0; layout->options.frame_interval > 0 && i < main.count; i++)
		layout->times[i] = (double)i * layout->options.frame_interval;
}

void refuse_uneven_times(const struct flow *flow, const double *times)
{
	const size_t last = flow->frames - 1;
	const double mean = (times[last] - times[0]) / (double)last;
	double shortest = mean, longest = mean, furthest = 0;
	for (size_t i = 1; i <= last; i++) {
		shortest = fmin(shortest, times[i] - times[i - 1]);
		longest = fmax(longest, times[i] - times[i - 1]);
		furthest = fmax(furthest, fabs(times[i] - times[0] - (double)i * mean));
	}
	const char *remedy = shortest < REPEAT_SLACK * mean
				     ? "a frame is repeated, and --repeats first leaves it out"
			     : furthest < 0.05 * mean
				     ? format_text("if they are only rounded, give "
						   "--frame-interval %.4g, or else resample "
						   "them with rti-import --every %.4g",
						   mean, mean)
				     : format_text("rti-import --every %.4g resamples them, and "
						   "--frames can pick an even stretch",
						   mean);
	fail("%s: its time steps are uneven, from %g to %g s; %s", flow->name, shortest, longest,
	     remedy);
}
