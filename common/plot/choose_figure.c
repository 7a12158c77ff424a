/* Chooses the kind of figure that the files on a command line call for. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "plot/plot.h"

/* A folder can only be a flow, and has no input. */
static enum contents open_and_tell(const char *name, struct input *input)
{
	struct stat status;
	if (strcmp(name, "-") != 0 && !stat(name, &status) && S_ISDIR(status.st_mode))
		return HOLDS_FLOW;
	*input = input_open_file(name);
	return contents_of(input);
}

/* A pipe has been spooled by now. Standard input becomes its spool, and so keeps its name. */
static const char *name_to_reopen(const char *name, const struct input *input)
{
	if (!input->spool)
		return name;
	if (strcmp(name, "-") != 0)
		return input->path;
	if (dup2(input->descriptor, STDIN_FILENO) < 0)
		fail("%s: %s", input->name, strerror(errno));
	return name;
}

static void draw_flows(const struct figure *figure, const struct input *input)
{
	const char **names = allocate(figure->files.count, sizeof *names);
	for (size_t i = 0; i < figure->files.count; i++)
		names[i] = name_to_reopen(figure->files.item[i], &input[i]);
	plot_flows(figure, names);
	free(names);
}

static void draw_tables(const struct figure *figure, struct input *input)
{
	struct table *tables = allocate(figure->files.count, sizeof *tables);
	for (size_t i = 0; i < figure->files.count; i++)
		tables[i] = table_load_input(&input[i]);
	plot_tables(figure, tables);
	for (size_t i = 0; i < figure->files.count; i++)
		table_free(&tables[i]);
	free(tables);
}

static void draw_modes(const struct figure *figure, struct input *input)
{
	enum { USUAL_COUNT = 4 };
	struct modes *modes = allocate(figure->files.count, sizeof *modes);
	for (size_t i = 0; i < figure->files.count; i++)
		modes[i] =
			modes_read(&input[i], figure->count ? (size_t)figure->count : USUAL_COUNT,
				   figure->flows.y);
	plot_modes(figure, modes);
	for (size_t i = 0; i < figure->files.count; i++)
		modes_free(&modes[i]);
	free(modes);
}

void plot_files(const struct figure *figure, void vet(enum contents contents))
{
	struct texts files = figure->files;
	struct input *input = allocate(files.count, sizeof *input);
	enum contents contents = open_and_tell(files.item[0], input);
	for (size_t i = 1; i < files.count; i++) {
		enum contents other = open_and_tell(files.item[i], &input[i]);
		if (other != contents)
			fail("%s holds %s, but %s holds %s; draw them apart", files.item[0],
			     content_names[contents], files.item[i], content_names[other]);
	}
	vet(contents);

	if (contents == HOLDS_FLOW)
		draw_flows(figure, input);
	else if (contents == HOLDS_TABLE)
		draw_tables(figure, input);
	else
		draw_modes(figure, input);

	for (size_t i = 0; i < files.count; i++)
		if (input[i].name)
			input_close(&input[i]);
	free(input);
}
