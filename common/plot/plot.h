/* Figures, as PNG, SVG, PDF or GIF by the output's name. */
#ifndef PLOT_PLOT_H
#define PLOT_PLOT_H
#include "cli/options.h"

struct figure {
	const char *output; /* NULL for PNG on standard output */
	struct texts files;
	struct texts labels; /* one for each file, or none to show the files' names */
	const char *title; /* may be NULL */
	int panel_size; /* pixels along a panel's longer side; 0 for the usual */
	double range[2]; /* of the colours or the vertical axes; an infinite end is chosen for us */
};

struct snapshot_options {
	int field;
	int y; /* the x-z plane shown of a 3D flow; negative for the middle one */
	int count; /* in a strip */
	double rate; /* of an animation, in frames a second */
	const struct input_options *input;
};

/*
 * Flows on one colour scale, at the times of the first: a strip with a row for each or, in a GIF,
 * an animation of them side by side.
 */
void plot_snapshots(const struct figure *figure, const struct snapshot_options *options);

struct curve_options {
	const char *columns; /* separated by commas */
	const char *against;
	bool logarithmic;
	double shade[2]; /* an interval of the horizontal axis to mark, or NAN */
};

/* Tables: a panel for each column, with a curve for each table. */
void plot_curves(const struct figure *figure, const struct curve_options *options);

static inline const char *figure_label(const struct figure *figure, size_t file)
{
	return figure->labels.count ? figure->labels.item[file] : figure->files.item[file];
}

#endif
