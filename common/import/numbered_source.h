/* What images and PIV tables have in common: numbered files of a plane, which tell little else. */
#ifndef IMPORT_NUMBERED_SOURCE_H
#define IMPORT_NUMBERED_SOURCE_H
#include "import/source.h"

/* For missing_flag(). */
#define FRAME_INTERVAL_FLAG "--frame-interval, the time between frames in s"

struct recording {
	struct source source;
	struct range selection;
	double *times;
	size_t holes, values; /* read so far */
};

/* Selects among `count` frames, given the flow's name. */
void recording_select(struct recording *recording, size_t count, struct range frames);

/*
 * Completes the flow, given its grid and fields. Frame n is at ticks[n] intervals, or at n if
 * `ticks` is NULL.
 */
void recording_begin(struct recording *recording, double interval, const double *ticks,
		     const struct input_options *options);

/* Sets the time and index of the frame at this position. */
void recording_seek(const struct recording *recording, size_t position, struct frame *frame);

/* Adds up the holes in a frame of this file, and fails if there is nothing else. */
void recording_count(struct recording *recording, size_t holes, const char *file);

/* Notes the holes, among so many `things`. */
void recording_end(struct recording *recording, const char *things);

#endif
