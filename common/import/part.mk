libcommon_a_SOURCES += \
	common/import/recording.c common/import/recording.h \
	common/import/fill.c common/import/fill.h \
	common/import/image_source.c \
	common/import/import.c common/import/import.h \
	common/import/piv_dialect.c common/import/piv_dialect.h \
	common/import/piv_table.c common/import/piv_table.h \
	common/import/plan.c common/import/plan.h \
	common/import/regrid.c common/import/regrid.h \
	common/import/rescale.c common/import/rescale.h \
	common/import/source.c common/import/source.h \
	common/import/table_source.c \
	common/import/track.c common/import/track.h

bin_PROGRAMS += bin/rti-import
dist_man_MANS += man/rti-import.1

check_PROGRAMS += tests/import
tests_import_LDADD = $(SUITE_LDADD)
TESTS += tests/import tests/tools/import.sh tests/tools/walkthroughs.sh
EXTRA_DIST += tests/tools/import.sh tests/tools/walkthroughs.sh
