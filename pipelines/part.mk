pipelinesdir = $(pkgdatadir)/pipelines
dist_pipelines_DATA = pipelines/demo.mk pipelines/weights.mk pipelines/report-lib.sh
dist_pipelines_SCRIPTS = pipelines/demo-report.sh

TESTS += tests/tools/demo.sh
EXTRA_DIST += tests/tools/demo.sh
