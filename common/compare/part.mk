libcommon_a_SOURCES += \
	common/compare/comparison.c common/compare/comparison.h \
	common/compare/reference.c common/compare/reference.h \
	common/compare/scores.c common/compare/scores.h

bin_PROGRAMS += bin/rti-compare
dist_man_MANS += man/rti-compare.1

TOOL_TESTS += tests/tools/compare.sh
