libcommon_a_SOURCES += \
	common/plot/axis.c common/plot/axis.h \
	common/plot/chart.c common/plot/chart.h \
	common/plot/columns.c common/plot/columns.h \
	common/plot/curves.c \
	common/plot/files.c \
	common/plot/flows.c \
	common/plot/fonts.c common/plot/fonts.h \
	common/plot/gallery.c common/plot/gallery.h \
	common/plot/gnuplot.c common/plot/gnuplot.h \
	common/plot/guides.c common/plot/guides.h \
	common/plot/interface.c common/plot/interface.h \
	common/plot/kinds.c common/plot/kinds.h \
	common/plot/maps.c common/plot/maps.h \
	common/plot/modes.c \
	common/plot/moments.c common/plot/moments.h \
	common/plot/run.c common/plot/run.h \
	common/plot/series.c common/plot/series.h \
	common/plot/text.c common/plot/text.h \
	common/plot/plot.h

bin_PROGRAMS += bin/rti-plot
dist_man_MANS += man/rti-plot.1

TESTS += tests/tools/plot.sh
EXTRA_DIST += tests/tools/plot.sh
