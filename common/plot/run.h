/* A flow as it is drawn: one field, in a plane or throughout, in SI units or the flow's own. */
#ifndef PLOT_RUN_H
#define PLOT_RUN_H
#include "plot/gallery.h"
#include "plot/moments.h"

struct run {
	struct flow_reader *reader;
	struct flow flow; /* as its frames are read; it owns nothing */
	int field;
	double unit; /* of the field */
	struct moments moments;
	double *centre[AXIS_COUNT];
	struct axis box[AXIS_COUNT];
	struct frame frame;
	float *value; /* the field last loaded, as [z][y][x] */
};

struct run run_open(const char *name, const struct figure *figure);

/* Call one before loading. */
void run_take_plane(struct run *run, int y);
void run_take_all(struct run *run);

void run_load(struct run *run, size_t position);
void run_close(struct run *run);

/* Such as "w (m/s)". */
const char *field_label(int field, bool nondimensional);

#endif
