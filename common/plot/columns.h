/* Which columns of a table are drawn, against which, and under what names. */
#ifndef PLOT_COLUMNS_H
#define PLOT_COLUMNS_H
#include "plot/plot.h"
#include "plot/table_kinds.h"

enum { MOST_COLUMNS = 12, MOST_JOINED = 5 };

/* The user's choice, or else the kind's, or else the table's first column and the rest of its
 * numbers. */
const char *choose_against(const struct table_choices *choices, const struct kind *kind,
			   const struct table *table);
char *choose_columns(const struct table_choices *choices, const struct kind *kind,
		     const struct table *table, const char *against); /* for free() */

/* Whether `against` holds names to be listed, and no scale. */
bool is_categorical(const struct table_choices *choices, const struct kind *kind,
		    const struct table *table, const char *against);

/* The columns of one panel. */
struct group {
	size_t count;
	const char *column[MOST_JOINED];
};

/* Splits in place at each +, unless that is part of a column's name. */
struct group split_group(const struct table *table, char *joined);

char *group_label(const struct kind *kind, const struct group *group); /* for free() */

/* A column's name in the key; NULL if it is alone. */
const char *group_role(const struct kind *kind, const struct group *group, size_t i);

#endif
