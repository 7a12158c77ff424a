/*
 * Global normalisation in the form of The Well's stats.yaml: `rms` and `rms_delta` hold a number
 * for each scalar field and a list for `velocity`.
 */
#ifndef CONVERT_WELL_STATS_H
#define CONVERT_WELL_STATS_H
#include "models/model.h"

/* A usage error unless a file is named just when the normalisation is global. */
void well_stats_require(const struct model *model, const char *file);

void well_stats_read(struct model *model, const char *file);
char *well_stats_text(const struct model *model); /* for free() */

#endif
