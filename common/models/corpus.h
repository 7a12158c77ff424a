/* Flow files on one grid, as a model sees them. Frames that do not fit are reread. */
#ifndef MODELS_CORPUS_H
#define MODELS_CORPUS_H
#include "models/fields.h"

struct clip {
	struct flow_reader *reader;
	const struct flow *flow;
	long frames, stride; /* a model's step is `stride` frames */
	float **kept; /* for each frame; NULL until read */
};

struct sampling {
	struct range
		strides; /* frames of the first file in a step; samples may take up to `last` */
	int steps; /* for which each file must have room */
	bool own_fields; /* as they stand, and not as a flow */
};

struct corpus {
	struct sampling sampling;
	struct channels channels;
	long count;
	struct clip *clips;
	double spacing; /* of a model's step; nondimensional, but for own fields */
	size_t cache_bytes, cache_limit;
	float *passing[2];
	int turn;
	const struct clip *awake; /* only one file is open at a time */
};

/* A name is a file, or a folder of netCDF or HDF5 files; each trajectory is a clip. They must
 * agree in their cells and physics. `like` imposes its cells and step. */
struct corpus *corpus_open(struct texts names, struct sampling sampling, const struct corpus *like);
void corpus_close(struct corpus *set);

/* Whether its flows obey the same equations upside down, with their fluids swapped. */
#define BOUSSINESQ_ATWOOD 0.11 /* above this, bubbles and spikes differ */
bool corpus_is_symmetric(const struct corpus *set);

/* A flow of the set that ends in the same frame as one of `other` does, or NULL. */
const struct flow *corpus_find_copy(struct corpus *set, struct corpus *other);

/* It starts at 0. Frames kept beyond a new limit are dropped. */
void corpus_limit_cache(struct corpus *set, size_t bytes);

const struct flow *corpus_flow(const struct corpus *set); /* the first file's */
long corpus_frame_size(const struct corpus *set); /* values */
double corpus_bytes(const struct corpus *set); /* of all its frames */
long clip_length(const struct clip *clip); /* frames a step apart, from the first */
long corpus_length(const struct corpus *set); /* of its shortest clip */

/* Valid until the next call but one. */
const float *corpus_frame(struct corpus *set, const struct clip *clip, long position);

#endif
