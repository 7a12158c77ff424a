/* Velocities from a series of PIV tables, whose rows may come in any order or be left out. */
#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

#include "cli/error.h"
#include "import/fill.h"
#include "import/recording.h"
#include "io/folder.h"

#define OFF_GRID 0.2 /* of a cell: more than the rounding of printed positions explains */
enum { SPARSEST = 16 }; /* cells to a vector; beyond it they are scattered, as from tracking */

static const int plane_axes[2] = {AXIS_X, AXIS_Z};

struct table_source {
	struct recording recording;
	struct texts files;
	struct piv_options piv;
	struct flow grid; /* in the tables' own coordinates, wherever the source is then moved */
};

/* The even axis through the vectors' places, on which the smallest gap is one cell. */
static void fit_axis(struct vectors vectors, int k, const char *file, struct flow *flow)
{
	const int axis = plane_axes[k];
	double *places = allocate(vectors.count, sizeof *places);
	for (size_t i = 0; i < vectors.count; i++)
		places[i] = vectors.item[i].place[k];
	gsl_sort(places, 1, vectors.count);

	const double span = places[vectors.count - 1] - places[0];
	double gap = span, steps = 0;
	if (span == 0)
		fail("%s: all its vectors have the same %s", file, k ? "y" : "x");
	for (size_t i = 1; i < vectors.count; i++)
		if (places[i] - places[i - 1] > 0.1 * span / FLOW_MAX_AXIS)
			gap = fmin(gap, places[i] - places[i - 1]);
	for (size_t i = 1; i < vectors.count; i++)
		steps += round((places[i] - places[i - 1]) / gap);

	flow->n[axis] = (size_t)steps + 1;
	flow->cell[axis] = span / steps;
	flow->origin[axis] = places[0] - flow->cell[axis] / 2;
	free(places);
}

static void fit_grid(const char *file, const struct piv_options *piv, struct flow *flow)
{
	const struct vectors vectors = piv_table_read(file, piv);
	for (int k = 0; k < 2; k++)
		fit_axis(vectors, k, file, flow);
	if (flow->n[AXIS_X] * flow->n[AXIS_Z] > SPARSEST * vectors.count)
		fail("%s: its vectors do not lie on an even grid", file);
	free(vectors.item);
}

/* The cell whose centre is the vector's place, or SIZE_MAX. */
static size_t cell_of(const struct flow *flow, const struct vector *vector)
{
	size_t index[2];
	for (int k = 0; k < 2; k++) {
		const int axis = plane_axes[k];
		const double cells = (vector->place[k] - flow->origin[axis]) / flow->cell[axis];
		if (!(cells > 0 && cells < (double)flow->n[axis]))
			return SIZE_MAX;
		index[k] = (size_t)cells;
		if (fabs(cells - (double)index[k] - 0.5) > OFF_GRID)
			return SIZE_MAX;
	}
	return index[1] * flow->n[AXIS_X] + index[0];
}

static void read_table(struct source *source, size_t position, struct frame *frame)
{
	struct table_source *self = (struct table_source *)source;
	recording_seek(&self->recording, position, frame);
	const char *file = self->files.item[frame->index];
	const struct vectors vectors = piv_table_read(file, &self->piv);

	const size_t cells = flow_cells(&source->flow);
	float *u = frame->field[FIELD_U], *w = frame->field[FIELD_W];
	bool *taken = allocate(cells, sizeof *taken);
	for (size_t i = 0; i < cells; i++)
		u[i] = w[i] = NAN;
	for (size_t i = 0; i < vectors.count; i++) {
		const size_t at = cell_of(&self->grid, &vectors.item[i]);
		if (at == SIZE_MAX)
			fail("%s: vector %zu is off the even grid of %zu x %zu that %s spans", file,
			     i + 1, source->flow.n[AXIS_X], source->flow.n[AXIS_Z],
			     self->files.item[0]);
		if (taken[at])
			fail("%s: vector %zu has the place of an earlier one; a table must hold "
			     "one plane at one time",
			     file, i + 1);
		taken[at] = true;
		u[at] = vectors.item[i].velocity[0];
		w[at] = vectors.item[i].velocity[1];
	}
	frame->holes[FIELD_U] = frame->holes[FIELD_W] = count_holes(u, cells);
	recording_count(&self->recording, frame->holes[FIELD_U], file);
	free(taken);
	free(vectors.item);
}

static void close_tables(struct source *source)
{
	struct table_source *self = (struct table_source *)source;
	recording_end(&self->recording, "vectors");
	series_free(self->files);
	free(self);
}

struct source *table_source(struct texts names, const struct input_options *options,
			    const struct piv_options *piv)
{
	struct table_source *self = allocate(1, sizeof *self);
	struct source *source = &self->recording.source;
	*source = (struct source){.flow = flow_blank(), .read = read_table, .close = close_tables};
	self->files = series_list(names, TABLE_PATTERN);
	self->piv = *piv;
	source->flow.name = names.item[0];
	source->flow.has[FIELD_U] = source->flow.has[FIELD_W] = true;
	fit_grid(self->files.item[0], piv, &source->flow);
	self->grid = source->flow;

	const double interval = piv->interval > 0 ? piv->interval : options->frame_interval;
	recording_begin(&self->recording, self->files, interval,
			"--piv-interval, which is not the delay within a pair of images", options);
	return source;
}
