/* Kinetic energy and released potential energy, a row a frame. */
#include <stdint.h>

#include "cli/error.h"
#include "diag/record.h"
#include "io/table.h"

static const struct column columns[] = {
	{"frame", "1"}, {"time", "s"}, {"ke", "m3 s-2"}, {"dpe", "m3 s-2"}, {"file", NULL},
};

int main(int argc, char **argv)
{
	bool mean = false;
	const struct flag flags[] = {
		OPT_SWITCH("mean", &mean, "average over the files, frame by frame"),
		OPT_TABLE_OUTPUT,
		OPT_FRAMES,
		OPT_ATWOOD,
		OPT_GRAVITY,
		OPT_END,
	};
	const struct tool tool = {
		.summary = "Prints the kinetic energy of each frame, and the potential energy "
			   "released\n"
			   "since the first, for unit density and horizontal area.",
		.operands = "[FILE]...",
		.max_operands = SIZE_MAX,
		.example = "rti-energy --mean -o energy.csv run3/*.nc",
		.flags = flags,
	};
	struct texts files = parse_options(argc, argv, &tool);

	size_t group = mean ? files.count : 1;
	bool named = group < files.count;
	struct table_writer *table =
		table_create(shared.output, columns, COUNT_OF(columns) - !named);
	for (size_t at = 0; at < files.count; at += group) {
		struct texts some = {group, files.item + at};
		struct record record = record_measure(some, MEASURE_ENERGY, &shared.input);
		for (size_t i = 0; i < record.count; i++) {
			double row[] = {(double)record.frame[i], record.mixing[i].time,
					record.kinetic[i], record.released[i]};
			table_put_numbers(table, row, COUNT_OF(row));
			if (named)
				table_put_text(table, record.name);
		}
		record_free(&record);
	}
	table_finish(table);
	return 0;
}
