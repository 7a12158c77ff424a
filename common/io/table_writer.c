/* CSV follows RFC 4180, with Unix line ends. In netCDF a column is a variable along `row`. */
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/error.h"
#include "io/dataset.h"
#include "io/table.h"

struct table_writer {
	struct output *output;
	const struct column *columns;
	size_t count, row, column;
	bool is_log;
	struct dataset dataset; /* netCDF only; a column's id is its position */
	FILE *line; /* CSV only: what has not been sent yet, held in `text` */
	char *text;
	size_t length;
};

static void define_variables(struct table_writer *writer)
{
	struct dataset dataset = writer->dataset =
		(writer->is_log ? dataset_create_classic : dataset_create)(writer->output);
	int row = 0, id = 0;
	NC(nc_def_dim, dataset, "row", NC_UNLIMITED, &row);
	NC(nc_set_fill, dataset, NC_FILL, &(int){0}); /* HDF5 insists, for strings */
	for (size_t i = 0; i < writer->count; i++) {
		const struct column *column = &writer->columns[i];
		NC(nc_def_var, dataset, column->name, column->units ? NC_DOUBLE : NC_STRING, 1,
		   &row, &id);
		if (!column->units)
			continue;
		dataset_put_text(dataset, id, "units", column->units);
		dataset_put_number(dataset, id, "_FillValue", NAN);
	}
	dataset_put_globals(dataset, &(struct attributes){0});
	dataset_check(dataset, NC_LOCKED(nc_enddef(dataset.id)));
}

static struct table_writer *create(const char *name, const struct column *columns, size_t count,
				   bool is_log)
{
	struct table_writer *writer = allocate(1, sizeof *writer);
	*writer = (struct table_writer){
		.output = output_begin(name), .columns = columns, .count = count, .is_log = is_log};
	if (output_has_suffix(writer->output, ".nc")) {
		define_variables(writer);
		return writer;
	}

	/* The header goes with the first row, so a tool that fails before that prints nothing. */
	writer->line = open_memstream(&writer->text, &writer->length);
	if (!writer->line)
		fail("out of memory");
	for (size_t i = 0; i < count; i++)
		fprintf(writer->line, "%s%c", columns[i].name, i + 1 < count ? ',' : '\n');
	return writer;
}

struct table_writer *table_create(const char *name, const struct column *columns, size_t count)
{
	return create(name, columns, count, false);
}

struct table_writer *table_create_log(const char *name, const struct column *columns, size_t count)
{
	return create(name, columns, count, true);
}

static void send_line(struct table_writer *writer)
{
	if (fflush(writer->line))
		fail("out of memory");
	output_write(writer->output, writer->text, writer->length);
	rewind(writer->line);
}

static void end_cell(struct table_writer *writer)
{
	bool row_is_full = ++writer->column == writer->count;
	if (writer->line)
		fputc(row_is_full ? '\n' : ',', writer->line);
	if (!row_is_full)
		return;
	if (writer->line)
		send_line(writer);
	else if (writer->is_log)
		dataset_check(writer->dataset, NC_LOCKED(nc_sync(writer->dataset.id)));
	if (writer->is_log)
		output_publish(writer->output);
	writer->column = 0;
	writer->row++;
}

void table_put_number(struct table_writer *writer, double number)
{
	assert(writer->columns[writer->column].units);
	if (!writer->line)
		NC(nc_put_var1_double, writer->dataset, (int)writer->column, &writer->row, &number);
	else if (!isnan(number))
		fprintf(writer->line, "%.10g", number + 0.0); /* the sum turns -0 into 0 */
	end_cell(writer);
}

void table_put_numbers(struct table_writer *writer, const double *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		table_put_number(writer, numbers[i]);
}

static void put_csv_text(FILE *line, const char *text)
{
	const char *quote = strpbrk(text, ",\"\r\n\t;") ? "\"" : "";
	fputs(quote, line);
	if (strspn(text, "=+-@\t\r"))
		fputc('\'', line);
	for (; *text; text++) {
		if (*text == '"')
			fputc('"', line);
		fputc(*text, line);
	}
	fputs(quote, line);
}

void table_put_text(struct table_writer *writer, const char *text)
{
	assert(!writer->columns[writer->column].units);
	if (writer->line)
		put_csv_text(writer->line, text);
	else
		NC(nc_put_var1_string, writer->dataset, (int)writer->column, &writer->row, &text);
	end_cell(writer);
}

void table_finish(struct table_writer *writer)
{
	assert(!writer->column);
	if (writer->line) {
		send_line(writer);
		fclose(writer->line);
		free(writer->text);
	} else {
		dataset_close(writer->dataset);
	}
	output_commit(writer->output);
	free(writer);
}
