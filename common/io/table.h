/* Tables of measurements: CSV with one header row, or netCDF if the name ends in ".nc". */
#ifndef IO_TABLE_H
#define IO_TABLE_H
#include <stdbool.h>
#include <stddef.h>

struct column {
	const char *name;
	const char *units; /* as UDUNITS spells them, "1" for none; NULL makes a column of text */
};

struct table_writer;

/* NULL or "-" is standard output. The columns must outlive the writer. */
struct table_writer *table_create(const char *name, const struct column *columns, size_t count);

/*
 * Cells are put from left to right, and a full row is written at once. NAN is an empty cell. In
 * CSV, a text that a spreadsheet would run as a formula gets a leading apostrophe.
 */
void table_put_number(struct table_writer *writer, double number);
void table_put_numbers(struct table_writer *writer, const double *numbers, size_t count);
void table_put_text(struct table_writer *writer, const char *text);

/* Gives the file its name, and frees the writer. */
void table_finish(struct table_writer *writer);

/* One column, read back; an empty cell is NAN. */
struct series {
	size_t count;
	double *value;
};

/*
 * Reads the named columns of either kind of table into series[0 .. count), whose values are for
 * free(). Fails if a column is missing or holds anything but numbers.
 */
void table_read(const char *name, const char *const *columns, size_t count, struct series *series);

#endif
