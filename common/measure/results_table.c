#include "measure/results_table.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

void results_end_row(const struct results_table *report, const char *name, const double *spreads,
		     size_t count)
{
	if (report->mean)
		table_put_numbers(report->table, spreads, count);
	if (report->named)
		table_put_text(report->table, name);
}

void tabulate_files(struct texts files, const char *output, bool mean, struct table_layout layout,
		    void (*put_rows)(const struct results_table *report, struct texts files))
{
	struct results_table report = {.mean = mean,
				       .named = !mean && files.count > 1 &&
						strcmp(layout.columns[0].name, "file") != 0};
	size_t count = layout.count - (mean ? 0 : layout.spreads);
	struct column *columns = allocate(count + 1, sizeof *columns);
	memcpy(columns, layout.columns, count * sizeof *columns);
	if (report.named)
		columns[count++] = (struct column){"file", NULL};

	report.table = table_create(output, columns, count);
	const size_t group = mean ? files.count : 1;
	for (size_t at = 0; at < files.count; at += group)
		put_rows(&report, (struct texts){group, files.item + at});
	table_finish(report.table);
	free(columns);
}
