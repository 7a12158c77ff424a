/* Works out a file's layout from its variables' names, dimensions and attributes. */
#include "io/flow_layout.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/error.h"
#include "io/flow_format.h"
#include "io/units.h"

/* In lower case; a file may use any. */
static const char *const field_aliases[FIELD_COUNT] = {"c|concentration", "u|vx|velocity_x",
						       "v|vy|velocity_y", "w|vz|velocity_z"};
static const char *const axis_aliases[LAYOUT_AXES] = {"x", "y", "z", "time|t"};

static bool is_called(const char *name, const char *aliases)
{
	char lower[NC_MAX_NAME + 1] = "";
	for (size_t i = 0; name[i]; i++)
		lower[i] = (char)(name[i] >= 'A' && name[i] <= 'Z' ? name[i] - 'A' + 'a' : name[i]);
	return find_choice(lower, aliases) >= 0;
}

/* Our own name wins; otherwise there must be no doubt. */
static int find_field(struct dataset dataset, int field)
{
	int found = ABSENT;
	if (!NC_STATUS(nc_inq_varid, dataset, field_names[field], &found))
		return found;
	char name[NC_MAX_NAME + 1];
	for (int id = 0; !NC_STATUS(nc_inq_varname, dataset, id, name); id++) {
		if (!is_called(name, field_aliases[field]))
			continue;
		if (found != ABSENT)
			fail("%s: %s and another variable could both be %s; rename the right one",
			     dataset.name, name, field_names[field]);
		found = id;
	}
	return found;
}

static double number_or(const struct attributes *set, const char *name, double otherwise)
{
	return attribute_find(set, name) ? attribute_number(set, name) : otherwise;
}

/* What netCDF leaves where nothing was written. By its conventions, bytes have no such value. */
static double default_fill(nc_type type)
{
	switch (type) {
	case NC_SHORT:
		return NC_FILL_SHORT;
	case NC_USHORT:
		return NC_FILL_USHORT;
	case NC_INT:
		return NC_FILL_INT;
	case NC_UINT:
		return NC_FILL_UINT;
	case NC_INT64:
		return (double)NC_FILL_INT64;
	default:
		return NC_FILL_DOUBLE;
	}
}

static struct stored describe_variable(struct dataset dataset, int id, const char *si_units)
{
	char name[NC_MAX_NAME + 1];
	struct stored stored = {.id = id};
	NC(nc_inq_var, dataset, id, name, &stored.type, NULL, NULL, NULL);
	struct attributes set = dataset_attributes(dataset, id);
	if (stored.type == NC_CHAR || stored.type >= NC_STRING || attribute_find(&set, "_Unsigned"))
		fail("%s: %s is not of a plain numeric type", dataset.name, name);

	const char *units = attribute_text(&set, "units");
	double factor = units_factor(units, si_units);
	if (isnan(factor))
		fail("%s: %s has units '%s', which do not convert to '%s'", dataset.name, name,
		     units, si_units);
	stored.scale = factor * number_or(&set, "scale_factor", 1);
	stored.offset = factor * number_or(&set, "add_offset", 0);
	if (!isfinite(stored.scale + stored.offset))
		fail("%s: the scale_factor or add_offset of %s is not a number", dataset.name,
		     name);

	const struct attribute *range = attribute_find(&set, "valid_range");
	const struct attribute *missing = attribute_find(&set, "missing_value");
	if (missing && missing->count > 1)
		fail("%s: %s has more than one missing_value", dataset.name, name);
	bool ranged = range && range->count == 2;
	stored.fill = number_or(&set, "_FillValue", default_fill(stored.type));
	stored.missing = attribute_number(&set, "missing_value");
	stored.min =
		fmax(ranged ? range->numbers[0] : attribute_number(&set, "valid_min"), -FLT_MAX);
	stored.max =
		fmin(ranged ? range->numbers[1] : attribute_number(&set, "valid_max"), FLT_MAX);
	attributes_free(&set);
	return stored;
}

static struct stored describe_coordinate(struct dataset dataset, int dimension,
					 const char *si_units)
{
	char name[NC_MAX_NAME + 1];
	int id = 0, rank = 0, along = ABSENT;
	NC(nc_inq_dimname, dataset, dimension, name);
	if (!NC_STATUS(nc_inq_varid, dataset, name, &id))
		NC(nc_inq_varndims, dataset, id, &rank);
	if (rank == 1)
		NC(nc_inq_vardimid, dataset, id, &along);
	if (along != dimension)
		fail("%s: has no coordinate variable for %s, so its spacing is unknown",
		     dataset.name, name);
	return describe_variable(dataset, id, si_units);
}

/* Takes the axes from the dimensions of c. */
static void find_axes(struct dataset dataset, int c, struct layout *layout, struct flow *flow)
{
	const char *rule = "c must have the dimensions time, z, x and, in 3D, y, in any order";
	NC(nc_inq_varndims, dataset, c, &layout->rank);
	if (layout->rank > LAYOUT_AXES)
		fail("%s: %s, but it has %d", dataset.name, rule, layout->rank);
	NC(nc_inq_vardimid, dataset, c, layout->dimension);

	flow->n[AXIS_Y] = 1;
	for (int place = 0; place < layout->rank; place++) {
		char name[NC_MAX_NAME + 1];
		size_t length = 0;
		NC(nc_inq_dim, dataset, layout->dimension[place], name, &length);
		int axis = 0;
		while (axis < LAYOUT_AXES && !is_called(name, axis_aliases[axis]))
			axis++;
		if (axis == LAYOUT_AXES || layout->place[axis] != ABSENT)
			fail("%s: %s, but one is called %s", dataset.name, rule, name);
		layout->place[axis] = place;
		*(axis == AXIS_TIME ? &flow->frames : &flow->n[axis]) = length;
	}
	for (int axis = 0; axis < LAYOUT_AXES; axis++)
		if (axis != AXIS_Y && layout->place[axis] == ABSENT)
			fail("%s: %s, but it lacks %s", dataset.name, rule,
			     axis == AXIS_TIME ? "time" : axis_names[axis]);
	if (!flow->frames)
		fail("%s: has no frames", dataset.name);
	flow_check_grid(flow);
}

/* The signed distance between centres, which must be even to 1% of a cell or a float's precision.
 */
static double even_spacing(const double *centre, size_t n, const char *file, int axis, bool *even)
{
	double step = (centre[n - 1] - centre[0]) / (double)(n - 1);
	for (size_t i = 0; i < n; i++) {
		double error = fabs(centre[i] - (centre[0] + (double)i * step));
		if (i && !((centre[i] - centre[i - 1]) * step > 0))
			fail("%s: %s neither ascends nor descends", file, axis_names[axis]);
		*even &= error <= 0.01 * fabs(step) + FLT_EPSILON * fabs(centre[i]);
	}
	return step;
}

static void describe_axis(struct dataset dataset, int axis, struct layout *layout,
			  struct flow *flow)
{
	struct stored stored =
		describe_coordinate(dataset, layout->dimension[layout->place[axis]], "m");
	struct attributes set = dataset_attributes(dataset, stored.id);
	double *centre = layout_read_coordinate(dataset, &stored, flow->n[axis]);
	bool even = true;
	double step = even_spacing(centre, flow->n[axis], dataset.name, axis, &even);

	/* Centres give the cell size only to rounding, and a continued run needs it to the bit. */
	double exact = attribute_number(&set, "cell_size");
	flow->cell[axis] = fabs(exact / fabs(step) - 1) < 1e-9 ? exact : fabs(step);
	layout->descending[axis] = step < 0;
	flow->origin[axis] = fmin(centre[0], centre[flow->n[axis] - 1]) - flow->cell[axis] / 2;
	if (!even) {
		size_t n = flow->n[axis];
		double *place = allocate(2 * n + 1, sizeof *place);
		for (size_t i = 0; i < n; i++)
			place[2 * i + 1] = centre[step < 0 ? n - 1 - i : i];
		for (size_t i = 1; i < n; i++)
			place[2 * i] = (place[2 * i - 1] + place[2 * i + 1]) / 2;
		place[0] = 2 * place[1] - place[2];
		place[2 * n] = 2 * place[2 * n - 1] - place[2 * n - 2];
		flow_set_uneven(flow, axis, place);
	}

	const char *positive = attribute_text(&set, "positive");
	if (positive && strcasecmp(positive, "up") != 0)
		fail("%s: %s has positive = \"%s\", but z must point up", dataset.name,
		     axis_names[axis], positive);
	const char *boundary = attribute_text(&set, "boundary");
	int kind = boundary ? find_choice(boundary, BOUNDARY_CHOICES) : ABSENT;
	if (boundary && kind < 0)
		fail("%s: %s has boundary = \"%s\", which is not " BOUNDARY_CHOICES, dataset.name,
		     axis_names[axis], boundary);
	layout->boundary_stated[axis] = boundary;
	if (boundary)
		flow->boundary[axis] = (enum flow_boundary)kind;
	free(centre);
	attributes_free(&set);
}

static void describe_field(struct dataset dataset, int field, int id, struct layout *layout)
{
	int rank = 0, dimension[NC_MAX_VAR_DIMS];
	NC(nc_inq_var, dataset, id, NULL, NULL, &rank, dimension, NULL);
	if (rank != layout->rank ||
	    memcmp(dimension, layout->dimension, (size_t)rank * sizeof *dimension) != 0)
		fail("%s: %s does not have the dimensions of c; staggered grids are not read",
		     dataset.name, field_names[field]);
	layout->field[field] = describe_variable(dataset, id, field_units(field));
}

static void find_velocities(struct dataset dataset, bool required, struct layout *layout,
			    struct flow *flow)
{
	for (int field = FIELD_U; field < FIELD_COUNT; field++) {
		int id = find_field(dataset, field);
		flow->has[field] = id != ABSENT;
		if (id != ABSENT)
			describe_field(dataset, field, id, layout);
		else if (required && !(field == FIELD_V && flow_is_plane(flow)))
			fail("%s: the velocities are needed, but it has no %s; its variables: %s",
			     dataset.name, field_names[field], dataset_list_variables(dataset));
	}
}

static void take_globals(struct dataset dataset, struct layout *layout, struct flow *flow)
{
	struct attributes *globals = &flow->attributes;
	*globals = dataset_attributes(dataset, NC_GLOBAL);
	if (attribute_find(globals, CHECKPOINT_FORMAT))
		fail("%s: is a model checkpoint, not a flow file", dataset.name);
	layout->ours = take_format_mark(globals, FLOW_FORMAT, dataset.name);
	layout->has_trailer = attribute_find(globals, FACE_TRAILER);
	attribute_remove(globals, FACE_TRAILER);

	struct quantities quantities = quantities_of(flow);
	for (const struct quantity *q = quantities.list; q->name; q++) {
		*q->value = attribute_number(globals, q->name);
		if (!isnan(*q->value))
			attribute_remove(globals, q->name);
	}
}

static void find_scalars(struct dataset dataset, struct layout *layout, struct flow *flow)
{
	char name[NC_MAX_NAME + 1];
	int rank = 0, dimension[NC_MAX_VAR_DIMS];
	nc_type type = NC_NAT;
	for (int id = 0; flow->scalars < FLOW_MAX_SCALARS &&
			 !NC_STATUS(nc_inq_var, dataset, id, name, &type, &rank, dimension, NULL);
	     id++) {
		if (id == layout->time.id || type != NC_DOUBLE || rank != 1 ||
		    dimension[0] != layout->dimension[layout->place[AXIS_TIME]])
			continue;
		struct attributes set = dataset_attributes(dataset, id);
		const char *units = attribute_text(&set, "units");
		layout->scalar[flow_add_scalar(flow, name, units ? units : "1")] = id;
		attributes_free(&set);
	}
}

struct layout layout_describe(struct dataset dataset, unsigned request, struct flow *flow)
{
	struct layout layout = {.place = {ABSENT, ABSENT, ABSENT, ABSENT}};
	*flow = flow_blank();
	flow->name = dataset.name;
	take_globals(dataset, &layout, flow);

	int c = find_field(dataset, FIELD_C);
	if (c == ABSENT)
		fail("%s: has no concentration c (a density or buoyancy must be converted to one); "
		     "its variables: %s",
		     dataset.name, dataset_list_variables(dataset));
	find_axes(dataset, c, &layout, flow);
	for (int axis = 0; axis < AXIS_COUNT; axis++)
		if (flow->n[axis] > 1)
			describe_axis(dataset, axis, &layout, flow);
	if (flow_is_plane(flow)) {
		flow->cell[AXIS_Y] = flow->cell[AXIS_X];
		layout.boundary_stated[AXIS_Y] = true;
	}
	layout.time = describe_coordinate(dataset, layout.dimension[layout.place[AXIS_TIME]], "s");
	if (layout.ours)
		find_scalars(dataset, &layout, flow);
	for (int axis = 0; axis < AXIS_COUNT && !(request & READ_UNEVEN); axis++)
		flow_require_even(flow, axis);

	flow->has[FIELD_C] = true;
	describe_field(dataset, FIELD_C, c, &layout);
	if (request & (READ_VELOCITY | READ_VELOCITY_IF_ANY))
		find_velocities(dataset, request & READ_VELOCITY, &layout, flow);
	return layout;
}
