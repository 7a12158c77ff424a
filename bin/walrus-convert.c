/* walrus-convert: PyTorch's weights to a checkpoint, and back. */
#include <fnmatch.h>
#include <string.h>

#include "cli/error.h"
#include "cli/options.h"
#include "convert/convert.h"

static struct conversion files;
static const char *field = "concentration";

static const struct flag flags[] = {
	OPT_TEXT("config", &files.config, "FILE", "the model's extended_config.yaml"),
	OPT_TEXT("stats", &files.stats, "FILE", "the stats.yaml of its global normalisation"),
	OPT_TEXT("field", &field, "NAME", "the model's field for c"),
	OPT_OUTPUT_AS("write to FILE instead of standard output"),
	OPT_END,
};

static const struct tool tool = {
	.summary =
		"Converts the weights of Walrus, or of a baseline from The Well, from .pt, .pth\n"
		"or .safetensors to a checkpoint.\n"
		"With -o NAME.safetensors it converts Walrus back, and then writes the\n"
		"files that --config and --stats name.",
	.operands = "[FILE]",
	.max_operands = 1,
	.example = "walrus-convert --config extended_config.yaml -o walrus.nc walrus.pt\n"
		   "walrus-convert --stats stats.yaml --field density -o fno.nc best.pt\n"
		   "walrus-convert --config tuned.yaml -o tuned.safetensors tuned.nc",
	.flags = flags,
};

static bool output_matches(const char *pattern)
{
	return shared.output && !fnmatch(pattern, shared.output, FNM_CASEFOLD);
}

static bool same_name(const char *a, const char *b)
{
	return a && b && !strcmp(a, b);
}

int main(int argc, char **argv)
{
	files.input = parse_options(argc, argv, &tool).item[0];
	files.output = shared.output;
	if (!files.config && output_matches("*.safetensors"))
		usage_error("--config must name the model's extended_config.yaml");
	if (same_name(files.config, files.output) || same_name(files.stats, files.output) ||
	    same_name(files.config, files.stats))
		usage_error("-o, --config and --stats must name different files");
	if (output_matches("*.pt") || output_matches("*.pth"))
		usage_error("for PyTorch, the name given to -o must end in .safetensors");

	if (!output_matches("*.safetensors"))
		import_model(&files, field);
	else if (option_given(&field))
		usage_error("--field has no effect on safetensors");
	else
		export_model(&files);
	return 0;
}
