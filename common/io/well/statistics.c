#include "io/well/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/output.h"
#include "io/flow/flow.h"

enum statistic { MEAN, DEVIATION, RMS, STATISTICS };

struct sums {
	double count, values, squares;
};

struct well_stats {
	struct output *output;
	float *before[FIELD_COUNT]; /* NULL for a component that there is not */
	struct sums sums[2][FIELD_COUNT]; /* of the values, and of their changes in a frame */
};

struct well_stats *well_stats_create(const char *name)
{
	struct well_stats *stats = allocate(1, sizeof *stats);
	stats->output = output_begin(name);
	return stats;
}

static void add_up(struct sums *sums, const float *values, const float *less, size_t cells)
{
	for (size_t i = 0; i < cells; i++) {
		const double value = (double)values[i] - (less ? less[i] : 0);
		sums->values += value;
		sums->squares += value * value;
	}
	sums->count += (double)cells;
}

void well_stats_add(struct well_stats *stats, int component, const float *values, size_t cells,
		    bool first)
{
	if (!stats->before[component])
		stats->before[component] = allocate(cells, sizeof *values);
	add_up(&stats->sums[0][component], values, NULL, cells);
	if (!first)
		add_up(&stats->sums[1][component], values, stats->before[component], cells);
	memcpy(stats->before[component], values, cells * sizeof *values);
}

static double statistic_of(struct sums sums, enum statistic which)
{
	const double mean = sums.values / fmax(sums.count, 1);
	const double square = sums.squares / fmax(sums.count, 1);
	return which == MEAN ? mean : sqrt(which == RMS ? square : fmax(square - mean * mean, 0));
}

static void put(struct output *output, char *text)
{
	output_write(output, text, strlen(text));
	free(text);
}

/* YAML 1.1 takes a number for a float only with a point and a signed exponent, as %e gives. */
static void put_statistic(const struct well_stats *stats, const char *tracer, enum statistic which,
			  bool of_changes)
{
	static const char *const names[STATISTICS] = {"mean", "std", "rms"};
	const struct sums *sums = stats->sums[of_changes];
	put(stats->output,
	    format_text("%s%s:\n  %s: %.8e\n", names[which], of_changes ? "_delta" : "", tracer,
			statistic_of(*sums, which)));
	for (int i = 1; i < FIELD_COUNT && stats->before[i]; i++)
		put(stats->output, format_text("%s    - %.8e\n", i == 1 ? "  velocity:\n" : "",
					       statistic_of(sums[i], which)));
}

void well_stats_finish(struct well_stats *stats, const char *tracer)
{
	for (int which = MEAN; which < STATISTICS; which++) {
		put_statistic(stats, tracer, which, false);
		put_statistic(stats, tracer, which, true);
	}
	output_commit(stats->output);
	for (int i = 0; i < FIELD_COUNT; i++)
		free(stats->before[i]);
	free(stats);
}
