/* One run of gnuplot, drawing into an output. Private to this folder. */
#ifndef PLOT_GNUPLOT_H
#define PLOT_GNUPLOT_H
#include <stdio.h>
#include <sys/types.h>

#include "cli/output.h"

enum figure_format { FIGURE_PNG, FIGURE_SVG, FIGURE_PDF, FIGURE_GIF };

/* By the output's suffix; PNG for a stream that has none. */
enum figure_format figure_format(const struct output *output);

struct canvas {
	double width, height; /* pixels */
	double rate; /* frames a second; 0 for a still figure */
};

struct gnuplot {
	FILE *script;
	pid_t process;
	int log; /* its messages, which are shown only if it fails */
	struct output *output;
	struct canvas canvas;
};

struct gnuplot gnuplot_start(struct output *output, struct canvas canvas);

/* Sends a string that gnuplot can only take as text, whatever it holds. */
void gnuplot_text(const struct gnuplot *gnuplot, const char *text);

/* Pixels from the top left corner. */
struct box {
	double left, top, width, height;
};

/* Begins a page of plots under a title, which may be NULL; then puts the next plot's axes in a box.
 */
void gnuplot_begin_page(const struct gnuplot *gnuplot, const char *title);
void gnuplot_place(const struct gnuplot *gnuplot, struct box box);
void gnuplot_end_page(const struct gnuplot *gnuplot);

/* Waits for the figure, and commits the output. */
void gnuplot_finish(struct gnuplot *gnuplot);

#endif
