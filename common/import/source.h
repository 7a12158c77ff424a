/* Where frames come from: a flow in any file that the reader takes, images, or PIV tables. */
#ifndef IMPORT_SOURCE_H
#define IMPORT_SOURCE_H
#include "import/piv_table.h"
#include "io/flow.h"

#define TABLE_PATTERN "*.@(txt|csv|tsv|vec|dat)"

enum source_kind { SOURCE_FLOW, SOURCE_IMAGES, SOURCE_TABLES };

/* Each kind has this as its first member. */
struct source {
	struct flow flow;
	const double *times; /* of each frame; NULL for a flow that can only be read in turn */
	size_t recorded; /* all images or tables, whatever --frames says; 0 for a flow */

	/* Sets the time, the fields in `flow.has`, and their counts of holes, as flow_read does. */
	void (*read)(struct source *source, size_t position, struct frame *frame);
	void (*close)(struct source *source); /* and frees it */
};

/* By the first bytes of a file. A folder that holds several kinds is taken as `preferred`. */
enum source_kind source_kind_of(const char *name, enum source_kind preferred);

/* `request` is as for flow_open. */
struct source *flow_source(struct texts names, unsigned request,
			   const struct input_options *options);

/* c in the images' pixels, with the lower left corner at x = z = 0. */
struct source *image_source(struct texts names, const struct input_options *options);

/* u and w, in a cell around each vector. */
struct source *table_source(struct texts names, const struct input_options *options,
			    const struct piv_options *piv);

#endif
