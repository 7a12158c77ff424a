/* A prediction's scores against a reference, a row a frame or one row in all. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/error.h"
#include "diag/scores.h"

static bool summary;
static int context;
static struct texts references;
static struct window_options window_options;

static const struct flag flags[] = {
	OPT_TEXTS("reference", &references, "FILE|DIR",
		  "for all predictions or, repeated, for each; in DIR, the file of its name"),
	OPT_SWITCH("summary", &summary, "print one row: the mean scores and the late-time alpha"),
	OPT_WINDOW(&window_options),
	OPT_INTEGER("context", &context, 1, FLOW_MAX_FRAMES, "N",
		    "frames that were given, not predicted (default: as marked, or 1)"),
	OPT_TABLE_OUTPUT,
	OPT_FRAMES,
	OPT_SCALES,
	OPT_BOUNDARY,
	OPT_END,
};

static const struct tool tool = {
	.summary =
		"Scores predictions against references, with frames paired by time, beside the\n"
		"scores of repeating the last frame. Without --reference, that is the second file.",
	.operands = "[PREDICTION]...",
	.max_operands = SIZE_MAX,
	.example = "rti-compare -o scores.csv rollout.nc run3/00.nc\n"
		   "rti-compare --summary --reference run3 rollouts/*.nc",
	.flags = flags,
};

/* For free(). */
static char *reference_of(const char *prediction, const char *given)
{
	const char *slash = strrchr(prediction, '/');
	char *namesake = format_text("%s/%s", given, slash ? slash + 1 : prediction);
	struct stat status;
	if (stat(namesake, &status) == 0)
		return namesake;
	if (stat(given, &status) == 0 && S_ISDIR(status.st_mode))
		note("there is no %s, so the folder is taken for one flow", namesake);
	free(namesake);
	return format_text("%s", given);
}

int main(int argc, char **argv)
{
	struct texts files = parse_options(argc, argv, &tool);
	parse_window(&window_options, summary);
	if (!references.count && files.count != 2)
		usage_error("give a prediction and its reference, or --reference");
	if (!references.count)
		references = (struct texts){1, &files.item[--files.count]};
	if (references.count > 1 && references.count != files.count)
		usage_error("give --reference once, or once for each of the %zu predictions",
			    files.count);

	struct comparison comparison = {0};
	for (size_t i = 0; i < files.count; i++) {
		char *reference =
			reference_of(files.item[i], references.item[i % references.count]);
		comparison_add(&comparison, files.item[i], reference, context, &shared.input);
		free(reference);
	}
	if (summary)
		write_score_summary(&comparison, shared.input.frames, &window_options);
	else
		write_scores(&comparison, shared.input.frames);
	comparison_free(&comparison);
	return 0;
}
