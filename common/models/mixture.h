/* The data of a training run: weighted sets of files, each with its own grid and fields. */
#ifndef MODELS_MIXTURE_H
#define MODELS_MIXTURE_H
#include "models/corpus.h"

enum { MAX_SETS = 256 };

struct ingredient {
	struct corpus *set;
	double weight;
	struct normalisation own_scales; /* of a set of own fields; flows take the model's */
};

struct mixture {
	int count;
	struct ingredient at[MAX_SETS];
};

/* What the user names. A text in either list is FILE|DIR, or that and :WEIGHT. */
struct data_names {
	struct texts files; /* together, one set of weight 1 */
	struct texts flows, own_fields;
};

static inline bool has_data(struct data_names names)
{
	return names.files.count || names.flows.count || names.own_fields.count;
}

/* Each file must have room for the model's context and one more frame. */
struct mixture *mixture_open(struct data_names names, struct range strides, int context);
void mixture_close(struct mixture *mixture);
void mixture_limit_cache(struct mixture *mixture, size_t bytes);

struct corpus *mixture_first_flows(const struct mixture *mixture); /* NULL if there are none */
int mixture_rank(const struct mixture *mixture); /* 2, 3 or BOTH_RANKS */

/* The frame spacing and cell size that all samples share; zeros where they differ. The greatest
 * motion is raised to that of the flows. */
void mixture_describe(const struct mixture *mixture, struct schooling *schooling);

/* Adds the fields that the model lacks to its table. */
void mixture_extend(const struct mixture *mixture, struct model *model);

/* `choice` is one of NORMALISATION_NAMES, to measure anew, or -1 to keep the model's scales. */
void mixture_normalise(struct mixture *mixture, int choice, struct model *model);

struct task ingredient_task(const struct ingredient *ingredient, const struct model *model);

#endif
