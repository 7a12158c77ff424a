/* A model's named weights. On the device, those that are learned lie end to end in one array, so
 * that the optimiser is a single pass. */
#ifndef NN_PARAMETERS_H
#define NN_PARAMETERS_H
#include "io/extents.h"
#include "nn/tape.h"

enum parameter_use {
	OPERAND, /* a linear map's weight or bias: its tensor is in the products' storage */
	EXACT, /* its tensor is float */
	UNUSED, /* by this job; it is only copied from one checkpoint to the next */
};

/* How new weights are drawn: offset + slope x index + uniform or normal noise of this scale. */
struct initial {
	double offset, slope, scale;
	bool normal;
};

struct parameter {
	char *name;
	struct extents shape;
	enum parameter_use use;
	int part; /* of an EXACT one: 0 if every step uses it, else the alternative it is in */
	bool frozen;
	bool by_field; /* it has a slice for each entry of the field table */
	bool is_adapter; /* in no checkpoint: it starts anew, and ends merged into its matrix */
	struct initial initial;

	/* One that is not laid out as in PyTorch is no linear map's. Its dimension i is PyTorch's
	 * order[i], a digit; and if it is turned, all but the first and last of those run backward.
	 */
	const char *order;
	bool turned;

	struct parameter *beside; /* whose matrix this one extends by more columns, or NULL */

	struct parameter *down, *up; /* a frozen matrix counts as itself plus up x down; or NULL */

	struct tensor tensor; /* [first dimension, the rest], or [1, size] for a vector */
	long rows, columns, stride, offset; /* its place in the array */
	long number;
	struct parameter *next;
};

/* The learned part of the array is rows of this many; padding stays zero. */
enum { PARAMETER_ROW = 1024, PARAMETER_PARTS = 3 };

struct parameters {
	struct parameter *first, *last;
	long operand_count, learned_count; /* the operands come first */
	long part_end[PARAMETER_PARTS]; /* and then each part */
	float *values, *gradients; /* of the learned ones, while training */
	void *rounded; /* the operands as bf16, or NULL */
};

#define EACH_PARAMETER(p, set) for (struct parameter *p = (set)->first; p; p = p->next)

/* Takes the name, which is for free(). */
struct parameter *parameters_add(struct parameters *set, struct parameter description);
void parameters_free(struct parameters *set);
long parameters_largest(const struct parameters *set); /* the most values that one has */

/* Gives the tensors their memory. Without `learning` they are constant, and held only once. */
void parameters_allocate(struct parameters *set, struct tape *tape, bool learning);

/* Where weights come from. */
struct weight_source {
	void (*read)(const void *context, const struct parameter *parameter, float *values);
	const void *context;
};

/* New weights. `seed` must last as long as the source. */
struct weight_source initial_weights(const long *seed);

/* Adapters are drawn with `seed`. */
void parameters_load(const struct parameters *set, struct tape *tape, struct weight_source source,
		     long seed);

/* Readies loaded weights for linear maps that only go forward. */
void parameters_pack(const struct parameters *set, const struct tape *tape);

/* Before a backward pass that starts a new sum. */
void parameters_clear_gradients(const struct parameters *set, struct tape *tape);

bool parameter_is_learned(const struct parameter *parameter);

/* One parameter out of a host copy of `values` or `gradients`. */
void parameter_extract(const struct parameter *parameter, const float *array, float *values);

/* Adds what its adapters, in such a copy, have learned to a frozen matrix's values. */
void parameter_merge(const struct parameter *parameter, const float *array, float *values);

#endif
