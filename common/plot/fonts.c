#include "plot/fonts.h"

#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"

enum verdict { UNASKED, PRESENT, LACKING };

/* Fontconfig, which gnuplot's own text relies on, exits with 1 if no font matches. */
static enum verdict ask_fontconfig(unsigned code)
{
	char *pattern = format_text(":charset=%x", code);
	char *arguments[] = {"fc-list", "--quiet", pattern, NULL};
	pid_t process = 0;
	int status = 0;
	if (!posix_spawnp(&process, arguments[0], NULL, NULL, arguments, environ))
		waitpid(process, &status, 0);
	free(pattern);
	if (!status)
		return PRESENT;
	note("no font has the letter U+%04X, so ? stands for it; an SVG keeps it", code);
	return LACKING;
}

bool fonts_have(const char *letter, size_t size)
{
	static unsigned char verdict[1 << 21]; /* by code */
	unsigned code = (unsigned char)*letter & (0x7f >> size);
	for (size_t i = 1; i < size; i++)
		code = code << 6 | (letter[i] & 0x3f);
	if (verdict[code] == UNASKED)
		verdict[code] = ask_fontconfig(code);
	return verdict[code] == PRESENT;
}
