/* Velocity from camera frames of particles, and simulated frames or vectors of a flow. */
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "cli/error.h"
#include "lab/piv.h"

static const char *windows = "64,24,12,16";
static struct piv_options piv = {
	.passes = {.overlap = 0.5, .threshold = 3}, .delay = NAN, .most_rejected = 0.5};
static bool render, imitate;
static struct seeding seeding = {.camera = {.seed = 1, .magnify = 8, .noise = 0.02},
				 .shift = 8,
				 .density = 0.06,
				 .diameter = 2.5,
				 .error = 0.1};

static const struct flag flags[] = {
	OPT_CAMERA(&piv.camera),
	OPT_REAL("delay", &piv.delay, SI_MIN, SI_MAX, "DT",
		 "the frames come in pairs, this many s apart"),
	OPT_TEXT("windows", &windows, "LIST", "the side of each pass's windows, in pixels"),
	OPT_REAL("overlap", &piv.passes.overlap, 0, 0.875, "SHARE", "of neighbouring windows"),
	OPT_REAL("threshold", &piv.passes.threshold, 1, 1e6, "T", "of the normalised median test"),
	OPT_CHOICE("outliers", &piv.outliers, "holes|replace", "what becomes of rejected vectors"),
	OPT_REAL("most-rejected", &piv.most_rejected, 0, 1, "SHARE",
		 "fail if a pair loses more of its vectors"),
	OPT_OUTPUT,
	OPT_COMPRESS,
	OPT_SWITCH("render", &render, "instead, write simulated pairs of a flow file, as TIFF"),
	OPT_SWITCH("imitate", &imitate,
		   "instead, write a flow file's u and w with simulated errors"),
	OPT_SCENE(&seeding.camera),
	OPT_REAL("shift", &seeding.shift, 0.01, 256, "PIXELS",
		 "the largest simulated displacement"),
	OPT_REAL("density", &seeding.density, 1e-4, 1, "N", "rendered particles a pixel"),
	OPT_REAL("diameter", &seeding.diameter, 0.5, 10, "PIXELS", "of a rendered particle"),
	OPT_REAL("error", &seeding.error, 0, 10, "PIXELS", "RMS of an imitated component's noise"),
	OPT_END,
};

static const struct tool tool = {
	.summary = "Turns camera frames of particles into the velocities u and w.\n"
		   "With --render or --imitate, it makes simulated data from a plane of a flow.",
	.operands = "IMAGES...",
	.max_operands = SIZE_MAX,
	.example = "rti-piv --cell-size 2.5e-4 --frame-interval 0.01 -o velocity.nc run1",
	.flags = flags,
};

static void parse_windows(struct passes *passes)
{
	char *list = format_text("%s", windows);
	for (char *rest = list; rest;) {
		if (passes->count == MAX_PASSES)
			usage_error("--windows may list at most %d passes", MAX_PASSES);
		passes->window[passes->count++] =
			(size_t)parse_integer("--windows", strsep(&rest, ","), 6, 512);
	}
	free(list);
}

int main(int argc, char **argv)
{
	const struct texts files = parse_options(argc, argv, &tool);
	parse_windows(&piv.passes);
	if (render && imitate)
		usage_error("give --render or --imitate, not both");
	if ((render || imitate) &&
	    (piv.camera.crop_x.step || piv.camera.crop_z.step || !isnan(piv.delay)))
		usage_error("simulated data shows the whole flow, and --shift sets its delay");
	if (render)
		piv_render(files, &seeding);
	else if (imitate)
		piv_imitate(files, &seeding, &piv);
	else
		piv_measure(files, &piv);
	return 0;
}
