/* MATLAB's files of versions 5 to 7, through matio. Private to this folder. */
#ifndef IO_ARRAY_MAT_V5_H
#define IO_ARRAY_MAT_V5_H
#include <matio.h>

#include "base/input.h"
#include "io/netcdf/numbers.h"

/* NULL if the file is of another kind. Fails if it is cut short. */
mat_t *mat_v5_open(struct input *file);

/* The whole variable, for Mat_VarFree(). */
matvar_t *mat_v5_read(mat_t *mat, const struct input *file, const char *name);

/* Whether it holds real numbers, and of which type. */
bool mat_v5_type(const matvar_t *variable, enum number_type *type);

#endif
