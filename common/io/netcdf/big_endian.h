/* Floats and doubles in the byte order of netCDF classic records. */
#ifndef IO_NETCDF_BIG_ENDIAN_H
#define IO_NETCDF_BIG_ENDIAN_H
#include "base/input.h"
#include "base/output.h"

/* False if the input ends first. */
bool read_big_floats(struct input *input, uint64_t offset, float *values, size_t count);
bool read_big_double(struct input *input, uint64_t offset, double *value);

void write_big_floats(struct output *output, const float *values, size_t count);
void write_big_double(struct output *output, double value);

#endif
