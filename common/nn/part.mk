libcommon_a_SOURCES += \
	common/nn/arena.c common/nn/arena.h \
	common/nn/attention.c common/nn/attention.h \
	common/nn/buckets.c common/nn/buckets.h \
	common/nn/convolution.c common/nn/convolution.h \
	common/nn/gradient_reduction.c common/nn/gradient_reduction.h \
	common/nn/channels_last_layers.c common/nn/channels_last_layers.h \
	common/nn/convolution_weights.c common/nn/convolution_weights.h \
	common/nn/layers.c common/nn/layers.h \
	common/nn/optimiser.c common/nn/optimiser.h \
	common/nn/optimiser_shards.c common/nn/optimiser_shards.h \
	common/nn/orthogonalise.c common/nn/orthogonalise.h \
	common/nn/parameters.c common/nn/parameters.h \
	common/nn/spectral.c common/nn/spectral.h \
	common/nn/split_convolution.c common/nn/split_convolution.h \
	common/nn/step_timer.c common/nn/step_timer.h \
	common/nn/tape.c common/nn/tape.h

check_PROGRAMS += tests/convolutions
tests_convolutions_LDADD = $(DEVICE_SUITE_LIBS)
TESTS += tests/convolutions
