/*
 * Command lines. A tool lists its options in one table, which yields the parsing, the range checks,
 * the defaults and --help:
 *
 *	int factor = 2;
 *	struct texts files = parse_options(argc, argv, &(struct tool){
 *		.summary = "Averages a flow over blocks of cells.",
 *		.operands = "[FILE]", .max_operands = 1,
 *		.example = "rti-downsample --factor 2 -o coarse.nc fine.nc",
 *		.flags = (struct flag[]){
 *			OPT_INTEGER("factor", &factor, 1, 1024, "N", "cells along a block's edge"),
 *			OPT_OUTPUT, OPT_FRAMES, OPT_END}});
 *
 * A variable's value before the call is its default. --help shows it, unless it is NULL, NAN or
 * outside the option's range, which is how a tool says "unset". Every tool also gets --threads
 * (applied to OpenMP), --quiet, --help and --version.
 */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H
#include <float.h>
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#include "cli/parse.h"

enum flag_kind {
	FLAG_SWITCH,
	FLAG_TOGGLE,
	FLAG_INT,
	FLAG_LONG,
	FLAG_REAL,
	FLAG_TEXT,
	FLAG_TEXTS,
	FLAG_CHOICE,
	FLAG_RANGE,
};

struct flag {
	enum flag_kind kind;
	char letter;
	const char *name;
	void *target;
	const char *placeholder, *help;
	double min, max;
};

struct texts {
	size_t count;
	const char **item;
};

/* clang-format off */
#define OPT_AS(kind_, name_, target_, placeholder_, help_, min_, max_) \
	{.kind = (kind_), .name = (name_), .target = (target_), .placeholder = (placeholder_), \
	 .help = (help_), .min = (min_), .max = (max_)}

/* bool: --NAME sets it. */
#define OPT_SWITCH(name, p, help) \
	OPT_AS(_Generic(p, bool *: FLAG_SWITCH), name, p, NULL, help, 0, 0)
/* bool: --NAME sets it and --no-NAME clears it. */
#define OPT_TOGGLE(name, p, help) \
	OPT_AS(_Generic(p, bool *: FLAG_TOGGLE), name, p, NULL, help, 0, 0)
/* int or long, from min to max inclusive. */
#define OPT_INTEGER(name, p, min, max, placeholder, help) \
	OPT_AS(_Generic(p, int *: FLAG_INT, long *: FLAG_LONG), name, p, placeholder, help, \
	       (double)(min), (double)(max))
/* double, from min to max inclusive. DBL_MIN as min means "above 0", DBL_MAX as max "no limit". */
#define OPT_REAL(name, p, min, max, placeholder, help) \
	OPT_AS(_Generic(p, double *: FLAG_REAL), name, p, placeholder, help, min, max)
/* const char *. */
#define OPT_TEXT(name, p, placeholder, help) \
	OPT_AS(_Generic(p, const char **: FLAG_TEXT), name, p, placeholder, help, 0, 0)
/* struct texts: the option may be repeated. */
#define OPT_TEXTS(name, p, placeholder, help) \
	OPT_AS(_Generic(p, struct texts *: FLAG_TEXTS), name, p, placeholder, help, 0, 0)
/* int or enum: the position of the word in choices, such as "auto|cpu|cuda". */
#define OPT_CHOICE(name, p, choices, help) \
	OPT_AS(_Generic(p, int *: FLAG_CHOICE, unsigned *: FLAG_CHOICE), name, p, choices, help, 0, 0)
/* struct range: A:B, or also A:B:STEP if the placeholder holds "STEP". */
#define OPT_RANGE(name, p, placeholder, help) \
	OPT_AS(_Generic(p, struct range *: FLAG_RANGE), name, p, placeholder, help, 0, 0)
#define OPT_END {.name = NULL}

/* The options that mean the same in every tool; their values land in `shared`. */
#define OPT_OUTPUT_AS(help_) \
	{.kind = FLAG_TEXT, .name = "output", .letter = 'o', .target = &shared.output, \
	 .placeholder = "FILE", .help = (help_)}
#define OPT_OUTPUT OPT_OUTPUT_AS("write to FILE instead of standard output")
#define OPT_TABLE_OUTPUT OPT_OUTPUT_AS("write the table to FILE: netCDF if it ends in .nc, else CSV")
#define OPT_COMPRESS OPT_SWITCH("compress", &shared.compress, "deflate the file named by -o")
#define OPT_FRAMES \
	OPT_RANGE("frames", &shared.input.frames, "A:B[:STEP]", \
		  "use only these frames: from 0, both ends included")
#define OPT_ATWOOD \
	OPT_REAL("atwood", &shared.input.atwood, SI_MIN, 1, "A", "Atwood number")
#define OPT_GRAVITY \
	OPT_REAL("gravity", &shared.input.gravity, SI_MIN, SI_MAX, "G", "gravity, in m/s2")
#define OPT_HEIGHT \
	OPT_REAL("height", &shared.input.height, SI_MIN, SI_MAX, "H", "length scale H, in m")
#define OPT_SCALES OPT_ATWOOD, OPT_GRAVITY, OPT_HEIGHT
#define OPT_BOUNDARY \
	OPT_TEXT("boundary", &shared.input.boundary, "KIND", \
		 "periodic, wall or open: for the sides, or as X,Z or X,Y,Z")

/*
 * What another program's file may not tell. A tool with OPT_FRAMES or OPT_BOUNDARY takes these
 * without listing them, and walrus-rti(7) describes them; one that lists them shows them in --help.
 */
#define OPT_CELL_SIZE \
	OPT_TEXT("cell-size", &shared.input.cell_size, "D", \
		 "of the input's cells, in m: one number, DXxDZ or DXxDYxDZ")
#define OPT_FRAME_INTERVAL \
	OPT_REAL("frame-interval", &shared.input.frame_interval, SI_MIN, SI_MAX, "DT", \
		 "time between the input's frames, in s")
#define OPT_LAYOUT \
	OPT_TEXT("variables", &shared.input.variables, "LIST", \
		 "the input's names for fields and coordinates, as c=dye,w=Uz,time=clock"), \
	OPT_TEXT("axes", &shared.input.axes, "LIST", \
		 "its dimensions in order, from time, x, y, z, channel and trajectory"), \
	OPT_TEXT("channels", &shared.input.channels, "LIST", \
		 "what its channels hold, as c,u,v,w; - skips one"), \
	OPT_TEXT("up", &shared.input.up, "AXIS", \
		 "its axis that points up, as z or y; -z if z points down"), \
	OPT_CELL_SIZE, OPT_FRAME_INTERVAL, \
	OPT_TEXT("units", &shared.input.units, "LIST", \
		 "its units, as length=mm,time=ms,velocity=cm/s"), \
	OPT_TEXT("pure", &shared.input.pure, "LIGHT:HEAVY", \
		 "its values in the two pure fluids, which become c = 0 and 1"), \
	OPT_INTEGER("trajectory", &shared.input.trajectory, 0, INT_MAX, "N", \
		    "which of its trajectories to read, from 0"), \
	OPT_CHOICE("repeats", &shared.input.repeats, "refuse|first|last", \
		   "which copy to keep where a restart has repeated times")
/* clang-format on */

enum repeats { REPEATS_REFUSED, REPEATS_FIRST, REPEATS_LAST };

/* What the user says about input flows. It overrides the files; zero means "not said". */
struct input_options {
	struct range frames;
	double atwood, gravity, height;
	const char *boundary;
	const char *variables, *axes, *channels, *up, *cell_size, *units, *pure; /* OPT_LAYOUT */
	double frame_interval;
	int trajectory;
	enum repeats repeats;
};

extern struct shared_options {
	const char *output; /* NULL for standard output */
	bool compress;
	struct input_options input;
	int threads; /* after parsing, the number in force */
} shared;

struct tool {
	const char *summary, *example; /* either may have several lines */
	const char *operands; /* as --help shows them, such as "[FILE]..." */
	size_t max_operands; /* SIZE_MAX for any number */
	const struct flag *flags;
	bool scales; /* under mpirun or srun; see ranks/ranks.h */
};

/*
 * Returns the operands. A tool that takes some and was given none gets one: "-", standard input.
 * Wrong usage exits with 2; --help and --version exit with 0.
 */
struct texts parse_options(int argc, char **argv, const struct tool *tool);

/* Whether the command line set this variable. */
bool option_given(const void *target);

/* Whether it gave this number, choice or switch another value than its default. */
bool option_changed(const void *target);

bool operands_given(void); /* as opposed to the "-" that stands in for none */

/* The command as typed, quoted for a shell, for `history`. */
const char *command_line(void);

#endif
