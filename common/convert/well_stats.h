/*
 * Global normalisation in the form of The Well's stats.yaml: `rms` and `rms_delta` hold a number
 * for each scalar field and a list for `velocity`.
 */
#ifndef CONVERT_WELL_STATS_H
#define CONVERT_WELL_STATS_H
#include "convert/convert.h"
#include "models/model.h"

/* A usage error unless a file is named just when the normalisation is global. */
void well_stats_require(const struct model *model, const char *file);

/* Returns whether the file has only the sections that well_stats_text() writes. */
bool well_stats_read(struct model *model, const char *file);

/* The same, and converts the scales from the training set's units to those that models see here. */
void well_stats_import(struct model *model, const char *file, struct data_units units);

char *well_stats_text(const struct model *model); /* for free() */

#endif
