/* Boundaries that a file does not state. */
#ifndef IO_FLOW_BOUNDARY_H
#define IO_FLOW_BOUNDARY_H
#include "io/flow.h"

/* Applies the text of --boundary, and marks the axes that it settles. */
void apply_boundary_option(const char *text, struct flow *flow, bool settled[AXIS_COUNT]);

#endif
