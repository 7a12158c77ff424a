libcommon_a_SOURCES += \
	common/plot/curves.c \
	common/plot/gnuplot.c common/plot/gnuplot.h \
	common/plot/plot.h \
	common/plot/snapshots.c

bin_PROGRAMS += bin/rti-plot
dist_man_MANS += man/rti-plot.1

TESTS += tests/tools/plot.sh
EXTRA_DIST += tests/tools/plot.sh
