/* The names in a flow file that its reader and its writer must agree on. */
#ifndef IO_FLOW_FORMAT_H
#define IO_FLOW_FORMAT_H
#include "io/flow.h"

/*
 * The global attribute that announces a stream's trailer. After the last record come that frame's
 * time, as a double, and the face velocities that the attribute lists, as floats; all big-endian.
 */
#define FACE_TRAILER "face_trailer"

#define BOUNDARY_CHOICES "periodic|wall|open" /* in the order of enum flow_boundary */

static inline const char *face_name(int axis)
{
	return (const char *[]){"u_face", "v_face", "w_face"}[axis];
}

static inline const char *field_units(int field)
{
	return field == FIELD_C ? "1" : "m s-1";
}

/* The members of a flow that are stored as global attributes; the list ends with no name. */
struct quantities {
	struct quantity {
		const char *name;
		double *value;
	} list[7];
};

static inline struct quantities quantities_of(struct flow *flow)
{
	return (struct quantities){{{"atwood", &flow->atwood},
				    {"gravity", &flow->gravity},
				    {"height", &flow->height},
				    {"viscosity", &flow->viscosity},
				    {"diffusivity", &flow->diffusivity},
				    {"stratification", &flow->stratification}}};
}

#endif
