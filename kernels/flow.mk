KERNELS += kernels/slab.c kernels/budget.c kernels/transport.c kernels/projection.c kernels/coupling.c
libcommon_a_SOURCES += kernels/cpu/fourier.c
CUDA_HOST_SOURCES += kernels/cuda/fourier.c
liblanes_a_SOURCES += kernels/lanes/fourier.c
noinst_HEADERS += kernels/flow_ops.h kernels/fourier.h kernels/stencil.h kernels/cpu/stencil.h \
	kernels/cpu/stencil_pack.h kernels/cuda/stencil.h kernels/lanes/stencil.h
