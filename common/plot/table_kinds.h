/* What each tool's table looks like, how it is best drawn, and what its columns mean. */
#ifndef PLOT_TABLE_KINDS_H
#define PLOT_TABLE_KINDS_H
#include "io/table/table.h"

enum guide { GUIDE_NONE, GUIDE_ALPHA, GUIDE_KOLMOGOROV, GUIDE_UNIT_CIRCLE };

struct kind {
	const char *name;
	const char *marks; /* the columns that tell it, between commas */
	const char *against, *columns; /* as the options; NULL for the first column, and the rest */
	const char *subject; /* in a panel of several columns, what the first is called */
	bool log, log_x;
	bool points; /* its rows are separate results, and no curve */
	bool unrelated; /* not even a thin line joins them */
	bool upright; /* `against` goes up the page */
	bool noisy; /* a long curve is averaged in bins */
	int moments; /* if not 0, it has a curve for each frame; this many compare several tables */
	enum guide guide;
	const struct kind *more; /* further panels, on other axes */
};

const struct kind *kind_of(const struct table *table);

/* With its unit; the column's own name if it is unknown. */
const char *column_label(const struct kind *kind, const char *column);

/* What a column is called beside the first of its panel, or NULL if it is no companion of that. */
const char *companion_name(const char *column);

bool is_growth_coefficient(const char *column);

#endif
