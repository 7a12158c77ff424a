#include "io/flow_boundary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/error.h"
#include "io/flow_format.h"

void apply_boundary_option(const char *text, struct flow *flow, bool settled[AXIS_COUNT])
{
	enum flow_boundary kind[AXIS_COUNT];
	int count = 0;
	char *words = format_text("%s", text), *rest = words;
	do {
		if (count == AXIS_COUNT)
			usage_error("--boundary needs SIDES, X,Z or X,Y,Z, not '%s'", text);
		kind[count++] = (enum flow_boundary)parse_choice("--boundary", strsep(&rest, ","),
								 BOUNDARY_CHOICES);
	} while (rest);
	free(words);

	flow->boundary[AXIS_X] = kind[0];
	flow->boundary[AXIS_Y] = flow_is_plane(flow) ? FLOW_PERIODIC : kind[count == AXIS_COUNT];
	settled[AXIS_X] = settled[AXIS_Y] = true;
	if (count > 1) {
		flow->boundary[AXIS_Z] = kind[count - 1];
		settled[AXIS_Z] = true;
	}
}

/* They do not if c's rms jump across the seam is over twice that between any two inner sheets. */
static bool sides_join(const struct flow *flow, int axis, const float *c)
{
	size_t n = flow->n[axis], stride = axis == AXIS_X ? 1 : flow->n[AXIS_X];
	double *jump = allocate(n, sizeof *jump); /* squared, from sheet i to the next */
	double *pairs = allocate(n, sizeof *pairs); /* those without a hole */
	for (const float *block = c; block < c + flow_cells(flow); block += n * stride)
		for (size_t i = 0; i < n; i++) {
			const float *here = block + i * stride,
				    *next = i + 1 < n ? here + stride : block;
			for (size_t k = 0; k < stride; k++) {
				const float step = next[k] - here[k];
				jump[i] += isnan(step) ? 0 : step * step;
				pairs[i] += !isnan(step);
			}
		}

	double inner = 0, seam = jump[n - 1] / pairs[n - 1];
	for (size_t i = 0; i + 1 < n; i++)
		inner = fmax(inner, jump[i] / pairs[i]);
	free(pairs);
	free(jump);
	return seam <= 4 * inner;
}

void infer_boundaries(struct flow *flow, const bool settled[AXIS_COUNT], const float *c)
{
	for (int axis = AXIS_X; axis <= AXIS_Y; axis++)
		if (!settled[axis] && !sides_join(flow, axis, c))
			flow->boundary[axis] = FLOW_OPEN;

	bool plane = flow_is_plane(flow);
	note("%s: boundaries not stated; taking x %s%s%s, z %s (--boundary decides)", flow->name,
	     boundary_names[flow->boundary[AXIS_X]], plane ? "" : ", y ",
	     plane ? "" : boundary_names[flow->boundary[AXIS_Y]],
	     boundary_names[flow->boundary[AXIS_Z]]);
}
