/*
 * The headers that the programs write:
 *
 *	OpenPIV	# x  y  u  v  flags  mask			(old versions: nothing)
 *	PIVlab	x [m],y [m],u [m/s],v [m/s],Vector type [-]	(under two lines of title)
 *	DaVis	x [mm];y [mm];Velocity u [m/s];Velocity v [m/s]
 *	DaVis	#DaVis 8.4.0 2D-vector 16 24 32 "position" "mm" "position" "mm" "velocity" "m/s"
 *	TSI	TITLE="..." VARIABLES="X mm", "Y mm", "U m/s", "V m/s", "CHC", ... ZONE I=63, J=63
 */
#include "import/piv_dialect.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/error.h"
#include "cli/parse.h"
#include "io/units.h"

#define PIXELS "px|pix|pixel|pixels"
#define PAIRS "frame|dt|deltat"

static const char *const role_names[PIV_ROLES] = {
	"x",
	"y",
	"u|vx|ux|velocity u|velocity x|velocity_x",
	"v|vy|uy|velocity v|velocity y|velocity_y",
	"valid|isvalid|chc|vector type|typevector",
	"flags|flag",
	"mask",
};

struct word {
	char text[64];
};

struct header {
	const struct delimited *table;
	const struct piv_options *options;
	struct piv_dialect dialect;
	struct word unit[PIV_QUANTITIES];
	bool davis, tsi;
};

/* The first `length` bytes in lower case, less the blanks around them. No tank is in Mm. */
static struct word word_of(const char *text, size_t length)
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

static bool is_among(struct word word, const char *choices)
{
	return find_choice(word.text, choices) >= 0;
}

static int role_of(struct word name)
{
	for (int role = 0; role < PIV_ROLES; role++)
		if (is_among(name, role_names[role]))
			return role;
	return -1;
}

/* As opposed to a word that makes another quantity of it, as in "u rms". */
static bool is_unit(struct word word)
{
	return strchr(word.text, '/') || is_among(word, PIXELS "|m|cm|mm|um");
}

/* A label is "u", "u [m/s]", "u (m/s)" or "u m/s". Returns the column's role, or -1. */
static int take_label(struct header *header, size_t column, const char *label)
{
	size_t length = strcspn(label, "[(");
	const char *blank = strrchr(label, ' ');
	if (!label[length] && blank && is_unit(word_of(blank, strlen(blank))))
		length = (size_t)(blank - label);
	const int role = role_of(word_of(label, length));
	if (role < 0 || column >= header->table->columns)
		return -1;
	if (header->dialect.column[role] >= 0 && !header->options->columns)
		fail("%s: more than one column could be %s; name them with --piv-columns",
		     header->table->name, choice_name(role_names[role], 0));

	header->dialect.column[role] = (int)column;
	const char *unit = label + length + (label[length] != '\0');
	if (role < PIV_QUANTITIES)
		header->unit[role] = word_of(unit, strcspn(unit, "])"));
	header->davis |= !strncasecmp(label, "Velocity u [", strlen("Velocity u ["));
	return role;
}

/* The next of a run of quoted words, or false. */
static bool take_quoted(const char **text, struct word *word)
{
	const char *open = *text + strspn(*text, " \t\r\n,;=");
	const char *close = *open == '"' ? strchr(open + 1, '"') : NULL;
	if (close) {
		*word = word_of(open + 1, (size_t)(close - open - 1));
		*text = close + 1;
	}
	return close != NULL;
}

static void take_quoted_labels(struct header *header, const char *text)
{
	struct word label;
	for (size_t column = 0; take_quoted(&text, &label); column++)
		take_label(header, column, label.text);
}

/* The number after `key` in the preamble, or 0. */
static double number_after(const struct header *header, const char *key)
{
	const char *at = strcasestr(header->table->preamble, key);
	return at ? strtod(at + strlen(key) + strspn(at + strlen(key), " =\""), NULL) : 0;
}

static size_t rows_of(double across, double down)
{
	return across * down >= 1 && across * down < 1e15 ? (size_t)(across * down) : 0;
}

/* After "2D-vector": the spacing in pixels, the size, and a name and a unit for x, y and both. */
static void read_davis_line(struct header *header, const char *text)
{
	double number[3];
	for (size_t i = 0; i < COUNT_OF(number); i++) {
		char *end = NULL;
		number[i] = strtod(text, &end);
		text = end;
	}
	header->dialect.rows = rows_of(number[1], number[2]);
	struct word name;
	for (int role = PIV_X; role <= PIV_U; role++)
		if (take_quoted(&text, &name))
			take_quoted(&text, &header->unit[role]);
	header->unit[PIV_V] = header->unit[PIV_U];
}

static void take_listed_labels(struct header *header, const char *list)
{
	char *labels = format_text("%s", list), *rest = labels;
	size_t column = 0;
	struct word stated[PIV_QUANTITIES];
	memcpy(stated, header->unit, sizeof stated);
	memset(header->dialect.column, -1, sizeof header->dialect.column);
	for (const char *label; (label = strsep(&rest, ",")); column++)
		if (take_label(header, column, label) < 0 && strcmp(label, "-") != 0 &&
		    column < header->table->columns)
			usage_error("--piv-columns takes x, y, u, v, valid, flags, mask and -, not "
				    "'%s'",
				    label);
	if (column != header->table->columns)
		fail("%s: has %zu columns, but --piv-columns lists %zu", header->table->name,
		     header->table->columns, column);
	memcpy(header->unit, stated, sizeof stated);
	free(labels);
}

static void find_columns(struct header *header)
{
	const struct delimited *table = header->table;
	const char *variables = strcasestr(table->preamble, "VARIABLES");
	const char *davis = strcasestr(table->preamble, "#DaVis");
	const char *plane = davis ? strcasestr(davis, "2D-vector") : NULL;
	header->davis = davis != NULL;
	header->tsi = strcasestr(table->preamble, "DATASETAUXDATA Application=\"PIV\"") != NULL;
	if (plane)
		read_davis_line(header, plane + strlen("2D-vector"));

	if (table->header) {
		for (size_t column = 0; column < table->columns; column++)
			take_label(header, column, table->header[column]);
	} else if (variables) {
		take_quoted_labels(header, variables + strlen("VARIABLES"));
		header->dialect.rows =
			rows_of(number_after(header, " I="), number_after(header, " J="));
	} else if (table->columns == PIV_QUANTITIES) {
		take_listed_labels(header, "x,y,u,v");
	}
	if (header->options->columns)
		take_listed_labels(header, header->options->columns);

	for (int role = 0; role < PIV_QUANTITIES; role++)
		if (header->dialect.column[role] < 0)
			fail("%s: none of its %zu columns is named %s; say what they hold with "
			     "--piv-columns, such as x,y,u,v,-",
			     table->name, table->columns, choice_name(role_names[role], 0));
}

/* In m, or NAN if it is no length. */
static double length_unit(const struct header *header, struct word unit)
{
	if (!is_among(unit, PIXELS))
		return units_factor(unit.text, "m");
	if (header->options->pixel == 0)
		fail("%s: is in pixels; give their size in m with --piv-pixel",
		     header->table->name);
	return header->options->pixel;
}

static double pair_delay(const struct header *header)
{
	const double given = header->options->pair_delay;
	const double delay =
		given > 0 ? given : 1e-6 * number_after(header, "MicrosecondsPerDeltaT");
	if (!(delay > 0 && isfinite(delay)))
		fail("%s: holds displacements; give the time in s between the two images of a pair "
		     "with --piv-pair-delay",
		     header->table->name);
	return delay;
}

/* In m/s, or NAN. A length alone, or one per frame, is a displacement within a pair of images. */
static double velocity_unit(const struct header *header, struct word unit)
{
	const size_t split = strcspn(unit.text, "/");
	const double length = length_unit(header, word_of(unit.text, split));
	if (isnan(length))
		return units_factor(unit.text, "m/s");
	const char *rest = unit.text + split + (unit.text[split] != '\0');
	const struct word time = word_of(rest, strlen(rest));
	const bool per_pair = !*time.text || is_among(time, PAIRS);
	return length / (per_pair ? pair_delay(header) : units_factor(time.text, "s"));
}

static void find_units(struct header *header)
{
	const char *given = header->options->units, *comma = given ? strchr(given, ',') : NULL;
	if (given && !comma)
		usage_error("--piv-units needs LENGTH,VELOCITY, such as px,px/s, not '%s'", given);
	for (int role = 0; role < PIV_QUANTITIES; role++) {
		const bool place = role < PIV_U;
		struct word *unit = &header->unit[role];
		if (given)
			*unit = place ? word_of(given, (size_t)(comma - given))
				      : word_of(comma + 1, strlen(comma + 1));
		if (!*unit->text)
			fail("%s: does not state its units; give --piv-units, such as px,px/s or "
			     "px,px/frame or mm,m/s",
			     header->table->name);
		const double factor =
			place ? length_unit(header, *unit) : velocity_unit(header, *unit);
		if (!(factor > 0))
			fail("%s: '%s' is not a unit of %s; give --piv-units", header->table->name,
			     unit->text, place ? "length" : "velocity");
		header->dialect.factor[role] = factor;
	}
}

/* Insight's y points up, and DaVis's does once calibrated. The others leave it to their users. */
static void find_directions(struct header *header)
{
	const struct piv_options *options = header->options;
	const bool known = header->tsi || (header->davis && !is_among(header->unit[PIV_Y], PIXELS));
	if (options->up == PIV_Y_UNSAID && !known)
		fail("%s: does not tell whether y and v point up or down; give --piv-up y or "
		     "--piv-up -y",
		     header->table->name);
	for (int role = 0; role < PIV_QUANTITIES; role++)
		if (role == PIV_Y || role == PIV_V ? options->up == PIV_Y_DOWN : options->mirror)
			header->dialect.factor[role] *= -1;
}

struct piv_dialect piv_dialect_of(const struct delimited *table, const struct piv_options *options)
{
	struct header header = {.table = table, .options = options};
	memset(header.dialect.column, -1, sizeof header.dialect.column);
	find_columns(&header);
	find_units(&header);
	find_directions(&header);
	return header.dialect;
}
