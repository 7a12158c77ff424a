libcommon_a_SOURCES += common/nn/arena.c common/nn/arena.h \
	common/nn/buckets.c common/nn/buckets.h common/nn/reduction.c common/nn/reduction.h \
	common/nn/shards.c common/nn/shards.h common/nn/attention.c \
	common/nn/attention.h common/nn/convolution.c common/nn/convolution.h common/nn/layers.c \
	common/nn/layers.h common/nn/optimiser.c common/nn/optimiser.h common/nn/parameters.c \
	common/nn/parameters.h common/nn/random.c common/nn/random.h \
	common/nn/selection.c common/nn/selection.h common/nn/tape.c common/nn/tape.h
libcommon_a_SOURCES += common/nn/cells.c common/nn/cells.h common/nn/spectral.c common/nn/spectral.h
libcommon_a_SOURCES += common/nn/splitting.c common/nn/splitting.h

check_PROGRAMS += tests/convolutions
tests_convolutions_LDADD = $(DEVICE_SUITE_LIBS)
TESTS += tests/convolutions
libcommon_a_SOURCES += common/nn/orthogonalise.c common/nn/orthogonalise.h
