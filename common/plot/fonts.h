/* Which letters can be drawn. Gnuplot draws one that no font has as a page-sized blot. */
#ifndef PLOT_FONTS_H
#define PLOT_FONTS_H
#include <stdbool.h>
#include <wchar.h>

enum { LAST_LETTER = 0x10ffff };

/* Tells whether any font has the letter. If none does, it prints a note the first time. */
bool fonts_have(wchar_t code);

#endif
