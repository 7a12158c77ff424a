/* Figures from flows and tables. */
#include <math.h>

#include "cli/error.h"
#include "plot/plot.h"

static struct figure figure = {.range = {-INFINITY, INFINITY}};
static struct snapshot_options snapshots = {.y = -1, .count = 5, .rate = 8, .input = &shared.input};
static struct curve_options curves = {.against = "time", .shade = {NAN, NAN}};
static const char *range, *shade;

static const struct flag flags[] = {
	OPT_OUTPUT_AS("write a .png, .svg, .pdf or .gif (default: PNG on standard output)"),
	OPT_TEXT("title", &figure.title, "TEXT", "a title above the figure"),
	OPT_TEXTS("label", &figure.labels, "TEXT",
		  "what to call a file; give one for each, in order"),
	OPT_INTEGER("panel-size", &figure.panel_size, 50, 4000, "N",
		    "pixels along a panel's longer side"),
	OPT_TEXT("range", &range, "LOW:HIGH", "the span of the colours, or of the vertical axes"),
	OPT_CHOICE("field", &snapshots.field, "c|u|v|w", "flows: the field to show"),
	OPT_INTEGER("y", &snapshots.y, 0, INT_MAX, "J",
		    "flows in 3D: the plane (default: the middle one)"),
	OPT_INTEGER("count", &snapshots.count, 1, 64, "N", "flows: snapshots in a strip"),
	OPT_REAL("rate", &snapshots.rate, 0.1, 50, "R", "flows: an animation's frames a second"),
	OPT_FRAMES,
	OPT_TEXT("columns", &curves.columns, "NAME,...",
		 "tables: draw these columns, a panel each"),
	OPT_TEXT("against", &curves.against, "NAME", "tables: the horizontal axis"),
	OPT_SWITCH("log", &curves.logarithmic, "tables: make the vertical axes logarithmic"),
	OPT_TEXT("shade", &shade, "T0:T1", "tables: mark this interval, such as a fit's window"),
	OPT_END,
};

static const struct tool tool = {
	.summary = "Draws flows as a strip of snapshots with a row for each or, in a .gif, as an\n"
		   "animation. With --columns, draws curves from tables instead.",
	.operands = "[FILE]...",
	.max_operands = 64,
	.example = "rti-plot --label simulation --label emulator -o both.gif dns.nc rollout.nc\n"
		   "rti-alpha dns.nc | rti-plot --columns h,alpha -o growth.png",
	.flags = flags,
};

int main(int argc, char **argv)
{
	figure.files = parse_options(argc, argv, &tool);
	figure.output = shared.output;
	if (figure.labels.count && figure.labels.count != figure.files.count)
		usage_error("give --label once for each of the %zu files, or not at all",
			    figure.files.count);
	if (range)
		parse_interval("--range", range, figure.range);
	if (shade)
		parse_interval("--shade", shade, curves.shade);
	if (shade && isinf(curves.shade[1] - curves.shade[0]))
		usage_error("--shade needs both ends");

	bool for_flows = option_given(&snapshots.field) || option_given(&snapshots.y) ||
			 option_given(&snapshots.count) || option_given(&snapshots.rate) ||
			 option_given(&shared.input.frames);
	bool for_tables = option_given(&curves.against) || curves.logarithmic || shade;
	if (curves.columns && for_flows)
		usage_error(
			"--field, --y, --count, --rate and --frames are for flows, not --columns");
	if (!curves.columns && for_tables)
		usage_error("--against, --log and --shade need --columns");

	if (curves.columns)
		plot_curves(&figure, &curves);
	else
		plot_snapshots(&figure, &snapshots);
	return 0;
}
