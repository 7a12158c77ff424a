libcommon_a_SOURCES += \
	common/diag/background.c common/diag/background.h \
	common/diag/balance.c common/diag/balance.h \
	common/diag/budget.c common/diag/budget.h \
	common/diag/comparison.c common/diag/comparison.h \
	common/diag/decomposition.c common/diag/decomposition.h \
	common/diag/dmd.c common/diag/dmd.h \
	common/diag/energy.c common/diag/energy.h \
	common/diag/ensemble.c common/diag/ensemble.h \
	common/diag/gradient.c common/diag/gradient.h \
	common/diag/gram.c common/diag/gram.h \
	common/diag/gravity_check.c common/diag/gravity_check.h \
	common/diag/growth.c common/diag/growth.h \
	common/diag/late_window.c \
	common/diag/mixing.c common/diag/mixing.h \
	common/diag/observable.c common/diag/observable.h \
	common/diag/profile.c common/diag/profile.h \
	common/diag/record.c common/diag/record.h \
	common/diag/reference.c common/diag/reference.h \
	common/diag/repeats.c common/diag/repeats.h \
	common/diag/report.c common/diag/report.h \
	common/diag/resample.c common/diag/resample.h \
	common/diag/scores.c common/diag/scores.h \
	common/diag/spectra.c common/diag/spectra.h \
	common/diag/spectrum.c common/diag/spectrum.h \
	common/diag/survey.c common/diag/survey.h \
	common/diag/uncertainty.c common/diag/uncertainty.h \
	common/diag/unmixed.c common/diag/unmixed.h \
	common/diag/window.c common/diag/window.h \
	common/diag/tally.h common/io/mode_file.c common/io/mode_file.h

bin_PROGRAMS += bin/rti-downsample bin/rti-slice bin/rti-alpha bin/rti-energy
dist_man_MANS += man/rti-downsample.1 man/rti-slice.1 man/rti-alpha.1 man/rti-energy.1
bin_PROGRAMS += bin/rti-spectra bin/rti-dmd bin/rti-compare
dist_man_MANS += man/rti-spectra.1 man/rti-dmd.1 man/rti-compare.1

check_PROGRAMS += tests/diag tests/spectra tests/modes
tests_spectra_LDADD = $(SUITE_LDADD)
tests_modes_LDADD = $(SUITE_LDADD)
tests_diag_LDADD = $(SUITE_LDADD)
TESTS += tests/diag tests/spectra tests/modes
TESTS += tests/tools/energy.sh tests/tools/spectra.sh tests/tools/dmd.sh tests/tools/compare.sh
EXTRA_DIST += tests/tools/energy.sh tests/tools/spectra.sh tests/tools/dmd.sh tests/tools/compare.sh
TESTS += tests/tools/measure.sh tests/tools/resample.sh
EXTRA_DIST += tests/tools/measure.sh tests/tools/resample.sh
check_PROGRAMS += tests/distort
TESTS += tests/tools/alpha.sh
EXTRA_DIST += tests/tools/alpha.sh
