libcommon_a_SOURCES += \
	common/diag/energy.c common/diag/energy.h \
	common/diag/growth.c common/diag/growth.h \
	common/diag/mixing.c common/diag/mixing.h \
	common/diag/profile.c common/diag/profile.h \
	common/diag/record.c common/diag/record.h \
	common/diag/resample.c common/diag/resample.h

bin_PROGRAMS += bin/rti-downsample bin/rti-slice bin/rti-alpha bin/rti-energy
dist_man_MANS += man/rti-downsample.1 man/rti-slice.1 man/rti-alpha.1 man/rti-energy.1

check_PROGRAMS += tests/diag
tests_diag_LDADD = $(SUITE_LDADD)
TESTS += tests/diag
TESTS += tests/tools/measure.sh tests/tools/resample.sh
EXTRA_DIST += tests/tools/measure.sh tests/tools/resample.sh
