#include "import/source.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/error.h"
#include "cli/input.h"
#include "io/image.h"

static bool is_named(const char *name, const char *pattern)
{
	return !fnmatch(pattern, basename(name), FNM_PERIOD | FNM_CASEFOLD | FNM_EXTMATCH);
}

/*
 * Notes often lie beside images or flows, and look like tables, which therefore come last. A .mat
 * file is no sign of a flow, since PIVlab keeps its sessions in them.
 */
static enum source_kind kind_of_folder(const char *name, enum source_kind preferred)
{
	static const char *const patterns[] = {[SOURCE_FLOW] = "*.@(nc|nc4|h5|hdf5|npy)",
					       [SOURCE_IMAGES] = IMAGE_PATTERN,
					       [SOURCE_TABLES] = TABLE_PATTERN};
	bool holds[COUNT_OF(patterns)] = {false};
	struct dirent **entries = NULL;
	for (int i = scandir(name, &entries, NULL, NULL) - 1; i >= 0; i--) {
		for (size_t kind = 0; kind < COUNT_OF(patterns); kind++)
			holds[kind] |= is_named(entries[i]->d_name, patterns[kind]);
		free(entries[i]);
	}
	free(entries);
	if (holds[preferred])
		return preferred;
	for (size_t kind = 0; kind < COUNT_OF(patterns); kind++)
		if (holds[kind])
			return (enum source_kind)kind;
	return SOURCE_FLOW;
}

/* Text under another name is more likely a failed download, which the flow reader explains. */
static enum source_kind kind_of_file(const char *name)
{
	struct input input = input_open(name);
	unsigned char head[4] = {0};
	input_read(&input, 0, head, sizeof head);
	input_close(&input);
	if (is_image(head) || is_named(name, IMAGE_PATTERN))
		return SOURCE_IMAGES;
	return is_named(name, TABLE_PATTERN) ? SOURCE_TABLES : SOURCE_FLOW;
}

enum source_kind source_kind_of(const char *name, enum source_kind preferred)
{
	struct stat status;
	if (!strcmp(name, "-") || stat(name, &status))
		return SOURCE_FLOW;
	if (S_ISDIR(status.st_mode))
		return kind_of_folder(name, preferred);
	return S_ISREG(status.st_mode) ? kind_of_file(name) : SOURCE_FLOW;
}

struct flow_source {
	struct source source;
	struct flow_reader *reader;
};

static void read_flow(struct source *source, size_t position, struct frame *frame)
{
	struct flow_reader *reader = ((struct flow_source *)source)->reader;
	if (source->times)
		flow_read_at(reader, position, frame);
	else
		flow_read(reader, frame);
}

static void close_flow(struct source *source)
{
	flow_close(((struct flow_source *)source)->reader);
	flow_free(&source->flow);
	free(source);
}

struct source *flow_source(struct texts names, unsigned request,
			   const struct input_options *options)
{
	struct flow_source *self = allocate(1, sizeof *self);
	self->reader = flow_open_all(names, request | READ_UNEVEN | READ_HOLES, options);
	self->source =
		(struct source){.flow = flow_copy(flow_of(self->reader)),
				.times = request & READ_SEEKABLE ? flow_times(self->reader) : NULL,
				.read = read_flow,
				.close = close_flow};
	flow_keep_scalars(&self->source.flow, flow_of(self->reader));
	return &self->source;
}
