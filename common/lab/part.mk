libcommon_a_SOURCES += \
	common/lab/camera.c common/lab/camera.h \
	common/lab/correlation.c common/lab/correlation.h \
	common/lab/interrogation.c common/lab/interrogation.h \
	common/lab/lanes.h \
	common/lab/piv.c common/lab/piv.h \
	common/lab/piv_render.c \
	common/lab/plif.c common/lab/plif.h \
	common/lab/plif_render.c \
	common/lab/pulse.c common/lab/pulse.h \
	common/lab/rays.c common/lab/rays.h \
	common/lab/scene.c common/lab/scene.h \
	common/lab/shadows.c \
	common/lab/spline.c common/lab/spline.h \
	common/lab/streaks.c common/lab/streaks.h \
	common/lab/vectors.c common/lab/vectors.h

bin_PROGRAMS += bin/rti-plif bin/rti-piv
dist_man_MANS += man/rti-plif.1 man/rti-piv.1

check_PROGRAMS += tests/images tests/lab
tests_images_LDADD = $(SUITE_LDADD)
tests_lab_LDADD = $(SUITE_LDADD)
TESTS += tests/images tests/lab tests/tools/lab.sh
EXTRA_DIST += tests/tools/lab.sh
