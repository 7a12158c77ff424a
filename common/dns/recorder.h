/*
 * A simulation's output. Each rank gives its slab of a frame, and the first writes them in turn.
 * Frames may be set aside in finished files, the reels, which are joined at the end.
 */
#ifndef DNS_RECORDER_H
#define DNS_RECORDER_H
#include "dns/split.h"

struct recorder {
	size_t frames, reels; /* so far; a run that resumes sets them */
	char *folder; /* for the reels, beside the output; NULL for a stream, and on other ranks */

	const char *name;
	bool compress;
	struct flow flow; /* as written */
	struct split split; /* likewise */
	struct flow fine, coarse; /* this rank's slab */
	struct frame means[2]; /* if they differ */
	struct flow_writer *writer; /* on the first rank */
	size_t unreeled; /* frames that it has had */
};

/* The output has the means of blocks whose edge is the split's. All ranks make each call. */
struct recorder recorder_open(const struct flow *flow, struct split split, const char *name,
			      bool compress);

/* May overwrite the frame, and use it until the next call returns: alternate between two. */
void recorder_write(struct recorder *recorder, struct frame *frame);

/* Puts the frames since the last reel, if there are any, in a new one. The folder must exist. */
void recorder_cut_reel(struct recorder *recorder);

/* Fails unless the reels hold the frames so far. */
void recorder_check_reels(const struct recorder *recorder);

/* Names the output, and frees the recorder but for `folder`. The faces may be overwritten. */
void recorder_finish(struct recorder *recorder, float *const face[AXIS_COUNT]);

#define REEL_PATTERN "frames-*.nc"

#endif
