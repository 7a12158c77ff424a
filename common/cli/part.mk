libcommon_a_SOURCES += \
	common/cli/help.c common/cli/help.h \
	common/cli/options.c common/cli/options.h \
	common/cli/shared_options.h

check_PROGRAMS += tests/cli
tests_cli_LDADD = $(SUITE_LDADD)
TESTS += tests/cli
TOOL_TESTS += tests/tools/manuals.sh tests/tools/outputs.sh
dist_man_MANS += man/walrus-rti.7
