/* Which flow a prediction is compared with. */
#ifndef DIAG_REFERENCE_H
#define DIAG_REFERENCE_H
#include "io/flow.h"

/*
 * `given` is a file, a folder, or NULL for the source that the prediction records. In a folder, it
 * is the file named as that source, or else as the prediction. For free().
 */
char *find_reference(const struct flow *prediction, const char *given);

#endif
