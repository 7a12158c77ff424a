#include "train/recipe.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/parse.h"
#include "nn/optimiser.h"

#define PAPER_EPOCHS .epochs = 50, .warm_up = 5, .cool_down = 5, .warm_start = 0.1

static const struct recipe recipes[] = {
	[PAPER_RECIPE] = {.loss = MEAN_ABSOLUTE_ERROR,
			  .schedule = INVERSE_ROOT_SCHEDULE,
			  .mirrors = NO_MIRRORS,
			  .loss_factor = 100,
			  .rate = 1e-4,
			  .clip = 10,
			  .weight_decay = 1e-4,
			  PAPER_EPOCHS},
	[SCRATCH_RECIPE] = {.loss = RMS_ERROR,
			    .schedule = COSINE_SCHEDULE,
			    .mirrors = ALL_MIRRORS,
			    .loss_factor = 1,
			    .rate = 2e-3,
			    .clip = 1,
			    .weight_decay = 1e-4,
			    PAPER_EPOCHS,
			    .noise = 0.3,
			    .rollout_share = 0.3},
	[WELL_RECIPE] = {.loss = MEAN_SQUARE_ERROR,
			 .schedule = COSINE_SCHEDULE,
			 .mirrors = NO_MIRRORS,
			 .loss_factor = 1,
			 .rate = 1e-3,
			 .clip = 1e30,
			 .weight_decay = 1e-4,
			 PAPER_EPOCHS},
};

#define CHOICES(X) \
	X(optimiser, OPTIMISER_NAMES) \
	X(loss, LOSS_NAMES) X(schedule, SCHEDULE_NAMES) X(mirrors, MIRROR_NAMES)
/* clang-format off */
#define EPOCH_NUMBERS(X) X(epochs) X(warm_up) X(cool_down) X(warm_start)
#define NUMBERS(X) \
	X(loss_factor) X(rate) X(clip) X(weight_decay) X(drop_path) EPOCH_NUMBERS(X) \
	X(noise) X(profile_weight) X(spectrum_weight) X(rollout_share)
/* clang-format on */

struct recipe recipe_unset(void)
{
#define UNSET(part, ...) .part = -1,
	return (struct recipe){.name = -1, CHOICES(UNSET) NUMBERS(UNSET)};
}

static struct recipe usual_recipe(int name, int hidden)
{
	struct recipe usual = recipes[name];
	if (name == SCRATCH_RECIPE) /* its rate is the tiny model's; wider ones need less */
		usual.rate *= fmin(1, 96.0 / hidden);
	return usual;
}

static int read_choice(const struct attributes *attributes, const char *name, const char *choices)
{
	const char *word = attribute_text(attributes, name);
	return word ? find_choice(word, choices) : -1;
}

static double read_number(const struct attributes *attributes, const char *name, double most)
{
	const double number = attribute_number(attributes, name);
	return number >= 0 && number <= most ? number : -1;
}

int recipe_recorded(const struct attributes *attributes)
{
	return read_choice(attributes, "recipe", RECIPE_NAMES);
}

void recipe_inherit(struct recipe *recipe, const struct attributes *checkpoint, int hidden)
{
#define INHERIT(part, read, limit) \
	recipe->part = recipe->part < 0 ? read(checkpoint, "recipe_" #part, limit) : recipe->part
	recipe->name = recipe_recorded(checkpoint);
	recipe->inherited = true;
	INHERIT(optimiser, read_choice, OPTIMISER_NAMES);
	INHERIT(loss, read_choice, LOSS_NAMES);
	INHERIT(mirrors, read_choice, MIRROR_NAMES);
	INHERIT(noise, read_number, 10);
	if (!recipe->rotate)
		INHERIT(profile_weight, read_number, 1e3);
	if (recipe->profile_weight > 0) {
		INHERIT(spectrum_weight, read_number, 1e3);
		INHERIT(rollout_share, read_number, 1);
	}
	const double tenth = usual_recipe(recipe->name, hidden).rate / 10;
	const double earlier = read_number(checkpoint, "recipe_rate", tenth);
	if (recipe->rate < 0)
		recipe->rate = earlier > 0 ? earlier : tenth;
}

static void refuse_idle_parts(const struct recipe *recipe, const struct recipe *usual)
{
	const char *shape = recipe->epochs != usual->epochs           ? "--epochs"
			    : recipe->warm_up != usual->warm_up       ? "--warm-up"
			    : recipe->cool_down != usual->cool_down   ? "--cool-down"
			    : recipe->warm_start != usual->warm_start ? "--warm-start"
								      : NULL;
	if (shape && recipe->schedule != INVERSE_ROOT_SCHEDULE)
		usage_error("%s applies only to --schedule inverse-sqrt, and the schedule is %s",
			    shape, choice_name(SCHEDULE_NAMES, recipe->schedule));
	if (recipe->rollout_share > 0 && recipe->rollout_share != usual->rollout_share &&
	    recipe->profile_weight == 0)
		usage_error("--rollout-share applies the profile terms: give --profile-terms too");
}

void recipe_complete(struct recipe *recipe, int hidden)
{
	const struct recipe usual = usual_recipe(recipe->name, hidden);
#define COMPLETE(part, ...) recipe->part = recipe->part < 0 ? usual.part : recipe->part;
	CHOICES(COMPLETE)
	NUMBERS(COMPLETE)
	refuse_idle_parts(recipe, &usual);
	if (recipe->spectrum_weight > 0 && recipe->profile_weight == 0)
		usage_error(
			"--spectrum-weight adds to the profile terms: give --profile-terms too");
	if (recipe->rotate && recipe->profile_weight > 0)
		usage_error(
			"profile terms need the vertical to stay where it is: leave out --rotate");
	if (recipe->warm_up + recipe->cool_down > recipe->epochs)
		usage_error("--warm-up and --cool-down together must not exceed --epochs");
}

double recipe_rate(const struct recipe *recipe, long step, long steps)
{
	const struct epochs epochs = {recipe->epochs, recipe->warm_up, recipe->cool_down,
				      recipe->warm_start};
	switch (recipe->schedule) {
	case INVERSE_ROOT_SCHEDULE:
		return recipe->rate *
		       inverse_root_schedule(epochs, (int)(step * epochs.count / steps));
	case COSINE_SCHEDULE:
		return recipe->rate * cosine_schedule(step, steps);
	default:
		return recipe->rate;
	}
}

static void write_choice(struct attributes *attributes, const char *name, const char *choices,
			 int choice)
{
	char *word = choice_name(choices, choice);
	attribute_set_text(attributes, name, word);
	free(word);
}

void recipe_write(const struct recipe *recipe, struct attributes *attributes)
{
#define WRITE_CHOICE(part, names) write_choice(attributes, "recipe_" #part, names, recipe->part);
#define WRITE_NUMBER(part) attribute_set_number(attributes, "recipe_" #part, recipe->part);
	write_choice(attributes, "recipe", RECIPE_NAMES, recipe->name);
	WRITE_NUMBER(rotate)
	CHOICES(WRITE_CHOICE)
	NUMBERS(WRITE_NUMBER)
#define FORGET(part) attribute_remove(attributes, "recipe_" #part);
	if (recipe->schedule != INVERSE_ROOT_SCHEDULE) {
		EPOCH_NUMBERS(FORGET)
	}
	if (recipe->profile_weight == 0) {
		FORGET(rollout_share)
	}
}
