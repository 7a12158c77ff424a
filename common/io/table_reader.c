/* Reads columns of numbers from our tables, also after a spreadsheet has saved them as CSV. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/error.h"
#include "cli/memory.h"
#include "io/dataset.h"
#include "io/table.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct csv {
	const char *name;
	char *rest; /* of the text, which is unquoted in place */
	size_t line, count, capacity;
	char **cell; /* of the current row */
};

static char *trimmed(char *text)
{
	text += strspn(text, " \t");
	for (size_t length = strlen(text); length && strchr(" \t", text[length - 1]);)
		text[--length] = '\0';
	return text;
}

/* Appends the next cell to the row, and returns the character that ended it. */
static char take_cell(struct csv *csv)
{
	char *start = csv->rest, *from = start, *to = start;
	bool quoted = false;
	for (; *from && (quoted || !strchr(",\r\n", *from)); from++) {
		if (*from == '"' && !(quoted && from[1] == '"'))
			quoted = !quoted;
		else
			*to++ = *from == '"' ? *from++ : *from;
	}
	if (quoted)
		fail("%s: row %zu: a quote is never closed", csv->name, csv->line);
	char end = *from;
	csv->rest = from + (end != '\0') + (end == '\r' && from[1] == '\n');
	*to = '\0';

	if (csv->count == csv->capacity)
		csv->cell = reallocate(csv->cell, csv->capacity += 16, sizeof *csv->cell);
	csv->cell[csv->count++] = trimmed(start);
	return end;
}

/* Passes over rows with nothing in them. False at the end. */
static bool take_row(struct csv *csv)
{
	while (*csv->rest) {
		csv->line++;
		csv->count = 0;
		while (take_cell(csv) == ',')
			continue;
		for (size_t i = 0; i < csv->count; i++)
			if (*csv->cell[i])
				return true;
	}
	return false;
}

static size_t find_column(const struct csv *header, const char *column, const char *first_line)
{
	size_t found = header->count;
	for (size_t i = 0; i < header->count; i++) {
		if (strcmp(header->cell[i], column) != 0)
			continue;
		if (found < header->count)
			fail("%s: has two columns named %s", header->name, column);
		found = i;
	}
	if (found == header->count)
		fail("%s: has no column %s among the comma-separated names in its first row: %s",
		     header->name, column, first_line);
	return found;
}

static double cell_number(const struct csv *csv, size_t position, const char *column)
{
	char *text = csv->cell[position], *end = text;
	double number = *text ? strtod(text, &end) : NAN;
	if (*end)
		fail("%s: row %zu: '%s' in column %s is not a number", csv->name, csv->line, text,
		     column);
	return number;
}

static void read_csv(const char *name, char *text, const char *const *columns, size_t count,
		     struct series *series)
{
	if (!strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		text += strlen(BYTE_ORDER_MARK);
	const char *first = text + strspn(text, "\r\n");
	char *first_line = format_text("%.*s", (int)strcspn(first, "\r\n"), first);
	struct csv csv = {.name = name, .rest = text};
	if (!take_row(&csv))
		fail("%s: is empty", name);

	size_t width = csv.count, *position = allocate(count, sizeof *position), capacity = 0;
	for (size_t i = 0; i < count; i++)
		position[i] = find_column(&csv, columns[i], first_line);
	for (size_t row = 0; take_row(&csv); row++) {
		if (csv.count != width)
			fail("%s: row %zu has %zu cells, but the header has %zu", name, csv.line,
			     csv.count, width);
		bool grow = row == capacity;
		capacity = grow ? 2 * capacity + 64 : capacity;
		for (size_t i = 0; i < count; i++) {
			if (grow)
				series[i].value =
					reallocate(series[i].value, capacity, sizeof(double));
			series[i].value[series[i].count++] =
				cell_number(&csv, position[i], columns[i]);
		}
	}
	free(position);
	free(csv.cell);
	free(first_line);
}

static struct series read_variable(struct dataset dataset, const char *column)
{
	int id = 0, rank = 0, dimension[NC_MAX_VAR_DIMS];
	nc_type type = NC_NAT;
	if (NC_STATUS(nc_inq_varid, dataset, column, &id))
		fail("%s: has no column %s; its variables: %s", dataset.name, column,
		     dataset_list_variables(dataset));
	NC(nc_inq_var, dataset, id, NULL, &type, &rank, dimension, NULL);
	if (rank != 1 || type == NC_CHAR || type >= NC_STRING)
		fail("%s: %s is not a column of numbers", dataset.name, column);

	struct series series = {0};
	NC(nc_inq_dimlen, dataset, dimension[0], &series.count);
	series.value = allocate(series.count, sizeof *series.value);
	NC(nc_get_var_double, dataset, id, series.value);
	return series;
}

static void read_netcdf(struct input *input, const char *const *columns, size_t count,
			struct series *series)
{
	struct dataset dataset = dataset_open(input);
	for (size_t i = 0; i < count; i++) {
		series[i] = read_variable(dataset, columns[i]);
		if (series[i].count != series[0].count)
			fail("%s: %s and %s differ in length", input->name, columns[0], columns[i]);
	}
	dataset_close(dataset);
}

void table_read(const char *name, const char *const *columns, size_t count, struct series *series)
{
	struct input input = input_open(name);
	if (!input.path)
		input_spool(&input, "");
	memset(series, 0, count * sizeof *series);

	char magic[4] = "";
	input_read(&input, 0, magic, sizeof magic);
	if (!memcmp(magic, "\211HDF", 4) || (!memcmp(magic, "CDF", 3) && magic[3] < '\t')) {
		read_netcdf(&input, columns, count, series);
	} else {
		require_memory((double)input.size, input.name);
		char *text = allocate(input.size + 1, 1);
		size_t size = input_read(&input, 0, text, input.size);
		if (strlen(text) != size)
			fail("%s: is neither CSV in UTF-8 nor netCDF", input.name);
		read_csv(input.name, text, columns, count, series);
		free(text);
	}
	input_close(&input);
}
