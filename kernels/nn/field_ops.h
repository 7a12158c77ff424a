/*
 * Operations on a model's fields, which are float [frame, sample, channel, axis 2, axis 1, axis 0].
 * A `series` is one channel of one sample.
 */
#ifndef KERNELS_NN_FIELD_OPS_H
#define KERNELS_NN_FIELD_OPS_H
#include <stdbool.h>

#include "../grid.h"
#include "../storage.h"

/* clang-format off */
#define FIELD_OPS(X) \
	X(pad_fields) X(pad_sides) X(crop_padding) X(level_moments) X(series_rms) X(advance) \
	X(add_noise) X(level_errors) X(series_losses) X(error_gradient) X(profile_losses) \
	X(profile_gradient) \
	X(spectrum_losses) X(scale_modes)
/* clang-format on */

/* An axis of `cells` lies on a canvas of `length`, after `margin` points of padding. */
struct padded_axis {
	int cells, length, margin;
	enum flow_boundary low, high;
};

enum { CHANNEL_GROUP = 4 }; /* a canvas has a multiple of this many, and the spare ones are zero */

/* The fields over their scales, padded and shifted. */
struct pad_fields {
	enum storage storage;
	long images, samples, channels;
	struct padded_axis axis[3];
	const int *jitter; /* [axis] */
	const float *fields, *scales; /* scales are [series] */
	void *padded;
};

/* One image, whose channels count the walls and the openings at a point, and mark the interior. */
struct pad_sides {
	enum storage storage;
	struct padded_axis axis[3];
	const int *jitter;
	void *padded;
};

/* Takes fields back from a canvas and adds a bias; or, backward, puts their gradient onto one. */
struct crop_padding {
	long images, channels;
	struct padded_axis axis[3];
	const int *jitter;
	const float *bias;
	float *fields, *padded;
	bool backward;
};

/* A level is a horizontal plane, or row, of `width` cells: one index of the slowest axis. */
struct field_size {
	long frames, samples, channels, levels, width;
};

struct moments {
	float mean, mean_square;
};

/* The moments of each level of x - minus. */
struct level_moments {
	struct field_size size;
	const float *x;
	const float *minus; /* or NULL */
	struct moments *moments;
};

/* rms[series] over all frames and levels, at least `floor`; 1 if there are no frames. */
struct series_rms {
	struct field_size size;
	const struct moments *moments;
	float floor, *rms;
};

/* A model's output, in which next = last + live[channel] scales[series] output. */
struct increment {
	struct field_size size;
	const float *last, *output, *scales, *live;
};

struct advance {
	struct increment increment;
	float *next;
};

/* Each frame adds share[sample] change[series] times a stretch of `normals` to the noise so far. */
struct add_noise {
	struct field_size size;
	const float *clean, *share, *change, *live, *normals;
	const int *starts; /* [frame, series]: where each stretch starts, a multiple of 8 */
	float *noisy;
};

/* Over the cells of one field. */
enum error_measure { MEAN_ABSOLUTE_ERROR, RMS_ERROR, MEAN_SQUARE_ERROR };

/* The error of an output against the one that leads to `target`. */
struct error {
	struct increment increment;
	const float *target;
	enum error_measure measure;
};

/* sums[frame, series, level] of the errors or their squares. */
struct level_errors {
	struct error error;
	float *sums;
};

/* losses[frame, series] = weight x the error; slopes are for error_gradient. */
struct series_losses {
	struct error error;
	const float *sums, *weight;
	float *losses, *slopes;
};

struct error_gradient {
	struct error error;
	const float *slopes;
	float *doutput;
};

/* A channel's two profiles are its mean, and its mean square less `centring` times mean^2. */
struct profile_term {
	float weights[2], centring;
};

enum { PROFILE_BAND = 4 }; /* levels that are averaged before comparing */

/* losses[series, band] = weights . |profiles - targets|. Their gradient at a cell of value x is
 * slopes[0] + slopes[1] x. Targets and slopes are [series, level, 2]. */
struct profile_losses {
	struct field_size size;
	const struct moments *moments;
	const struct profile_term *terms; /* [channel] */
	const float *targets;
	float *losses, *slopes;
};

/* Adds that gradient to the output's. */
struct profile_gradient {
	struct increment increment;
	const float *slopes;
	float *doutput;
};

/* losses[series, shell] = weight |ln(power / target)|, with `floor` times a usual change's square
 * added to both. A mode times its shell's slope is the gradient of the output's mode. */
struct spectrum_losses {
	struct increment increment;
	long shells;
	const float *powers, *targets;
	float weight, floor;
	float *losses, *slopes;
};

/* modes[series, level, mode] *= factors[series, mode]. */
struct scale_modes {
	struct field_size size;
	const float *factors;
	float *modes;
};

#endif
