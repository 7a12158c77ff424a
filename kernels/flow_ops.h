/* The flow solver's operations. */
#ifndef KERNELS_FLOW_OPS_H
#define KERNELS_FLOW_OPS_H

#define FLOW_OPS(X)

#endif
