/* Flows with the same times, read side by side through one frame of memory. */
#ifndef DIAG_ENSEMBLE_H
#define DIAG_ENSEMBLE_H
#include "io/flow.h"

struct ensemble {
	char *name; /* the file's, or "mean of 3 files" */
	size_t members, frames;
	const struct flow *flow; /* the first member's */
	struct flow_reader **reader;
	bool seekable;
	struct frame frame;
};

/* `request` is as for flow_open. Fails unless the files have equally many frames. */
struct ensemble ensemble_open(struct texts files, unsigned request,
			      const struct input_options *options);
void ensemble_close(struct ensemble *ensemble);

const struct flow *member_flow(const struct ensemble *ensemble, size_t member);

/*
 * Members are read in turn, from 0; so are positions, but for READ_SEEKABLE. Fails if a member's
 * time is not the first's. Fields that the member lacks are NULL.
 */
struct frame ensemble_read(struct ensemble *ensemble, size_t member, size_t position);

/* Whether two numbers agree as well as files that hold floats allow. */
bool agree(double a, double b);

/* Fails unless the flows have as many cells along an axis, and of the same sizes. */
void require_same_axis(const struct flow *a, const struct flow *b, int axis);

/* With READ_SEEKABLE: the position of the frame at this time, to 1% of a step; or -1. */
long position_at(const struct flow_reader *reader, double time);

/* Fails if no frame of a flow was paired with the reference's, and notes those that were not. */
void report_pairs(size_t pairs, size_t strays, const struct flow *flow,
		  const struct flow_reader *reference);

#endif
