#include "import/piv_units.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/parse.h"
#include "io/netcdf/units.h"

#define PIXELS "px|pix|pixel|pixels"
#define PAIRS "frame|dt|deltat"

#define FAINT 1e-3 /* of the mean speed: far below the noise of any PIV */

struct conversion {
	const char *name;
	const struct piv_import_options *options;
	struct missing_flags *missing;
	double pair_delay;
	bool has_pixels, has_displacements;
};

struct word word_of(const char *text, size_t length)
{
	for (; length && isspace((unsigned char)*text); length--)
		text++;
	while (length && isspace((unsigned char)text[length - 1]))
		length--;
	struct word word;
	snprintf(word.text, sizeof word.text, "%.*s", (int)length, text);
	for (char *letter = word.text; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	return word;
}

bool word_is_among(struct word word, const char *choices)
{
	return find_choice(word.text, choices) >= 0;
}

bool is_in_pixels(struct word unit)
{
	return word_is_among(word_of(unit.text, strcspn(unit.text, "/")), PIXELS);
}

/* The factors are m a pixel, and that over the delay if PIVlab was given one. */
void set_pivlab_units(struct piv_units *units, double length_factor, double velocity_factor)
{
	const bool displacements = fabs(velocity_factor) == length_factor;
	const bool pixels = displacements && length_factor == 1;
	units->unit[PIV_X] = units->unit[PIV_Y] = pixels ? (struct word){"px"} : (struct word){"m"};
	units->unit[PIV_U] = units->unit[PIV_V] = pixels          ? (struct word){"px/frame"}
						  : displacements ? (struct word){"m/frame"}
								  : (struct word){"m/s"};
}

/* In m, or NAN if it is no length. */
static double length_unit(struct conversion *to, struct word unit)
{
	if (!word_is_among(unit, PIXELS))
		return units_factor(unit.text, "m");
	to->has_pixels = true;
	if (to->options->pixel > 0)
		return to->options->pixel;
	missing_flag(to->missing, to->name, "--piv-pixel, the size in m of the tables' pixels");
	return 1;
}

static double pair_delay(struct conversion *to)
{
	to->has_displacements = true;
	if (to->pair_delay > 0 && isfinite(to->pair_delay))
		return to->pair_delay;
	missing_flag(to->missing, to->name,
		     "--piv-pair-delay, the time in s between the two images of a pair, since the "
		     "tables hold displacements");
	return 1;
}

/* In m/s, or NAN. A length alone, or one per frame, is a displacement within a pair of images. */
static double velocity_unit(struct conversion *to, struct word unit)
{
	const size_t split = strcspn(unit.text, "/");
	const double length = length_unit(to, word_of(unit.text, split));
	if (isnan(length))
		return units_factor(unit.text, "m/s");
	const char *rest = unit.text + split + (unit.text[split] != '\0');
	const struct word time = word_of(rest, strlen(rest));
	const bool per_pair = !*time.text || word_is_among(time, PAIRS);
	return length / (per_pair ? pair_delay(to) : units_factor(time.text, "s"));
}

/* Returns whether all four units are known. */
static bool convert_units(struct conversion *to, struct word unit[PIV_QUANTITIES],
			  double factor[PIV_QUANTITIES])
{
	const char *given = to->options->units, *comma = given ? strchr(given, ',') : NULL;
	if (given && !comma)
		usage_error("--piv-units needs LENGTH,VELOCITY, such as px,px/s, not '%s'", given);
	for (int k = 0; k < PIV_QUANTITIES; k++) {
		const bool place = k < PIV_U;
		if (given)
			unit[k] = place ? word_of(given, (size_t)(comma - given))
					: word_of(comma + 1, strlen(comma + 1));
		if (!*unit[k].text) {
			missing_flag(to->missing, to->name,
				     "--piv-units, such as mm,m/s; or px,px/s with --piv-pixel; or "
				     "px,px/frame with that and --piv-pair-delay");
			return false;
		}
		factor[k] = place ? length_unit(to, unit[k]) : velocity_unit(to, unit[k]);
		if (!(factor[k] > 0))
			fail("%s: '%s' is not a unit of %s; give --piv-units", to->name,
			     unit[k].text, place ? "length" : "velocity");
	}
	return true;
}

void piv_factors(const char *name, struct piv_units stated,
		 const struct piv_import_options *options, struct missing_flags *missing,
		 double factor[PIV_QUANTITIES])
{
	struct conversion to = {name, options, missing,
				.pair_delay = options->pair_delay > 0 ? options->pair_delay
								      : stated.pair_delay};
	if (convert_units(&to, stated.unit, factor) && missing) {
		if (options->pixel > 0 && !to.has_pixels)
			usage_error("%s: is in %s and %s, so --piv-pixel does not apply", name,
				    stated.unit[PIV_X].text, stated.unit[PIV_U].text);
		if (options->pair_delay > 0 && !to.has_displacements)
			usage_error(
				"%s: holds velocities in %s, so --piv-pair-delay does not apply; "
				"the time between tables is --piv-interval",
				name, stated.unit[PIV_U].text);
	}

	const enum piv_up up = options->up == PIV_Y_UNSAID ? stated.up : options->up;
	if (up == PIV_Y_UNSAID)
		missing_flag(missing, name,
			     "--piv-up y if y and v point up, or --piv-up -y if down");
	for (int k = 0; k < PIV_QUANTITIES; k++)
		if (k == PIV_Y || k == PIV_V ? up == PIV_Y_DOWN : options->mirror)
			factor[k] *= -1;
	factor[PIV_V] *= options->flip_v ? -1 : 1;
}

struct vector piv_vector(const double value[PIV_QUANTITIES], bool valid)
{
	const float u = (float)value[PIV_U], w = (float)value[PIV_V];
	const bool good = valid && isfinite(u) && isfinite(w);
	return (struct vector){{value[PIV_X], value[PIV_Y]}, {good ? u : NAN, good ? w : NAN}};
}

static float speed_of(const struct vector *vector)
{
	return fabsf(vector->velocity[0]) + fabsf(vector->velocity[1]);
}

/* A mask's zeros lie beside vectors of ordinary size, but a flow that comes to rest fades first. */
static bool zeros_are_abrupt(struct vectors vectors)
{
	double sum = 0, moving = 0;
	for (size_t i = 0; i < vectors.count; i++)
		if (speed_of(&vectors.item[i]) > 0) {
			sum += speed_of(&vectors.item[i]);
			moving++;
		}
	long balance = 0;
	for (size_t i = 1; i < vectors.count; i++) {
		const float a = speed_of(&vectors.item[i - 1]), b = speed_of(&vectors.item[i]);
		if ((a == 0 || b == 0) && a + b > 0)
			balance += (a + b) * moving > FAINT * sum ? 1 : -1;
	}
	return balance >= 0;
}

size_t mask_zeros(struct vectors vectors, const struct piv_import_options *options, bool masks)
{
	size_t zeros = 0;
	for (size_t i = 0; i < vectors.count; i++)
		zeros += speed_of(&vectors.item[i]) == 0;
	if (!zeros || options->zero_data || !(options->zero_holes || zeros_are_abrupt(vectors)))
		return 0;
	if (!masks && !options->zero_holes)
		return zeros;
	for (struct vector *vector = vectors.item; vector < vectors.item + vectors.count; vector++)
		if (speed_of(vector) == 0)
			vector->velocity[0] = vector->velocity[1] = NAN;
	return 0;
}
