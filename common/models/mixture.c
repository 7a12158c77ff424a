#include "models/mixture.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/error.h"
#include "models/extension.h"
#include "models/recipe.h"
#include "models/statistics.h"

#define EACH_INGREDIENT(i, mixture) \
	for (const struct ingredient *i = (mixture)->at; i < (mixture)->at + (mixture)->count; i++)

static void add_weighted(struct mixture *mixture, const char *option, const char *text,
			 struct sampling sampling)
{
	const char *colon = access(text, F_OK) == 0 ? NULL : strrchr(text, ':');
	const double weight = colon ? parse_real(option, colon + 1, DBL_MIN, 1e9) : 1;
	char *name =
		format_text("%.*s", (int)(colon ? (size_t)(colon - text) : strlen(text)), text);
	mixture->at[mixture->count++] = (struct ingredient){
		corpus_open((struct texts){1, &(const char *){name}}, sampling, NULL),
		.weight = weight};
	free(name);
}

struct mixture *mixture_open(struct data_names names, struct range strides, int context)
{
	if (!!names.files.count + names.flows.count + names.own_fields.count > MAX_SETS)
		usage_error("a mix has at most %d sets", MAX_SETS);
	struct mixture *mixture = allocate(1, sizeof *mixture);
	struct sampling sampling = {strides, .steps = context};
	if (names.files.count)
		mixture->at[mixture->count++] =
			(struct ingredient){corpus_open(names.files, sampling, NULL), .weight = 1};
	for (size_t i = 0; i < names.flows.count; i++)
		add_weighted(mixture, "--mix", names.flows.item[i], sampling);
	sampling.own_fields = true;
	for (size_t i = 0; i < names.own_fields.count; i++)
		add_weighted(mixture, "--mix-fields", names.own_fields.item[i], sampling);
	return mixture;
}

void mixture_close(struct mixture *mixture)
{
	EACH_INGREDIENT (i, mixture)
		corpus_close(i->set);
	free(mixture);
}

/* Each set's share goes by its size, so that all are kept if all fit. */
void mixture_limit_cache(struct mixture *mixture, size_t bytes)
{
	double all = 0;
	EACH_INGREDIENT (i, mixture)
		all += corpus_bytes(i->set);
	EACH_INGREDIENT (i, mixture)
		corpus_limit_cache(i->set, (size_t)((double)bytes * (corpus_bytes(i->set) / all)));
}

struct corpus *mixture_first_flows(const struct mixture *mixture)
{
	return mixture->at->set->sampling.own_fields ? NULL : mixture->at->set;
}

int mixture_rank(const struct mixture *mixture)
{
	int planes = 0;
	EACH_INGREDIENT (i, mixture)
		planes += flow_is_plane(corpus_flow(i->set));
	return planes == mixture->count ? 2 : planes == 0 ? 3 : BOTH_RANKS;
}

void mixture_describe(const struct mixture *mixture, struct schooling *schooling)
{
	schooling->spacing = mixture->at->set->spacing;
	nondimensional_cell(corpus_flow(mixture->at->set), schooling->cell);
	EACH_INGREDIENT (i, mixture) {
		const struct sampling *sampling = &i->set->sampling;
		double cell[AXIS_COUNT];
		nondimensional_cell(corpus_flow(i->set), cell);
		if (sampling->own_fields || sampling->strides.first < sampling->strides.last ||
		    !same_spacing(i->set->spacing, schooling->spacing))
			schooling->spacing = 0;
		for (int axis = 0; axis < AXIS_COUNT; axis++)
			if (sampling->own_fields || !same_cell(cell[axis], schooling->cell[axis]))
				memset(schooling->cell, 0, sizeof schooling->cell);
		if (!sampling->own_fields)
			sample_motion(i->set, &schooling->motion);
	}
}

void mixture_extend(const struct mixture *mixture, struct model *model)
{
	EACH_INGREDIENT (i, mixture)
		for (int c = 0; i->set->sampling.own_fields && c < i->set->channels.count; c++)
			extend_fields(model, i->set->channels.at[c].field);
}

void mixture_normalise(struct mixture *mixture, int choice, struct model *model)
{
	struct normalisation *scales = &model->normalisation;
	struct squares flows = {0};
	if (choice == Z_SCORES && mixture->count > 1)
		usage_error("--normalisation z-score takes one set of files, not a mix");
	if (choice == Z_SCORES)
		measure_z_scores(mixture->at->set, scales);
	else if (choice >= 0)
		*scales = (struct normalisation){.global = choice == GLOBAL_SCALES,
						 .floor = scales->floor};

	for (struct ingredient *i = mixture->at; i < mixture->at + mixture->count; i++) {
		i->own_scales = *scales;
		if (i->set->sampling.own_fields && scales->global) {
			struct squares own = {0};
			add_squares(i->set, 1, &own);
			set_scales(&own, &i->own_scales);
		} else if (choice == GLOBAL_SCALES) {
			add_squares(i->set, i->weight, &flows);
		}
	}
	if (flows.weight > 0)
		set_scales(&flows, scales);
	else if (choice == GLOBAL_SCALES) /* no flow has been seen to take them from */
		scales->global = false;
}

struct task ingredient_task(const struct ingredient *ingredient, const struct model *model)
{
	const struct corpus *set = ingredient->set;
	struct task task = channels_task(corpus_flow(set), &set->channels, model);
	if (set->sampling.own_fields)
		task.normalisation = ingredient->own_scales;
	return task;
}
