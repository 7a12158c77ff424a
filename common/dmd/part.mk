libcommon_a_SOURCES += \
	common/dmd/decomposition.c common/dmd/decomposition.h \
	common/dmd/dmd.c common/dmd/dmd.h \
	common/dmd/gram_matrix.c common/dmd/gram_matrix.h \
	common/dmd/observable.c common/dmd/observable.h

bin_PROGRAMS += bin/rti-dmd
dist_man_MANS += man/rti-dmd.1

check_PROGRAMS += tests/modes
tests_modes_LDADD = $(SUITE_LDADD)
TESTS += tests/modes
TOOL_TESTS += tests/tools/dmd.sh
