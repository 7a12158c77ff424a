/* Flow files on one grid, as a model sees them. Frames that do not fit are reread. */
#ifndef DATA_DATASET_H
#define DATA_DATASET_H
#include "data/channels.h"

struct trajectory {
	struct flow_reader *reader;
	const struct flow *flow;
	long frames, stride; /* a model's step is `stride` frames */
	float **kept; /* for each frame; NULL until read */
};

struct dataset_options {
	struct input_options input;
	bool all_trajectories; /* of a file that has several, and not only input.trajectory */
	struct range strides; /* the least and most frames of the first file in one step */
	int steps; /* for which each file must have room */
	bool own_fields; /* as they stand, and not as a flow */
};

struct dataset {
	struct dataset_options options;
	struct channels channels;
	long count;
	struct trajectory *trajectories;
	double spacing; /* of a model's step; nondimensional, but for own fields */
	size_t cache_bytes, cache_limit;
	float *passing[2];
	int turn;
	const struct trajectory *awake; /* only one file is open at a time */
};

#define EACH_TRAJECTORY(t, set) \
	for (struct trajectory *t = (set)->trajectories; t < (set)->trajectories + (set)->count; \
	     t++)

/* A name is a file, or a folder of netCDF or HDF5 files; each trajectory is a trajectory. They must
 * agree in their cells and physics. `like` imposes its cells and step. */
struct dataset *dataset_open(struct texts names, struct dataset_options options,
			     const struct dataset *like);
void dataset_close(struct dataset *set);

/* Whether its flows obey the same equations upside down, with their fluids swapped. */
#define BOUSSINESQ_ATWOOD 0.11 /* above this, bubbles and spikes differ */
bool dataset_is_symmetric(const struct dataset *set);

/* A flow of the set that ends in the same frame as one of `other` does, or NULL. */
const struct flow *dataset_find_copy(struct dataset *set, struct dataset *other);

/* It starts at 0. Frames kept beyond a new limit are dropped. */
void dataset_limit_cache(struct dataset *set, size_t bytes);

const struct flow *dataset_flow(const struct dataset *set); /* the first file's */
long dataset_frame_size(const struct dataset *set); /* values */
double dataset_bytes(const struct dataset *set); /* of all its frames */
long trajectory_length(
	const struct trajectory *trajectory); /* frames a step apart, from the first */
long dataset_length(const struct dataset *set); /* of its shortest trajectory */

/* Valid until the next call but one. */
const float *dataset_frame(struct dataset *set, const struct trajectory *trajectory, long position);

#endif
