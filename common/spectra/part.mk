libcommon_a_SOURCES += \
	common/spectra/mean_spectra.c common/spectra/mean_spectra.h \
	common/spectra/spectrum.c common/spectra/spectrum.h

bin_PROGRAMS += bin/rti-spectra
dist_man_MANS += man/rti-spectra.1

check_PROGRAMS += tests/spectra
tests_spectra_LDADD = $(SUITE_LDADD)
TESTS += tests/spectra
TOOL_TESTS += tests/tools/spectra.sh
