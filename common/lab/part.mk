libcommon_a_SOURCES += \
	common/lab/camera.c common/lab/camera.h \
	common/lab/correlation.c common/lab/correlation.h \
	common/lab/displacements.c common/lab/displacements.h \
	common/lab/ray_calibration.c \
	common/lab/interrogation.c common/lab/interrogation.h \
	common/lab/piv.c common/lab/piv.h \
	common/lab/piv_render.c \
	common/lab/plif.c common/lab/plif.h \
	common/lab/plif_render.c \
	common/lab/pulse_energy.c common/lab/pulse_energy.h \
	common/lab/rays.c common/lab/rays.h \
	common/lab/simulated_camera.c common/lab/simulated_camera.h \
	common/lab/spline.c common/lab/spline.h \
	common/lab/streak_filter.c common/lab/streak_filter.h

bin_PROGRAMS += bin/rti-plif bin/rti-piv
dist_man_MANS += man/rti-plif.1 man/rti-piv.1

check_PROGRAMS += tests/images
tests_images_LDADD = $(SUITE_LDADD)
TESTS += tests/images
check_PROGRAMS += tests/lab
tests_lab_LDADD = $(SUITE_LDADD)
TESTS += tests/lab
TOOL_TESTS += tests/tools/lab.sh
