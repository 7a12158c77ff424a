/* How a netCDF file holds a flow: which variables, in what order and units. Private to this folder.
 */
#ifndef IO_FLOW_LAYOUT_H
#define IO_FLOW_LAYOUT_H
#include "io/dataset.h"
#include "io/flow.h"

enum { AXIS_TIME = AXIS_COUNT, LAYOUT_AXES, ABSENT = -1 };

struct stored {
	int id; /* or ABSENT */
	nc_type type;
	double scale, offset; /* the SI value is stored * scale + offset */
	double fill, missing, min,
		max; /* of stored values: the marks of a hole, and the valid range */
};

struct layout {
	int rank;
	int place[LAYOUT_AXES]; /* among a field's dimensions, or ABSENT */
	int dimension[LAYOUT_AXES]; /* netCDF's ids, by place */
	bool descending[AXIS_COUNT], boundary_stated[AXIS_COUNT];
	struct stored time, field[FIELD_COUNT];
	int scalar[FLOW_MAX_SCALARS];
	bool ours, has_trailer;
};

/*
 * Fills in the flow, apart from has_faces, without reading times or fields. Refuses whatever could
 * be misread. Velocities are looked at only if `request` asks for them.
 */
struct layout layout_describe(struct dataset dataset, unsigned request, struct flow *flow);

/* Whether a field is stored as a frame holds it: [z][y][x], ascending. */
bool layout_is_native(const struct layout *layout);

/* All the values of a coordinate, in SI units, with NAN for holes; for free(). */
double *layout_read_coordinate(struct dataset dataset, const struct stored *stored, size_t count);

/* The cells of a frame that are to be read, as (x, y, z). */
struct window {
	size_t first[AXIS_COUNT], n[AXIS_COUNT];
};

/* That part of one frame of a field, as stored but in a frame's order. */
void layout_read_field(struct dataset dataset, const struct layout *layout, const struct flow *flow,
		       struct window window, int field, size_t index, float *values);

/* Turns stored values into SI, and holes into NAN, and returns how many those are. */
size_t stored_decode(const struct stored *stored, float *values, size_t count);

#endif
