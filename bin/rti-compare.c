/* A prediction's scores against a reference, a row a frame or a row a file. */
#include <stdint.h>

#include "base/error.h"
#include "cli/shared_options.h"
#include "compare/scores.h"

static bool summary, mean;
static int context;
static struct texts predictions, references;
static struct window_options window_options;

static const struct flag flags[] = {
	OPT_TEXTS("reference", &references, "FILE|DIR",
		  "the reference, once or for each prediction; or a folder of their sources"),
	OPT_SWITCH("summary", &summary,
		   "print one row for each file: its mean scores and late-time alpha"),
	OPT_SWITCH("mean", &mean, "average the files' curves and spectra before scoring them"),
	OPT_WINDOW(&window_options),
	OPT_INTEGER("context", &context, 1, FLOW_MAX_FRAMES, "N",
		    "number of a prediction's frames that were given to the model (default: as "
		    "marked, or 1)"),
	OPT_TABLE_OUTPUT,
	OPT_FRAMES,
	OPT_SCALES,
	OPT_BOUNDARY,
	OPT_END,
};

static const struct tool tool = {
	.summary = "Scores predictions against references, with frames paired by time, beside the\n"
		   "scores of repeating the last frame. Without --reference, the reference is the "
		   "second\n"
		   "of two files, or else the source that each prediction records.",
	.operands = "[PREDICTION]...",
	.max_operands = SIZE_MAX,
	.example = "rti-compare -o scores.csv rollout.nc run3/00.nc\n"
		   "rti-compare --summary --mean --reference run3 rollouts/*.nc",
	.flags = flags,
};

static const char *reference_for(const char *const *prediction)
{
	const size_t position = (size_t)(prediction - predictions.item);
	return references.count ? references.item[position % references.count] : NULL;
}

static void put_rows(const struct results_table *report, struct texts files)
{
	struct comparison comparison = {0};
	for (size_t i = 0; i < files.count; i++)
		comparison_add(&comparison, files.item[i], reference_for(&files.item[i]), context,
			       &shared.input);
	if (summary)
		put_score_summary(report, files.item[0], &comparison, shared.input.frames,
				  &window_options);
	else
		put_scores(report, files.item[0], &comparison, shared.input.frames);
	comparison_free(&comparison);
}

int main(int argc, char **argv)
{
	predictions = parse_options(argc, argv, &tool);
	parse_window(&window_options, summary);
	if (!references.count && predictions.count == 2)
		references = (struct texts){1, &predictions.item[--predictions.count]};
	if (references.count > 1 && references.count != predictions.count)
		usage_error("give --reference once, or once for each of the %zu predictions",
			    predictions.count);
	tabulate_files(predictions, shared.output, mean, score_layout(summary), put_rows);
	return 0;
}
