/* Which letters can be drawn. Gnuplot paints one that no font has as a page-sized blot. */
#ifndef PLOT_FONTS_H
#define PLOT_FONTS_H
#include <stdbool.h>
#include <wchar.h>

enum { LAST_LETTER = 0x10ffff };

/* Notes a letter that they lack, the first time that it is asked about. */
bool fonts_have(wchar_t code);

#endif
