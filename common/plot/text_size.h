/* The room that text takes on a page, in points, in the widest common sans-serif font. */
#ifndef PLOT_TEXT_SIZE_H
#define PLOT_TEXT_SIZE_H
#include <stddef.h>

double text_width(const char *text);

/* The next line that fits, for free(), or NULL at the end. Lines break at blanks if they can. */
char *take_line(const char **text, double width);
double count_lines(const char *text, double width);

#endif
