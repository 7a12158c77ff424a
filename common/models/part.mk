libcommon_a_SOURCES += \
	common/models/architecture.h \
	common/models/baseline.c common/models/baseline.h \
	common/models/convnext.c common/models/fno.c \
	common/models/canvas.c common/models/canvas.h \
	common/models/config.c common/models/config.h \
	common/models/context.c common/models/context.h \
	common/models/curriculum.c common/models/curriculum.h \
	common/models/corpus.c common/models/corpus.h \
	common/models/draws.c common/models/draws.h \
	common/models/extension.c common/models/extension.h \
	common/models/fields.c common/models/fields.h \
	common/models/forecast.c common/models/forecast.h \
	common/models/geometry.c common/models/geometry.h \
	common/models/learner.c common/models/learner.h \
	common/models/logbook.c common/models/logbook.h \
	common/models/model.c common/models/model.h \
	common/models/network.c common/models/network.h \
	common/models/pace.c common/models/pace.h \
	common/models/recipe.c common/models/recipe.h \
	common/models/rollout.c common/models/rollout.h \
	common/models/statistics.c common/models/statistics.h \
	common/models/task.c common/models/task.h \
	common/models/training.c common/models/training.h \
	common/models/validation.c common/models/validation.h \
	common/models/walrus.c common/models/walrus.h \
	common/models/walrus_weights.c common/models/walrus_weights.h \
	common/models/weights.c common/models/weights.h
libcommon_a_SOURCES += common/models/courses.c common/models/courses.h common/models/mixture.c \
	common/models/mixture.h common/models/orientation.c common/models/orientation.h \
	common/models/spectrum_term.c common/models/spectrum_term.h
libcommon_a_SOURCES += common/models/portion.c common/models/portion.h common/models/run.h \
	common/models/signature.c common/models/state.c common/models/step.c
libcommon_a_SOURCES += common/models/emulator.c common/models/emulator.h common/models/motion.c \
	common/models/motion.h common/models/prediction.c common/models/prediction.h \
	common/models/timeline.c common/models/timeline.h common/io/own_files.c common/io/own_files.h
bin_PROGRAMS += bin/walrus-train bin/walrus-rollout

dist_man_MANS += man/walrus-train.1 man/walrus-rollout.1

check_PROGRAMS += tests/orientation tests/golden tests/gradients tests/released
tests_golden_LDADD = $(DEVICE_SUITE_LIBS)
tests_gradients_LDADD = $(DEVICE_SUITE_LIBS)
tests_orientation_LDADD = $(SUITE_LDADD)
tests_released_LDADD = $(SUITE_LDADD)
TESTS += tests/orientation tests/golden tests/gradients tests/released tests/tools/walrus.sh
EXTRA_DIST += tests/tools/walrus.sh

check_PROGRAMS += tests/baselines
tests_baselines_LDADD = $(DEVICE_SUITE_LIBS)
TESTS += tests/baselines tests/tools/baselines.sh
EXTRA_DIST += tests/tools/baselines.sh

TESTS += tests/tools/resume.sh tests/tools/parallel.sh
EXTRA_DIST += tests/tools/resume.sh tests/tools/parallel.sh tests/tools/training-lib.sh
TESTS += tests/tools/rollout.sh tests/tools/training.sh
EXTRA_DIST += tests/tools/rollout.sh tests/tools/training.sh
check_PROGRAMS += tests/sharing
tests_sharing_LDADD = $(DEVICE_SUITE_LIBS)
TESTS += tests/sharing
