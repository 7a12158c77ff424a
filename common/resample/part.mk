libcommon_a_SOURCES += \
	common/resample/downsample_and_crop.c common/resample/downsample_and_crop.h \
	common/resample/fill_holes.c common/resample/fill_holes.h \
	common/resample/regrid.c common/resample/regrid.h

bin_PROGRAMS += bin/rti-downsample bin/rti-slice
dist_man_MANS += man/rti-downsample.1 man/rti-slice.1

TOOL_TESTS += tests/tools/resample.sh
