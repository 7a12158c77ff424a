#include "import/piv_table.h"

#include <math.h>

#include "cli/error.h"
#include "import/piv_dialect.h"

/* The current row's number in that role, or `otherwise` if no column has it. */
static double number_in(const struct delimited *table, const struct piv_dialect *dialect, int role,
			double otherwise)
{
	const int column = dialect->column[role];
	return column < 0 ? otherwise : delimited_number(table, (size_t)column);
}

static struct vector read_row(const struct delimited *table, const struct piv_dialect *dialect,
			      bool zero_holes)
{
	double value[PIV_QUANTITIES];
	for (int role = 0; role < PIV_QUANTITIES; role++)
		value[role] = number_in(table, dialect, role, NAN) * dialect->factor[role];
	if (!isfinite(value[PIV_X]) || !isfinite(value[PIV_Y]))
		fail("%s: row %zu has no position", table->name, table->line);

	const float u = (float)value[PIV_U], w = (float)value[PIV_V];
	const bool good = isfinite(u) && isfinite(w) && !(zero_holes && u == 0 && w == 0) &&
			  number_in(table, dialect, PIV_VALID, 1) > 0 &&
			  number_in(table, dialect, PIV_FLAGS, 0) != 1 &&
			  number_in(table, dialect, PIV_MASK, 0) == 0;
	return (struct vector){{value[PIV_X], value[PIV_Y]}, {good ? u : NAN, good ? w : NAN}};
}

struct vectors piv_table_read(const char *name, const struct piv_options *options)
{
	struct input input = input_open(name);
	struct delimited table = delimited_open(&input);
	const struct piv_dialect dialect = piv_dialect_of(&table, options);

	struct vectors vectors = {0};
	for (size_t capacity = 0; delimited_next(&table);) {
		if (vectors.count == capacity) {
			capacity = 2 * capacity + 1024;
			vectors.item = reallocate(vectors.item, capacity, sizeof *vectors.item);
		}
		vectors.item[vectors.count++] = read_row(&table, &dialect, options->zero_holes);
	}
	if (!vectors.count)
		fail("%s: holds no vectors", name);
	if (vectors.count < dialect.rows)
		fail("%s: truncated: it has %zu of the %zu vectors that its header promises", name,
		     vectors.count, dialect.rows);
	delimited_close(&table);
	input_close(&input);
	return vectors;
}
