libcommon_a_SOURCES += \
	common/import/recording.c common/import/recording.h \
	common/import/fill.c common/import/fill.h \
	common/import/image_source.c \
	common/import/import.c common/import/import.h \
	common/import/piv_dialect.c common/import/piv_dialect.h \
	common/import/piv_table.c common/import/piv_table.h \
	common/import/piv_units.c common/import/piv_units.h \
	common/import/pivlab_file.c common/import/pivlab_file.h \
	common/import/plan.c common/import/plan.h \
	common/import/regrid.c common/import/regrid.h \
	common/import/rescale.c common/import/rescale.h \
	common/import/source.c common/import/source.h \
	common/import/source_kind.c \
	common/import/table_source.c \
	common/import/track.c common/import/track.h \
	common/import/velocity_check.c common/import/velocity_check.h \
	common/io/camera_formats.c common/io/camera_formats.h \
	common/io/folder_numbers.c \
	common/io/hyperstack.c \
	common/io/image_format.h \
	common/io/mat_variables.c common/io/mat_variables.h \
	common/io/missing_flags.c common/io/missing_flags.h \
	common/io/picture_file.c \
	common/io/video_file.c

bin_PROGRAMS += bin/rti-import
dist_man_MANS += man/rti-import.1

check_PROGRAMS += tests/import
tests_import_LDADD = $(SUITE_LDADD)
IMPORT_TOOL_TESTS = tests/tools/import.sh tests/tools/cameras.sh tests/tools/piv-results.sh \
	tests/tools/walkthroughs.sh
TESTS += tests/import $(IMPORT_TOOL_TESTS)
EXTRA_DIST += $(IMPORT_TOOL_TESTS) tests/tools/import-lib.sh
