/* Estimates the width of text, and breaks it into lines. */
#include "plot/text_size.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

/* A letter's width goes to its first byte. */
static double byte_width(unsigned char byte)
{
	if (byte >= 0x80)
		return byte < 0xc0 ? 0 : byte < 0xe3 ? 8.5 : 13;
	if (strchr(" !'(),-./:;I[]fijlrt|", byte))
		return 4.6;
	return strchr("%+=@MWmw", byte) ? 12 : isupper(byte) ? 9.4 : 8.2;
}

double text_width(const char *text)
{
	double width = 0;
	for (; *text; text++)
		width += byte_width((unsigned char)*text);
	return width;
}

char *take_line(const char **text, double width)
{
	const char *start = *text, *end = start, *last_break = NULL;
	if (!*start)
		return NULL;
	for (double used = 0; *end && *end != '\n'; end++) {
		double more = byte_width((unsigned char)*end);
		if (*end == ' ' || (end > start && end[-1] == '/'))
			last_break = end;
		used += more;
		if (more > 0 && used > width && end > start) {
			end = last_break ? last_break : end;
			break;
		}
	}
	*text = end + (*end == ' ' || *end == '\n');
	return format_text("%.*s", (int)(end - start), start);
}

double count_lines(const char *text, double width)
{
	double lines = 0;
	for (char *line = NULL; (line = take_line(&text, width)); lines++)
		free(line);
	return lines;
}
