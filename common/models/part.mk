libcommon_a_SOURCES += \
	common/models/canvas.c common/models/canvas.h \
	common/models/config.c common/models/config.h \
	common/models/draws.c common/models/draws.h \
	common/models/forecast.c common/models/forecast.h \
	common/models/geometry.c common/models/geometry.h \
	common/models/learner.c common/models/learner.h \
	common/models/task.c common/models/task.h \
	common/models/walrus.c common/models/walrus.h \
	common/models/weights.c common/models/weights.h

check_PROGRAMS += tests/golden
tests_golden_LDADD = $(DEVICE_SUITE_LIBS)
TESTS += tests/golden
