/* Trains a model on flow files, and writes its checkpoint. */
#ifndef MODELS_TRAINING_H
#define MODELS_TRAINING_H
#include "cli/device.h"
#include "cli/options.h"
#include "models/mixture.h"
#include "models/recipe.h"
#include "models/validation.h"

#define RECOMPUTE_NAMES "auto|always|never"
enum recomputation { RECOMPUTE_IF_NEEDED, RECOMPUTE_ALWAYS, RECOMPUTE_NEVER };

#define USUAL_SAVE_INTERVAL 600.0 /* s */

struct training {
	struct data_names data; /* with no steps, there need be none */
	struct texts validation_files;
	struct range strides;
	struct recipe recipe; /* complete */
	int normalisation; /* one of NORMALISATION_NAMES, or -1 to keep the model's */
	long steps, seed;
	long validate_every; /* steps; 0 for twenty times in all */
	long validate_after; /* steps */
	int batch, accumulate; /* a step has `accumulate` batches of `batch` samples */
	struct economy economy;
	bool learn_positions;
	enum recomputation recompute;
	double memory; /* the most bytes to take on the device */
	enum precision precision;
	enum score select;
	bool resume;
	double resume_rate; /* replaces the peak rate from the saved state on; or 0 */
	double save_interval; /* s */
	const char *output, *log; /* the log may be NULL */
};

/* The name of the recipe in the state beside this output; -1 if there is none, or it is inherited.
 */
int saved_recipe(const char *output);

/* The model's context length must be set. `device` may be NULL if there are no steps. */
void train(struct model *model, const struct training *training, const struct backend *device);

#endif
