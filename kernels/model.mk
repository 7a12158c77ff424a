noinst_HEADERS += kernels/model_ops.h
