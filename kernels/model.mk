KERNELS += kernels/canvas.c kernels/fields.c kernels/frame_attention.c kernels/head_norm.c \
	kernels/losses.c kernels/matrices.c kernels/patches.c kernels/rms_norm.c kernels/rotation.c \
	kernels/shifts.c kernels/softmax.c
noinst_HEADERS += kernels/model_ops.h kernels/attention_ops.h kernels/field_ops.h \
	kernels/matrix_ops.h kernels/patch_ops.h kernels/fields.h kernels/heads.h \
	kernels/attention_by_products.h kernels/product_key.h kernels/cpu/tiles.h kernels/cpu/head_layouts.h \
	kernels/cuda/blas_call.h kernels/cuda/fused_attention.h kernels/cuda/fused_plans.h \
	kernels/cuda/hopper.h kernels/cuda/hopper_attention.h

KERNELS += kernels/cells.c kernels/depthwise.c kernels/modes.c kernels/stacking.c
noinst_HEADERS += kernels/cell_ops.h kernels/mode_ops.h
KERNELS += kernels/optimisers.c
noinst_HEADERS += kernels/optimiser_ops.h

CPU_KERNELS += kernels/cpu/attention.c
libcommon_a_SOURCES += kernels/cpu/product.c

# Small blocks of scores, so that small tests have several.
liblanes_a_SOURCES += kernels/lanes/product.c kernels/attention_by_products.c \
	kernels/lanes/attention.c
liblanes_a_CFLAGS += -DMOST_SCORES=20000

CUDA_HOST_SOURCES += kernels/cuda/product.c kernels/cuda/attention.c kernels/attention_by_products.c
EXTRA_DIST += kernels/cuda/hopper_attention.cu
if CUDNN
CUDA_HOST_SOURCES += kernels/cuda/fused_attention.c kernels/cuda/fused_plans.c
CUDA_LIBS += -lcudnn
endif

check_PROGRAMS += tests/operations
tests_operations_SOURCES = tests/operations.c tests/operations.h tests/operation_cases.c \
	tests/baseline_cases.c
tests_operations_LDADD = $(DEVICE_SUITE_LIBS)
TESTS += tests/operations

if CUDNN
check_PROGRAMS += tests/fused_plans
tests_fused_plans_SOURCES = tests/fused_plans.c kernels/cuda/fused_plans.c
tests_fused_plans_CFLAGS = $(AM_CFLAGS) $(CUDA_CPPFLAGS) -DVARIANT=cuda -DCUDA_HOME='"$(CUDA_HOME)"'
tests_fused_plans_LDADD = $(SUITE_LDADD) $(CUDA_LDFLAGS) -lcudnn
TESTS += tests/fused_plans
endif
