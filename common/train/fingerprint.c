/* What must be the same for one run to carry on from another's state. */
#include <stdlib.h>

#include "base/checksum.h"
#include "base/error.h"
#include "train/run.h"

/* A trajectory is known by its length, its step, and its first and last frames. */
static uint32_t add_dataset(uint32_t sum, struct dataset *set, double weight)
{
	const size_t bytes = dataset_frame_size(set) * sizeof(float);
	EACH_TRAJECTORY (trajectory, set) {
		const double facts[] = {weight, (double)trajectory->frames,
					(double)trajectory->stride};
		sum = checksum(sum, facts, sizeof facts);
		sum = checksum(sum, dataset_flow(set)->boundary,
			       sizeof dataset_flow(set)->boundary);
		sum = checksum(sum, dataset_frame(set, trajectory, 0), bytes);
		sum = checksum(sum, dataset_frame(set, trajectory, trajectory->frames - 1), bytes);
	}
	return sum;
}

static uint32_t sum_of_datasets(const struct datasets *datasets)
{
	uint32_t sum = 0;
	for (int i = 0; i < datasets->count; i++)
		sum = add_dataset(sum, datasets->at[i].set, datasets->at[i].weight);
	return sum;
}

/* The checksum also covers where each tensor lies in the optimiser's array. */
static uint32_t sum_of_weights(const struct parameters *set, const struct model *model)
{
	float *values = allocate(parameters_largest(set), sizeof *values);
	uint32_t sum = 0;
	EACH_PARAMETER (p, set) {
		sum = checksum(sum, &p->offset, sizeof p->offset);
		if (p->is_adapter || !model->checkpoint)
			continue;
		model->source.read(model->source.context, p, values);
		sum = checksum(sum, values, p->rows * p->columns * sizeof *values);
	}
	free(values);
	return sum;
}

struct attributes run_fingerprint(const struct run *run)
{
	const struct training_options *options = run->options;
	const struct model *model = run->model;
	const struct fingerprint_entry numbers[] = {
		{"steps", (double)options->steps},
		{"seed", (double)options->seed},
		{"context", model->metadata.context},
		{"batch", options->batch},
		{"accumulate", options->accumulate},
		{"least_stride", (double)options->strides.first},
		{"most_stride", (double)options->strides.last},
		{"freeze", options->finetuning.frozen_blocks},
		{"adapter_rank", options->finetuning.lora_rank},
		{"normalisation", options->normalisation},
		{"epsilon", model->normalisation.floor},
		{"precision", options->precision},
		{"checksum_of_training_files", sum_of_datasets(run->datasets)},
		{"checksum_of_validation_files",
		 run->validation_set ? add_dataset(0, run->validation_set, 1) : 0},
		{"checksum_of_starting_weights", sum_of_weights(&run->weights->all, model)},
	};
	struct attributes all = {0};
	config_write(&model->config, &all);
	attribute_set_text(&all, "scalar_field", model_scalar(model));
	recipe_write(&options->recipe, &all);
	fingerprint_add(&all, numbers, COUNT_OF(numbers));
	if (options->recipe.inherited)
		attribute_set_number(&all, RECIPE_INHERITED, 1);
	if (run->validation_set) {
		attribute_set_number(&all, "select", options->select);
		attribute_set_number(&all, "validate_every",
				     (double)MAX_OF(options->validate_every, 0));
		attribute_set_number(&all, "validate_after", (double)options->validate_after);
	}
	return all;
}
