/*
 * A simulation's output. Each rank gives its slab of a frame, and the first writes them in turn. A
 * file is written as OUTPUT.resume/frames.nc, whose finished frames can be read at any time, and
 * takes the output's name at the end.
 */
#ifndef DNS_RECORDER_H
#define DNS_RECORDER_H
#include "dns/split.h"

struct recorder {
	size_t frames; /* so far */
	char *folder,
		*partial; /* OUTPUT.resume and its frames.nc; NULL for a stream or other ranks */

	const char *name;
	bool compress;
	double end; /* s: the time of the last frame */
	struct flow flow; /* as written */
	struct split split; /* likewise */
	struct flow fine, coarse; /* this rank's slab */
	struct frame means[2]; /* if they differ */
	bool is_durable; /* a saved state counts on the frames, so the output must be synced too */
	struct lock *lock; /* of the output and its folder */
	struct flow_writer *writer; /* on the first rank */
};

/*
 * Locks the output, but writes nothing yet. It has the means of blocks whose edge is the split's.
 * All ranks make each call.
 */
struct recorder recorder_open(const struct flow *flow, double end, struct split split,
			      const char *name, bool compress);

/* Starts with no frames. Fails at once if the disk has no room for them all. */
void recorder_start(struct recorder *recorder);

/*
 * Instead, carries on after this many frames, and drops any later ones. A state may have them in
 * some files named as SEGMENT_PATTERN, rather than in frames.nc.
 */
void recorder_resume(struct recorder *recorder, size_t frames, size_t segments);
#define SEGMENT_PATTERN "frames-*.nc"

/* May overwrite the frame, and use it until the next call returns: alternate between two. */
void recorder_write(struct recorder *recorder, struct frame *frame);

/* Waits until the frames so far are on the disk, or in the stream. */
void recorder_sync(struct recorder *recorder);

/* Names the output. The faces may be overwritten. */
void recorder_finish(struct recorder *recorder, float *const face[AXIS_COUNT]);

/* Unlocks the output. */
void recorder_free(struct recorder *recorder);

#endif
