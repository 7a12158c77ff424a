/* What images and PIV tables have in common: numbered files of a plane, which tell little else. */
#ifndef IMPORT_RECORDING_H
#define IMPORT_RECORDING_H
#include "import/source.h"

struct recording {
	struct source source;
	struct range selection;
	double *times;
	size_t holes, values; /* read so far */
};

/*
 * Completes the flow, given its name, grid and fields: `files` names the file of each frame, and
 * frames are `interval` apart, which is 0 if the user has not given `interval_flag`.
 */
void recording_begin(struct recording *recording, struct texts files, double interval,
		     const char *interval_flag, const struct input_options *options);

/* Sets the time and index of the frame at this position. */
void recording_seek(const struct recording *recording, size_t position, struct frame *frame);

/* Adds up the holes in a frame of this file, and fails if there is nothing else. */
void recording_count(struct recording *recording, size_t holes, const char *file);

/* Notes the holes, among so many `things`. */
void recording_end(struct recording *recording, const char *things);

#endif
