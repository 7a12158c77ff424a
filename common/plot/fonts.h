/* Which letters can be drawn. Gnuplot paints one that no font has as a page-sized blot. */
#ifndef PLOT_FONTS_H
#define PLOT_FONTS_H
#include <stdbool.h>
#include <stddef.h>

/* Of a UTF-8 letter of `size` bytes. Each one that is lacking gets a note, once. */
bool fonts_have(const char *letter, size_t size);

#endif
