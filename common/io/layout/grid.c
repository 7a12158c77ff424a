/* A file's grid: which way is up, where the cells are, and which fields lie on their faces. */
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "io/flow/format.h"
#include "io/layout/layout.h"

static size_t length_along(const struct field_map *source, int role)
{
	return source->place[role] == ABSENT ? 1 : source->array->length[source->place[role]];
}

static const struct array *coordinate_of(const struct layout *layout,
					 const struct field_map *source, int role)
{
	const int place = source->place[role];
	return place == ABSENT ? NULL
			       : find_coordinate(layout, source->array, role,
						 source->array->dimension[place],
						 source->array->length[place]);
}

static const char *text_of(const struct array *array, const char *attribute)
{
	const char *text = array ? attribute_text(&array->attributes, attribute) : NULL;
	return text ? text : "";
}

/* The vertical is the file's axis that is stated to be, or the only one with walls, or the last. */
static int find_vertical(struct layout *layout)
{
	const char *up = layout->options.up;
	if (up) {
		layout->vertical_stated = true;
		layout->points_down = *up == '-';
		return parse_choice("--up", up, "x|y|z|-x|-y|-z") % AXIS_COUNT;
	}
	int last = AXIS_Z, walled = ABSENT, closed = 0;
	for (int axis = 0; axis < AXIS_COUNT; axis++) {
		const struct array *coordinate = coordinate_of(layout, layout->main, axis);
		const char *positive = text_of(coordinate, "positive"),
			   *boundary = text_of(coordinate, "boundary");
		const bool is_depth = coordinate && is_called(coordinate->name, "depth");
		if (is_called(positive, "up|down") || is_depth) {
			layout->vertical_stated = true;
			layout->points_down = *positive ? is_called(positive, "down") : is_depth;
			return axis;
		}
		if (length_along(layout->main, axis) == 1)
			continue;
		last = axis;
		closed += !is_called(boundary, "periodic");
		walled = is_called(boundary, "wall") ? axis : walled;
	}
	return closed == 1 && walled != ABSENT && !(layout->request & READ_OWN_FIELDS) ? walled
										       : last;
}

/* The other two axes keep their order, unless the first has only one cell. */
static void orient(struct layout *layout, struct flow *flow)
{
	const int vertical = find_vertical(layout);
	const int first = vertical == AXIS_X ? AXIS_Y : AXIS_X,
		  second = AXIS_X + AXIS_Y + AXIS_Z - vertical - first;
	const bool swap = length_along(layout->main, first) == 1;
	layout->along[AXIS_X] = swap ? second : first;
	layout->along[AXIS_Y] = swap ? first : second;
	layout->along[AXIS_Z] = vertical;
	if (layout->options.up && length_along(layout->main, vertical) == 1)
		fail("%s: --up names %s, but %s does not extend along it", layout->name,
		     axis_names[vertical], layout->main->array->name);
	for (int axis = 0; axis < AXIS_COUNT; axis++)
		flow->n[axis] = length_along(layout->main, layout->along[axis]);
	flow_check_grid(flow);
	for (int axis = 0; axis < AXIS_COUNT; axis++)
		if (flow->n[axis] > 1)
			layout->coordinate[axis] =
				coordinate_of(layout, layout->main, layout->along[axis]);
	if (!layout->options.up && (vertical != AXIS_Z || layout->points_down))
		say_inferred(layout, "%s points %s",
			     layout->coordinate[AXIS_Z] ? layout->coordinate[AXIS_Z]->name
							: axis_names[vertical],
			     layout->points_down ? "down" : "up");
}

/* All that is lacking is asked for at once. */
static void require_coordinates(const struct layout *layout, const struct flow *flow)
{
	char *flags = NULL;
	bool spaced = true;
	for (int axis = 0; axis < AXIS_COUNT; axis++)
		spaced &= flow->n[axis] == 1 || layout->coordinate[axis];
	if (!spaced && !layout->options.cell_size)
		flags = join_text(flags, ", ", "--cell-size");
	if (!has_times(layout) && !layout->options.frame_interval)
		flags = join_text(flags, ", ", "--frame-interval");
	if (!layout->coordinate[AXIS_Z] && !layout->options.up)
		flags = join_text(flags, ", ", "--up");
	if (flags)
		fail("%s: has no coordinate variable for some dimensions of %s; give %s%s",
		     layout->name, layout->main->array->name, flags, missing_scales(layout));
}

/* Ascending, with z up, and in metres unless --cell-size overrides them; for free(). */
static double *read_places(const struct layout *layout, const struct array *array, int axis,
			   size_t count, bool *descends)
{
	double *place = read_coordinate(layout, array);
	double factor = layout->options.cell_size ? 1 : factor_to_si(layout, array, "length");
	factor *= axis == AXIS_Z && layout->points_down ? -1 : 1;
	*descends = (place[count - 1] - place[0]) * factor < 0;
	for (size_t i = 0; i < count; i++)
		place[i] *= factor;
	for (size_t i = 0; *descends && i < count / 2; i++) {
		const double other = place[count - 1 - i];
		place[count - 1 - i] = place[i];
		place[i] = other;
	}
	for (size_t i = 1; i < count; i++)
		if (!(place[i] > place[i - 1]))
			fail("%s: %s neither ascends nor descends throughout", layout->name,
			     array->name);
	return place;
}

/* To 1% of a cell, or to a float's precision. */
static bool is_even(const double *centre, size_t n)
{
	const double step = (centre[n - 1] - centre[0]) / (double)(n - 1);
	for (size_t i = 0; i < n; i++)
		if (fabs(centre[i] - (centre[0] + (double)i * step)) >
		    0.01 * step + FLT_EPSILON * fabs(centre[i]))
			return false;
	return true;
}

/* The n + 1 edges from the CF conventions' bounds, in the coordinate's units; or NULL. */
static double *read_bounds(const struct layout *layout, int axis, size_t n)
{
	const struct array *coordinate = layout->coordinate[axis];
	const struct array *bounds =
		array_file_find(coordinate->file, text_of(coordinate, "bounds"));
	if (!bounds || bounds->ndim != 2 || bounds->length[0] != n || bounds->length[1] != 2)
		return NULL;
	double factor = factor_to_si(layout, coordinate, "length");
	factor *= axis == AXIS_Z && layout->points_down ? -1 : 1;
	double *pair = read_coordinate(layout, bounds), *edge = allocate(n + 1, sizeof *edge);
	for (size_t i = 0; i < n; i++) {
		const double *own = pair + 2 * (layout->descending[axis] ? n - 1 - i : i);
		edge[i] = fmin(own[0] * factor, own[1] * factor);
		edge[i + 1] = fmax(own[0] * factor, own[1] * factor);
	}
	free(pair);
	return edge;
}

/* Edges come from the file if it has any that enclose the centres, or else lie halfway. */
static void describe_uneven(struct layout *layout, struct flow *flow, int axis,
			    const double *centre)
{
	const size_t n = flow->n[axis];
	double *edge = read_bounds(layout, axis, n), *place = allocate(2 * n + 1, sizeof *place);
	const struct array *faces =
		find_coordinate(layout, layout->main->array, layout->along[axis], NULL, n + 1);
	if (!edge && faces)
		edge = read_places(layout, faces, axis, n + 1, &(bool){0});
	bool stated = edge;
	for (size_t i = 0; i < n; i++) {
		place[2 * i + 1] = centre[i];
		place[2 * i] =
			i ? (centre[i - 1] + centre[i]) / 2 : (3 * centre[0] - centre[1]) / 2;
		stated = stated && edge[i] <= centre[i] && centre[i] <= edge[i + 1] &&
			 edge[i] < edge[i + 1];
	}
	place[2 * n] = (3 * centre[n - 1] - centre[n - 2]) / 2;
	for (size_t i = 0; stated && i <= n; i++)
		place[2 * i] = edge[i];
	free(edge);
	flow_set_uneven(flow, axis, place);
	if (!(layout->request & READ_UNEVEN))
		flow_require_even(flow, axis);
}

static double given_cell_size(const struct layout *layout, const struct flow *flow, int axis)
{
	double size[AXIS_COUNT];
	parse_cell("--cell-size", layout->options.cell_size, size);
	if (isnan(size[AXIS_Y]) && !flow_is_plane(flow))
		fail("%s: is 3D, so --cell-size needs one number or three", layout->name);
	return size[axis];
}

/* A crop of a stretched axis may have centres that look even. */
static bool has_own_bounds(const struct layout *layout, int axis)
{
	return layout->ours && *text_of(layout->coordinate[axis], "bounds");
}

static void describe_axis(struct layout *layout, struct flow *flow, int axis)
{
	const struct array *coordinate = layout->coordinate[axis];
	const size_t n = flow->n[axis];
	layout->descending[axis] = axis == AXIS_Z && layout->points_down;
	double *centre =
		coordinate ? read_places(layout, coordinate, axis, n, &layout->descending[axis])
			   : NULL;
	if (!centre || layout->options.cell_size) {
		flow->cell[axis] = given_cell_size(layout, flow, axis);
		if (centre && !is_even(centre, n))
			fail("%s: %s is not uniform, so --cell-size cannot describe it",
			     layout->name, coordinate->name);
	} else if (is_even(centre, n) && !has_own_bounds(layout, axis)) {
		/* Centres give the size to rounding; a continued run needs every bit. */
		const double step = (centre[n - 1] - centre[0]) / (double)(n - 1);
		const double exact = attribute_number(&coordinate->attributes, "cell_size");
		flow->cell[axis] = fabs(exact / step - 1) < 1e-9 ? exact : step;
		flow->origin[axis] = centre[0] - flow->cell[axis] / 2;
	} else {
		describe_uneven(layout, flow, axis, centre);
	}
	free(centre);

	const char *boundary = text_of(coordinate, "boundary");
	for (int kind = FLOW_PERIODIC; kind <= FLOW_OPEN; kind++)
		if (is_called(boundary, boundary_names[kind])) {
			flow->boundary[axis] = (enum flow_boundary)kind;
			layout->boundary_stated[axis] = true;
		}
	if (*boundary && !layout->boundary_stated[axis] && !layout->options.boundary)
		fail("%s: %s has boundary = \"%s\", which is not " BOUNDARY_CHOICES
		     "; give --boundary",
		     layout->name, axis_names[axis], boundary);
}

void describe_grid(struct layout *layout, struct flow *flow)
{
	orient(layout, flow);
	require_coordinates(layout, flow);
	for (int axis = 0; axis < AXIS_COUNT; axis++)
		if (flow->n[axis] > 1)
			describe_axis(layout, flow, axis);
	if (flow_is_plane(flow)) {
		flow->cell[AXIS_Y] = flow->cell[AXIS_X];
		layout->boundary_stated[AXIS_Y] = true;
	}
}

/* Where n or n + 1 places lie among the n centres, or ABSENT if in no way that we know. */
static int compare_places(const double *place, size_t count, const double *centre, size_t n)
{
	bool same = count == n, lower = true, upper = count == n;
	for (size_t i = 0; i < n; i++) {
		const double below = i ? centre[i] - centre[i - 1] : centre[1] - centre[0];
		const double above = i + 1 < n ? centre[i + 1] - centre[i] : below,
			     shift = place[i] - centre[i];
		same &= fabs(shift) < 0.01 * below;
		lower &= fabs(shift / below + 0.5) < 0.3 || (!i && shift < 0 && -shift < below);
		upper &= fabs(shift / above - 0.5) < 0.3 ||
			 (i + 1 == n && shift > 0 && shift < above);
	}
	if (same)
		return ON_CENTRES;
	return lower   ? (count == n ? ON_LOWER_FACES : ON_ALL_FACES)
	       : upper ? ON_UPPER_FACES
		       : ABSENT;
}

static int stagger_along(const struct layout *layout, const struct field_map *source, int axis,
			 size_t n)
{
	const int role = layout->along[axis];
	const size_t count = length_along(source, role);
	if (n == 1 || (count != n && count != n + 1))
		return count == n ? ON_CENTRES : ABSENT;
	const struct array *own = coordinate_of(layout, source, role),
			   *main = layout->coordinate[axis];
	if (!own || !main) {
		const char *name = source->array->dimension[source->place[role]];
		const char *other = layout->main->array->dimension[layout->main->place[role]];
		return count > n                                   ? ON_ALL_FACES
		       : name && other && strcmp(name, other) != 0 ? ABSENT
								   : ON_CENTRES;
	}
	if (own == main)
		return ON_CENTRES;
	bool descends = false;
	double *centre = read_places(layout, main, axis, n, &descends);
	double *place = read_places(layout, own, axis, count, &descends);
	const int stagger = descends == layout->descending[axis]
				    ? compare_places(place, count, centre, n)
				    : ABSENT;
	free(centre);
	free(place);
	return stagger;
}

/* Returns the name of an axis along which the source is on neither centres nor faces, or NULL. */
const char *find_stagger(const struct layout *layout, const struct flow *flow,
			 struct field_map *source)
{
	for (int axis = 0; axis < AXIS_COUNT; axis++) {
		const int stagger = stagger_along(layout, source, axis, flow->n[axis]);
		if (stagger == ABSENT)
			return axis_names[layout->along[axis]];
		source->stagger[axis] = (enum stagger)stagger;
	}
	return NULL;
}
