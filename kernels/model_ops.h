/* The models' operations. */
#ifndef KERNELS_MODEL_OPS_H
#define KERNELS_MODEL_OPS_H

#define MODEL_OPS(X)

#endif
