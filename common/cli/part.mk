libcommon_a_SOURCES += \
	common/cli/descriptor.c common/cli/descriptor.h \
	common/cli/error.c common/cli/error.h \
	common/cli/help.c common/cli/help.h \
	common/cli/input.c common/cli/input.h \
	common/cli/lock.c common/cli/lock.h \
	common/cli/memory.c common/cli/memory.h \
	common/cli/numbered.c common/cli/numbered.h \
	common/cli/options.c common/cli/options.h \
	common/cli/output.c common/cli/output.h \
	common/cli/parse.c common/cli/parse.h \
	common/cli/progress.c common/cli/progress.h \
	common/cli/temporary.c common/cli/temporary.h \
	common/cli/vectorised.h

libcommon_a_SOURCES += common/io/suffix.c common/io/suffix.h

dist_man_MANS += man/walrus-rti.7

check_PROGRAMS += tests/cli
tests_cli_LDADD = $(SUITE_LDADD)
TESTS += tests/cli
TESTS += tests/tools/manuals.sh tests/tools/outputs.sh
EXTRA_DIST += tests/tools/manuals.sh tests/tools/outputs.sh
