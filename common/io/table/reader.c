/* Reads our tables, also after a spreadsheet has saved them as text. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/memory.h"
#include "io/netcdf/netcdf_file.h"
#include "io/table/delimited.h"
#include "io/table/table.h"

static void grow(struct stored_column *column, size_t rows, size_t capacity)
{
	column->number = reallocate(column->number, capacity, sizeof *column->number);
	if (!column->text)
		return;
	column->text = reallocate(column->text, capacity, sizeof *column->text);
	memset(column->text + rows, 0, (capacity - rows) * sizeof *column->text);
}

static void store(struct stored_column *column, size_t row, size_t capacity,
		  const struct table_cell *cell)
{
	column->number[row] = cell->number;
	if (!cell_is_text(cell))
		return;
	if (!column->text)
		column->text = allocate(capacity, sizeof *column->text);
	bool guarded =
		*cell->text == '\'' && strspn(cell->text + 1, "=+-@\t\r"); /* by our writer */
	column->text[row] = format_text("%s", cell->text + guarded);
}

static void read_text(struct table *table, struct input *input)
{
	struct delimited text = delimited_open(input);
	if (!text.header)
		fail("%s: has no header: a row with a name for each of its %zu columns",
		     table->name, text.columns);
	table->columns = text.columns;
	table->column = allocate(text.columns, sizeof *table->column);
	for (size_t i = 0; i < text.columns; i++)
		table->column[i].name = format_text("%s", text.header[i]);

	for (size_t capacity = 0; delimited_next(&text); table->rows++) {
		bool full = table->rows == capacity;
		capacity = full ? 2 * capacity + 1 : capacity;
		for (size_t i = 0; i < text.columns; i++) {
			if (full)
				grow(&table->column[i], table->rows, capacity);
			store(&table->column[i], table->rows, capacity, &text.cell[i]);
		}
	}
	delimited_close(&text);
}

static void read_strings(struct netcdf_file dataset, int id, struct stored_column *column,
			 size_t rows)
{
	char **strings = allocate(rows, sizeof *strings);
	NC(nc_get_var_string, dataset, id, strings);
	column->text = allocate(rows, sizeof *column->text);
	for (size_t row = 0; row < rows; row++) {
		column->number[row] = NAN;
		if (strings[row] && *strings[row])
			column->text[row] = format_text("%s", strings[row]);
	}
	nc_free_string(rows, strings);
	free(strings);
}

/* The columns are the variables that lie along the same one dimension as the first such. */
static void read_netcdf(struct table *table, struct input *input)
{
	struct netcdf_file dataset = netcdf_open(input);
	int variables = 0, along = -1;
	NC(nc_inq_nvars, dataset, &variables);
	table->column = allocate((size_t)variables, sizeof *table->column);
	for (int id = 0; id < variables; id++) {
		char name[NC_MAX_NAME + 1];
		int rank = 0, dimension[NC_MAX_VAR_DIMS];
		nc_type type = NC_NAT;
		NC(nc_inq_var, dataset, id, name, &type, &rank, dimension, NULL);
		if (rank != 1 || type == NC_CHAR || type > NC_STRING ||
		    (table->columns && dimension[0] != along))
			continue;
		along = dimension[0];
		NC(nc_inq_dimlen, dataset, along, &table->rows);
		require_memory((double)table->rows * variables * sizeof(double), table->name);

		struct stored_column *column = &table->column[table->columns++];
		column->name = format_text("%s", name);
		column->number = allocate(table->rows, sizeof *column->number);
		if (type == NC_STRING)
			read_strings(dataset, id, column, table->rows);
		else
			NC(nc_get_var_double, dataset, id, column->number);
	}
	netcdf_close(dataset);
}

struct table table_load_input(struct input *input)
{
	struct table table = {.name = format_text("%s", input->name)};
	if (input_is_netcdf(input))
		read_netcdf(&table, input);
	else
		read_text(&table, input);
	return table;
}

struct table table_load(const char *name)
{
	struct input input = input_open_file(name);
	struct table table = table_load_input(&input);
	input_close(&input);
	return table;
}

void table_free(struct table *table)
{
	for (size_t i = 0; i < table->columns; i++) {
		struct stored_column *column = &table->column[i];
		for (size_t row = 0; column->text && row < table->rows; row++)
			free(column->text[row]);
		free(column->text);
		free(column->number);
		free(column->name);
	}
	free(table->column);
	free(table->name);
}

static const struct stored_column *find_by(const struct table *table, const char *name,
					   int compare(const char *, const char *))
{
	const struct stored_column *found = NULL;
	for (size_t i = 0; i < table->columns; i++) {
		if (compare(table->column[i].name, name))
			continue;
		if (found)
			fail("%s: has two columns named %s", table->name, name);
		found = &table->column[i];
	}
	return found;
}

const struct stored_column *table_find(const struct table *table, const char *column)
{
	const struct stored_column *exact = find_by(table, column, strcmp);
	return exact ? exact : find_by(table, column, strcasecmp);
}

const struct stored_column *table_column(const struct table *table, const char *column)
{
	const struct stored_column *found = table_find(table, column);
	if (found)
		return found;
	char names[400] = "";
	for (size_t i = 0, used = 0; i < table->columns && used < sizeof names; i++)
		used += (size_t)snprintf(names + used, sizeof names - used, "%s%s", i ? ", " : "",
					 table->column[i].name);
	fail("%s: has no column %s; its columns: %s", table->name, column, *names ? names : "none");
}

const double *table_numbers(const struct table *table, const char *column)
{
	const struct stored_column *found = table_column(table, column);
	for (size_t row = 0; found->text && row < table->rows; row++)
		if (found->text[row])
			fail("%s: row %zu under the header: '%s' in column %s is not a number",
			     table->name, row + 1, found->text[row], column);
	return found->number;
}
