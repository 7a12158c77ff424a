#include "plot/gnuplot.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/error.h"

enum { PIXELS_PER_INCH = 96 };

enum figure_format figure_format(const struct output *output)
{
	static const char *const suffixes[] = {".png", ".svg", ".pdf", ".gif"};
	for (size_t i = 0; i < COUNT_OF(suffixes); i++)
		if (output_has_suffix(output, suffixes[i]))
			return (enum figure_format)i;
	if (!output_is_stream(output))
		usage_error("%s: a figure's name must end in .png, .svg, .pdf or .gif",
			    output_name(output));
	output_refuse_terminal(output);
	return FIGURE_PNG;
}

/* The font sizes differ so that text comes out the same size. */
static void set_terminal(FILE *script, enum figure_format format, struct canvas canvas)
{
	double width = canvas.width, height = canvas.height;
	fputs("set encoding utf8\nset terminal ", script);
	if (format == FIGURE_PNG)
		fprintf(script, "pngcairo font 'sans,10' size %.0f,%.0f", width, height);
	else if (format == FIGURE_SVG)
		fprintf(script, "svg font 'sans-serif,13' background 'white' size %.0f,%.0f", width,
			height);
	else if (format == FIGURE_PDF)
		fprintf(script, "pdfcairo linewidth 1.5 font 'sans,14' size %gin,%gin",
			width / PIXELS_PER_INCH, height / PIXELS_PER_INCH);
	else
		fprintf(script, "gif font 'sans,10' size %.0f,%.0f", width, height);
	if (canvas.rate > 0)
		fprintf(script, " animate delay %.0f", 100 / canvas.rate);
	fputs(" noenhanced\nset border linecolor '#444444'\nset tics nomirror out scale 0.6\n",
	      script);
}

/* It reads the script from a pipe and writes to its standard output, so it sees no file's name. */
static pid_t spawn(int script, const char *figure, int log)
{
	posix_spawn_file_actions_t files;
	posix_spawn_file_actions_init(&files);
	posix_spawn_file_actions_adddup2(&files, script, STDIN_FILENO);
	posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, figure, O_WRONLY, 0);
	posix_spawn_file_actions_adddup2(&files, log, STDERR_FILENO);
	pid_t process = 0;
	char *arguments[] = {"gnuplot", "--default-settings", "/dev/stdin", NULL};
	int error = posix_spawnp(&process, arguments[0], &files, NULL, arguments, environ);
	posix_spawn_file_actions_destroy(&files);
	if (error)
		fail("cannot run gnuplot (Debian: gnuplot-nox): %s", strerror(error));
	return process;
}

struct gnuplot gnuplot_start(struct output *output, struct canvas canvas)
{
	int ends[2];
	if (pipe2(ends, O_CLOEXEC))
		fail("cannot make a pipe to gnuplot: %s", strerror(errno));
	int log = memfd_create("gnuplot", MFD_CLOEXEC);
	struct gnuplot gnuplot = {.script = fdopen(ends[1], "w"),
				  .log = log,
				  .process = spawn(ends[0], output_path(output), log),
				  .output = output,
				  .canvas = canvas};
	close(ends[0]);
	if (!gnuplot.script)
		fail("out of memory");
	set_terminal(gnuplot.script, figure_format(output), canvas);
	return gnuplot;
}

/* Octal escapes are undone after gnuplot has looked for quotes, macros and shell commands. */
void gnuplot_text(const struct gnuplot *gnuplot, const char *text)
{
	fputc('"', gnuplot->script);
	for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++)
		fprintf(gnuplot->script, "\\%03o", iscntrl(*byte) ? ' ' : *byte);
	fputc('"', gnuplot->script);
}

void gnuplot_begin_page(const struct gnuplot *gnuplot, const char *title)
{
	fputs("set multiplot title ", gnuplot->script);
	gnuplot_text(gnuplot, title ? title : "");
	fputc('\n', gnuplot->script);
}

void gnuplot_place(const struct gnuplot *gnuplot, struct box box)
{
	double width = gnuplot->canvas.width, height = gnuplot->canvas.height;
	fprintf(gnuplot->script, "set margins screen %g, screen %g, screen %g, screen %g\n",
		box.left / width, (box.left + box.width) / width,
		1 - (box.top + box.height) / height, 1 - box.top / height);
}

void gnuplot_end_page(const struct gnuplot *gnuplot)
{
	fputs("unset multiplot\n", gnuplot->script);
}

void gnuplot_finish(struct gnuplot *gnuplot)
{
	int unsent = fclose(gnuplot->script), status = 0;
	if (waitpid(gnuplot->process, &status, 0) < 0 || status || unsent) {
		char said[2048] = "";
		bool spoke = pread(gnuplot->log, said, sizeof said - 1, 0) > 0;
		fail("%s: gnuplot could not draw it%s%s", output_name(gnuplot->output),
		     spoke ? ":\n" : "", said);
	}
	close(gnuplot->log);
	output_commit(gnuplot->output);
}
