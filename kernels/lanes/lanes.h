/* A back end for tests that behaves as a GPU does, on any machine. */
#ifndef KERNELS_LANES_LANES_H
#define KERNELS_LANES_LANES_H
#include "kernels/backend.h"

const char *open_lanes(struct backend *backend, failure_handler fail);

/* Device memory can be touched only between these two. */
void lanes_unlock(void);
void lanes_lock(void);

#endif
