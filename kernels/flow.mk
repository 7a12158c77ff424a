noinst_HEADERS += kernels/flow_ops.h
